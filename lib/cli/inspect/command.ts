import { Command } from 'commander';
import { detectorOptionsIn } from '../../api/options';
import { HalfboxError } from '../../base/errors';
import { printable } from '../../base/printable';
import { abridged } from '../../base/words';
import type { Description } from '../../base/types';
import type { Drafts } from '../../compile/drafts';
import { decodeImage } from '../../image/decode';
import type { Pixels } from '../../image/pixels';
import { settleDevice } from '../../runtime/survey';
import { INPUT_SIZE_FLAG } from '../detector-flags';
import { FAMILY_FLAG, readFamily } from '../family-flag';
import { addGraphFlags, PRECISION_FLAG } from '../graph-flags';
import { localModel } from '../local-model';
import { formatChanges, formatTable, oneLine, printJson } from '../output';
import { Progress } from '../progress';
import { firstDraft, formatDraft, saveDraft } from './draft';
import {
  type Cast,
  findDrafts,
  inspect,
  type Inspection,
  type InspectOptions,
  type Port,
  type Verdict,
} from './inspection';
import { formatPlacement } from './placement';
import { formatPreviews, type Preview, savePreviews } from './previews';
import { type Trial, tryDrafts } from './trials';

function formatPorts(ports: Port[]): string[] {
  const rows = ports.map(({ name, type, shape }) => [
    name,
    type,
    shape ? `[${shape.join(', ')}]` : '',
  ]);
  return formatTable(
    rows.map((row) => row.map(printable)),
    3,
  );
}

function formatVerdict({ loads, error = '' }: Verdict): string {
  return loads ? 'loads it' : `refuses it: ${oneLine(error)}`;
}

function formatCasts(casts: Cast[] | null): string {
  if (!casts?.length) return casts ? 'none' : 'not known';
  return `${casts.length} (${abridged(
    casts.map(({ node, to }) => `${node} to ${to}`),
    3,
  )})`;
}

interface Report extends Inspection {
  /** Only for a model that is not recognised, or on request. */
  draft?: Description | null;
  trials?: Preview[];
}

function print(report: Report): void {
  const { family, familyError = '', inputSize, labels, changes, casts, draft, trials } = report;
  const sections = {
    Inputs: formatPorts(report.inputs),
    Outputs: formatPorts(report.outputs),
    Family: [
      family
        ? `${printable(family)}, at ${inputSize?.width} × ${inputSize?.height}`
        : `none: ${oneLine(familyError)}`,
      ...(report.familyMatch?.reasons.map(printable) ?? []),
    ],
    Warnings: report.warnings.map(printable),
    Labels: labels.length > 0 ? [`${labels.length}: ${abridged(labels, 8)}`] : [],
    Loading: [
      `onnxruntime-node ${formatVerdict(report.stock)}`,
      `halfbox ${formatVerdict(report.halfbox)}`,
    ],
    Changes: formatChanges(changes),
    'Casts between fp16 and fp32': [
      `in the prepared graph: ${formatCasts(casts.graph)}`,
      `added by the runtime: ${formatCasts(casts.runtime)}`,
    ],
    ...(report.placement && { 'What runs where': formatPlacement(report.placement) }),
    ...(trials && {
      'Descriptions that were tried, the most believable first': formatPreviews(trials),
    }),
    ...(draft &&
      !trials && {
        'A draft of a description, which --draft saves': formatDraft(draft).trimEnd().split('\n'),
      }),
  };
  console.log(`${printable(report.file)}, opset ${report.opset ?? 'none'}`);
  for (const [heading, lines] of Object.entries(sections)) {
    console.log(`\n${heading}`);
    for (const line of lines.length > 0 ? lines : ['none']) console.log(`  ${line.trimEnd()}`);
  }
}

interface Flags extends Omit<InspectOptions, 'family'> {
  family?: string;
  draft?: string;
  try?: string;
  previews: string;
  json?: boolean;
}

async function runTrials(
  path: string,
  drafts: Drafts,
  image: Pixels,
  options: InspectOptions,
): Promise<Trial[]> {
  const progress = new Progress();
  try {
    return await tryDrafts(
      drafts,
      path,
      image,
      detectorOptionsIn(options),
      progress.update.bind(progress),
    );
  } finally {
    progress.stop();
  }
}

async function run(model: string, flags: Flags): Promise<void> {
  const device = await settleDevice(flags.device);
  const options = { ...flags, device, family: await readFamily(flags.family) };
  const image = flags.try === undefined ? undefined : await decodeImage(flags.try);
  const path = await localModel(model);
  const report: Report = await inspect(model, path, options);
  if (!report.family || image || flags.draft !== undefined) {
    const drafts = await findDrafts(path, options);
    const trials = image && (await runTrials(path, drafts, image, options));
    if (trials) report.trials = await savePreviews(trials, image, flags.previews);
    report.draft = trials?.[0]?.description ?? firstDraft(drafts);
  }
  if (flags.json) printJson(report);
  else print(report);
  if (flags.draft === undefined) return;
  if (!report.draft)
    throw new HalfboxError(
      'UNKNOWN_FAMILY',
      'No draft was saved, as no head that halfbox can guess fits this model.',
    );
  await saveDraft(flags.draft, report.draft);
  console.error(`Saved the draft as ${printable(flags.draft)}. Edit it, and pass it to --family.`);
}

export function inspectCommand(): Command {
  return addGraphFlags(new Command('inspect'))
    .description('show what a model is, and what halfbox changes in it')
    .argument('<model>', 'an ONNX file')
    .option(...PRECISION_FLAG)
    .option(...FAMILY_FLAG)
    .option(...INPUT_SIZE_FLAG)
    .option('--draft <file>', 'save a description of the model as JSON, to edit')
    .option('--try <image>', 'rank plausible descriptions on an image, and draw each')
    .option('--previews <folder>', 'where --try makes its folder of drawings', '.')
    .option('--json', 'print JSON')
    .action(run);
}

import { Command } from 'commander';
import { printable } from '../base/printable';
import { abridged } from '../base/words';
import { FAMILY_FLAG, readFamily } from './family-flag';
import { addGraphFlags, PRECISION_FLAG } from './graph-flags';
import {
  type Cast,
  inspect,
  type Inspection,
  type InspectOptions,
  type Port,
  type Verdict,
} from './inspection';
import { formatChanges, formatTable, oneLine, printJson } from './output';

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

function print(report: Inspection): void {
  const { family, familyError = '', inputSize, labels, changes, casts } = report;
  const sections = {
    Inputs: formatPorts(report.inputs),
    Outputs: formatPorts(report.outputs),
    Family: [
      family
        ? `${printable(family)}, at ${inputSize?.width} × ${inputSize?.height}`
        : `none: ${oneLine(familyError)}`,
      ...(report.familyMatch?.reasons.map(printable) ?? []),
    ],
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
  };
  console.log(`${printable(report.file)}, opset ${report.opset ?? 'none'}`);
  for (const [heading, lines] of Object.entries(sections)) {
    console.log(`\n${heading}`);
    for (const line of lines.length > 0 ? lines : ['none']) console.log(`  ${line.trimEnd()}`);
  }
}

interface Flags extends Omit<InspectOptions, 'family'> {
  family?: string;
  json?: boolean;
}

async function run(model: string, flags: Flags): Promise<void> {
  const report = await inspect(model, { ...flags, family: await readFamily(flags.family) });
  if (flags.json) printJson(report);
  else print(report);
}

export function inspectCommand(): Command {
  return addGraphFlags(new Command('inspect'))
    .description('show what a model is, and what halfbox changes in it')
    .argument('<model>', 'an ONNX file')
    .option(...PRECISION_FLAG)
    .option(...FAMILY_FLAG)
    .option('--json', 'print JSON')
    .action(run);
}

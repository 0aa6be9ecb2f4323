import { stat } from 'node:fs/promises';
import { Command } from 'commander';
import { Detector } from '../../api/detector';
import { detectorOptionsIn } from '../../api/options';
import { prepareOneFile } from '../../api/prepare-model';
import { HalfboxError } from '../../base/errors';
import { identityOf, toPath } from '../../base/files';
import { invalid } from '../../base/invalid';
import { printable } from '../../base/printable';
import { replaceFile } from '../../base/replace-file';
import { check, choice } from '../../base/schemas';
import type { Change, GraphOptions, Size } from '../../base/types';
import { counted } from '../../base/words';
import { DESCRIPTION_KEY } from '../../families/stored-description';
import { ourOperatorsIn } from '../../graph/passes/check-our-operators';
import { decodeModel } from '../../onnx/io/decode';
import { encodeModel } from '../../onnx/io/encode';
import { INPUT_SIZE_FLAG } from '../detector-flags';
import { FAMILY_FLAG, familyFile, readFamily } from '../family-flag';
import { addGraphFlags } from '../graph-flags';
import { interruptibly } from '../interrupt';
import { localModel } from '../local-model';
import { formatChanges, printJson, printWarning } from '../output';
import { parseNumber } from '../parse';
import { tryLoading } from '../try-loading';
import { toInt8 } from './int8';
import { formatInt8Report, type Int8Report } from './int8-report';

interface Flags extends Omit<GraphOptions, 'precision'> {
  precision?: string;
  calibrate?: string;
  annotations?: string;
  inputSize?: Size;
  threads?: number;
  output?: string;
  family?: string;
  json?: boolean;
}

/** Compares files and not names, which links and letter case could disguise. */
async function checkReplaceable(target: string, sources: string[]): Promise<void> {
  const existing = await stat(target).catch(() => undefined);
  if (!existing) return;
  if (!existing.isFile()) throw invalid('the output', "a file's path", target);
  for (const source of sources) {
    if ((await identityOf(source)) === (await identityOf(target))) {
      throw invalid(
        'the output',
        'another file than the model, its weights and its description',
        target,
      );
    }
  }
}

/** The file then needs no options, so it must work as a detector with none. */
async function withDescription(bytes: Uint8Array, family: string | object): Promise<Uint8Array> {
  const model = await decodeModel(bytes);
  const description = typeof family === 'string' ? { extends: family } : family;
  const metadata = new Map(model.metadata).set(DESCRIPTION_KEY, JSON.stringify(description));
  const described = await encodeModel({ ...model, metadata });
  const detector = new Detector(described);
  try {
    await detector.detect({ data: new Uint8Array(64 * 64), width: 64, height: 64 });
  } finally {
    await detector.close();
  }
  return described;
}

const ONLY_FOR_INT8 = {
  calibrate: '--calibrate',
  annotations: '--annotations',
  inputSize: '--input-size',
  threads: '--threads',
} as const;

function checkInt8Flags(flags: Flags): void {
  if (flags.precision === 'int8') {
    if (flags.calibrate !== undefined) return;
    const message = '--precision int8 needs images like those that the model will see.';
    throw new HalfboxError('INVALID_ARGUMENT', `${message} Give their folder with --calibrate.`);
  }
  for (const [key, flag] of Object.entries(ONLY_FOR_INT8)) {
    if (flags[key as keyof Flags] === undefined) continue;
    const message = `${flag} is for quantising. Add --precision int8, or leave it out.`;
    throw new HalfboxError('INVALID_ARGUMENT', message);
  }
}

interface Converted {
  bytes: Uint8Array;
  changes: Change[];
  /** The other files that were read. */
  files: string[];
  report?: Int8Report;
}

async function convert(
  source: string,
  flags: Flags,
  family: string | object | undefined,
): Promise<Converted> {
  const { calibrate, annotations } = flags;
  if (calibrate === undefined) {
    const { bytes, changes, weightFiles } = await prepareOneFile(source, flags as GraphOptions);
    return { bytes, changes, files: weightFiles };
  }
  const options = { ...detectorOptionsIn(flags), precision: undefined, family };
  const { model, changes, weightFiles, sideFiles, report } = await interruptibly((signal) =>
    toInt8({ source, calibrate, annotations, options, signal }),
  );
  const files = [...weightFiles, ...sideFiles, ...[annotations ?? []].flat()];
  return { bytes: model, changes, files, report };
}

async function run(model: string, argument: string | undefined, flags: Flags): Promise<void> {
  const [given, ...more] = [argument, flags.output].filter((path) => path !== undefined);
  if (!given || more.length > 0)
    throw invalid('the output', 'one path, after the model or --output', given);
  if (flags.precision !== undefined)
    check('precision', choice(['fp16', 'fp32', 'int8']), flags.precision);
  checkInt8Flags(flags);
  const output = toPath('the output', given);
  const family = await readFamily(flags.family);
  const source = await localModel(model);
  // Quantising takes a while, so what can be refused ahead of it is.
  await checkReplaceable(output, [source, ...[familyFile(flags.family) ?? []].flat()]);
  const converted = await convert(source, flags, family);
  const { changes, report: int8 } = converted;
  const bytes =
    family === undefined ? converted.bytes : await withDescription(converted.bytes, family);
  const standard = ourOperatorsIn(await decodeModel(bytes)).length === 0;
  await checkReplaceable(output, converted.files);
  await tryLoading(converted);
  // A signal waits for the write, so that no draft is left behind.
  await interruptibly(() => replaceFile(output, bytes));

  const report = { file: given, bytes: bytes.length, standard, changes, ...int8 };
  int8?.warnings.forEach(printWarning);
  if (flags.json) return printJson(report);
  for (const line of formatChanges(changes)) console.log(line);
  if (int8) console.log(formatInt8Report(int8).join('\n'));
  const needs = standard ? 'It is standard ONNX.' : "It needs halfbox's operators.";
  const stored = family === undefined ? '' : ' It holds its description, and needs no --family.';
  console.error(
    `Saved ${printable(given)} with ${counted(changes.length, 'change')}. ${needs}${stored}`,
  );
}

export function convertCommand(): Command {
  return addGraphFlags(new Command('convert'))
    .description('write the prepared model; with --kernels none it is standard ONNX')
    .argument('<model>', 'an ONNX file, which stays as it is')
    .argument('[output]', 'the file to write')
    .option('-o, --output <file>', 'the same as the second argument')
    .option('--precision <name>', "fp16, fp32, or int8 with --calibrate (default: the file's own)")
    .option('--calibrate <images>', 'for int8, a folder or a pattern of typical images')
    .option('--annotations <path>', 'for int8, their labels, to report mAP')
    .option(INPUT_SIZE_FLAG[0], "for int8, a dynamic model's size, such as 416", INPUT_SIZE_FLAG[2])
    .option(
      '--threads <count>',
      'for int8, threads for inference (default: one per core)',
      parseNumber,
    )
    .option(FAMILY_FLAG[0], "a family's name or a JSON description, to store in the model")
    .option('--json', 'print JSON')
    .action(run);
}

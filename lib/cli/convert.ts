import { stat } from 'node:fs/promises';
import { Command } from 'commander';
import { Detector } from '../api/detector';
import { prepareOneFile } from '../api/prepare-model';
import { identityOf, toPath } from '../base/files';
import { invalid } from '../base/invalid';
import { printable } from '../base/printable';
import { replaceFile } from '../base/replace-file';
import type { GraphOptions } from '../base/types';
import { counted } from '../base/words';
import { DESCRIPTION_KEY } from '../families/stored-description';
import { ourOperatorsIn } from '../graph/passes/check-our-operators';
import { decodeModel } from '../onnx/io/decode';
import { encodeModel } from '../onnx/io/encode';
import { FAMILY_FLAG, familyFile, readFamily } from './family-flag';
import { addGraphFlags, PRECISION_FLAG } from './graph-flags';
import { interruptibly } from './interrupt';
import { localModel } from './local-model';
import { formatChanges, printJson } from './output';
import { tryLoading } from './try-loading';

interface Flags extends GraphOptions {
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

async function run(model: string, argument: string | undefined, flags: Flags): Promise<void> {
  const [given, ...more] = [argument, flags.output].filter((path) => path !== undefined);
  if (!given || more.length > 0)
    throw invalid('the output', 'one path, after the model or --output', given);
  const output = toPath('the output', given);
  const family = await readFamily(flags.family);
  const source = await localModel(model);
  const prepared = await prepareOneFile(source, flags);
  const { changes, weightFiles } = prepared;
  const bytes =
    family === undefined ? prepared.bytes : await withDescription(prepared.bytes, family);
  const standard = ourOperatorsIn(await decodeModel(bytes)).length === 0;
  await checkReplaceable(output, [
    source,
    ...weightFiles,
    ...[familyFile(flags.family) ?? []].flat(),
  ]);
  await tryLoading(prepared);
  // A signal waits for the write, so that no draft is left behind.
  await interruptibly(() => replaceFile(output, bytes));

  const report = { file: given, bytes: bytes.length, standard, changes };
  if (flags.json) return printJson(report);
  for (const line of formatChanges(changes)) console.log(line);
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
    .option(...PRECISION_FLAG)
    .option(FAMILY_FLAG[0], "a family's name or a JSON description, to store in the model")
    .option('--json', 'print JSON')
    .action(run);
}

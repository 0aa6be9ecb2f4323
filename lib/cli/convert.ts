import { stat } from 'node:fs/promises';
import { Command } from 'commander';
import { prepareOneFile } from '../api/prepare-model';
import { identityOf, toPath } from '../base/files';
import { invalid } from '../base/invalid';
import { printable } from '../base/printable';
import { replaceFile } from '../base/replace-file';
import type { GraphOptions } from '../base/types';
import { counted } from '../base/words';
import { ourOperatorsIn } from '../graph/passes/check-our-operators';
import { decodeModel } from '../onnx/io/decode';
import { addGraphFlags, PRECISION_FLAG } from './graph-flags';
import { interruptibly } from './interrupt';
import { localModel } from './local-model';
import { formatChanges, printJson } from './output';
import { tryLoading } from './try-loading';

interface Flags extends GraphOptions {
  output?: string;
  json?: boolean;
}

/** Compares files and not names, which links and letter case could disguise. */
async function checkReplaceable(target: string, sources: string[]): Promise<void> {
  const existing = await stat(target).catch(() => undefined);
  if (!existing) return;
  if (!existing.isFile()) throw invalid('the output', "a file's path", target);
  for (const source of sources) {
    if ((await identityOf(source)) === (await identityOf(target))) {
      throw invalid('the output', 'another file than the model and its weights', target);
    }
  }
}

async function run(model: string, argument: string | undefined, flags: Flags): Promise<void> {
  const [given, ...more] = [argument, flags.output].filter((path) => path !== undefined);
  if (!given || more.length > 0)
    throw invalid('the output', 'one path, after the model or --output', given);
  const output = toPath('the output', given);
  const source = await localModel(model);
  const prepared = await prepareOneFile(source, flags);
  const { bytes, changes, weightFiles } = prepared;
  const standard = ourOperatorsIn(await decodeModel(bytes)).length === 0;
  await checkReplaceable(output, [source, ...weightFiles]);
  await tryLoading(prepared);
  // A signal waits for the write, so that no draft is left behind.
  await interruptibly(() => replaceFile(output, bytes));

  const report = { file: given, bytes: bytes.length, standard, changes };
  if (flags.json) return printJson(report);
  for (const line of formatChanges(changes)) console.log(line);
  const needs = standard ? 'It is standard ONNX.' : "It needs halfbox's operators.";
  console.error(`Saved ${printable(given)} with ${counted(changes.length, 'change')}. ${needs}`);
}

export function convertCommand(): Command {
  return addGraphFlags(new Command('convert'))
    .description('write the prepared model; with --kernels none it is standard ONNX')
    .argument('<model>', 'an ONNX file, which stays as it is')
    .argument('[output]', 'the file to write')
    .option('-o, --output <file>', 'the same as the second argument')
    .option(...PRECISION_FLAG)
    .option('--json', 'print JSON')
    .action(run);
}

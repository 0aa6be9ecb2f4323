import { cpus } from 'node:os';
import { Command } from 'commander';
import { getInstructionSet } from '../../api/instruction-sets';
import { invalid } from '../../base/invalid';
import { check, choice, integer } from '../../base/schemas';
import type { DetectorOptions } from '../../base/types';
import { counted } from '../../base/words';
import { findImages } from '../../image/find-images';
import { runtimeVersion } from '../../runtime/library';
import { chooseDevice } from '../../runtime/providers/device';
import { settleDevice } from '../../runtime/survey';
import { FAMILY_FLAG, readFamily } from '../family-flag';
import { localModel } from '../local-model';
import { printJson } from '../output';
import { parseNumber, parseSize } from '../parse';
import { comparePipelines } from './compare-pipelines';
import { measure, type Measurement } from './measure';
import { formatKernels, formatPipelines, remarksOn } from './report';
import { WORKLOADS } from './workloads';

interface Flags extends Pick<
  DetectorOptions,
  'precision' | 'device' | 'inputSize' | 'rect' | 'fullDecode'
> {
  family?: string;
  kernels?: boolean;
  json?: boolean;
  runs: number;
  threads: number;
  only?: string;
  raw?: boolean;
}

interface Report {
  data: object;
  lines: string[];
}

function precisionsOf({ precision }: Flags): ('fp32' | 'fp16')[] {
  return precision ? [check('--precision', choice(['fp32', 'fp16']), precision)] : ['fp32', 'fp16'];
}

async function benchKernels(flags: Flags): Promise<Report> {
  if (chooseDevice(flags.device).provider.name !== 'cpu')
    throw invalid('--device', 'cpu when no model is given', flags.device);
  const only = flags.only?.toLowerCase() ?? '';
  const chosen = WORKLOADS.filter(({ name }) => name.toLowerCase().includes(only));
  if (chosen.length === 0) throw invalid('--only', "part of a workload's name, such as nms", only);
  const results: Measurement[] = [];
  for (const workload of chosen) {
    if (process.stderr.isTTY) console.error(`Measuring ${workload.name}`);
    for (const precision of precisionsOf(flags))
      results.push(await measure(workload, precision, flags.runs, flags.threads));
  }
  return { data: { results }, lines: formatKernels(results) };
}

async function benchModel(model: string, paths: string[], flags: Flags): Promise<Report> {
  if (flags.kernels || flags.only)
    throw invalid('a model', 'left out with --kernels and --only', model);
  const { threads, device, inputSize, rect, fullDecode, raw = false } = flags;
  const family = await readFamily(flags.family);
  const files = (await Promise.all(paths.map((path) => findImages(path)))).flat();
  const options = { threads, device, family, inputSize, rect, fullDecode };
  if (process.stderr.isTTY) console.error('Measuring');
  const setup = { model: await localModel(model), options, files, raw };
  const comparison = await comparePipelines(setup, precisionsOf(flags), flags.runs);
  return {
    data: {
      model,
      pictures: files,
      raw: raw || files.length === 0,
      ...comparison,
      remarks: remarksOn(comparison),
    },
    lines: formatPipelines(comparison),
  };
}

async function run(model: string | undefined, paths: string[], given: Flags): Promise<void> {
  const flags = { ...given, device: await settleDevice(given.device) };
  const runs = check('--runs', integer(1), flags.runs);
  const machine = {
    cpu: cpus()[0]?.model ?? 'unknown',
    device: flags.device ?? 'cpu',
    instructionSet: getInstructionSet(),
    threads: check('--threads', integer(1, 1024), flags.threads),
    node: process.versions.node,
    onnxruntime: runtimeVersion(),
  };
  const { data, lines } = await (model === undefined
    ? benchKernels(flags)
    : benchModel(model, paths, flags));
  if (flags.json) return printJson({ ...machine, runs, ...data });
  console.log(
    `${machine.cpu}, ${machine.device === 'cpu' ? machine.instructionSet : machine.device}, ${counted(machine.threads, 'thread')}, Node ${machine.node}, ` +
      `ONNX Runtime ${machine.onnxruntime}; ${counted(runs, 'run')}\n`,
  );
  console.log(lines.join('\n').trimEnd());
}

export function benchCommand(): Command {
  return new Command('bench')
    .description('time a model, or each kernel, beside ONNX Runtime')
    .argument('[model]', 'an ONNX file')
    .argument('[images...]', 'image files, or folders of them (default: a generated 1080p frame)')
    .option('--kernels', 'measure the kernels, which is the default without a model')
    .option('--only <text>', 'measure only the kernel workloads with this in their name')
    .option('--raw', "decode the images beforehand, as a camera's frames would come")
    .option('--precision <name>', 'fp16 or fp32 (default: both)')
    .option('--device <name>', 'cpu, auto or a GPU, for a model, on both sides (default: cpu)')
    .option('--threads <count>', 'threads for inference, on both sides', parseNumber, 1)
    .option(...FAMILY_FLAG)
    .option('--input-size <size>', 'such as 416 or 640x384, for a dynamic model', parseSize)
    .option('--rect', "pad a dynamic model's input only up to its stride, on both sides")
    .option('--no-rect', "pad a dynamic model's input to its whole size")
    .option('--full-decode', 'let halfbox decode even a large JPEG at its full size')
    .option('--runs <count>', 'timed runs of each contender', parseNumber, 30)
    .option('--json', 'print JSON')
    .action(run);
}

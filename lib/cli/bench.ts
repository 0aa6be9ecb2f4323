import { cpus } from 'node:os';
import { Command } from 'commander';
import { measure, type Measurement } from '../bench/measure';
import { WORKLOADS } from '../bench/workloads';
import { getInstructionSet } from '../runtime/instruction-sets';
import { runtimeVersion } from '../runtime/library';
import { checkInteger, invalid } from '../validate';
import { formatTable } from './output';
import { parseNumber } from './parse';

interface Flags {
  json?: boolean;
  runs: number;
  only?: string;
}

function printTable(results: Measurement[]): void {
  const rows = results.map(({ workload, precision, stockMs, halfboxMs, speedup }) => [
    workload,
    precision,
    stockMs.toFixed(3),
    halfboxMs.toFixed(3),
    `${speedup.toFixed(1)}×`,
  ]);
  const heading = ['work', 'precision', 'stock ms', 'halfbox ms', 'speed-up'];
  console.log(formatTable([heading, ...rows], 2).join('\n'));
}

async function run(flags: Flags): Promise<void> {
  const runs = checkInteger('--runs', flags.runs, 1);
  const only = flags.only?.toLowerCase() ?? '';
  const chosen = WORKLOADS.filter(({ name }) => name.toLowerCase().includes(only));
  if (chosen.length === 0) throw invalid('--only', "part of a workload's name, such as nms", only);
  const machine = {
    cpu: cpus()[0]?.model ?? 'unknown',
    instructionSet: getInstructionSet(),
    threads: 1,
    node: process.versions.node,
    onnxruntime: runtimeVersion(),
  };

  const results: Measurement[] = [];
  for (const workload of chosen) {
    if (process.stderr.isTTY) console.error(`Measuring ${workload.name}`);
    results.push(await measure(workload, 'fp32', runs), await measure(workload, 'fp16', runs));
  }
  if (flags.json) return console.log(JSON.stringify({ ...machine, runs, results }, null, 2));
  console.log(
    `${machine.cpu}, ${machine.instructionSet}, one thread, Node ${machine.node}, ` +
      `ONNX Runtime ${machine.onnxruntime}; medians of ${runs} runs\n`,
  );
  printTable(results);
}

export function benchCommand(): Command {
  return new Command('bench')
    .description("time each kernel beside ONNX Runtime's own")
    .option('--kernels', 'measure the kernels, which is also the default')
    .option('--only <text>', 'measure only the workloads with this in their name')
    .option('--runs <count>', 'timed runs of each kernel', parseNumber, 30)
    .option('--json', 'print JSON')
    .action(run);
}

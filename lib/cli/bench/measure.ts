// Times one node on ONNX Runtime's kernel and on ours, in the same process: as a caller of each
// package sees it, and inside the runtime.
import { toPassOptions } from '../../api/graph-options';
import { HalfboxError } from '../../base/errors';
import { percentiles } from '../../base/percentiles';
import type { Precision } from '../../base/types';
import { runPasses } from '../../graph/passes/run';
import { makeModel, makeNode } from '../../onnx/build';
import { encodeModel } from '../../onnx/io/encode';
import { DataType, type Model, type StoredTensor } from '../../onnx/ir';
import { convertTensor, numbersOf, storedTensor } from '../../onnx/stored-tensor';
import type { Output, RunResult } from '../../runtime/addon';
import { Session } from '../../runtime/session';
import { toSessionSetup } from '../../runtime/settings';
import { type CallTimes, timeCalls } from './time-calls';
import type { Workload } from './workloads';

const { float16, float32, int64 } = DataType;
const WARM_UP_RUNS = 3;

export interface Measurement extends CallTimes {
  workload: string;
  precision: Precision;
  /** Of ONNX Runtime's own `Run`, on warm inputs, which no caller can see. */
  insideRuntime: { stockMs: number; halfboxMs: number; speedup: number };
  /** To merely read the inputs and write the output, on one thread. */
  limitMs: number;
}

interface Contender {
  run(): Promise<RunResult>;
  release(): Promise<void>;
}

function modelOf({ op, attributes, constants }: Workload, data: StoredTensor[]): Model {
  const inputs = data.map(({ type, dims }, i) => ({ name: `data${i}`, type, dims }));
  const constantNames = constants.map((constant, i) => (constant ? `constant${i}` : ''));
  const inputNames = [...inputs.map(({ name }) => name), ...constantNames];
  const graph = {
    nodes: [makeNode(op, inputNames, ['result'], attributes)],
    inputs,
    outputs: [{ name: 'result', type: op === 'NonMaxSuppression' ? int64 : data[0]!.type }],
    initializers: new Map(constants.flatMap((c, i) => (c ? [[constantNames[i]!, c]] : []))),
  };
  return makeModel(graph, 17);
}

async function load(
  model: Model,
  data: StoredTensor[],
  kernels: 'none' | 'all',
  threads: number,
): Promise<Contender> {
  runPasses(model, toPassOptions({ kernels }, 'session'));
  const setup = toSessionSetup({ intraOpNumThreads: threads });
  const session = await Session.load({ bytes: await encodeModel(model) }, setup);
  const feeds = data.map(({ type, dims, bytes }, i) => ({
    name: `data${i}`,
    type,
    dims,
    data: bytes!,
  }));
  // Inside a model, a kernel's input has just been written by the same thread.
  const warm = { config: [], warmUpRuns: 1 };
  return { run: () => session.run(feeds, ['result'], warm), release: () => session.release() };
}

/** Indices must be equal. Values, which lie within ±4, may differ by their last rounding. */
function agree(baseline: Output, ours: Output): boolean {
  const tolerance = { [float32]: 2e-6, [float16]: 2 ** -9 }[baseline.type] ?? 0;
  const [expected, actual] = [baseline, ours].map((output) =>
    numbersOf({ ...output, bytes: new Uint8Array(output.data as ArrayBuffer) }),
  );
  if (!expected || !actual || baseline.dims.join() !== ours.dims.join()) return false;
  for (let i = 0; i < expected.length; i++) {
    if (!(Math.abs(expected[i]! - actual[i]!) <= tolerance)) return false;
  }
  return true;
}

/** memchr and memset stand for reading and writing. */
function copyTimer(readBytes: number, writtenBytes: number): () => number {
  const [source, target] = [Buffer.alloc(readBytes, 1), Buffer.alloc(writtenBytes, 1)];
  const once = (): number => {
    const start = performance.now();
    target.fill(source.includes(0) ? 1 : 2);
    return performance.now() - start;
  };
  // Warm, as the kernels' inputs are.
  return () => Math.min(once(), once());
}

export async function measure(
  workload: Workload,
  precision: Precision,
  runs: number,
  threads: number,
): Promise<Measurement> {
  const type = precision === 'fp16' ? float16 : float32;
  const data = workload.makeData().map(({ dims, values }) => storedTensor(type, dims, values));
  // ONNX Runtime's NMS has no fp16 at all, so it gets the same values already widened.
  const isNms = workload.op === 'NonMaxSuppression';
  const baselineData = isNms ? data.map((tensor) => convertTensor(tensor, float32)!) : data;
  const baseline = await load(modelOf(workload, baselineData), baselineData, 'none', threads);
  const ours = await load(modelOf(workload, data), data, 'all', threads);
  try {
    const output = (await ours.run()).outputs[0]!;
    if (!agree((await baseline.run()).outputs[0]!, output)) {
      const message = `halfbox and ONNX Runtime's kernel disagree on "${workload.name}" in ${precision}.`;
      throw new HalfboxError('RUN_FAILED', message);
    }
    const share = workload.shareRead ?? 1;
    // Only the boxes that pass the threshold are read, so of NMS's inputs the scores count.
    const timeCopy = copyTimer(
      Math.round(data.at(-1)!.bytes!.length * share),
      (output.data as ArrayBuffer).byteLength,
    );
    const times: [baseline: number[], ours: number[], copy: number[]] = [[], [], []];
    // Taking turns spreads any drift in the machine's speed over both.
    for (let run = 0; run < WARM_UP_RUNS + runs; run++) {
      times[0].push((await baseline.run()).milliseconds);
      times[1].push((await ours.run()).milliseconds);
      times[2].push(timeCopy());
    }
    const [stockMs = 0, halfboxMs = 0, limitMs = 0] = times.map(
      (all) => percentiles(all.slice(WARM_UP_RUNS)).p50,
    );
    const calls = await timeCalls(
      { model: await encodeModel(modelOf(workload, baselineData)), data: baselineData },
      { model: await encodeModel(modelOf(workload, data)), data },
      { runs, threads },
    );
    const insideRuntime = { stockMs, halfboxMs, speedup: stockMs / halfboxMs };
    return { workload: workload.name, precision, ...calls, limitMs, insideRuntime };
  } finally {
    await Promise.all([baseline.release(), ours.release()]);
  }
}

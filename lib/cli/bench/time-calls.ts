// Times `await session.run()` on onnxruntime-node and on halfbox, as a program would call each.
import type { InferenceSession as Ort, Tensor } from 'onnxruntime-common';
import { InferenceSession } from '../../api/inference-session';
import { percentiles } from '../../base/percentiles';
import { DataType, type StoredTensor } from '../../onnx/ir';

const WARM_UP_RUNS = 3;

export interface CallTimes {
  stockMs: number;
  /** With `copyFeeds: false`, as onnxruntime-node does not copy them either. */
  halfboxMs: number;
  speedup: number;
  copyingFeeds: { halfboxMs: number; speedup: number };
}

/** A model, and its fp32 or fp16 inputs in order. */
interface Work {
  model: Uint8Array;
  data: StoredTensor[];
}

/** A plain object, because onnxruntime-node cannot read the Float16Array that Tensor may make. */
function toTensor({ type, dims, bytes }: StoredTensor): Tensor {
  const { buffer } = new Uint8Array(bytes!);
  const values =
    type === DataType.float16
      ? { type: 'float16', data: new Uint16Array(buffer) }
      : { type: 'float32', data: new Float32Array(buffer) };
  return { ...values, dims, location: 'cpu' } as unknown as Tensor;
}

export async function timeCalls(
  baseline: Work,
  ours: Work,
  { runs, threads }: { runs: number; threads: number },
): Promise<CallTimes> {
  const stock = await import('onnxruntime-node');
  const options = {
    intraOpNumThreads: threads,
    // Otherwise each side's threads would keep the cores busy during the next side's turn.
    extra: { session: { force_spinning_stop: '1' } },
  };
  const sides: { session: Ort; feeds: Ort.FeedsType; times: number[] }[] = [];
  const add = (session: Ort, { data }: Work): void => {
    const feeds = session.inputNames.map((name, i) => [name, toTensor(data[i]!)] as const);
    sides.push({ session, feeds: Object.fromEntries(feeds), times: [] });
  };
  try {
    add(await stock.InferenceSession.create(baseline.model, options), baseline);
    for (const copyFeeds of [false, true])
      add(
        await InferenceSession.create(ours.model, { ...options, kernels: 'all', copyFeeds }),
        ours,
      );
    for (let run = 0; run < WARM_UP_RUNS + runs; run++) {
      for (const { session, feeds, times } of sides) {
        // The untimed run leaves the caches as a loop over one session would.
        await session.run(feeds);
        const start = performance.now();
        await session.run(feeds);
        times.push(performance.now() - start);
      }
    }
  } finally {
    await Promise.all(sides.map(({ session }) => session.release()));
  }
  const [stockMs = 0, halfboxMs = 0, copyingMs = 0] = sides.map(
    ({ times }) => percentiles(times.slice(WARM_UP_RUNS)).p50,
  );
  const copyingFeeds = { halfboxMs: copyingMs, speedup: stockMs / copyingMs };
  return { stockMs, halfboxMs, speedup: stockMs / halfboxMs, copyingFeeds };
}

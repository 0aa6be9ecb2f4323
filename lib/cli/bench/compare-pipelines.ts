// Times image-to-boxes on halfbox and on the baseline pipeline, taking turns.
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { checkDetectorOptions, toCompileOptions } from '../../api/options';
import { prepareModel } from '../../api/prepare-model';
import { codeOf, type ErrorCode, HalfboxError } from '../../base/errors';
import { type Percentiles, percentiles } from '../../base/percentiles';
import type { DetectorOptions, Precision } from '../../base/types';
import { inWorker } from '../../loader/client';
import { letThreadsRest } from '../rest';
import { type Agreement, agreementOf } from './agreement';
import type { Reply, Request, Run, Setup } from './contender';

const WARM_UP_RUNS = 3;

export interface PipelineResult {
  pipeline: 'stock' | 'halfbox';
  precision?: Precision;
  /** Milliseconds. */
  stages: Record<string, Percentiles>;
  picturesPerSecond: number;
  peakMegabytes: number;
  eventLoopDelay: Percentiles;
  /** The baseline pipeline's median time over this one's. */
  speedup: number;
  /** How many of the baseline pipeline's confident boxes this one found too. */
  agreement: Agreement | null;
}

export interface Comparison {
  family: string;
  /** Whether onnxruntime-node refused the file, and ran halfbox's standard repair of it. */
  stockRepaired: boolean;
  results: PipelineResult[];
}

class Contender {
  readonly runs: Run[] = [];
  readonly #process: ChildProcess = fork(join(__dirname, 'contender.js'), {
    serialization: 'advanced',
    env: { ORT_DISABLE_TELEMETRY: '1', ...process.env },
  });
  readonly #exited = once(this.#process, 'exit').then((): Reply => ({
    code: 'RUN_FAILED',
    message: 'A measured process ended early.',
  }));

  constructor(readonly precision?: Precision) {}

  async ask(request: Request): Promise<void> {
    this.#process.send(request);
    const reply = await Promise.race([
      once(this.#process, 'message').then(([message]) => message as Reply),
      this.#exited,
    ]);
    if ('code' in reply) throw new HalfboxError(reply.code as ErrorCode, reply.message);
    if (reply.run) this.runs.push(reply.run);
  }

  stop(): void {
    this.#process.kill();
  }
}

function summarise(
  { runs: all, precision }: Contender,
  warmUp: number,
): Omit<PipelineResult, 'speedup' | 'agreement'> {
  const runs = all.slice(warmUp);
  const times = (stage: string): number[] => runs.map(({ timings }) => timings[stage]!);
  return {
    pipeline: precision ? 'halfbox' : 'stock',
    precision,
    stages: Object.fromEntries(
      Object.keys(runs[0]!.timings).map((stage) => [stage, percentiles(times(stage))]),
    ),
    picturesPerSecond: (1000 * runs.length) / times('total').reduce((a, b) => a + b),
    peakMegabytes: all.reduce((most, { residentBytes }) => Math.max(most, residentBytes), 0) / 1e6,
    eventLoopDelay: percentiles(runs.map(({ stallMs }) => stallMs)),
  };
}

export async function comparePipelines(
  setup: Omit<Setup, 'plan'> & { options: DetectorOptions },
  precisions: Precision[],
  runs: number,
): Promise<Comparison> {
  const { plan } = await inWorker('compile', setup.model, {
    ...toCompileOptions(checkDetectorOptions(setup.options)),
    kernels: 'auto',
  });
  const baseline = new Contender();
  const ours = precisions.map((precision) => new Contender(precision));
  const contenders = [baseline, ...ours];
  try {
    // halfbox first, as it names what a device lacks.
    for (const each of ours)
      await each.ask({
        setup: { ...setup, options: { ...setup.options, precision: each.precision } },
      });
    let stockRepaired = false;
    await baseline.ask({ setup: { ...setup, plan } }).catch(async (error: unknown) => {
      if (codeOf(error) !== 'MODEL_LOAD_FAILED') throw error;
      stockRepaired = true;
      const { model } = await prepareModel(setup.model, { kernels: 'none' });
      await baseline.ask({ setup: { ...setup, plan, model } });
    });

    // Every image is seen once before the timing, and that round's boxes are compared.
    const images = Math.max(setup.files.length, 1);
    const warmUp = Math.max(WARM_UP_RUNS, images);
    for (let run = 0; run < warmUp + runs; run++) {
      // halfbox first, as it has the clearer errors for a bad image.
      for (const each of contenders.toReversed()) {
        if (setup.options.threads !== 1) await letThreadsRest();
        await each.ask({ index: run % images });
      }
    }
    const baselineMs = summarise(baseline, warmUp).stages.total!.p50;
    const results = contenders.map((each): PipelineResult => {
      const summary = summarise(each, warmUp);
      const agreement = agreementOf(
        baseline.runs.slice(0, images),
        each.runs,
        plan.defaults.scoreThreshold,
      );
      return { ...summary, speedup: baselineMs / summary.stages.total!.p50, agreement };
    });
    return { family: plan.family, stockRepaired, results };
  } finally {
    for (const each of contenders) each.stop();
  }
}

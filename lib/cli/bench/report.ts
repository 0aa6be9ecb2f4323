// The tables of `halfbox bench`.
import type { Percentiles } from '../../base/percentiles';
import { printable } from '../../base/printable';
import { formatTable } from '../output';
import type { Comparison, PipelineResult } from './compare-pipelines';
import type { Measurement } from './measure';

/** Less than this is within the spread from run to run. */
const NOTABLE = 1.05;

export function formatKernels(results: Measurement[]): string[] {
  const rows = results.map((result) => [
    result.workload,
    result.precision,
    ...[result.stockMs, result.halfboxMs, result.limitMs].map((ms) => ms.toFixed(3)),
    ...[result, result.copyingFeeds, result.insideRuntime].map(
      ({ speedup }) => `${speedup.toFixed(1)}×`,
    ),
  ]);
  const times = ['baseline ms', 'halfbox ms', 'limit ms'];
  const heading = ['work', 'precision', ...times, 'speed-up', 'copying feeds', 'inside runtime'];
  return [
    ...formatTable([heading, ...rows], 2),
    '',
    'The times and the speed-up are those of `await session.run()`, on onnxruntime-node and on',
    'halfbox with copyFeeds: false. "Copying feeds" is the speed-up without that option.',
    '"Inside runtime" compares the kernels alone, as within a larger model.',
    'The limit is the time to merely read and write the bytes.',
  ];
}

/** What a reader should know beside the figures. */
export function remarksOn({ family, stockRepaired, results }: Comparison): string[] {
  const [single, half] = ['fp32', 'fp16'].map((name) => results.find((r) => r.precision === name));
  const ratio = single && half && half.speedup / single.speedup;
  const verdict = ratio && ratio >= NOTABLE ? 'faster' : 'not faster';
  const disagrees = results.some(
    ({ agreement }) => agreement && agreement.matched < 0.9 * agreement.of,
  );
  return [
    ratio && `fp16 is ${verdict} than fp32 here: it runs at ${ratio.toFixed(2)} times the speed.`,
    stockRepaired && "ONNX Runtime refuses this file, so it ran halfbox's standard repair of it.",
    !results[0]?.agreement &&
      `The baseline pipeline has no postprocessing for ${printable(family)}, so its time is too low and no boxes were compared.`,
    results[0]?.agreement?.of === 0 &&
      'Nothing was found with confidence, so no boxes were compared. Give photos to check them.',
    disagrees &&
      "halfbox lacks over a tenth of the baseline pipeline's confident boxes, so the two may not do the same work.",
  ].filter((remark) => typeof remark === 'string');
}

export function formatPipelines(comparison: Comparison): string[] {
  const { results } = comparison;
  const row = (name: string, cell: (result: PipelineResult) => string): string[] => [
    name,
    ...results.map(cell),
  ];
  const pair = ({ p50, p99 }: Percentiles): string => `${p50.toFixed(1)} / ${p99.toFixed(1)}`;
  const table = [
    row('', ({ pipeline, precision }) => (precision ? `${pipeline} ${precision}` : 'baseline')),
    ...Object.keys(results[0]?.stages ?? {}).map((stage) =>
      row(`${stage} ms, p50 / p99`, ({ stages }) => pair(stages[stage]!)),
    ),
    row('event-loop delay ms', ({ eventLoopDelay }) => pair(eventLoopDelay)),
    row('images per second', ({ picturesPerSecond }) => picturesPerSecond.toFixed(1)),
    row('peak memory MB', ({ peakMegabytes }) => peakMegabytes.toFixed(0)),
    row("baseline's boxes found", ({ agreement }) =>
      agreement ? `${agreement.matched} of ${agreement.of}` : '-',
    ),
    row('speed-up', ({ speedup }) => `${speedup.toFixed(2)}×`),
  ];
  return [...formatTable(table, 1), '', ...remarksOn(comparison)];
}

// Points the constants of postprocessing that keeps its own nodes at the Detector's feeds.
import { endsPostprocessing } from '../graph/analysis/convs';
import { isNms } from '../graph/analysis/regions';
import { findLimit } from '../graph/analysis/selection-nodes';
import type { Builder } from '../onnx/build';
import { DataType, isStandard, type Node } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { Selection } from '../tasks/selection';
import type { FeedNames } from './plan';

const { float32, int64 } = DataType;

/** A two-stage detector has an earlier NMS, for its proposals, and a fixed batch one per image. */
function findLastNms(root: Scope, classIds: string): { scope: Scope; node: Node } | undefined {
  const postprocessing = root.upstream([classIds], endsPostprocessing);
  const holder = root.graph.nodes.findLast(
    (node) => postprocessing.has(node) && root.within(node, isNms)[0],
  );
  const sites = holder ? root.within(holder, isNms) : [];
  return sites.length === 1 ? sites[0] : undefined;
}

/** There may be one for each class or level. */
function findScoreTests(scope: Scope, nms: Node): Node[] {
  const nonZeros = [...scope.upstream(nms.inputs, endsPostprocessing)].filter((n) =>
    isStandard(n, 'NonZero'),
  );
  return [...new Set(nonZeros.flatMap((n) => scope.producerOfType(n.inputs[0], 'Greater') ?? []))];
}

/** Returns the values that the constants had. One that it leaves out could not be found. */
export function rewirePostprocessing(
  root: Scope,
  builder: Builder,
  feeds: FeedNames,
  classIds: string,
): Partial<Selection> {
  const site = findLastNms(root, classIds);
  if (!site) return {};
  const { scope, node: nms } = site;
  const own: Partial<Selection> = { iouThreshold: scope.scalar(nms.inputs[3]) };
  if (own.iouThreshold !== undefined) nms.inputs[3] = feeds.iouThreshold;

  const tests = findScoreTests(scope, nms);
  const [threshold, ...differing] = new Set(tests.map(({ inputs }) => scope.scalar(inputs[1])));
  if (threshold !== undefined && differing.length === 0 && !nms.inputs[4]) {
    for (const { inputs } of tests) {
      inputs[1] = builder.cast(feeds.scoreThreshold, scope.type(inputs[1]) ?? float32);
    }
    own.scoreThreshold = threshold;
  }
  const limit = findLimit(root, classIds);
  if (limit && (scope.scalar(nms.inputs[2]) ?? 0) >= 2 ** 31 - 1) {
    // Detect applies the limit instead, after the class filter.
    limit.slice.inputs[2] = builder.constant(int64, [1], [Number.MAX_SAFE_INTEGER]);
    own.maxDetections = limit.value;
  }
  return own;
}

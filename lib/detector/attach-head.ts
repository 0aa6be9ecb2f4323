// Ends a graph in a Detect node that takes its thresholds from the Detector's feeds.
import type { FusedHead, Head, RawHead, Selection, SuppressedHead } from '../families/family';
import { type Attributes, type Builder, int, text } from '../graph/build';
import { type DetectInputs, readDetect } from '../graph/detect-node';
import { DataType } from '../graph/ir';
import type { Scope } from '../graph/scope';
import { findCap, findThreshold } from '../graph/yolort/landmarks';
import { type Mapping, UNCHANGED } from '../graph/yolort/scale-back';
import type { FeedNames } from './plan';

const { float32, int64 } = DataType;

export interface Attachment {
  heads: string[];
  attributes: Attributes;
  /** Ports that do not come from the feeds. */
  inputs?: DetectInputs;
  /** The graph's own thresholds. */
  defaults?: Partial<Selection>;
  unchangeable?: (keyof Selection)[];
  graphMapping?: Mapping;
}

function attachRaw({ output, layout, objectness }: RawHead): Attachment {
  return {
    heads: [output],
    attributes: { layout: text(layout), objectness: int(Number(objectness)) },
  };
}

function attachFused(scope: Scope, { detect }: FusedHead): Attachment {
  const { inputs, heads } = readDetect(detect);
  return {
    heads,
    attributes: Object.fromEntries(detect.attributes),
    inputs: { pictureShape: inputs.pictureShape, canvasShape: inputs.canvasShape },
    defaults: {
      scoreThreshold: scope.scalar(inputs.scoreThreshold),
      iouThreshold: scope.scalar(inputs.iouThreshold),
      maxDetections: scope.scalar(inputs.maxDetections),
    },
    graphMapping: (scope.numbers(inputs.mapping) as Mapping | undefined) ?? UNCHANGED,
  };
}

/** Points the constants of a tail that kept its own nodes at the feeds, and returns their values. */
function rewireThresholds(
  root: Scope,
  builder: Builder,
  feeds: FeedNames,
  classIds: string,
): Partial<Selection> {
  const [site, ...more] = root.findNodes(({ op }) => op === 'NonMaxSuppression');
  if (!site || more.length > 0) return {};
  const { scope, node: nms } = site;
  const own: Partial<Selection> = { iouThreshold: scope.scalar(nms.inputs[3]) };
  if (own.iouThreshold !== undefined) nms.inputs[3] = feeds.iouThreshold;

  const threshold = findThreshold(scope, nms);
  if (threshold && !nms.inputs[4]) {
    const { inputs } = threshold.greater;
    inputs[1] = builder.cast(feeds.scoreThreshold, scope.type(inputs[1]) ?? float32);
    own.scoreThreshold = threshold.value;
  }
  const cap = findCap(root, classIds);
  if (cap && (scope.scalar(nms.inputs[2]) ?? 0) >= 2 ** 31 - 1) {
    // Detect applies the cap instead, after the class filter.
    cap.slice.inputs[2] = builder.constant(int64, [1], [Number.MAX_SAFE_INTEGER]);
    own.maxDetections = cap.value;
  }
  return own;
}

function attachSuppressed(
  scope: Scope,
  builder: Builder,
  feeds: FeedNames,
  head: SuppressedHead,
): Attachment {
  const own = rewireThresholds(scope, builder, feeds, head.classIds);
  scope.graph.nodes.unshift(...builder.take());

  const columns = (name: string, count: number): string =>
    builder.value('Reshape', [
      builder.cast(name, float32),
      builder.constant(int64, [3], [1, -1, count]),
    ]);
  const parts = [columns(head.boxes, 4), columns(head.scores, 1), columns(head.classIds, 1)];
  const thresholds = ['scoreThreshold', 'iouThreshold', 'maxDetections'] as const;
  const hidden = thresholds.filter((name) => own[name] === undefined);
  return {
    heads: [builder.value('Concat', parts, { axis: int(2) })],
    attributes: { layout: text('boxes') },
    // The graph has done both already.
    inputs: {
      scoreThreshold: builder.constant(float32, [], [-Infinity]),
      iouThreshold: builder.constant(float32, [], [1]),
    },
    // NaN equals no option, so that any value for a hidden threshold is refused.
    defaults: { ...own, ...Object.fromEntries(hidden.map((name) => [name, NaN])) },
    unchangeable: [...hidden, 'classAgnostic', 'multiLabel'],
  };
}

export function attachHead(
  scope: Scope,
  builder: Builder,
  feeds: FeedNames,
  head: Head,
): Attachment {
  if (head.kind === 'raw') return attachRaw(head);
  if (head.kind === 'fused') return attachFused(scope, head);
  return attachSuppressed(scope, builder, feeds, head);
}

// Ends a graph in a Detect node that takes its thresholds from the Detector's feeds.
import { type Mapping, UNCHANGED } from '../geometry/mapping';
import { type Attributes, type Builder, floats, int, text } from '../onnx/build';
import { type DetectInputs, extrasAttributes, readDetect } from '../onnx/detect-node';
import { DataType } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { DenseHead, FusedHead, Head, RawHead, SuppressedHead } from '../tasks/head';
import type { DetectionsHead } from '../tasks/detections-head';
import { HeadNodes } from '../tasks/head-nodes';
import { toLevelsNode } from '../tasks/levels-node';
import type { Selection } from '../tasks/selection';
import type { Selector } from '../tasks/task';
import { joinDetections, rewireControls } from './attach-detections';
import type { FeedNames } from './plan';
import { rewirePostprocessing } from './rewire-postprocessing';

const { float32, int64 } = DataType;

export interface Attachment {
  op?: Selector['op'];
  heads: string[];
  attributes: Attributes;
  /** Inputs that do not come from the feeds. */
  inputs?: DetectInputs;
  /** The graph's own thresholds. */
  defaults?: Partial<Selection>;
  unchangeable?: (keyof Selection)[];
  mostDetections?: number;
  graphMapping?: Mapping;
}

function attachDense(
  scope: Scope,
  builder: Builder,
  head: DenseHead,
  networkInput: string,
): Attachment {
  const { layout, boxFormat, objectness, strides, inclusiveEdges, maxCandidates, extras } = head;
  const name = head.build(new HeadNodes(scope, builder));
  return {
    op: extras && 'DetectExtras',
    heads: [name],
    attributes: {
      layout: text(layout),
      objectness: int(Number(!!objectness)),
      inclusive_edges: int(Number(!!inclusiveEdges)),
      max_candidates: int(maxCandidates ?? 0),
      ...(boxFormat && { box_format: text(boxFormat) }),
      ...(strides && { strides: floats(strides) }),
      ...(extras && extrasAttributes(extras)),
    },
    inputs: boxFormat === 'cells' ? { inputShape: builder.value('Shape', [networkInput]) } : {},
    // Such a head has chosen each box's class already.
    unchangeable: layout === 'boxes' ? ['multiLabel'] : [],
  };
}

function attachLevels(
  scope: Scope,
  builder: Builder,
  head: RawHead,
  networkInput: string,
): Attachment {
  return {
    op: 'DetectLevels',
    ...toLevelsNode(new HeadNodes(scope, builder), head),
    inputs: { inputShape: builder.value('Shape', [networkInput]) },
    // A blended box stands for the boxes of one class.
    ...((head.description.blend ?? 'none') !== 'none' && {
      defaults: { multiLabel: false },
      unchangeable: ['multiLabel'],
    }),
  };
}

function attachFused(scope: Scope, { detect }: FusedHead): Attachment {
  const { inputs, heads } = readDetect(detect);
  return {
    heads,
    attributes: Object.fromEntries(detect.attributes),
    inputs: { imageShape: inputs.imageShape, inputShape: inputs.inputShape },
    defaults: {
      scoreThreshold: scope.scalar(inputs.scoreThreshold),
      iouThreshold: scope.scalar(inputs.iouThreshold),
      maxDetections: scope.scalar(inputs.maxDetections),
    },
    graphMapping: (scope.numbers(inputs.mapping) as Mapping | undefined) ?? UNCHANGED,
  };
}

function attachSuppressed(
  scope: Scope,
  builder: Builder,
  feeds: FeedNames,
  head: SuppressedHead,
): Attachment {
  const own = rewirePostprocessing(scope, builder, feeds, head.classIds);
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

function attachDetections(
  scope: Scope,
  builder: Builder,
  feeds: FeedNames,
  head: DetectionsHead,
): Attachment {
  rewireControls(builder, feeds, head);
  scope.graph.nodes.unshift(...builder.take());
  const isSuppressed = head.controls.suppressions.length > 0;
  return {
    heads: [joinDetections(builder, head)],
    attributes: { layout: text('boxes') },
    inputs: isSuppressed ? { iouThreshold: builder.constant(float32, [], [1]) } : {},
    unchangeable: head.unchangeable,
    mostDetections: head.mostDetections,
  };
}

export function attachHead(
  scope: Scope,
  builder: Builder,
  feeds: FeedNames,
  head: Head,
  networkInput: string,
): Attachment {
  if (head.kind === 'dense') return attachDense(scope, builder, head, networkInput);
  if (head.kind === 'levels') return attachLevels(scope, builder, head, networkInput);
  if (head.kind === 'fused') return attachFused(scope, head);
  if (head.kind === 'detections') return attachDetections(scope, builder, feeds, head);
  return attachSuppressed(scope, builder, feeds, head);
}

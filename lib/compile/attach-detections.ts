// Joins the outputs of a graph that selects its own boxes into Detect's [1, rows, 6].
import { isActivation } from '../graph/analysis/selection-controls';
import { type Builder, int } from '../onnx/build';
import { DataType } from '../onnx/ir';
import type { DetectionsHead, NamedPart } from '../tasks/detections-head';
import type { FeedNames } from './plan';

const { float32, int64 } = DataType;
const END = 2 ** 31 - 1;

/** Points the graph's own thresholds at the Detector's feeds. */
export function rewireControls(builder: Builder, feeds: FeedNames, head: DetectionsHead): void {
  const { suppressions, afterwards, scoreTests } = head.controls;
  const selectsLogits = afterwards.some(isActivation);
  const threshold = selectsLogits
    ? builder.constant(float32, [], [-Infinity])
    : feeds.scoreThreshold;
  for (const { inputs } of suppressions) {
    inputs[2] ??= '';
    inputs[3] = feeds.iouThreshold;
    inputs[4] = threshold;
  }
  for (const { node, position, type } of scoreTests)
    node.inputs[position] = builder.cast(feeds.scoreThreshold, type);
}

/** Goes by the shapes at run time, since many exports declare none, and there may be no rows. */
export function joinDetections(builder: Builder, head: DetectionsHead): string {
  const list = (...values: number[]): string => builder.constant(int64, [values.length], values);
  const op = (name: string, ...inputs: string[]): string => builder.value(name, inputs);
  const scalar = (value: number): string => builder.constant(float32, [], [value]);
  const flat = (name: string): string => op('Reshape', name, list(-1));
  const slice = (name: string, start: number, end: number | string, axis: number): string =>
    op('Slice', name, list(start), typeof end === 'string' ? end : list(end), list(axis));
  const orOne = (length: string): string => {
    const isZero = op(
      'Equal',
      builder.cast(length, DataType.int32),
      builder.constant(DataType.int32, [], [0]),
    );
    return op('Add', length, builder.cast(isZero, int64));
  };

  const shape = op('Shape', head.boxes.output);
  const allRows = op('Div', flat(op('Size', head.boxes.output)), orOne(slice(shape, -1, END, 0)));
  const ownRows = slice(shape, -2, -1, 0);
  const count = head.count && builder.cast(slice(flat(head.count), 0, 1, 0), int64);

  function column({ output, start }: NamedPart, offset = 0): string {
    const width = orOne(op('Div', flat(op('Size', output)), orOne(allRows)));
    const dims = builder.value('Concat', [list(-1), width], { axis: int(0) });
    const table = op('Reshape', builder.cast(output, float32), dims);
    const values = slice(slice(table, start + offset, start + offset + 1, 1), 0, ownRows, 0);
    return op('Reshape', count ? slice(values, 0, count, 0) : values, list(1, -1, 1));
  }

  const { extent, imageIndex, firstClassId } = head;
  const edges = (head.corners === 'yxyx' ? [1, 0, 3, 2] : [0, 1, 2, 3]).map((offset, i) => {
    const edge = column(head.boxes, offset);
    return extent ? op('Div', edge, scalar(i % 2 ? extent.height : extent.width)) : edge;
  });
  let ids = column(head.classIds);
  if (firstClassId) ids = op('Sub', ids, scalar(firstClassId));
  // Detect drops rows whose id is negative.
  if (imageIndex) ids = op('Sub', ids, op('Mul', op('Abs', column(imageIndex)), scalar(2 ** 24)));
  return builder.value('Concat', [...edges, column(head.scores), ids], { axis: int(2) });
}

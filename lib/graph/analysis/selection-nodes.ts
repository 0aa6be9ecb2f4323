// The key nodes of a graph's own postprocessing: its score threshold and its limit on detections.
import { isStandard, type Node, subgraphs } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { isConvOrShape } from './convs';

export interface Threshold {
  /** Compares every score with a constant. */
  greater: Node;
  value: number;
  /** These list the boxes and classes that passed. */
  nonZeros: Node[];
}

/** The one score threshold that decides what reaches an NMS node. */
export function findThreshold(scope: Scope, nms: Node): Threshold | undefined {
  const upstream = scope.upstream(nms.inputs, isConvOrShape);
  const nonZeros = [...upstream].filter((node) => isStandard(node, 'NonZero'));
  const tests = new Set(nonZeros.map(({ inputs }) => scope.producerOfType(inputs[0], 'Greater')));
  const [greater] = tests;
  const value = scope.scalar(greater?.inputs[1]);
  if (tests.size !== 1 || !greater || value === undefined) return undefined;
  return { greater, value, nonZeros };
}

/** Whether `node` is `inner`, or holds it in a subgraph. */
export function contains(node: Node, inner: Node): boolean {
  return node === inner || subgraphs(node).some((g) => g.nodes.some((n) => contains(n, inner)));
}

/** The Slice that keeps the best of NMS's boxes, found from an output that gathers by it. */
export function findLimit(
  scope: Scope,
  output: string,
): { slice: Node; value: number } | undefined {
  const picks = scope.producerOfType(output, 'Gather')?.inputs[1];
  const slice = scope.producerOfType(
    scope.producerOfType(picks, 'Cast')?.inputs[0] ?? picks,
    'Slice',
  );
  const value = scope.scalar(slice?.inputs[2]) ?? 0;
  const fromStart = scope.scalar(slice?.inputs[1]) === 0;
  return slice && fromStart && value > 0 ? { slice, value } : undefined;
}

// Ultralytics' detection head, which its raw, NMS and NMS-free exports all contain:
// Concat(boxes * strides, Sigmoid(logits)), of shape [batch, 4 + classes, proposals].
import type { Preprocessing } from '../geometry/preprocessing';
import { convChannels, isConv } from '../graph/analysis/convs';
import { realValues } from '../graph/analysis/real-values';
import { attribute, isStandard, type Node } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { Head } from '../tasks/head';
import { doubtsAbout, headOf, readHead } from './decoded';
import type { Evidence } from './family';
import { mayBeRows, postprocessingOf, producer, soleOutput } from './structure';
import { YOLO_INPUT } from './yolo';

export const ULTRALYTICS_INPUT: Preprocessing = {
  ...YOLO_INPUT,
  scaleBack: 'rounded-padding',
  rect: 'stride',
};

/** Whether a Concat starts with boxes and scores. More parts are masks, keypoints or angles. */
export function startsWithDetections(scope: Scope, node: Node | undefined): node is Node {
  if (!node || !isStandard(node, 'Concat') || attribute(node, 'axis', 'int') !== 1) return false;
  const [boxes, scores] = node.inputs;
  const isScaled = producer(scope, boxes, 'Mul') ?? producer(scope, boxes, 'Div');
  return !!isScaled && !!producer(scope, scores, 'Sigmoid');
}

/** The Concat of boxes and scores, which may be the first part of one that adds extras. */
export function innerJoin(scope: Scope, node: Node | undefined): Node | undefined {
  if (startsWithDetections(scope, node)) return node;
  const outer = node as Node | undefined;
  const first = producer(scope, outer?.inputs[0], 'Concat');
  const isAlongValues =
    outer && isStandard(outer, 'Concat') && attribute(outer, 'axis', 'int') === 1;
  return isAlongValues && startsWithDetections(scope, first) ? first : undefined;
}

/** For a head that cannot be evaluated: whether its boxes are scaled once, and not down. */
export function scalesByStrides(scope: Scope, join: Node): boolean {
  const factors = producer(scope, join.inputs[0], 'Mul')?.inputs;
  const rescales = (name: string): boolean =>
    !!(producer(scope, name, 'Mul') ?? producer(scope, name, 'Div')) ||
    !!realValues(scope, name)?.values.some((value) => value > 0 && value < 0.5);
  return !!factors && !factors.some(rescales);
}

/** Centres and sizes come from Concat(Div, Sub), and corners from Concat(Sub, Add). */
export function boxFormatOf(scope: Scope, join: Node): 'centres' | 'corners' {
  const scaling = producer(scope, join.inputs[0], 'Mul');
  const [first, second] = producer(scope, scaling?.inputs[0], 'Concat')?.inputs ?? [];
  return producer(scope, first, 'Sub') && producer(scope, second, 'Add') ? 'corners' : 'centres';
}

/** For an export whose output shape does not show them. */
export function countClasses(scope: Scope, join: Node | undefined): number | undefined {
  // Where the box branch is concatenated in and split off again, the class branch comes second.
  const conv = postprocessingOf(scope, join?.inputs[1]).findLast(isConv);
  return convChannels(scope, conv?.outputs[0]);
}

/** The head behind an output of selected boxes, [batch, limit, 6 + extras], with the nodes that select. */
export function findSelectedHead(
  evidence: Evidence,
): { head: Head; postprocessing: Node[] } | undefined {
  const { scope, namedClasses, extras } = evidence;
  const output = soleOutput(scope);
  if (!mayBeRows(output, 6 + (extras?.count ?? 0))) return undefined;
  const postprocessing = postprocessingOf(scope, output.name);
  const [join, ...more] = postprocessing.filter((node) => startsWithDetections(scope, node));
  if (!join || more.length > 0) return undefined;
  const outer = extras && postprocessing.find((node) => node !== join && innerJoin(scope, node));
  if (join.inputs.length + (outer ? outer.inputs.length - 1 : 0) !== (extras ? 3 : 2))
    return undefined;
  const name = (outer ?? join).outputs[0]!;
  const defaults = { maxDetections: output.dims?.[1] };
  const reading = readHead(evidence, name);
  if (reading.kind === 'read')
    return { head: { ...headOf(name, reading, false), defaults }, postprocessing };
  if (reading.kind === 'refused' || !scalesByStrides(scope, join)) return undefined;
  const head: Head = {
    kind: 'dense',
    build: () => name,
    layout: 'columns',
    boxFormat: boxFormatOf(scope, join),
    classes: countClasses(scope, join) ?? namedClasses,
    defaults,
    warnings: doubtsAbout(reading),
  };
  return { head, postprocessing };
}

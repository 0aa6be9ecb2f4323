// YOLOX: [batch, cells, 5 + classes], with boxes relative to their cells unless the export decodes.
import { convBehind, convChannels } from '../graph/analysis/convs';
import { isStandard, type Node } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { Head } from '../tasks/head';
import { NO_LIMIT } from '../tasks/selection';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { hasOp, producer } from './structure';
import { findRawOutput, splitsAnchors, stridesFilledBy, YOLO_DEFAULTS, YOLO_INPUT } from './yolo';

/** Each level is Concat(box Conv, Sigmoid(objectness), Sigmoid(classes)). */
function joinsLevel(scope: Scope, node: Node): boolean {
  const [boxes, ...scores] = node.inputs;
  return (
    isStandard(node, 'Concat') &&
    !!convBehind(scope, boxes) &&
    scores.length === 2 &&
    scores.every((name) => producer(scope, name, 'Sigmoid'))
  );
}

function match(evidence: Evidence): Match | undefined {
  const { scope } = evidence;
  const raw = findRawOutput(scope);
  if (!raw || raw.postprocessing.some(splitsAnchors)) return undefined;
  const { output, postprocessing } = raw;
  const levels = postprocessing.filter((node) => joinsLevel(scope, node));
  const isDecoded = hasOp(postprocessing, 'Exp');
  const endsAsExported = isDecoded
    ? !hasOp(postprocessing, 'Sub')
    : !!producer(scope, output.name, 'Transpose');

  const [, cells, values] = output.dims ?? [];
  const logits = producer(scope, levels[0]?.inputs[2], 'Sigmoid')?.inputs[0];
  const classes = values === undefined ? convChannels(scope, logits) : values - 5;
  const byLevel = Array.from({ length: levels.length || 3 }, (_, level) => 8 * 2 ** level);
  const strides = cells && evidence.inputSize ? stridesFilledBy(evidence, cells) : byLevel;
  if (!strides || (classes ?? 1) < 1) return undefined;
  const head: Head = {
    kind: 'dense',
    build: () => output.name,
    layout: 'rows',
    objectness: true,
    boxFormat: isDecoded ? 'centres' : 'cells',
    strides,
    inclusiveEdges: true,
    classes,
  };
  if (levels.length === 0 || !endsAsExported) return ifTrusted(evidence, head);
  return matchBy(
    'structure',
    head,
    'Each level joins boxes, objectness and class scores, as YOLOX does.',
  );
}

export const yolox: Family = {
  name: 'yolox',
  input: { ...YOLO_INPUT, fit: 'top-left', order: 'bgr', std: [1, 1, 1] },
  defaults: { ...YOLO_DEFAULTS, scoreThreshold: 0.3, maxDetections: NO_LIMIT, classAgnostic: true },
  match,
};

// YOLOX: [batch, cells, 5 + classes], with boxes relative to their cells unless the export decodes.
import { convBehind, convChannels } from '../graph/analysis/convs';
import { isStandard, type Node } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { Head } from '../tasks/head';
import { NO_LIMIT } from '../tasks/selection';
import { despiteScores, doubtsAbout, headOf, readHead } from './decoded';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { IMAGENET } from './imagenet';
import { computedBy, hasOp, producer } from './structure';
import { findRawOutput, splitsAnchors, stridesFilledBy, YOLO_DEFAULTS, YOLO_INPUT } from './yolo';

const REASON = 'Each level joins boxes, objectness and class scores, as YOLOX does.';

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
  const reading = readHead(evidence, output.name);
  if (reading.kind === 'refused') return undefined;
  if (reading.kind === 'read') {
    const head = { ...headOf(output.name, reading, true), inclusiveEdges: true };
    if (reading.firstScore === 'ones' || !head.classes) return undefined;
    if (reading.firstScore !== 'objectness')
      return reading.layout === 'rows' ? despiteScores(evidence, head) : undefined;
    return levels.length > 0 ? matchBy('structure', head, REASON) : ifTrusted(evidence, head);
  }

  const isDecoded = hasOp(postprocessing, 'Exp');
  const endsAsExported = isDecoded
    ? !hasOp(postprocessing, 'Sub', 'Div') && computedBy(scope, output.name).join() !== 'Mul'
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
    warnings: doubtsAbout(reading),
  };
  if (levels.length === 0 || !endsAsExported || reading.kind === 'gridless')
    return ifTrusted(evidence, head);
  return matchBy('structure', head, REASON);
}

export const yolox: Family = {
  name: 'yolox',
  input: { ...YOLO_INPUT, fit: 'top-left', order: 'bgr', std: [1, 1, 1] },
  // Until August 2021, and in ByteTrack's models.
  otherInputs: [{ ...IMAGENET, order: 'rgb' }],
  defaults: { ...YOLO_DEFAULTS, scoreThreshold: 0.3, maxDetections: NO_LIMIT, classAgnostic: true },
  match,
};

// yolort: YOLOv5 with NMS in the graph, giving scores, labels and boxes.
import { convChannels } from '../graph/analysis/convs';
import { readDetect } from '../onnx/detect-node';
import { allGraphs, attribute, DataType, isFloat, isOurs, isStandard, type Node } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { Head } from '../tasks/head';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { countAnchorClasses, YOLO_DEFAULTS, YOLO_INPUT } from './yolo';

function fusedHead(scope: Scope, detect: Node): Head {
  const { heads } = readDetect(detect);
  const anchors = (attribute(detect, 'anchors', 'floats')?.length ?? 0) / (2 * heads.length);
  const channels = convChannels(scope, heads[0]);
  return { kind: 'fused', detect, classes: channels && channels / anchors - 5 };
}

function match(evidence: Evidence): Match | undefined {
  const { scope } = evidence;
  const [scores, classIds, boxes, ...more] = scope.graph.outputs.map(({ name }) => name);
  // An export for a fixed batch has three outputs for each image.
  if (!scores || !classIds || !boxes || more.length % 3 !== 0) return undefined;
  const detect = scope.producer(classIds);
  if (detect && isOurs(detect, 'Detect'))
    return matchBy(
      'structure',
      fusedHead(scope, detect),
      "It was converted, and ends in halfbox's Detect.",
    );

  const typesFit =
    isFloat(scope.type(scores)) &&
    scope.type(classIds) === DataType.int64 &&
    isFloat(scope.type(boxes));
  const classes = countAnchorClasses(scope, scores);
  const nodes = allGraphs(scope.graph).flatMap((graph) => graph.nodes);
  const looksRight =
    classes !== undefined &&
    nodes.some((node) => isStandard(node, 'Sigmoid')) &&
    nodes.some(({ op }) => op === 'NonMaxSuppression');
  // torchvision's detectors have the same three outputs, with the boxes first.
  const scoresFirst = (scope.graph.outputs[0]?.dims?.length ?? 1) === 1;
  if (!typesFit || !scoresFirst) return undefined;
  const head: Head = { kind: 'suppressed', scores, classIds, boxes, classes };
  if (!looksRight) return ifTrusted(evidence, head);
  return matchBy(
    'structure',
    head,
    'It has an anchor head and NMS, and gives scores, labels and boxes.',
  );
}

export const yolort: Family = {
  name: 'yolort',
  input: YOLO_INPUT,
  hasOneRecipe: true,
  defaults: { ...YOLO_DEFAULTS, multiLabel: true },
  match,
};

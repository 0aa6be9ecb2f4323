// RT-DETR, RT-DETRv2 and D-FINE: the best sigmoid scores of any query and class. transformers'
// exports give logits. The authors' own select in the graph, and give labels, boxes and scores.
import { DataType, fedInputs, isStandard } from '../onnx/ir';
import type { Head } from '../tasks/head';
import { COCO_LABELS } from './coco';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { IMAGENET } from './imagenet';
import { findQueries, QUERY_HEAD } from './queries';
import { hasOp, mayBeRows } from './structure';
import { readPreprocessor } from './transformers-config';
import { YOLO_DEFAULTS, YOLO_INPUT } from './yolo';

/** The boxes are scaled by the second input, so with ones there they run from 0 to 1. */
function matchSelected(evidence: Evidence): Match | undefined {
  const { scope } = evidence;
  const [classIds, boxes, scores, ...more] = scope.graph.outputs;
  const sizes = fedInputs(scope.graph)[1];
  if (!classIds || !scores || !mayBeRows(boxes, 4) || more.length > 0) return undefined;
  if (scope.type(classIds.name) !== DataType.int64 || sizes?.dims?.[1] !== 2) return undefined;
  const selecting = [
    ...scope.upstream([classIds.name], (node) => isStandard(node, 'TopK', 'Shape')),
  ];
  const fits = hasOp(selecting, 'TopK') && hasOp(scope.graph.nodes, 'GridSample');
  // A label is the position of its score, modulo the number of classes.
  const modulo = selecting.find((node) => isStandard(node, 'Mod', 'Div'));
  const head: Head = {
    kind: 'dense',
    build: (nodes) =>
      nodes.concat([boxes.name, nodes.column(scores.name), nodes.column(classIds.name)], 2),
    layout: 'boxes',
    normalised: true,
    classes: scope.scalar(modulo?.inputs[1]),
  };
  if (!fits) return ifTrusted(evidence, head);
  return matchBy(
    'structure',
    head,
    'It has deformable attention, and selects labels, boxes and scores by TopK.',
  );
}

function match(evidence: Evidence): Match | undefined {
  const isUsual = (logits: number | undefined): boolean =>
    logits === COCO_LABELS.length && hasOp(evidence.scope.graph.nodes, 'GridSample');
  const found = findQueries(evidence, ['rt_detr', 'rt_detr_v2', 'd_fine'], isUsual);
  if (!found) return matchSelected(evidence);
  const { logits, boxes, config } = found;
  return found.toMatch({
    ...QUERY_HEAD,
    build: (nodes) => nodes.concat([boxes, nodes.activate(logits.name, 'sigmoid')], 2),
    classes: logits.dims?.[2] ?? config?.labels?.length,
    labels: config?.labels,
    input: readPreprocessor(evidence, { ...IMAGENET, normalises: false, pads: false }),
    defaults: { maxDetections: config?.queries },
  });
}

export const rtDetr: Family = {
  name: 'rt-detr',
  input: { ...YOLO_INPUT, fit: 'stretch', antialias: true },
  takesOnes: true,
  defaults: { ...YOLO_DEFAULTS, scoreThreshold: 0.5, iouThreshold: 1, multiLabel: true },
  match,
};

// SSD and the other detectors of TensorFlow's Object Detection API, as tf2onnx converts them. They
// take pixel values as they are, and give boxes from 0 to 1 with y first, and classes from 1.
import type { Scope } from '../../onnx/scope';
import type { Head } from '../../tasks/head';
import { assumedSize } from './assumptions';
import { COCO_CATEGORY_LABELS, COCO_LABELS } from '../coco';
import { detectionsHead } from './described';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from '../family';
import { findReadyBoxes, type ReadyBoxes } from './ready-boxes';
import { countScoredClasses } from './scored-classes';
import { findTensorflowOutputs } from './tensorflow-outputs';
import { MINUS_ONE_TO_ONE } from '../input-evidence';
import { YOLO_DEFAULTS, YOLO_INPUT } from '../yolo';

const SSD_SIZE = { width: 300, height: 300 };

const hasTensorflowNames = ({ model, graph }: Scope): boolean =>
  model.source?.producerName === 'tf2onnx' ||
  graph.outputs.some(({ name }) => name.startsWith('detection_boxes'));

export const looksLikeTensorflow = (scope: Scope, { format }: ReadyBoxes): boolean =>
  !!format.count && !!format.normalised && format.firstClassId === 1 && hasTensorflowNames(scope);

/** Counts the background too. TensorFlow 2 also gives the scores of every class. */
function countClasses(scope: Scope, head: Head): number | undefined {
  const [nms, ...more] = head.kind === 'detections' ? head.controls.suppressions : [];
  if (more.length > 0) return more.length + 2;
  const widths = scope.graph.outputs.map(({ dims }) => dims?.[2] ?? 4);
  const scored = nms && countScoredClasses(scope, nms.inputs[1]!);
  // The network has a score for the background, unless NMS reads its scores as they are.
  return widths.find((width) => width !== 4) ?? (scored === 91 ? scored : scored && scored + 1);
}

function match(evidence: Evidence): Match | undefined {
  const { scope } = evidence;
  const ready = findReadyBoxes(scope);
  if (ready && !looksLikeTensorflow(scope, ready)) return undefined;
  const format = findTensorflowOutputs(scope) ?? ready?.format;
  if (!format) return undefined;
  const found = detectionsHead(scope, { ...format, firstClassId: 0 });
  const classes = countClasses(scope, found);
  const labels =
    classes === COCO_LABELS.length + 1 ? ['N/A', ...COCO_LABELS] : COCO_CATEGORY_LABELS;
  const isSized = found.input || evidence.inputSize || evidence.sizeIsGiven;
  const head = { ...found, classes, labels, warnings: isSized ? [] : [assumedSize(SSD_SIZE)] };
  if (!hasTensorflowNames(scope)) return ifTrusted(evidence, head);
  return matchBy(
    'structure',
    head,
    "Its NMS gives boxes, scores, classes from 1 and a count, as TensorFlow's detectors do.",
  );
}

export const tensorflow: Family = {
  name: 'tensorflow',
  input: { ...YOLO_INPUT, fit: 'stretch', std: [1, 1, 1], size: SSD_SIZE },
  // A graph that was cut behind its preprocessor.
  otherInputs: [MINUS_ONE_TO_ONE],
  defaults: { ...YOLO_DEFAULTS, scoreThreshold: 0.3, iouThreshold: 0.6, multiLabel: true },
  match,
};

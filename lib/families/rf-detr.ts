// RF-DETR: the best sigmoid scores of any query and class. Unlike those of the other DETRs, its
// boxes do not come from a sigmoid: they shift and scale a reference box.
import { describe } from '../base/invalid';
import { isFloat, type Value } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { Head } from '../tasks/head';
import { hasAttention } from './attention';
import { COCO_CATEGORY_LABELS } from './coco';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { IMAGENET } from './imagenet';
import { QUERY_HEAD } from './queries';
import { readExportSettings } from './rf-detr-metadata';
import { mayBeRows, producer } from './structure';
import { readModelConfig, readPreprocessor } from './transformers-config';
import { YOLO_DEFAULTS, YOLO_INPUT } from './yolo';

const ASSUMED_FILTER =
  'The file does not say how its model resizes, so the image is antialiased, as in the older ' +
  "releases of RF-DETR. To change that, set the family option to { extends: 'rf-detr', input: { antialias: false } }.";

/** Concat(shift × size + centre, Exp(growth) × size). */
function scalesReference(scope: Scope, boxes: string): boolean {
  const [centre, size, ...more] = producer(scope, boxes, 'Concat')?.inputs ?? [];
  const grows = producer(scope, size, 'Mul')?.inputs.some((name) => producer(scope, name, 'Exp'));
  return !!grows && !!producer(scope, centre, 'Add') && more.length === 0;
}

/** A third output has masks or keypoints. With four classes, the shapes do not tell the two apart. */
function findOutputs(scope: Scope): { boxes: Value; logits: Value } | undefined {
  const [first, second, ...more] = scope.graph.outputs;
  if (!first || !second || more.length > 0) return undefined;
  const isReversed = !mayBeRows(first, 4) || scalesReference(scope, second.name);
  const [boxes, logits] = isReversed ? [second, first] : [first, second];
  const isActivated = ['Softmax', 'Sigmoid'].some((op) => producer(scope, logits.name, op));
  const areLogits = mayBeRows(logits) && isFloat(scope.type(logits.name)) && !isActivated;
  return areLogits && mayBeRows(boxes, 4) ? { boxes, logits } : undefined;
}

function match(evidence: Evidence): Match | undefined {
  const { scope, folder } = evidence;
  const outputs = findOutputs(scope);
  if (!outputs) return undefined;
  const { boxes, logits } = outputs;
  const stated = readExportSettings(scope.model.metadata, logits.dims?.[2]);
  const head: Head = {
    ...QUERY_HEAD,
    build: (nodes) => nodes.concat([boxes.name, nodes.activate(logits.name, 'sigmoid')], 2),
    classes: logits.dims?.[2],
    labels: COCO_CATEGORY_LABELS,
  };
  if (stated) return matchBy('metadata', { ...head, ...stated }, "It has RF-DETR's metadata.");

  const isTransformer = hasAttention(scope);
  const config = isTransformer ? readModelConfig(folder) : undefined;
  if (config?.modelType === 'rf_detr') {
    const input = readPreprocessor(evidence, { ...IMAGENET, normalises: true, pads: false });
    const configured = { ...head, input, labels: config.labels ?? head.labels };
    const reason = `Its config.json has the model_type ${describe(config.modelType)}.`;
    return matchBy('metadata', configured, reason);
  }
  const assumed = { ...head, warnings: [ASSUMED_FILTER] };
  if (!isTransformer) return undefined;
  if (!scalesReference(scope, boxes.name)) return ifTrusted(evidence, assumed);
  const reason = 'It has attention, and its boxes shift and scale a reference, as in RF-DETR.';
  return matchBy('structure', assumed, reason);
}

export const rfDetr: Family = {
  name: 'rf-detr',
  input: {
    ...YOLO_INPUT,
    ...IMAGENET,
    fit: 'stretch',
    antialias: true,
    resizesFloats: true,
    size: { width: 560, height: 560 },
  },
  defaults: { ...YOLO_DEFAULTS, scoreThreshold: 0.5, iouThreshold: 1, multiLabel: true },
  match,
};

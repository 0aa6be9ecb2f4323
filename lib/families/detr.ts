// DETR and Table Transformer: a softmax over the classes and, last, "no object".
import { NO_LIMIT } from '../tasks/selection';
import { COCO_CATEGORY_LABELS } from './coco';
import type { Evidence, Family, Match } from './family';
import { IMAGENET } from './imagenet';
import { findQueries, QUERY_HEAD } from './queries';
import { readPreprocessor } from './transformers-config';
import { YOLO_DEFAULTS, YOLO_INPUT } from './yolo';

function match(evidence: Evidence): Match | undefined {
  const isUsual = (logits: number | undefined): boolean =>
    logits === COCO_CATEGORY_LABELS.length + 1;
  const found = findQueries(evidence, ['detr', 'table-transformer'], isUsual);
  if (!found) return undefined;
  const { logits, boxes, config } = found;
  const values = logits.dims?.[2];
  return found.toMatch({
    ...QUERY_HEAD,
    build: (nodes) => {
      const scores = nodes.withoutBackground(nodes.activate(logits.name, 'softmax'), 'last');
      return nodes.concat([boxes, scores], 2);
    },
    classes: values === undefined ? config?.labels?.length : values - 1,
    labels: config?.labels ?? COCO_CATEGORY_LABELS,
    input: readPreprocessor(evidence, { ...IMAGENET, normalises: true, pads: true }),
  });
}

export const detr: Family = {
  name: 'detr',
  input: {
    ...YOLO_INPUT,
    ...IMAGENET,
    fit: 'shorter-side',
    size: { width: 1333, height: 800 },
    antialias: true,
  },
  takesOnes: true,
  defaults: { ...YOLO_DEFAULTS, scoreThreshold: 0.5, iouThreshold: 1, maxDetections: NO_LIMIT },
  match,
};

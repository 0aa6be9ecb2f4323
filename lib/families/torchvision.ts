// torchvision's SSD, SSDLite, RetinaNet, FCOS and Faster R-CNN. They resize the image and run NMS
// themselves, and give boxes, scores and labels in an order that varies.
import { endsPostprocessing } from '../graph/analysis/convs';
import { isNms } from '../graph/analysis/regions';
import { attribute, DataType, isFloat, isStandard, type Node } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { Head } from '../tasks/head';
import { COCO_CATEGORY_LABELS } from './coco';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { hasOp, producer, valuesPerAnchor } from './structure';
import { YOLO_DEFAULTS, YOLO_INPUT } from './yolo';

/** The background counts as a class. */
function countClasses(scope: Scope, scoring: Node[]): number | undefined {
  const softmax = scoring.find((node) => isStandard(node, 'Softmax'));
  const linear = producer(scope, softmax?.inputs[0], 'Gemm');
  if (linear) return scope.constant(scope.beforeCasts(linear.inputs[2]))?.dims[0];

  const turn = scoring.find((node) => attribute(node, 'perm', 'ints')?.join() === '0,3,4,1,2');
  return valuesPerAnchor(scope, turn);
}

function match(evidence: Evidence): Match | undefined {
  const { scope, inputSize } = evidence;
  // An export for a fixed batch has three outputs for each image.
  const { length: count } = scope.graph.outputs;
  const outputs = scope.graph.outputs.slice(0, 3);
  const boxes = outputs.find(({ dims }) => dims?.length === 2) ?? outputs[0];
  const others = outputs.filter((output) => output !== boxes);
  const scores = others.find(({ name }) => isFloat(scope.type(name)))?.name;
  const classIds = others.find(({ name }) => scope.type(name) === DataType.int64)?.name;
  if (!boxes || (boxes.dims?.length ?? 2) !== 2 || count % 3 !== 0) return undefined;
  if (!scores || !classIds || scope.findNodes(isNms).length === 0) return undefined;

  const scoring = [...scope.upstream([scores], endsPostprocessing)];
  const classes = countClasses(scope, scoring);
  // Where the export fixed its size: SSD stretches its input anyway, and the others keep its shape.
  const isSsd = hasOp(scoring, 'Softmax') && !hasOp(scoring, 'Gemm');
  const head: Head = {
    kind: 'suppressed',
    boxes: boxes.name,
    scores,
    classIds,
    classes,
    labels: COCO_CATEGORY_LABELS,
    input: inputSize && { fit: isSsd ? 'stretch' : 'centre' },
  };
  if (classes === undefined) return ifTrusted(evidence, head);
  return matchBy(
    'structure',
    head,
    "It has torchvision's class head, and gives boxes, scores and labels after NMS.",
  );
}

export const torchvision: Family = {
  name: 'torchvision',
  input: {
    ...YOLO_INPUT,
    fit: 'own',
    scaleBack: 'rounded-padding',
    size: { width: 800, height: 800 },
  },
  hasOneRecipe: true,
  defaults: { ...YOLO_DEFAULTS, multiLabel: true },
  match,
};

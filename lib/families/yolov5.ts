// YOLOv5's export: [batch, proposals, 5 + classes], with three anchors to a grid cell.
import { attribute, isStandard, type Node } from '../graph/ir';
import { countClasses, isConvOrShape } from '../graph/yolort/heads';
import type { Evidence, Family, Head } from './family';
import { fillsGrids, matrixOutput, YOLO_DEFAULTS, YOLO_INPUT } from './yolo';

function movesValuesLast(node: Node): boolean {
  return isStandard(node, 'Transpose') && attribute(node, 'perm', 'ints')?.join() === '0,1,3,4,2';
}

/** A detector joins centre, size and scores. More parts are masks or landmarks. */
function joinsExtraParts(node: Node): boolean {
  const axis = attribute(node, 'axis', 'int');
  return isStandard(node, 'Concat') && (axis === 4 || axis === -1) && node.inputs.length > 3;
}

function findHead(evidence: Evidence): Head | undefined {
  const { scope, namedClasses, trusted } = evidence;
  const output = matrixOutput(evidence);
  if (!output) return undefined;
  const [, proposals, values] = output.dims ?? [];
  const classes = values === undefined ? countClasses(scope, output.name) : values - 5;
  if (classes !== undefined && classes < 1) return undefined;
  const head: Head = {
    kind: 'raw',
    output: output.name,
    layout: 'rows',
    objectness: true,
    classes,
  };
  if (trusted) return head;

  const tail = [...scope.upstream([output.name], isConvOrShape)];
  const hasAnchors = tail.some(movesValuesLast);
  const decodes = ['Sigmoid', 'Mul'].every((op) => tail.some((node) => isStandard(node, op)));
  const selects = tail.some(({ op }) => ['NonMaxSuppression', 'TopK', 'NonZero'].includes(op));
  if (selects || tail.some(joinsExtraParts)) return undefined;
  const fits = hasAnchors ? decodes : fillsGrids(evidence, proposals, 3);
  return fits && classes === (namedClasses ?? classes) ? head : undefined;
}

export const yolov5: Family = {
  name: 'yolov5',
  input: YOLO_INPUT,
  defaults: YOLO_DEFAULTS,
  findHead,
};

// Models whose outputs are picked from the inputs of one NMS node, in whatever arrangement.
import type { DetectionsFormat } from '../../base/detections-head';
import { startsWithSecond, swapsAxes } from '../../graph/analysis/box-axes';
import { areNormalised, boxMagnitude } from '../../graph/analysis/box-magnitude';
import { Flow } from '../../graph/analysis/flow';
import { unshiftedBoxes } from '../../graph/analysis/nms-operands';
import { isNms } from '../../graph/analysis/regions';
import { type Column, traceColumns } from '../../graph/analysis/selected-columns';
import {
  findSelectionControls,
  nodesBehind,
  type SelectionControls,
} from '../../graph/analysis/selection-controls';
import { attribute, isFloat, type Node, type Value } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import type { NamedPart } from '../../tasks/detections-head';
import { hasOp } from '../structure';

export interface ReadyBoxes {
  flow: Flow;
  nms: Node;
  controls: SelectionControls;
  /** What NMS reads, without any shift that keeps classes apart. */
  candidates: string;
  /** Each candidate's class, where NMS sees only the best score of each. */
  bestClasses: string | undefined;
  /** The corners are x first if the network's are. */
  format: DetectionsFormat;
}

type Placed = Column & NamedPart;

const withRole = <Role extends Column['role']>(
  columns: Placed[],
  role: Role,
): (Placed & { role: Role })[] =>
  columns.filter((column): column is Placed & { role: Role } => column.role === role);

const partOf = ({ output, start }: NamedPart): NamedPart => ({ output, start });

function isCount(flow: Flow, { name, type, dims }: Value): boolean {
  const isSingle = dims ? dims.slice(1).every((length = 1) => length === 1) : !isFloat(type);
  return isSingle && hasOp(nodesBehind(flow, [name]), 'ReduceSum', 'Shape', 'Size');
}

function fitsDeclaredShape({ dims }: Value, columns: Column[]): boolean {
  const width = dims?.at(-1);
  if (width === undefined) return columns.every(({ role }) => role !== 'filler');
  return columns.length === 1 || columns.length === width;
}

function describeBoxes(
  scope: Scope,
  edges: (Placed & { role: 'box' })[],
): Pick<DetectionsFormat, 'boxes' | 'corners' | 'normalised'> | undefined {
  const [first] = edges;
  const areTogether = edges.every(
    ({ output, start, source, edge }, i) =>
      output === first!.output &&
      start === first!.start + i &&
      source === first!.source &&
      edge >> 1 === i >> 1,
  );
  if (!first || !areTogether) return undefined;
  const reordered = startsWithSecond(edges.map(({ edge }) => edge % 2 === 1));
  const swapped = swapsAxes(scope, first.source);
  const normalised = areNormalised(boxMagnitude(scope, first.source) * first.factor);
  if (reordered === undefined || swapped === undefined || normalised === undefined)
    return undefined;
  // Pixels that were scaled afterwards are those of some other size.
  if (!normalised && edges.some(({ factor }) => factor !== 1)) {
    if (!areNormalised(boxMagnitude(scope, first.source))) return undefined;
  }
  const corners = reordered === swapped ? 'xyxy' : 'yxyx';
  return { boxes: partOf(first), corners, normalised };
}

function trace(scope: Scope): ReadyBoxes | undefined {
  const nms = scope.graph.nodes.findLast(isNms);
  if (!nms || attribute(nms, 'center_point_box', 'int')) return undefined;
  const flow = new Flow(scope);
  const traced = traceColumns(scope, nms);
  const columns: Placed[] = [];
  let count: string | undefined;
  for (const output of scope.graph.outputs) {
    const own = traced.get(output.name);
    if (own && fitsDeclaredShape(output, own))
      columns.push(...own.map((column, start) => ({ ...column, output: output.name, start })));
    else if (!count && isCount(flow, output)) count = output.name;
    // Anything else may be masks or keypoints.
    else return undefined;
  }
  const [score, ...moreScores] = withRole(columns, 'score');
  const [classId, ...moreIds] = withRole(columns, 'class');
  const [image] = withRole(columns, 'image');
  const boxes = describeBoxes(scope, withRole(columns, 'box'));
  if (!boxes || !score || !classId || moreScores.length + moreIds.length > 0) return undefined;
  const controls = findSelectionControls(flow, [boxes.boxes.output!, score.output, classId.output]);
  if (controls.suppressions.length !== 1) return undefined;
  const format: DetectionsFormat = {
    layout: 'detections',
    ...boxes,
    scores: partOf(score),
    classIds: partOf(classId),
    ...(image && { imageIndex: partOf(image) }),
    ...(count && { count: { output: count } }),
    firstClassId: classId.offset,
  };
  const { boxes: candidates } = unshiftedBoxes(scope, nms);
  return { flow, nms, controls, candidates, bestClasses: classId.source, format };
}

/** Several families ask about the same graph. */
const found = new WeakMap<Scope, ReadyBoxes | undefined>();

/** Gives nothing unless the dataflow shows every column's role, the corners' order and the units. */
export function findReadyBoxes(scope: Scope): ReadyBoxes | undefined {
  if (!found.has(scope)) found.set(scope, trace(scope));
  return found.get(scope);
}

// The inputs of a TensorRT NMS plugin as a dense head.
import { hasUnitThirdAxis, likelyRanks } from '../../graph/analysis/likely-shapes';
import { int } from '../../onnx/build';
import { Expressions } from '../../onnx/expressions';
import { DataType } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { numbersOf } from '../../onnx/stored-tensor';
import type { ReplacedPlugin } from '../../onnx/tensorrt-record';
import type { DenseHead } from '../../tasks/head';
import type { HeadNodes } from '../../tasks/head-nodes';
import { producer } from '../structure';

const { float32, int64 } = DataType;

export interface AnchorFacts {
  normalised: boolean;
  putsYFirst: boolean;
}

/** Anchors cover the input row by row, so the coordinate that changes first is x. */
export function readAnchors(
  scope: Scope,
  { plugin, anchors }: ReplacedPlugin,
): AnchorFacts | undefined {
  const constant = scope.constant(scope.beforeCasts(anchors));
  const values = constant && numbersOf(constant);
  if (!values) return undefined;
  const centres = Array.from({ length: values.length / 4 }, (_, row) =>
    [4 * row, 4 * row + 1].map((i) =>
      plugin.centres ? values[i]! : (values[i]! + values[i + 2]!) / 2,
    ),
  );
  const extent = centres.reduce((most, centre) => Math.max(most, ...centre), 0);
  const moves = (centre: number[] | undefined, axis: number): boolean =>
    !!centre && Math.abs(centre[axis]! - centres[0]![axis]!) > extent / 1000;
  const next = centres.find((centre) => moves(centre, 0) || moves(centre, 1));
  return { normalised: extent < 2, putsYFirst: moves(next, 1) && !moves(next, 0) };
}

/** Kept apart, an objectness lets Detect read an anchor head's logits. */
function splitObjectness(scope: Scope, scores: string): [string, string] | undefined {
  const factors = producer(scope, scores, 'Mul')?.inputs ?? [];
  const at = factors.findIndex((name) => hasUnitThirdAxis(scope, name, 3));
  return at >= 0 && factors.length === 2 ? [factors[at]!, factors[1 - at]!] : undefined;
}

function classScores(nodes: HeadNodes, { plugin }: ReplacedPlugin, given: string): string {
  const { logits, background } = plugin;
  const scores = logits ? nodes.activate(given, 'sigmoid') : given;
  if (background < 0) return scores;
  const rest = nodes.withoutBackground(nodes.slice(scores, background), 'first');
  return nodes.concat([nodes.slice(scores, 0, background), rest], 2);
}

/** One row of box, score and class for each proposal and class, whose boxes may all differ. */
function rowForEachClass(e: Expressions, boxes: string, scores: string): string {
  const { builder } = e;
  const column = e.reshape(builder.cast(scores, float32), 0, 0, -1, 1);
  const shape = e.op('Shape', column);
  const classIds = builder.cast(e.reshape(e.range(e.length(scores, 2)), -1, 1), float32);
  const corners = e.reshape(builder.cast(boxes, float32), 0, 0, -1, 4);
  const parts = [e.op('Expand', corners, shape), column, e.op('Expand', classIds, shape)];
  return e.reshape(e.concat(3, ...parts), 0, -1, 6);
}

export function pluginHead(
  scope: Scope,
  found: ReplacedPlugin,
  { hasObjectness, putsYFirst }: { hasObjectness: boolean; putsYFirst: boolean },
): DenseHead {
  const { plugin, boxes, scores, anchors } = found;
  const rankOf = likelyRanks(scope);
  // Decoding by anchors adds an axis to the boxes.
  const given = anchors ? scope.upstream([boxes], ({ op }) => op === 'Reshape') : [];
  const offsets = [...given].find(({ op }) => op === 'Reshape')?.inputs[0] ?? boxes;
  const sharesBoxes =
    plugin.sharesBoxes ?? (rankOf(offsets) === 3 || hasUnitThirdAxis(scope, offsets, 4));
  const factors = hasObjectness && sharesBoxes && !plugin.logits && splitObjectness(scope, scores);
  return {
    kind: 'dense',
    layout: sharesBoxes ? 'rows' : 'boxes',
    boxFormat: plugin.centres ? 'centres' : 'corners',
    objectness: !!factors,
    build(nodes) {
      const e = new Expressions(nodes.builder);
      const inRows = (name: string, width: number): string =>
        rankOf(name) === 3 ? name : e.reshape(name, 0, 0, width);
      const order = (): string => nodes.builder.constant(int64, [4], [1, 0, 3, 2]);
      const xFirst = (name: string): string =>
        putsYFirst ? nodes.builder.value('Gather', [name, order()], { axis: int(-1) }) : name;
      const classes = classScores(nodes, found, factors ? factors[1] : inRows(scores, -1));
      if (!sharesBoxes) return rowForEachClass(e, xFirst(boxes), classes);
      return nodes.concat([xFirst(inRows(boxes, 4)), ...(factors ? [factors[0]] : []), classes], 2);
    },
  };
}

// What decides which boxes a graph returns: its last NMS nodes, its tests of scores, and its limits.
import { isFloat, isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { isConv } from './convs';
import { carriesContents, type Edge, type Flow } from './flow';
import { isNms } from './regions';
import { carriesValues, MOVES, RESHAPES, slicedRanges } from './value-sources';

/** No row of detections is wider, so a longer Slice takes rows and not columns. */
export const WIDEST_ROW = 7;

export interface ScoreTest {
  node: Node;
  /** Which of its inputs is the threshold. */
  position: number;
  type: number;
  value: number;
}

export interface SelectionControls {
  /** One for all classes, or one for each. A two-stage detector's NMS of proposals is not among them. */
  suppressions: Node[];
  /** The nodes between those and the outputs. */
  afterwards: Node[];
  scoreTests: ScoreTest[];
  scoreThreshold: number | undefined;
  iouThreshold: number | undefined;
  /** Infinity where the graph has none. */
  limit: number;
  limitPerClass: number;
}

export const isActivation = ({ op }: Node): boolean => /^(QLinear)?(Sigmoid|Softmax)$/.test(op);

export const staysBehindLayers = ({ node }: Edge): boolean =>
  !isConv(node) && !isStandard(node, 'Gemm', 'DynamicQuantizeLinear');

/** The nodes, in any subgraph, that lie between the last layers and the values. */
export function nodesBehind(
  flow: Flow,
  names: readonly string[],
  follows: (edge: Edge) => boolean = carriesContents,
): Node[] {
  const values = flow.backward(names, (edge) => staysBehindLayers(edge) && follows(edge));
  return flow.nodes.filter(({ outputs }) => outputs.some((name) => values.has(name)));
}

/** A side or an area of a box takes a subtraction, which a score does not. */
function holdsScores(flow: Flow, name: string): boolean {
  const keepsScores = (edge: Edge): boolean =>
    !edge.node ||
    (isStandard(edge.node, ...MOVES, 'Concat', 'Mul', 'Where') && carriesValues(edge));
  return nodesBehind(flow, [name], keepsScores).some(isActivation);
}

function asScoreTest(flow: Flow, node: Node): ScoreTest[] {
  if (!isStandard(node, 'Greater', 'GreaterOrEqual', 'Less', 'LessOrEqual')) return [];
  const thresholds = node.inputs.map((name) => flow.scopeOf(node).scalar(name) ?? 0);
  const position = thresholds.findIndex((value) => value > 0 && value < 1);
  const scores = node.inputs[1 - position];
  const type = flow.type(scores);
  if (!scores || !isFloat(type) || !holdsScores(flow, scores)) return [];
  return [{ node, position, type, value: thresholds[position]! }];
}

/** The constant in a count such as min(100, boxes), which exporters write with Min or Where. */
function upperBound(scope: Scope, name: string | undefined, depth = 0): number {
  const node = scope.producer(name);
  const value = scope.scalar(name);
  if (value !== undefined) return value > 0 && value < 2 ** 31 - 1 ? value : Infinity;
  if (!node || depth > 8) return Infinity;
  const isChoice = isStandard(node, 'Min', 'Where');
  if (!isChoice && !isStandard(node, ...RESHAPES)) return Infinity;
  const operands = isChoice ? node.inputs.slice(-2) : node.inputs.slice(0, 1);
  return Math.min(...operands.map((operand) => upperBound(scope, operand, depth + 1)));
}

function limitOf(scope: Scope, node: Node): number {
  if (isStandard(node, 'TopK')) return upperBound(scope, node.inputs[1]);
  const ranges = (isStandard(node, 'Slice') && slicedRanges(scope, node)) || [];
  const rows = ranges.find(({ start, end }) => start === 0 && end > WIDEST_ROW);
  return rows?.end ?? Infinity;
}

const least = (values: number[]): number => values.reduce((a, b) => Math.min(a, b), Infinity);

export function findSelectionControls(flow: Flow, outputs: readonly string[]): SelectionControls {
  const postprocessing = nodesBehind(flow, outputs);
  const layers = flow.outputsOf((node) => isConv(node) || isStandard(node, 'Gemm'));
  const network = flow.backward(layers, carriesContents);
  const suppressions = postprocessing.filter((n) => isNms(n) && !network.has(n.outputs[0]!));
  const selected = flow.dependents(suppressions.flatMap((node) => node.outputs));
  const afterwards = postprocessing.filter(({ inputs }) => inputs.some((n) => selected.has(n)));
  const scoreTests = postprocessing
    .filter(({ outputs }) => !network.has(outputs[0]!))
    .flatMap((node) => asScoreTest(flow, node));
  const constants = (position: number): number[] =>
    suppressions.flatMap((node) => flow.scopeOf(node).scalar(node.inputs[position]) ?? []);
  const thresholds = [...constants(4), ...scoreTests.map(({ value }) => value)];
  return {
    suppressions,
    afterwards,
    scoreTests,
    scoreThreshold: thresholds.filter((t) => t >= 0 && t <= 1).sort((a, b) => b - a)[0],
    iouThreshold: constants(3)[0],
    limit: least(afterwards.map((node) => limitOf(flow.scopeOf(node), node))),
    limitPerClass: least(suppressions.map((n) => upperBound(flow.scopeOf(n), n.inputs[2]))),
  };
}

// Quantisers give a tensor one scale. Where boxes in pixels and scores share it, the scores vanish.
import { isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { isConvOrShape, isDequantise, isQuantise } from './convs';

/** Scores on their own get steps of 1/255 or 1/127, and those beside YOLOX's offsets about 1/40. */
const MAX_SCORE_STEP = 1 / 32;
/** Where no activation shows, the values may be logits, which have steps of up to about 0.3. */
const MAX_LOGIT_STEP = 0.5;

/** Each output holds values of the first input. */
export const REARRANGING = `Reshape Transpose Flatten Squeeze Unsqueeze Split Slice Gather
  GatherElements GatherND Identity`.split(/\s+/);
const KEEPING = [...REARRANGING, ...'Cast Expand Tile Pad ReduceMax TopK Sqrt'.split(' ')];
const JOINING = ['Concat', 'ScatterND', 'Where', 'Max'];

const endsDecoding = (node: Node): boolean =>
  isConvOrShape(node) || /Gemm|QLinearMatMul|MatMulInteger/.test(node.op);

/** The nodes from the last layers to the outputs. */
export const decodingOf = (scope: Scope): Set<Node> =>
  scope.upstream(
    scope.graph.outputs.map(({ name }) => name),
    endsDecoding,
  );

/** The finest step of a QuantizeLinear or a DequantizeLinear, if it is a constant. */
export function stepOf(scope: Scope, node: Node): number | undefined {
  const scales = scope.numbers(node.inputs[1]);
  return scales && Math.min(...scales);
}

const keepsValues = (node: Node): boolean =>
  isStandard(node, ...KEEPING) || isQuantise(node) || isDequantise(node);

/** The values that hold probabilities, alone or beside other things. */
function findScores(nodes: readonly Node[]): Set<string | undefined> {
  const scores = new Set<string | undefined>();
  const isScore = (name: string | undefined): boolean => scores.has(name);
  for (const node of nodes) {
    const holdsScores =
      /Sigmoid$|Softmax$/.test(node.op) ||
      (keepsValues(node) && isScore(node.inputs[0])) ||
      (isStandard(node, ...JOINING) && node.inputs.some(isScore)) ||
      (isStandard(node, 'Mul') && node.inputs.every(isScore));
    const outputs = node.op === 'TopK' ? node.outputs.slice(0, 1) : node.outputs;
    if (holdsScores) for (const name of outputs) scores.add(name);
  }
  return scores;
}

/** The DequantizeLinear nodes whose values reach these with no arithmetic on the way. */
function dequantisersBehind(scope: Scope, names: string[], followsJoins: boolean): Node[] {
  const follows = (node: Node): boolean =>
    keepsValues(node) || (followsJoins && isStandard(node, 'Concat'));
  return [...scope.upstream(names, (node) => !follows(node))].filter(isDequantise);
}

export interface CoarseRoundings {
  /** DequantizeLinear nodes that certainly give scores. */
  ofScores: Node[];
  /** Those of the other parts of the same joins. */
  beside: Node[];
}

export function findCoarseRoundings(scope: Scope): CoarseRoundings {
  const decoding = decodingOf(scope);
  const nodes = scope.graph.nodes.filter((node) => decoding.has(node));
  const scores = findScores(nodes);
  const exceeds = (limit: number) => (node: Node) => (stepOf(scope, node) ?? 0) > limit;
  const isCoarse = exceeds(MAX_SCORE_STEP);

  const ofScores = nodes.filter(
    (node) => isDequantise(node) && scores.has(node.outputs[0]) && isCoarse(node),
  );
  // A detector's only output has its scores, however they were computed.
  const [only, ...more] = scope.graph.outputs.map(({ name }) => name);
  if (only && more.length === 0)
    ofScores.push(...dequantisersBehind(scope, [only], false).filter(exceeds(MAX_LOGIT_STEP)));

  const joined = dequantisersBehind(
    scope,
    ofScores.map(({ inputs }) => inputs[0] ?? ''),
    true,
  );
  // A layer's rounding may stand for its Relu, which quantisers fold into the range.
  const roundsLayer = (node: Node): boolean => {
    const source = scope.producer(scope.producer(node.inputs[0])?.inputs[0]);
    return !source || endsDecoding(source);
  };
  return { ofScores, beside: joined.filter((node) => isCoarse(node) && !roundsLayer(node)) };
}

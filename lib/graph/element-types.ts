// Element types of node outputs. ONNX files rarely declare them for values inside the graph.
import { attribute, DataType, DOMAIN, type Node } from './ir';

const { bool, int32, int64, float32, float16, uint8, string } = DataType;

/** The attributes that name an output's element type. */
export const TYPE_ATTRIBUTES = ['to', 'dtype', 'output_dtype'];

function each<T>(ops: string, value: T): [string, T][] {
  return ops.split(/\s+/).map((op) => [op, value]);
}

const FIXED = new Map<string, number>([
  ...each('Shape Size NonZero ArgMax ArgMin NonMaxSuppression', int64),
  ...each('Equal Greater GreaterOrEqual Less LessOrEqual And Or Xor Not IsNaN IsInf', bool),
  ...each('OptionalHasElement RegexFullMatch', bool),
  ...each('ConvInteger MatMulInteger', int32),
  ...each('TfIdfVectorizer', float32),
  ...each('ImageDecoder', uint8),
]);

/** Operators whose output has the type of an input other than the first. */
const FOLLOWS_INPUT = new Map<string, number>([
  ...each('Where CastLike DequantizeLinear', 1),
  ...each('OneHot QuantizeLinear', 2),
  ...each('QLinearConv QLinearMatMul', 7),
]);

/** Only the first output of these has the first input's type. */
const LATER_OUTPUTS = new Map<string, number | undefined>([
  ...each('TopK MaxPool Unique StringSplit', int64),
  ...each('Dropout LayerNormalization BatchNormalization', undefined),
]);

const UNKNOWN = new Set(
  `If Loop Scan SequenceMap SequenceEmpty SequenceLength SequenceAt ConcatFromSequence Optional
   OptionalGetElement SplitToSequence SequenceConstruct DynamicQuantizeLinear Multinomial
   HannWindow HammingWindow BlackmanWindow MelWeightMatrix`.split(/\s+/),
);

function constantType(node: Node): number | undefined {
  const [name] = node.attributes.keys();
  if (name?.startsWith('value_float')) return float32;
  if (name?.startsWith('value_int')) return int64;
  if (name?.startsWith('value_string')) return string;
  return attribute(node, 'value', 'tensor')?.type;
}

function ourOutputType(op: string, index: number, first: number | undefined): number | undefined {
  if (op === 'NonMaxSuppression') return int64;
  if (op === 'Detect') return [int64, float32, float32, float16, float16][index];
  return op === 'Letterbox' ? [float32, float16][index] : first;
}

/** Returns nothing where the type does not follow from the node and its inputs. */
export function outputType(
  node: Node,
  index: number,
  typeOf: (name: string) => number | undefined,
): number | undefined {
  const inputType = (position: number): number | undefined => typeOf(node.inputs[position] ?? '');
  const { op, domain } = node;
  if (domain === DOMAIN) return ourOutputType(op, index, inputType(0));
  if (domain !== '' || UNKNOWN.has(op)) return undefined;
  if (index > 0 && LATER_OUTPUTS.has(op)) return LATER_OUTPUTS.get(op);
  if (op === 'Constant') return constantType(node);
  if (op === 'ConstantOfShape') return attribute(node, 'value', 'tensor')?.type ?? float32;
  const named = TYPE_ATTRIBUTES.map((name) => attribute(node, name, 'int'));
  return named.find(Boolean) ?? FIXED.get(op) ?? inputType(FOLLOWS_INPUT.get(op) ?? 0);
}

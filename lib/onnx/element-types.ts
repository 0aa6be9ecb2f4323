// Element types of the values inside a graph, which ONNX files rarely declare. Where a node breaks
// its operator's constraints, these are the types that it has once it is repaired.
import { attribute, DataType, isHalfOrSingle, isStandard, type Node } from './ir';
import { elementOf, sequenceOutput } from './sequences';
import { fixedType, forbidsHalf, isShared, type Signature, wider } from './signatures';

const { int64, float32, float16, uint8, string } = DataType;

export type TypeOf = (name: string | undefined) => number | undefined;

/** The attributes that name an output's element type. */
export const TYPE_ATTRIBUTES = ['to', 'dtype', 'output_dtype'];

/** The type that each of a node's shared ports takes. */
export function bindPorts(node: Node, signature: Signature, typeOf: TypeOf): Map<string, number> {
  const bound = new Map<string, number>();
  node.inputs.forEach((name, position) => {
    const [port, given] = [signature.input(position), typeOf(name)];
    if (!isShared(port) || given === undefined) return;
    const type = given === float16 && forbidsHalf(port) ? float32 : given;
    bound.set(port, wider(bound.get(port), type)!);
  });
  // One stray fp32 value would otherwise widen every layer after it.
  const weights = typeOf(node.inputs[1]);
  if (isStandard(node, 'Conv', 'ConvTranspose') && isHalfOrSingle(weights)) {
    bound.set(signature.input(1), weights);
  }
  // A sequence cannot be cast.
  const held = isStandard(node, 'SequenceInsert') ? elementOf(typeOf(node.inputs[0])) : undefined;
  if (held) bound.set(signature.input(1), held);
  return bound;
}

function constantType(node: Node): number | undefined {
  const [name] = node.attributes.keys();
  if (name?.startsWith('value_float')) return float32;
  if (name?.startsWith('value_int')) return int64;
  if (name?.startsWith('value_string')) return string;
  return attribute(node, 'value', 'tensor')?.type;
}

/** For an output that no input decides. */
function unboundType(node: Node, typeOf: TypeOf): number | undefined {
  if (node.op === 'Constant') return constantType(node);
  if (node.op === 'ConstantOfShape') return attribute(node, 'value', 'tensor')?.type ?? float32;
  const named = TYPE_ATTRIBUTES.map((name) => attribute(node, name, 'int')).find(Boolean);
  if (named) return named;
  if (node.op === 'DequantizeLinear') return typeOf(node.inputs[1]);
  if (node.op === 'QuantizeLinear' && !node.inputs[2]) return uint8;
  return /Like$|^Bernoulli$/.test(node.op) && !node.inputs[1] ? typeOf(node.inputs[0]) : undefined;
}

/** Holds nothing where a type does not follow from the node and its inputs. */
export function outputTypes(
  node: Node,
  signature: Signature | undefined,
  typeOf: TypeOf,
  bound = signature && bindPorts(node, signature, typeOf),
): (number | undefined)[] {
  const first = bound?.get(signature?.input(0) ?? '') ?? typeOf(node.inputs[0]);
  const sequenced = node.domain === '' ? sequenceOutput(node, first) : undefined;
  if (sequenced) return [sequenced];
  return node.outputs.map((_, position) => {
    const port = signature?.output(position) ?? '?';
    if (!isShared(port)) return fixedType(port);
    return bound?.get(port) ?? (position === 0 ? unboundType(node, typeOf) : undefined);
  });
}

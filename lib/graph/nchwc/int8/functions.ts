// Between two roundings, a byte has only 256 values. So whatever the nodes there compute from it,
// element by element, is one table.
import { ints } from '../../../onnx/build';
import type { Node } from '../../../onnx/ir';
import { realValues } from '../../analysis/real-values';
import { type Formula, formulaOf } from '../activations';
import type { BlockedGraph, ByteFunction } from '../blocked-graph';
import { type Features, type Quantisation, range, segmentsOf } from '../features';
import { byteOf, isByte, readRounding, shiftOf, valueOf } from './rounding';

type Apply = ByteFunction['apply'];

function activation([name, alpha = 0, beta = 0]: Formula): Apply {
  const gate: Apply = (x) => Math.max(0, Math.min(1, x * alpha + beta));
  const formulas: Record<string, Apply> = {
    relu: (x) => Math.max(x, 0),
    leaky: (x) => Math.max(x, x * alpha),
    clip: (x) => Math.max(alpha, Math.min(beta, x)),
    sigmoid: (x) => 1 / (1 + Math.exp(-x)),
    silu: (x) => x / (1 + Math.exp(-x)),
    hard_sigmoid: gate,
    hard_swish: (x) => x * gate(x),
  };
  return formulas[name]!;
}

const ARITHMETIC = new Map<string, (a: number, b: number) => number>([
  ['Add', (a, b) => a + b],
  ['Sub', (a, b) => a - b],
  ['Mul', (a, b) => a * b],
  ['Div', (a, b) => a / b],
]);

export function functionOf(
  graph: BlockedGraph,
  name: string | undefined,
): ByteFunction | undefined {
  const source = graph.bytes.get(name);
  return graph.functions.get(name) ?? (source && { source, apply: (value) => value });
}

function unaryOf({ scope }: BlockedGraph, node: Node): Apply | undefined {
  const formula = formulaOf(scope, node);
  if (formula) return activation(formula);
  const rounding = readRounding(scope, node);
  if (!rounding) return undefined;
  if (node.op === 'QuantizeLinear')
    return (x) => byteOf(x, rounding) - shiftOf(scope.type(node.outputs[0]));
  return (x) => valueOf(x + shiftOf(scope.type(node.inputs[0])), rounding);
}

function binaryOf(graph: BlockedGraph, node: Node): ByteFunction | undefined {
  const combine = node.domain === '' && node.attributes.size === 0 && ARITHMETIC.get(node.op);
  const source = node.inputs.map((name) => functionOf(graph, name)).find(Boolean)?.source;
  if (!combine || !source || isByte(graph.scope.type(node.outputs[0]))) return undefined;
  const [first, second] = node.inputs.map((name): Apply | undefined => {
    const own = functionOf(graph, name);
    if (own) return own.source === source ? own.apply : undefined;
    const constant = realValues(graph.scope, name);
    return constant?.values.length === 1 && constant.dims.length <= 4
      ? () => constant.values[0]!
      : undefined;
  });
  return first && second && { source, apply: (x) => Math.fround(combine(first(x), second(x))) };
}

/** Each step's results are kept, since a step may be read twice, as a gate's input is. */
function remembered(apply: Apply): Apply {
  const results = new Map<number, number>();
  return (x) => results.get(x) ?? results.set(x, apply(x)).get(x)!;
}

/** Notes what a node computes, if that follows from some bytes alone. */
export function followFunction(graph: BlockedGraph, node: Node): void {
  const input = functionOf(graph, node.inputs[0]);
  const unary = input && unaryOf(graph, node);
  const result = unary
    ? { source: input.source, apply: (x: number) => Math.fround(unary(input.apply(x))) }
    : binaryOf(graph, node);
  if (result) graph.functions.set(node.outputs[0], { ...result, apply: remembered(result.apply) });
}

/** Computes a function whose results are whole numbers, and holds them as `held` says. */
export function lookUp(
  graph: BlockedGraph,
  { source, apply }: ByteFunction,
  held: Quantisation,
): Features {
  const segments = source.segments.map((segment) => {
    const table = range(0, 256).map(
      (byte) => apply(valueOf(byte, segment.quantisation!)) + held.zero,
    );
    if (table.every((entry, byte) => entry === byte)) return { ...segment, quantisation: held };
    const tensor = graph.add('LookUp', [segment.tensor], {
      segments: segmentsOf({ ...source, segments: [segment] }),
      tables: ints(table),
    });
    return { tensor, firstBlock: 0, channels: segment.channels, quantisation: held };
  });
  return { ...source, segments };
}

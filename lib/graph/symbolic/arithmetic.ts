// Operators that compute. Only smooth ones may touch values that vary: a Clip or a Max could
// agree with a formula at every point that is tried. audit.ts has the further rules.
import { attribute, DataType, isFloat } from '../../onnx/ir';
import { broadcast, broadcastDims, expect, fixed, type LazyTensor, valuesOf } from './lazy-tensor';
import type { Operator } from './movement';

type Formula = (a: number, b: number, c: number) => number;

export const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));

export function elementwise(
  operands: (LazyTensor | undefined)[],
  formula: Formula,
  integer: boolean,
): LazyTensor {
  const given = operands.filter((operand) => operand !== undefined);
  expect(given.length <= 3);
  const dims = broadcastDims(given.map((operand) => operand.dims));
  const [a, b, c] = given.map((operand) => broadcast(operand, dims));
  return {
    dims,
    integer,
    varies: given.some(({ varies }) => varies),
    cost: given.reduce((sum, { cost }) => sum + cost, 1),
    at: (index) => formula(a!.at(index), b?.at(index) ?? NaN, c?.at(index) ?? NaN),
  };
}

function smooth(formula: Formula): Operator {
  return (_, first, ...rest) => elementwise([first, ...rest], formula, first.integer);
}

function onSizes(arity: number, formula: Formula): Operator {
  return (_, ...operands) => {
    expect(operands.length === arity && operands.every((operand) => operand && !operand.varies));
    return elementwise(operands, formula, operands.at(-1)!.integer);
  };
}

function reduceAll(formula: (a: number, b: number) => number, initial: number): Operator {
  return (node, input) => {
    expect(input.dims.length === 1);
    const dims = attribute(node, 'keepdims', 'int') === 0 ? [] : [1];
    const result = valuesOf(input).reduce((a, b) => formula(a, b), initial);
    return fixed(dims, [result], input.integer);
  };
}

/** Casts between floats are ignored, as Detect computes in fp32 whatever the graph did. */
const cast: Operator = (node, input) => {
  const type = attribute(node, 'to', 'int');
  if (isFloat(type)) return { ...input, integer: false };
  expect(type === DataType.int64 || type === DataType.int32 || type === DataType.bool);
  if (input.integer && type !== DataType.bool) return input;
  expect(!input.varies);
  return elementwise([input], type === DataType.bool ? (x) => Number(x !== 0) : Math.trunc, true);
};

const range: Operator = (_, first, ...rest) => {
  const [start, limit, step] = [first, ...rest].flatMap(valuesOf);
  expect(start !== undefined && limit !== undefined && step);
  const dims = [Math.max(Math.ceil((limit - start) / step), 0)];
  return { ...first, dims, at: (index) => start + index * step };
};

const quotient = smooth((a, b) => a / b);
const wholeQuotient = onSizes(2, (a, b) => Math.trunc(a / b));

export const ARITHMETIC: Record<string, Operator> = {
  Add: smooth((a, b) => a + b),
  Sub: smooth((a, b) => a - b),
  Mul: smooth((a, b) => a * b),
  Div: (node, a, b) => (a.integer ? wholeQuotient : quotient)(node, a, b),
  Pow: smooth((a, b) => a ** b),
  Neg: smooth((x) => -x),
  Reciprocal: smooth((x) => 1 / x),
  Sigmoid: smooth(sigmoid),
  Sin: smooth(Math.sin),
  Cos: smooth(Math.cos),
  Cast: cast,
  Range: range,
  Floor: onSizes(1, Math.floor),
  Min: onSizes(2, (a, b) => Math.min(a, b)),
  Max: onSizes(2, (a, b) => Math.max(a, b)),
  Equal: onSizes(2, (a, b) => Number(a === b)),
  Where: onSizes(3, (condition, yes, no) => (condition ? yes : no)),
  ReduceProd: reduceAll((a, b) => a * b, 1),
  ReduceMin: reduceAll(Math.min, Infinity),
  ReduceMax: reduceAll(Math.max, -Infinity),
};

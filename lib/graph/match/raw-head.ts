// A raw head decodes every proposal. Where evaluation shows that it computes just what Detect
// does from logits, Detect can read the last Convs instead, and decode only what passes.
import type { Size } from '../../base/types';
import type { Attributes } from '../../onnx/build';
import { isHalfOrSingle } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { Evaluator } from '../symbolic/evaluator';
import { expect, expectDims, type LazyTensor } from '../symbolic/lazy-tensor';
import { bindHeads, type Grid, type HeadConv } from './head-convs';

const MAX_ROWS = 2 ** 20;
const MAX_HEADS = 16;

export interface RawHead {
  scope: Scope;
  /** The decoded tensor. */
  name: string;
  layout: 'rows' | 'columns';
  corners: boolean;
  batch: number;
  /** The network input to try, and a second one if the graph leaves its size dynamic. */
  sizes: Size[];
}

export interface LogitHead {
  heads: string[];
  attributes: Attributes;
}

export type Logits = (head: number, index: number) => number;

export interface Table {
  values: number;
  at(row: number, value: number): number;
  /** x1, y1, x2, y2. */
  box(row: number): number[];
}

export function expectHeads({ scope }: RawHead, heads: readonly HeadConv[]): void {
  const [type, ...others] = new Set(heads.map(({ output }) => scope.type(output)));
  expect(isHalfOrSingle(type) && others.length === 0 && heads.length <= MAX_HEADS);
}

/** The first image's proposals, of which there must be `rows`. */
export function evaluate(
  raw: RawHead,
  heads: readonly HeadConv[],
  grids: readonly Grid[],
  logits: Logits,
  rows: (values: number) => number,
): Table {
  const bindings = bindHeads(raw.scope, heads, raw.batch, grids, logits);
  const tensor: LazyTensor = new Evaluator(bindings).value(raw.scope, raw.name);
  const byRow = raw.layout === 'rows';
  const values = tensor.dims[byRow ? 2 : 1] ?? 0;
  const count = rows(values);
  expect(count <= MAX_ROWS && values <= MAX_ROWS);
  expectDims(tensor, byRow ? [raw.batch, count, values] : [raw.batch, values, count]);
  const at: Table['at'] = (row, value) =>
    tensor.at(byRow ? row * values + value : value * count + row);
  const box: Table['box'] = (row) => {
    const [a = 0, b = 0, c = 0, d = 0] = [0, 1, 2, 3].map((value) => at(row, value));
    return raw.corners ? [a, b, c, d] : [a - c / 2, b - d / 2, a + c / 2, b + d / 2];
  };
  return { values, at, box };
}

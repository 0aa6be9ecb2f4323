// A raw head decodes every proposal. Where evaluation shows that it computes just what Detect
// does from logits, Detect can read the last Convs instead, and decode only what passes.
import type { Size } from '../../base/types';
import type { Attributes } from '../../onnx/build';
import type { Extras } from '../../onnx/detect-node';
import { isHalfOrSingle } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { Audit } from '../symbolic/audit';
import { Evaluator } from '../symbolic/evaluator';
import { expect, expectDims } from '../symbolic/lazy-tensor';
import { bindHeads, type Grid, type HeadConv } from './head-convs';

const MAX_ROWS = 2 ** 20;
const MAX_HEADS = 24;

export interface RawHead {
  scope: Scope;
  /** The decoded tensor. */
  name: string;
  layout: 'rows' | 'columns';
  corners: boolean;
  extras: Extras | undefined;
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
  /** How many a row has ahead of its extras. */
  values: number;
  at(row: number, value: number): number;
  /** The product of some of a row's values. Rows run on from one image of the batch to the next. */
  score(row: number, ...values: number[]): number;
  /** x1, y1, x2, y2. */
  box(row: number): number[];
  /** To be called once the rows have been checked. */
  expectCovered(): void;
}

export function expectHeads({ scope }: RawHead, heads: readonly HeadConv[]): void {
  const [type, ...others] = new Set(heads.map(({ output }) => scope.type(output)));
  expect(isHalfOrSingle(type) && others.length === 0 && heads.length <= MAX_HEADS);
}

/** The proposals, of which there must be `rows` for each image. */
export function evaluate(
  raw: RawHead,
  heads: readonly HeadConv[],
  grids: readonly Grid[],
  logits: Logits,
  rows: (values: number) => number,
): Table {
  const bindings = bindHeads(raw.scope, heads, raw.batch, grids, logits);
  const audit = new Audit();
  const tensor = new Evaluator(bindings, audit).value(raw.scope, raw.name);
  const byRow = raw.layout === 'rows';
  const values = tensor.dims[byRow ? 2 : 1] ?? 0;
  const ahead = values - (raw.extras?.count ?? 0);
  const count = rows(ahead);
  expect(raw.batch * count <= MAX_ROWS && values <= MAX_ROWS);
  expectDims(tensor, byRow ? [raw.batch, count, values] : [raw.batch, values, count]);
  const at = (row: number, value: number): number =>
    tensor.at(
      byRow
        ? row * values + value
        : (Math.floor(row / count) * values + value) * count + (row % count),
    );
  const box: Table['box'] = (row) => {
    const [a = 0, b = 0, c = 0, d = 0] = [0, 1, 2, 3].map((value) => at(row, value));
    return raw.corners ? [a, b, c, d] : [a - c / 2, b - d / 2, a + c / 2, b + d / 2];
  };
  const score: Table['score'] = (row, ...parts) =>
    audit.score(() => parts.reduce((product, value) => product * at(row, value), 1));
  return { values: ahead, at, score, box, expectCovered: () => audit.expectEveryPartRead() };
}

// One evaluation of postprocessing, with placeholders for the heads, the threshold's result and NMS's result.
import type { Node } from '../../../onnx/ir';
import type { Scope } from '../../../onnx/scope';
import type { Threshold } from '../../analysis/selection-nodes';
import { Audit } from '../../symbolic/audit';
import { Evaluator } from '../../symbolic/evaluator';
import {
  expect,
  expectDims,
  type LazyTensor,
  shapeOnly,
  variable,
} from '../../symbolic/lazy-tensor';
import { HeadGeometry } from '../anchor-decoding';
import { bindHeads, type Grid, type HeadConv } from '../head-convs';

export interface Site {
  root: Scope;
  /** The scope that holds `nms`, usually a branch of an If. */
  scope: Scope;
  nms: Node;
  threshold: Threshold;
  heads: HeadConv[];
}

export interface TestRunOptions {
  batch: number;
  /** For heads whose size is dynamic. Each level gets a different one. */
  grid: Grid;
  logits: (level: number, index: number) => number;
  /** How many scores pass the threshold, and how many boxes NMS keeps. */
  passed: number;
  kept: number;
  /** Shapes of the tensors that the postprocessing measures to scale boxes back. */
  measured: ReadonlyMap<string, number[]>;
}

const MAX_ROWS = 2 ** 22;

export class TestRun {
  readonly geometry: HeadGeometry;
  /** All scores, before the threshold. */
  readonly scores: LazyTensor;
  /** The candidates repeat after this many. By then every row and every class has had a turn. */
  readonly distinctCandidates: number;
  readonly audit = new Audit();
  readonly #site: Site;
  readonly #evaluator: Evaluator;

  constructor(site: Site, options: TestRunOptions) {
    const { root, heads, threshold } = site;
    const { batch, grid, logits, passed, kept } = options;
    const grids = heads.map(
      ({ fixedGrid }, level) =>
        fixedGrid ?? { height: grid.height + level, width: grid.width + 2 * level },
    );
    const bindings = bindHeads(root, heads, batch, grids, logits);
    for (const [name, dims] of options.measured) bindings.set(name, shapeOnly(dims));
    const indices = (i: number): number => this.candidate(i % passed)[i < passed ? 0 : 1];
    for (const node of threshold.nonZeros) bindings.set(node, variable([2, passed], indices, true));
    const selected = (i: number): number => (i % 3 === 2 ? this.keptAt((i - 2) / 3) : 0);
    bindings.set(site.nms, variable([kept, 3], selected, true));

    this.#site = site;
    this.#evaluator = new Evaluator(bindings, this.audit);
    this.scores = this.#evaluator.value(site.scope, threshold.greater.inputs[0]);
    const classes = this.scores.dims[1] ?? 0;
    const anchors = heads[0]!.channels / (5 + classes);
    expect(classes > 0 && Number.isInteger(anchors) && anchors <= 64);
    expect(heads.every(({ channels }) => channels === heads[0]!.channels));
    this.geometry = new HeadGeometry(grids, anchors, classes, logits);
    expectDims(this.scores, [this.geometry.rows, classes]);
    this.distinctCandidates = this.geometry.rows + this.geometry.planes.length * classes;
    expect(this.distinctCandidates <= MAX_ROWS);
  }

  /** Rows come in reverse, so that a graph that mistakes a candidate for a row is caught. */
  candidate(position: number): [row: number, classId: number] {
    const { rows, classes, planes } = this.geometry;
    const turn = position % this.distinctCandidates;
    if (turn < rows) return [rows - 1 - turn, turn % classes];
    return [planes[Math.floor((turn - rows) / classes)]!.firstRow, (turn - rows) % classes];
  }

  /** The candidate that NMS keeps at a rank. */
  keptAt(rank: number): number {
    return rank === 0 ? 0 : (rank * 7919) % this.distinctCandidates;
  }

  nmsInput(position: number): LazyTensor {
    return this.#evaluator.value(this.#site.scope, this.#site.nms.inputs[position]);
  }

  output(name: string): LazyTensor {
    return this.#evaluator.value(this.#site.root, name);
  }
}

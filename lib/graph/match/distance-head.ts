// Ultralytics' head from YOLOv8 on, as Detect's `distances` layout.
import { floats, text } from '../../onnx/build';
import { isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { convChannels } from '../analysis/convs';
import { sigmoid } from '../symbolic/arithmetic';
import { attempt, expect, expectBox, expectClose, noise } from '../symbolic/lazy-tensor';
import {
  angleOf,
  decodingAttributes,
  expectExtras,
  type ExtrasDecoding,
  readDecoding,
} from './distance-extras';
import { type Grid, type HeadConv, resultOf } from './head-convs';
import {
  evaluate,
  expectHeads,
  type LogitHead,
  type Logits,
  type RawHead,
  type Table,
} from './raw-head';

/** The Conv that takes a distribution's mean is part of the decoding. */
function isLayer(scope: Scope, node: Node): boolean {
  const source = scope.producer(scope.beforeCasts(node.inputs[0]));
  return isStandard(node, 'Conv') && !isStandard(source, 'Softmax', 'Transpose');
}

/** `edge` counts on from one image of the batch to the next. */
function distance(head: number, bins: number, cells: number, cell: number, edge: number): number {
  if (bins === 1) return noise(head, edge * cells + cell);
  let [moment, total] = [0, 0];
  for (let bin = 0; bin < bins; bin++) {
    const weight = Math.exp(noise(head, (edge * bins + bin) * cells + cell));
    moment += weight * bin;
    total += weight;
  }
  return moment / total;
}

/** Before it is turned about its own centre, in cells. The distances run along the turned axes. */
function boxAt(x: number, y: number, distances: number[], angle: number): number[] {
  const [left = 0, top = 0, right = 0, bottom = 0] = distances;
  const [along, across] = [(right - left) / 2, (bottom - top) / 2];
  const cx = x + 0.5 + along * Math.cos(angle) - across * Math.sin(angle);
  const cy = y + 0.5 + along * Math.sin(angle) + across * Math.cos(angle);
  const [halfWidth, halfHeight] = [(left + right) / 2, (top + bottom) / 2];
  return [cx - halfWidth, cy - halfHeight, cx + halfWidth, cy + halfHeight];
}

/** `heads` has each level's distances, its classes and any extras, one level after the other. */
interface Guess {
  raw: RawHead;
  heads: HeadConv[];
  strides: number[];
}

const headsPerLevel = ({ extras }: RawHead): number => (extras ? 3 : 2);

const gridAt = ({ height, width }: Grid, stride: number): Grid => ({
  height: Math.ceil(height / stride),
  width: Math.ceil(width / stride),
});

function tableOf({ raw, heads, strides }: Guess, networkInput: Grid, logits: Logits): Table {
  const grids = strides.map((stride) => gridAt(networkInput, stride));
  const rows = grids.reduce((sum, { height, width }) => sum + height * width, 0);
  const byHead = grids.flatMap((grid) => Array<Grid>(headsPerLevel(raw)).fill(grid));
  return evaluate(raw, heads, byHead, logits, () => rows);
}

function check(guess: Guess, networkInput: Grid, decoding: ExtrasDecoding | undefined): void {
  const { raw, heads, strides } = guess;
  const table = tableOf(guess, networkInput, noise);
  const each = headsPerLevel(raw);
  const [bins, classes] = [heads[0]!.channels / 4, table.values - 4];
  const wanted = [4 * bins, classes, decoding?.count];
  expect(Number.isInteger(bins) && heads.every(({ channels }, i) => channels === wanted[i % each]));

  let row = 0;
  for (let image = 0; image < raw.batch; image++) {
    strides.forEach((stride, level) => {
      const { height, width } = gridAt(networkInput, stride);
      const cells = height * width;
      const logitOf = (kind: number, cell: number, channel: number): number =>
        noise(each * level + kind, (image * wanted[kind]! + channel) * cells + cell);
      const expectScore = (cell: number, classId: number): void =>
        expectClose(table.score(row, 4 + classId), sigmoid(logitOf(1, cell, classId)));
      for (let classId = 0; classId < classes; classId++) expectScore(0, classId);
      for (let cell = 0; cell < cells; cell++, row++) {
        const [x, y] = [cell % width, Math.floor(cell / width)];
        const logit = (channel: number): number => logitOf(2, cell, channel);
        const distances = [0, 1, 2, 3].map((edge) =>
          distance(each * level, bins, cells, cell, 4 * image + edge),
        );
        const angle = decoding?.kind === 'angle' ? angleOf(decoding, logit(0)) : 0;
        expectBox(
          table.box(row),
          boxAt(x, y, distances, angle).map((edge) => edge * stride),
        );
        expectScore(cell, cell % classes);
        if (decoding) expectExtras(table, decoding, { row, x, y, stride, logit });
      }
    });
  }
  table.expectCovered();
}

function confirm(guess: Guess): LogitHead {
  const { raw, heads, strides } = guess;
  const firstExtraAt = (logit: number): number => {
    const table = tableOf(guess, raw.sizes[0]!, () => logit);
    return table.at(0, table.values);
  };
  const decoding = raw.extras && readDecoding(raw.extras, strides[0]!, firstExtraAt);
  for (const size of raw.sizes) check(guess, size, decoding);
  return {
    heads: heads.map(({ output }) => output),
    attributes: {
      layout: text('distances'),
      strides: floats(strides),
      ...(decoding && decodingAttributes(decoding)),
    },
  };
}

/** Exports join the heads level by level, or all of one kind and then all of the next. */
function likelyOrders(raw: RawHead, found: HeadConv[]): HeadConv[][] {
  const each = headsPerLevel(raw);
  const levels = found.length / each;
  const ofKinds = (...kinds: number[]): HeadConv[] =>
    found.map((_, i) => found[Math.floor(i / each) + kinds[i % each]! * levels]!);
  if (!raw.extras) return [ofKinds(0, 1), found];
  const withExtrasLast = found.map((_, i) => {
    const level = Math.floor(i / 3);
    return found[i % 3 === 2 ? 2 * levels + level : 2 * level + (i % 3)]!;
  });
  // The boxes read an angle, so the search may meet it ahead of the classes.
  return [ofKinds(0, 1, 2), ofKinds(0, 2, 1), withExtrasLast, found];
}

export function matchDistanceHead(raw: RawHead): LogitHead {
  const { scope } = raw;
  const postprocessing = scope.upstream(
    [raw.name],
    (node) => isLayer(scope, node) || isStandard(node, 'Shape'),
  );
  const found = [...postprocessing]
    .filter((node) => isLayer(scope, node))
    .map((conv): HeadConv => {
      const output = resultOf(conv, [...postprocessing]);
      return { conv, output, channels: convChannels(scope, output) ?? 0, fixedGrid: undefined };
    });
  expectHeads(raw, found);
  const levels = found.length / headsPerLevel(raw);
  expect(Number.isInteger(levels));

  for (const finest of [8, 4, 16]) {
    const strides = Array.from({ length: levels }, (_, level) => finest * 2 ** level);
    for (const heads of likelyOrders(raw, found)) {
      const confirmed = attempt(() => confirm({ raw, heads, strides }));
      if (confirmed) return confirmed;
    }
  }
  expect(false);
}

// Ultralytics' head from YOLOv8 on, as Detect's `distances` layout.
import { floats, text } from '../../onnx/build';
import { isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { convChannels } from '../analysis/convs';
import { sigmoid } from '../symbolic/arithmetic';
import { attempt, expect, expectBox, expectClose, noise } from '../symbolic/lazy-tensor';
import type { Grid, HeadConv } from './head-convs';
import { evaluate, expectHeads, type LogitHead, type RawHead } from './raw-head';

/** The Conv that takes a distribution's mean is part of the decoding. */
function isLayer(scope: Scope, node: Node): boolean {
  const source = scope.producer(scope.beforeCasts(node.inputs[0]));
  return isStandard(node, 'Conv') && !isStandard(source, 'Softmax', 'Transpose');
}

/** `edge` counts on from one image of the batch to the next. */
function distance(level: number, bins: number, cells: number, cell: number, edge: number): number {
  if (bins === 1) return noise(2 * level, edge * cells + cell);
  let [moment, total] = [0, 0];
  for (let bin = 0; bin < bins; bin++) {
    const weight = Math.exp(noise(2 * level, (edge * bins + bin) * cells + cell));
    moment += weight * bin;
    total += weight;
  }
  return moment / total;
}

/** `heads` alternates between a level's distances and its classes. */
function check(raw: RawHead, heads: HeadConv[], strides: number[], networkInput: Grid): void {
  const grids = strides.map((stride) => ({
    height: Math.ceil(networkInput.height / stride),
    width: Math.ceil(networkInput.width / stride),
  }));
  const rows = grids.reduce((sum, { height, width }) => sum + height * width, 0);
  const table = evaluate(
    raw,
    heads,
    grids.flatMap((grid) => [grid, grid]),
    noise,
    () => rows,
  );
  const [bins, classes] = [heads[0]!.channels / 4, table.values - 4];
  expect(
    Number.isInteger(bins) &&
      heads.every(({ channels }, i) => channels === (i % 2 ? classes : 4 * bins)),
  );

  let row = 0;
  for (let image = 0; image < raw.batch; image++) {
    grids.forEach(({ height, width }, level) => {
      const cells = height * width;
      const expectScore = (cell: number, classId: number): void =>
        expectClose(
          table.score(row, 4 + classId),
          sigmoid(noise(2 * level + 1, (image * classes + classId) * cells + cell)),
        );
      for (let classId = 0; classId < classes; classId++) expectScore(0, classId);
      for (let cell = 0; cell < cells; cell++, row++) {
        const centre = [(cell % width) + 0.5, Math.floor(cell / width) + 0.5];
        const box = [-1, -1, 1, 1].map(
          (sign, edge) =>
            (centre[edge % 2]! + sign * distance(level, bins, cells, cell, 4 * image + edge)) *
            strides[level]!,
        );
        expectBox(table.box(row), box);
        expectScore(cell, cell % classes);
      }
    });
  }
  table.expectCovered();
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
      const output = conv.outputs[0] ?? '';
      return { conv, output, channels: convChannels(scope, output) ?? 0, fixedGrid: undefined };
    });
  expectHeads(raw, found);
  const levels = found.length / 2;
  expect(Number.isInteger(levels));

  // Exports join the two kinds of head level by level, or all of one kind and then all of the other.
  const byKind = found.map((_, i) => found[(i >> 1) + (i % 2) * levels]!);
  for (const finest of [8, 4, 16]) {
    const strides = Array.from({ length: levels }, (_, level) => finest * 2 ** level);
    for (const heads of [byKind, found]) {
      if (!attempt(() => raw.sizes.map((size) => check(raw, heads, strides, size)))) continue;
      return {
        heads: heads.map(({ output }) => output),
        attributes: { layout: text('distances'), strides: floats(strides) },
      };
    }
  }
  expect(false);
}

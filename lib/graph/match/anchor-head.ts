// YOLOv5's raw head, as Detect's `anchors` layout.
import { floats, text } from '../../onnx/build';
import { expect, expectBox, expectClose, noise } from '../symbolic/lazy-tensor';
import { type Decoding, HeadGeometry, readAnchors } from './anchor-decoding';
import { findHeads } from './head-convs';
import {
  evaluate,
  expectHeads,
  type LogitHead,
  type Logits,
  type RawHead,
  type Table,
} from './raw-head';

export function matchAnchorHead(raw: RawHead): LogitHead {
  const heads = findHeads(raw.scope, raw.name);
  expectHeads(raw, heads);
  const { channels } = heads[0]!;
  expect(heads.every((head) => head.channels === channels));

  const testRun = (round: number, logits: Logits): [Table, HeadGeometry] => {
    const grids = heads.map(
      ({ fixedGrid }, level) =>
        fixedGrid ?? { height: 2 + 3 * round + level, width: 9 - 2 * round },
    );
    const geometry = (values: number): HeadGeometry => {
      expect(values > 5 && channels % values === 0 && channels / values <= 64);
      return new HeadGeometry(grids, channels / values, values - 5, logits);
    };
    const table = evaluate(raw, heads, grids, logits, (values) => geometry(values).rows);
    return [table, geometry(table.values)];
  };

  const [zeros, { planes }] = testRun(0, () => 0);
  const decoding: Decoding = { ...readAnchors(planes, (row) => zeros.box(row)), batchIndex: 0 };
  raw.sizes.forEach((_, round) => {
    const [table, geometry] = testRun(round, noise);
    const { rows, classes } = geometry;
    for (let batchIndex = 0; batchIndex < raw.batch; batchIndex++) {
      const first = batchIndex * rows;
      const expectScore = (row: number, classId: number): void =>
        expectClose(
          table.score(first + row, 4, 5 + classId),
          geometry.score(row, classId, batchIndex),
        );
      const ofImage = { ...decoding, batchIndex };
      for (let row = 0; row < rows; row++) {
        expectBox(table.box(first + row), geometry.box(row, ofImage));
        expectScore(row, row % classes);
      }
      for (const { firstRow } of geometry.planes) {
        for (let classId = 0; classId < classes; classId++) expectScore(firstRow, classId);
      }
    }
    table.expectCovered();
  });
  return {
    heads: heads.map(({ output }) => output),
    attributes: {
      layout: text('anchors'),
      strides: floats(decoding.strides),
      anchors: floats(decoding.anchors),
    },
  };
}

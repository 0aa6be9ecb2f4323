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
  const { kind = 'coefficients', count: extras = 0 } = raw.extras ?? {};
  expect(kind === 'coefficients');

  const testRun = (round: number, logits: Logits): [Table, HeadGeometry] => {
    const grids = heads.map(
      ({ fixedGrid }, level) =>
        fixedGrid ?? { height: 2 + 3 * round + level, width: 9 - 2 * round },
    );
    const geometry = (values: number): HeadGeometry => {
      const anchors = channels / (values + extras);
      expect(values > 5 && Number.isInteger(anchors) && anchors <= 64);
      return new HeadGeometry(grids, anchors, values - 5, logits, extras);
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
      const expectCoefficient = (row: number, index: number): void =>
        expectClose(
          table.score(first + row, table.values + index),
          geometry.logit(row, table.values + index, batchIndex),
        );
      const ofImage = { ...decoding, batchIndex };
      for (let row = 0; row < rows; row++) {
        expectBox(table.box(first + row), geometry.box(row, ofImage));
        expectScore(row, row % classes);
        if (extras > 0) expectCoefficient(row, row % extras);
      }
      for (const { firstRow } of geometry.planes) {
        for (let classId = 0; classId < classes; classId++) expectScore(firstRow, classId);
        for (let index = 0; index < extras; index++) expectCoefficient(firstRow, index);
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

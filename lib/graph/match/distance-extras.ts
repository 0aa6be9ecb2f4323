// What Detect's `distances` layout computes from a third head, for a graph to be compared with.
import { type Attributes, float, int } from '../../onnx/build';
import { type Extras, valuesPerKeypoint } from '../../onnx/detect-node';
import { sigmoid } from '../symbolic/arithmetic';
import { expect, expectClose } from '../symbolic/lazy-tensor';
import type { Table } from './raw-head';

/** As ExtrasFormat in native/kernels/detect/format.h. */
export interface ExtrasDecoding extends Extras {
  logits: boolean;
  scale: number;
  shift: number;
}

export const decodingAttributes = ({ logits, scale, shift }: ExtrasDecoding): Attributes => ({
  extras_logits: int(Number(logits)),
  extras_scale: float(scale),
  extras_shift: float(shift),
});

/** `firstAt` gives the first cell's first extra when every logit has one value. */
export function readDecoding(
  extras: Extras,
  stride: number,
  firstAt: (logit: number) => number,
): ExtrasDecoding {
  const [atZero, atOne, atTwo] = [firstAt(0), firstAt(1), firstAt(2)];
  const slope = atOne - atZero;
  expect(Number.isFinite(slope) && slope !== 0);
  if (extras.kind === 'keypoints')
    return { ...extras, logits: true, scale: slope / stride, shift: atZero / stride };
  if (Math.abs(atTwo - atOne - slope) < 1e-9)
    return { ...extras, logits: false, scale: slope, shift: atZero / slope };
  const scale = slope / (sigmoid(1) - 0.5);
  return { ...extras, logits: true, scale, shift: atZero / scale - 0.5 };
}

export const angleOf = ({ logits, scale, shift }: ExtrasDecoding, logit: number): number =>
  ((logits ? sigmoid(logit) : logit) + shift) * scale;

export interface Cell {
  /** In the table. */
  row: number;
  x: number;
  y: number;
  stride: number;
  logit(channel: number): number;
}

/**
 * Coordinates meet tables of constants, so each one is tried. The audit lets a sample speak for the
 * coefficients and the scores: all those of a level's first cell, and one of every other.
 */
export function expectExtras(table: Table, decoding: ExtrasDecoding, cell: Cell): void {
  const { kind, count, scale, shift } = decoding;
  const { row, x, y, stride } = cell;
  const first = table.values;
  if (kind === 'angle') return expectClose(table.at(row, first), angleOf(decoding, cell.logit(0)));
  const each = kind === 'keypoints' ? valuesPerKeypoint(decoding) : 1;
  for (let i = 0; i < count; i += each) {
    const isSampled = x + y === 0 || i === (row * each) % count;
    if (kind === 'coefficients') {
      if (isSampled) expectClose(table.score(row, first + i), cell.logit(i));
      continue;
    }
    expectClose(table.at(row, first + i), (x + shift + cell.logit(i) * scale) * stride);
    expectClose(table.at(row, first + i + 1), (y + shift + cell.logit(i + 1) * scale) * stride);
    if (isSampled && decoding.hasScores)
      expectClose(table.score(row, first + i + 2), sigmoid(cell.logit(i + 2)));
  }
}

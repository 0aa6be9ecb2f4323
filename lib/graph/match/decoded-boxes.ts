// The form and the units of a head's boxes. Where all logits are alike, a decoded box lies on its
// grid cell, and has the size of every other box of its level and anchor.
import type { Size } from '../../base/types';
import type { Logit } from './head-probe';

/** In cells. Heads place a cell's point anywhere in it, and quantisation moves it a little. */
const MAX_DRIFT = 0.7;
const SIZE_IN_CELLS = { least: 0.05, most: 256, tolerance: 0.05 };
const SIDES = ['width', 'height'] as const;

export interface Sample {
  /** The logit of the proposal's last class. */
  cell: Logit;
  box: number[];
}

export interface BoxReading {
  boxFormat: 'centres' | 'corners' | 'cells';
  /** `'shares'` run from 0 to 1. A size is what the graph divided its pixels by. */
  units: 'pixels' | 'shares' | Size;
}

/** The first sample of the same level and anchor. */
const peerOf = (samples: readonly Sample[], { cell }: Sample): number =>
  samples.findIndex((other) => other.cell.map === cell.map && other.cell.channel === cell.channel);

/** A side that is no multiple of the stride has a last cell that overhangs it. */
export const strideOf = (side: number, cells: number): number =>
  side % cells === 0 ? side / cells : 2 ** Math.round(Math.log2(side / cells));

/** For a graph that stretches its input to another size, and its boxes back. */
const stretchedStride = (side: number, cells: number): number => side / cells;

/** `unit` is how many pixels a coordinate of 1 stands for. */
function liesOnCells(
  samples: readonly Sample[],
  corners: boolean,
  side: keyof Size,
  input: Size,
  unit: Size,
  stride: typeof strideOf,
): boolean {
  const axis = side === 'width' ? 0 : 1;
  const spans = samples.map(({ cell, box }) => {
    const toCells = unit[side] / stride(input[side], cell.map.grid[side]);
    const [a, b] = [box[axis]! * toCells, box[axis + 2]! * toCells];
    const [centre, size] = corners ? [(a + b) / 2, b - a] : [a, b];
    return { drift: centre - (axis === 0 ? cell.x : cell.y) - 0.5, size };
  });
  const { least, most, tolerance } = SIZE_IN_CELLS;
  return spans.every(({ drift, size }, i) => {
    const isEven = Math.abs(size - spans[peerOf(samples, samples[i]!)]!.size) <= tolerance * size;
    return Math.abs(drift) <= MAX_DRIFT && size >= least && size <= most && isEven;
  });
}

/** `exported` is the size that the graph may hold as a constant, and `size` the one that was tried. */
export function readBoxes(
  samples: readonly Sample[],
  size: Size,
  exported: Size,
): BoxReading | undefined {
  const squares = [exported.width, exported.height].map((side) => ({ width: side, height: side }));
  const candidates: [BoxReading['units'], Size][] = [
    ['pixels', { width: 1, height: 1 }],
    ['shares', size],
    ...[exported, ...squares].map((divisor): [Size, Size] => [divisor, divisor]),
  ];
  for (const [units, unit] of candidates) {
    const boxFormat = (['centres', 'corners'] as const).find((format) =>
      [strideOf, stretchedStride].some((stride) =>
        SIDES.every((side) => liesOnCells(samples, format === 'corners', side, size, unit, stride)),
      ),
    );
    if (boxFormat) return { boxFormat, units };
  }
  return undefined;
}

/** Whether a keypoint with no offset lies on its cell, in the units of the boxes. */
export function liesOnCell(
  point: readonly number[],
  cell: Logit,
  { units }: BoxReading,
  size: Size,
): boolean {
  const unit = units === 'pixels' ? { width: 1, height: 1 } : units === 'shares' ? size : units;
  return [strideOf, stretchedStride].some((stride) =>
    SIDES.every((side, axis) => {
      const inCells = (point[axis]! * unit[side]) / stride(size[side], cell.map.grid[side]);
      return Math.abs(inCells - (axis === 0 ? cell.x : cell.y) - 0.5) <= MAX_DRIFT;
    }),
  );
}

/** Whether a box's numbers say nothing of its cell. */
export function ignoresGrid(samples: readonly Sample[]): boolean {
  return samples.every((sample) => {
    const peer = samples[peerOf(samples, sample)]!;
    return sample.box.every((value, i) => value === peer.box[i]);
  });
}

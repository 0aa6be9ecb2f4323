import { invalid } from '../base/invalid';
import type { Box, Size } from '../base/types';

const MOST_TILES = 10_000;

export interface Tiling {
  /** Absent for the size of the network's input. */
  size?: number;
  overlap: number;
}

/** Tiles of one size, spread evenly from edge to edge, that overlap by at least what was asked. */
export function layTiles(image: Size, inputSize: Size, { size, overlap }: Tiling): Box[] {
  const [columns, rows] = (['width', 'height'] as const).map((side) => {
    const length = Math.min(size ?? inputSize[side], image[side]);
    const room = image[side] - length;
    const steps = Math.ceil(room / Math.max(1, Math.floor(length * (1 - overlap))));
    return { length, count: steps + 1, start: (i: number) => i && Math.round((i * room) / steps) };
  });
  const count = columns!.count * rows!.count;
  if (count > MOST_TILES) {
    const wanted = `large enough to cover ${image.width} × ${image.height} pixels with ${MOST_TILES} tiles, not ${count}`;
    throw invalid('tile.size', wanted, size ?? inputSize);
  }
  return Array.from({ length: count }, (_, i) => {
    const [x1, y1] = [
      columns!.start(i % columns!.count),
      rows!.start(Math.floor(i / columns!.count)),
    ];
    return { x1, y1, x2: x1 + columns!.length, y2: y1 + rows!.length };
  });
}

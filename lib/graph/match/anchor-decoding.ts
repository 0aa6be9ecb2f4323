// What halfbox.Detect computes for its `anchors` layout, for a graph to be compared with.
import { sigmoid } from '../symbolic/arithmetic';
import type { Grid } from './head-convs';

export interface Decoding {
  strides: number[];
  /** Width and height in pixels, by level and then by anchor. */
  anchors: number[];
  /** The image of the batch that the postprocessing answers for. */
  batchIndex: number;
}

/** One anchor at one level. Its cells are consecutive rows of the concatenated heads. */
export interface AnchorPlane extends Grid {
  level: number;
  anchor: number;
  firstRow: number;
}

/** With zero logits, the box of an anchor's first cell is the anchor, centred at half a stride. */
export function readAnchors(
  planes: readonly AnchorPlane[],
  boxOfZeros: (row: number) => number[],
): Omit<Decoding, 'batchIndex'> {
  const boxes = planes.map(({ firstRow }) => boxOfZeros(firstRow));
  const levels = boxes.filter((_, i) => planes[i]!.anchor === 0);
  return {
    strides: levels.map((box) => box[0]! + box[2]!),
    anchors: boxes.flatMap((box) => [box[2]! - box[0]!, box[3]! - box[1]!]),
  };
}

export class HeadGeometry {
  readonly planes: AnchorPlane[] = [];
  readonly rows: number = 0;

  constructor(
    grids: readonly Grid[],
    readonly anchorsPerLevel: number,
    readonly classes: number,
    readonly logits: (level: number, index: number) => number,
    /** How many values follow the classes. */
    readonly extras = 0,
  ) {
    for (const [level, grid] of grids.entries()) {
      for (let anchor = 0; anchor < anchorsPerLevel; anchor++) {
        this.planes.push({ ...grid, level, anchor, firstRow: this.rows });
        this.rows += grid.height * grid.width;
      }
    }
  }

  #planeOf(row: number): AnchorPlane {
    return this.planes.findLast(({ firstRow }) => firstRow <= row)!;
  }

  logit(row: number, value: number, batchIndex: number): number {
    const { level, anchor, firstRow, height, width } = this.#planeOf(row);
    const values = 5 + this.classes + this.extras;
    const channel = (batchIndex * this.anchorsPerLevel + anchor) * values + value;
    return this.logits(level, channel * height * width + row - firstRow);
  }

  #activated(row: number, value: number, batchIndex: number): number {
    return sigmoid(this.logit(row, value, batchIndex));
  }

  score(row: number, classId: number, batchIndex: number): number {
    return this.#activated(row, 4, batchIndex) * this.#activated(row, 5 + classId, batchIndex);
  }

  /** x1, y1, x2, y2 on the network input. */
  box(row: number, { strides, anchors, batchIndex }: Decoding): number[] {
    const { level, anchor, firstRow, width } = this.#planeOf(row);
    const cell = [(row - firstRow) % width, Math.floor((row - firstRow) / width)];
    return [0, 1, 2, 3].map((edge) => {
      const axis = edge % 2;
      const offset = this.#activated(row, axis, batchIndex) * 2 - 0.5;
      const anchorSize = anchors[2 * (level * this.anchorsPerLevel + anchor) + axis]!;
      const size = (this.#activated(row, 2 + axis, batchIndex) * 2) ** 2 * anchorSize;
      return (offset + cell[axis]!) * strides[level]! + (edge < 2 ? -size : size) / 2;
    });
  }
}

/** x becomes (x - left) / xScale. */
export type Mapping = [left: number, top: number, xScale: number, yScale: number];

export const UNCHANGED: Mapping = [0, 0, 1, 1];

export function applyMapping(box: number[], [left, top, xScale, yScale]: Mapping): number[] {
  return box.map((edge, i) => (i % 2 === 0 ? (edge - left) / xScale : (edge - top) / yScale));
}

export function chain([left, top, xScale, yScale]: Mapping, then: Mapping): Mapping {
  return [left + then[0] * xScale, top + then[1] * yScale, xScale * then[2], yScale * then[3]];
}

// What annotations say of an object beyond its box. Lists of points have an x and then a y for each.
import type { Size } from '../base/types';
import type { Rectangle } from '../geometry/boxes';

export type Shape = {
  /** In pixels, where the annotations state it. */
  area?: number;
} & (
  | { kind: 'polygons'; polygons: number[][] }
  /** Lengths that are off and on in turn, down each column. */
  | { kind: 'runs'; size: Size; runs: number[] }
  | { kind: 'keypoints'; points: number[]; labelled: boolean[] }
  | { kind: 'corners'; points: number[] }
);

/** From shares of the image to pixels. It suits a rectangle too. */
export const scalePoints = (points: readonly number[], { width, height }: Size): number[] =>
  points.map((share, i) => share * (i % 2 ? height : width));

export function scaleShape(shape: Shape, size: Size): Shape {
  if (shape.kind === 'runs') return shape;
  return shape.kind === 'polygons'
    ? { ...shape, polygons: shape.polygons.map((points) => scalePoints(points, size)) }
    : { ...shape, points: scalePoints(shape.points, size) };
}

export function rectangleAround(points: readonly number[]): Rectangle {
  const [xs = [], ys = []] = [0, 1].map((axis) =>
    points.filter((_, i) => i % 2 === axis).sort((a, b) => a - b),
  );
  return [xs[0]!, ys[0]!, xs.at(-1)! - xs[0]!, ys.at(-1)! - ys[0]!];
}

/** An outline with four corners. Some tools close it with the first one again. */
export function asCorners(points: readonly number[]): Shape | undefined {
  const isClosed = points.length === 10 && points[0] === points[8] && points[1] === points[9];
  if (points.length !== 8 && !isClosed) return undefined;
  return { kind: 'corners', points: points.slice(0, 8) };
}

export const asKeypoints = (points: number[], labelled: boolean[]): Shape | undefined =>
  labelled.includes(true) ? { kind: 'keypoints', points, labelled } : undefined;

/** From x, y and a flag for each keypoint, where 0 means that it is not labelled. */
export const fromFlagged = (values: readonly number[]): Shape | undefined =>
  asKeypoints(
    values.filter((_, i) => i % 3 < 2),
    values.filter((_, i) => i % 3 === 2).map((flag) => flag > 0),
  );

// The exact IoU of a rotated box and four labelled corners, which need not make a rectangle.
import type { Point } from '../../base/types';
import { cornersOf } from '../../geometry/rotated';
import type { TrueObject } from '../truth';
import { boxTarget, excusedByBox } from './boxes';
import type { Measure, Target } from './measure';

/** Positive where `point` lies clockwise, on the screen, of the way from `a` to `b`. */
const turn = (a: Point, b: Point, point: Point): number =>
  (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);

const signedArea = (polygon: readonly Point[]): number =>
  polygon.reduce((sum, b, i) => sum + turn(polygon[0]!, polygon.at(i - 1)!, b), 0) / 2;

/** Clockwise. Corners that were listed row by row would make an outline that crosses itself. */
function inOrder([a, b, c, d]: readonly Point[]): Point[] {
  const isCrossing = (p: Point, q: Point, r: Point, s: Point): boolean =>
    turn(p, q, r) * turn(p, q, s) < 0 && turn(r, s, p) * turn(r, s, q) < 0;
  let polygon = [a!, b!, c!, d!];
  if (isCrossing(a!, b!, c!, d!)) polygon = [a!, c!, b!, d!];
  else if (isCrossing(b!, c!, d!, a!)) polygon = [a!, b!, d!, c!];
  return signedArea(polygon) < 0 ? polygon.reverse() : polygon;
}

/** The part of a polygon that is on the inner side of one edge of a clockwise outline. */
function cutBy(polygon: readonly Point[], a: Point, b: Point): Point[] {
  return polygon.flatMap((point, i) => {
    const last = polygon.at(i - 1)!;
    const [before, now] = [turn(a, b, last), turn(a, b, point)];
    const kept = now >= 0 ? [point] : [];
    if (before >= 0 === now >= 0) return kept;
    const share = before / (before - now);
    const [x, y] = [last.x + share * (point.x - last.x), last.y + share * (point.y - last.y)];
    return [{ x, y }, ...kept];
  });
}

function toTarget(object: TrueObject): Target {
  if (object.shape?.kind !== 'corners') return excusedByBox(object);
  const { points } = object.shape;
  const outline = inOrder([0, 2, 4, 6].map((i) => ({ x: points[i]!, y: points[i + 1]! })));
  const area = signedArea(outline);
  const middle = { x: (outline[0]!.x + outline[2]!.x) / 2, y: (outline[0]!.y + outline[2]!.y) / 2 };
  const reach = Math.max(...outline.map(({ x, y }) => Math.hypot(x - middle.x, y - middle.y)));
  return {
    ...boxTarget(object),
    area,
    corners: outline.flatMap(({ x, y }) => [x, y]),
    overlap({ rotated }) {
      if (!rotated) return 0;
      const { cx, cy, width, height } = rotated;
      const [own, apart] = [width * height, reach + (width + height) / 2];
      if (!(own > 0) || Math.abs(cx - middle.x) > apart || Math.abs(cy - middle.y) > apart)
        return 0;
      const frame = inOrder(cornersOf(rotated));
      const shared = signedArea(
        frame.reduce((rest, b, i) => cutBy(rest, frame.at(i - 1)!, b), outline),
      );
      return shared > 0 ? shared / (object.isCrowd ? own : own + area - shared) : 0;
    },
  };
}

export const rotated: Measure = {
  name: 'rotated',
  // An aerial photo can have hundreds of objects of one class.
  mostDetections: Infinity,
  targetsOf: ({ objects }) => objects.map(toTarget),
  areaOf: (guess) => (guess.rotated ? guess.rotated.width * guess.rotated.height : 0),
  needs: {
    words: { shape: 'a rotated box', figure: 'rotated mAP' },
    forms: {
      coco: 'In COCO JSON that is a "segmentation" with one polygon of four corners.',
      yolo: 'In YOLO labels that is a class and then x and y of four corners.',
      dota: "In DOTA's labels that is the four corners.",
    },
    advice: 'Check that the labels have the corners of the rotated boxes.',
  },
};

import type { Mask, Size } from '../../base/types';
import { area, intersection } from '../../geometry/boxes';
import { runsOf } from '../../geometry/rle';
import type { Shape } from '../shapes';
import type { TrueObject } from '../truth';
import { boxTarget, excusedByBox } from './boxes';
import { fillPolygon } from './fill-polygon';
import type { Measure, Target } from './measure';
import {
  boundsOf,
  countPixels,
  countShared,
  type Stretches,
  stretchesOfRuns,
  unionOf,
} from './stretches';

function stretchesOf(shape: Shape, size: Size): Stretches {
  if (shape.kind === 'runs') return stretchesOfRuns(shape.runs, shape.size.height, size.width);
  const polygons = shape.kind === 'polygons' ? shape.polygons : [shape.points];
  return polygons.map((points) => fillPolygon(points, size)).reduce(unionOf);
}

/** Only a mask that comes near an object is ever read, and then once. */
const known = new WeakMap<Mask, { stretches: Stretches; pixels: number }>();

function read(mask: Mask, size: Size): { stretches: Stretches; pixels: number } {
  if (!known.has(mask)) {
    const stretches = stretchesOfRuns(runsOf(mask, size), size.height, size.width);
    known.set(mask, { stretches, pixels: countPixels(stretches) });
  }
  return known.get(mask)!;
}

function toTarget(object: TrueObject, size: Size): Target {
  if (!object.shape) return excusedByBox(object);
  const stretches = stretchesOf(object.shape, size);
  const [pixels, bounds] = [countPixels(stretches), boundsOf(stretches)];
  return {
    ...boxTarget(object),
    area: object.shape.area ?? pixels,
    overlap({ mask }) {
      if (!mask) return 0;
      const window = { x1: mask.x, y1: mask.y, x2: mask.x + mask.width, y2: mask.y + mask.height };
      if (area(intersection(window, bounds)) === 0) return 0;
      const found = read(mask, size);
      const shared = countShared(found.stretches, stretches);
      return shared && shared / (object.isCrowd ? found.pixels : found.pixels + pixels - shared);
    },
  };
}

export const masks: Measure = {
  name: 'masks',
  mostDetections: 100,
  targetsOf: ({ objects, size }) => objects.map((object) => toTarget(object, size)),
  needs: {
    words: { shape: 'a mask', figure: 'mask mAP' },
    forms: {
      coco: 'In COCO JSON that is a "segmentation", with polygons or runs.',
      yolo: 'In YOLO labels that is a class and then x and y of three or more points.',
      dota: "In DOTA's labels that is the four corners.",
    },
    advice: 'Check that the outlines are in the same units as the boxes.',
  },
};

import type { Rectangle } from '../../geometry/boxes';
import type { TrueObject } from '../truth';
import type { Measure, Target } from './measure';

/** A crowd stands for many objects, so a box only has to lie in it. */
export function overlap(
  [x, y, width, height]: Rectangle,
  { rectangle, isCrowd }: Pick<TrueObject, 'rectangle' | 'isCrowd'>,
): number {
  const [left, top, trueWidth, trueHeight] = rectangle;
  const across = Math.min(x + width, left + trueWidth) - Math.max(x, left);
  const down = Math.min(y + height, top + trueHeight) - Math.max(y, top);
  if (across <= 0 || down <= 0) return 0;
  const shared = across * down;
  return shared / (isCrowd ? width * height : width * height + trueWidth * trueHeight - shared);
}

export function boxTarget(object: TrueObject): Target {
  const { category, rectangle, area, isCrowd, isDifficult = false } = object;
  return {
    ...{ category, rectangle, area, isCrowd },
    isExcused: isCrowd || isDifficult,
    overlap: (guess) => overlap(guess.rectangle, object),
  };
}

/** For an object without the shape that is measured. Its box shows which detection is of it. */
export const excusedByBox = (object: TrueObject): Target => ({
  ...boxTarget(object),
  isExcused: true,
});

export const boxes: Measure = {
  name: 'boxes',
  mostDetections: 100,
  targetsOf: ({ objects }) => objects.map(boxTarget),
};

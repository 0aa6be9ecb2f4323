// The size of an image that keeps its shape. Recipes differ by a pixel, so each step is theirs,
// down to the order of its floating-point operations.
import type { Size } from '../base/types';
import type { Preprocessing } from './preprocessing';

/** As Python's round(). */
export function roundHalfToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

const ROUNDINGS: Record<
  NonNullable<Preprocessing['rounding']>,
  (length: number, side: keyof Size) => number
> = {
  'half-even': roundHalfToEven,
  'half-up': (length) => Math.floor(length + 0.5),
  down: Math.floor,
  up: Math.ceil,
  'down-plus-row': (length, side) => Math.floor(length) + Number(side === 'height'),
};

export function scaleToFit(image: Size, bounds: Size): number {
  return Math.min(bounds.height / image.height, bounds.width / image.width);
}

function sidesFromScale(image: Size, bounds: Size): Size {
  const scale = scaleToFit(image, bounds);
  return { width: image.width * scale, height: image.height * scale };
}

function sidesFromRatio(image: Size, { width, height }: Size): Size {
  const ratio = image.height / image.width;
  return ratio > height / width
    ? { width: height / ratio, height }
    : { width, height: width * ratio };
}

export function letterboxedSize(image: Size, bounds: Size, preprocessing: Preprocessing): Size {
  const { fit, sidesFrom, rounding = fit === 'centre' ? 'half-even' : 'down' } = preprocessing;
  const exact = (sidesFrom === 'aspect-ratio' ? sidesFromRatio : sidesFromScale)(image, bounds);
  const whole = (side: keyof Size): number =>
    Math.max(1, Math.min(ROUNDINGS[rounding](exact[side], side), bounds[side]));
  return { width: whole('width'), height: whole('height') };
}

// Where a picture goes on the network's canvas, and how boxes come back.
import type { Recipe } from '../families/family';
import type { Mapping } from '../graph/yolort/scale-back';
import type { Size } from '../types';
import type { DetectorPlan } from './plan';

export interface Placement extends Size {
  canvas: Size;
  top: number;
  left: number;
  /** From what the graph gives to the picture. */
  mapping: Mapping;
}

type Fit = (picture: Size, canvas: Size, recipe: Recipe) => Placement;

/** As Python's round(), which the upstream letterboxes use. */
function roundHalfToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

const truncated = (length: number): number => Math.max(1, Math.trunc(length));

function scaleToFit(picture: Size, canvas: Size): number {
  return Math.min(canvas.height / picture.height, canvas.width / picture.width);
}

function stretch(picture: Size, { width, height }: Size): Placement {
  const mapping: Mapping = [0, 0, width / picture.width, height / picture.height];
  return { canvas: { width, height }, width, height, top: 0, left: 0, mapping };
}

const centre: Fit = (picture, canvas, { undo }) => {
  const scale = scaleToFit(picture, canvas);
  const [x, y] = (['width', 'height'] as const).map((side) => {
    const length = Math.max(1, roundHalfToEven(picture[side] * scale));
    const start = Math.floor((canvas[side] - length) / 2);
    const unrounded = (canvas[side] - picture[side] * scale) / 2;
    return { length, start, undone: undo === 'rounded' ? start : unrounded };
  });
  const mapping: Mapping = [x!.undone, y!.undone, scale, scale];
  return { canvas, top: y!.start, left: x!.start, width: x!.length, height: y!.length, mapping };
};

/** YOLOX truncates both scaled sides. YuNet fills one, and undoes the height's scale on both. */
const topLeft: Fit = (picture, canvas, { undo }) => {
  let scale = scaleToFit(picture, canvas);
  let size = { width: truncated(picture.width * scale), height: truncated(picture.height * scale) };
  if (undo === 'rounded') {
    const ratio = picture.height / picture.width;
    size =
      ratio > canvas.height / canvas.width
        ? { width: truncated(canvas.height / ratio), height: canvas.height }
        : { width: canvas.width, height: truncated(canvas.width * ratio) };
    scale = size.height / picture.height;
  }
  return { canvas, ...size, top: 0, left: 0, mapping: [0, 0, scale, scale] };
};

/** The sizes of transformers' DETR image processor. */
const shorterSide: Fit = (picture, _, { size: { width: limit, height: wanted } }) => {
  const [short = 1, long = 1] = [picture.width, picture.height].sort((a, b) => a - b);
  const exact = (long / short) * wanted > limit ? (limit * short) / long : wanted;
  const shorter = Math.max(1, roundHalfToEven(exact));
  const longer = shorter === short && long <= 2 * limit ? long : truncated((exact * long) / short);
  const [width, height] = picture.width < picture.height ? [shorter, longer] : [longer, shorter];
  return stretch(picture, { width, height });
};

const FITS: Record<Recipe['fit'], Fit> = {
  centre,
  stretch,
  'top-left': topLeft,
  'shorter-side': shorterSide,
  own: (picture) => stretch(picture, picture),
};

function chain([left, top, xScale, yScale]: Mapping, then: Mapping): Mapping {
  return [left + then[0] * xScale, top + then[1] * yScale, xScale * then[2], yScale * then[3]];
}

export function place(picture: Size, plan: DetectorPlan): Placement {
  const placed = FITS[plan.recipe.fit](picture, plan.inputSize, plan.recipe);
  const { width, height } = placed.canvas;
  const fromGraph: Mapping = plan.normalised ? [0, 0, 1 / width, 1 / height] : plan.graphMapping;
  return { ...placed, mapping: chain(fromGraph, placed.mapping) };
}

// Where a picture goes on the network's canvas, and how boxes come back.
import type { Size } from '../base/types';
import { chain, type Mapping } from './mapping';
import type { Recipe } from './preprocessing';

/** What decides where an image goes. */
export interface Geometry {
  recipe: Recipe;
  inputSize: Size;
  /** Present where the canvas shrinks to the picture's shape, in steps of this. */
  rectStride?: number;
  /** Known for some graphs that resize for themselves. */
  longestSide?: number;
  /** The graph's boxes run from 0 to 1 across the canvas. */
  normalised: boolean;
  /** A constant mapping in the graph's own tail, which comes before ours. */
  graphMapping: Mapping;
}

export interface Placement extends Size {
  canvas: Size;
  top: number;
  left: number;
  /** From what the graph gives to the picture. */
  mapping: Mapping;
}

/** The picture is scaled to fit `bounds`, which the canvas may be tighter than. */
type Fit = (picture: Size, canvas: Size, recipe: Recipe, bounds: Size) => Placement;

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

const centre: Fit = (picture, canvas, { undo }, bounds) => {
  const scale = scaleToFit(picture, bounds);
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
const topLeft: Fit = (picture, canvas, { undo }, bounds) => {
  let scale = scaleToFit(picture, bounds);
  let size = { width: truncated(picture.width * scale), height: truncated(picture.height * scale) };
  if (undo === 'rounded') {
    const ratio = picture.height / picture.width;
    size =
      ratio > bounds.height / bounds.width
        ? { width: truncated(bounds.height / ratio), height: bounds.height }
        : { width: bounds.width, height: truncated(bounds.width * ratio) };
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
  own: stretch,
};

/** The least padding that makes both sides multiples of the stride. */
function tightCanvas(picture: Size, { inputSize, recipe }: Geometry, stride: number): Size {
  const { width, height } = FITS[recipe.fit](picture, inputSize, recipe, inputSize);
  return { width: Math.ceil(width / stride) * stride, height: Math.ceil(height / stride) * stride };
}

/** A graph that resizes for itself fails once a side shrinks to nothing, so a sliver is widened. */
function thickEnough({ width, height }: Size, inputSize: Size): Size {
  const least = Math.ceil(
    (1.5 * Math.max(width, height)) / Math.min(inputSize.width, inputSize.height),
  );
  return { width: Math.max(width, least), height: Math.max(height, least) };
}

/** `decoded` is the size of the pixels, where they are a smaller copy of the picture. */
export function place(picture: Size, geometry: Geometry, decoded = picture): Placement {
  const { recipe, rectStride, inputSize } = geometry;
  const bounds = recipe.fit === 'own' ? thickEnough(decoded, inputSize) : inputSize;
  const canvas = rectStride ? tightCanvas(picture, geometry, rectStride) : bounds;
  const placed = FITS[recipe.fit](picture, canvas, recipe, bounds);
  const { width, height } = placed.canvas;
  const fromGraph: Mapping = geometry.normalised
    ? [0, 0, 1 / width, 1 / height]
    : geometry.graphMapping;
  return { ...placed, mapping: chain(fromGraph, placed.mapping) };
}

/** At least the factor by which the picture is scaled on its way into the network. */
export function networkScale(picture: Size, geometry: Geometry): number {
  const { width, height } =
    geometry.recipe.fit === 'own' ? geometry.inputSize : place(picture, geometry);
  const larger = Math.max(width / picture.width, height / picture.height);
  return Math.min(
    larger,
    (geometry.longestSide ?? Infinity) / Math.max(picture.width, picture.height),
  );
}

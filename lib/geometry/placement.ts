// Where an image goes on the network input, and how boxes come back.
import type { Size } from '../base/types';
import { chain, type Mapping } from './mapping';
import type { Preprocessing } from './preprocessing';

/** What decides where an image goes. */
export interface Geometry {
  preprocessing: Preprocessing;
  inputSize: Size;
  /** Present where the network input shrinks to the image's shape, in steps of this. */
  rectStride?: number;
  /** Known for some graphs that resize for themselves. */
  longestSide?: number;
  /** Such a graph sets the shorter side, and lets the longer one grow past any limit. */
  followsAnyShape?: boolean;
  /** The graph's boxes run from 0 to 1 across the network input. */
  normalised: boolean;
  /** A constant mapping in the graph's own postprocessing, which comes before ours. */
  graphMapping: Mapping;
}

export interface Placement extends Size {
  networkInput: Size;
  top: number;
  left: number;
  /** From what the graph gives to the image. */
  mapping: Mapping;
}

/** The image is scaled to fit `bounds`, which the network input may be tighter than. */
type Fit = (
  image: Size,
  networkInput: Size,
  preprocessing: Preprocessing,
  bounds: Size,
) => Placement;

/** As Python's round(), which the authors' letterboxes use. */
function roundHalfToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

const truncated = (length: number): number => Math.max(1, Math.trunc(length));

function scaleToFit(image: Size, networkInput: Size): number {
  return Math.min(networkInput.height / image.height, networkInput.width / image.width);
}

function stretch(image: Size, { width, height }: Size): Placement {
  const mapping: Mapping = [0, 0, width / image.width, height / image.height];
  return { networkInput: { width, height }, width, height, top: 0, left: 0, mapping };
}

const centre: Fit = (image, networkInput, { undo }, bounds) => {
  const scale = scaleToFit(image, bounds);
  const [x, y] = (['width', 'height'] as const).map((side) => {
    const length = Math.max(1, roundHalfToEven(image[side] * scale));
    const start = Math.floor((networkInput[side] - length) / 2);
    const unrounded = (networkInput[side] - image[side] * scale) / 2;
    return { length, start, undone: undo === 'rounded' ? start : unrounded };
  });
  const mapping: Mapping = [x!.undone, y!.undone, scale, scale];
  return {
    networkInput,
    top: y!.start,
    left: x!.start,
    width: x!.length,
    height: y!.length,
    mapping,
  };
};

/** YOLOX truncates both scaled sides. YuNet fills one, and undoes the height's scale on both. */
const topLeft: Fit = (image, networkInput, { undo }, bounds) => {
  let scale = scaleToFit(image, bounds);
  let size = { width: truncated(image.width * scale), height: truncated(image.height * scale) };
  if (undo === 'rounded') {
    const ratio = image.height / image.width;
    size =
      ratio > bounds.height / bounds.width
        ? { width: truncated(bounds.height / ratio), height: bounds.height }
        : { width: bounds.width, height: truncated(bounds.width * ratio) };
    scale = size.height / image.height;
  }
  const mapping: Mapping =
    undo === 'each-axis' ? stretch(image, size).mapping : [0, 0, scale, scale];
  return { networkInput, ...size, top: 0, left: 0, mapping };
};

/** The sizes of transformers' DETR image processor. */
const shorterSide: Fit = (image, _, { size: { width: limit, height: wanted } }) => {
  const [short = 1, long = 1] = [image.width, image.height].sort((a, b) => a - b);
  const exact = (long / short) * wanted > limit ? (limit * short) / long : wanted;
  const shorter = Math.max(1, roundHalfToEven(exact));
  const longer = shorter === short && long <= 2 * limit ? long : truncated((exact * long) / short);
  const [width, height] = image.width < image.height ? [shorter, longer] : [longer, shorter];
  return stretch(image, { width, height });
};

const FITS: Record<Preprocessing['fit'], Fit> = {
  centre,
  stretch,
  'top-left': topLeft,
  'shorter-side': shorterSide,
  own: stretch,
};

/** The least padding that makes both sides multiples of the stride. */
function tightInput(image: Size, { inputSize, preprocessing }: Geometry, stride: number): Size {
  const { width, height } = FITS[preprocessing.fit](image, inputSize, preprocessing, inputSize);
  return { width: Math.ceil(width / stride) * stride, height: Math.ceil(height / stride) * stride };
}

/**
 * A graph that resizes for itself fails once a side shrinks to nothing, so a sliver gets a stouter
 * shape. Its long side shrinks as far as the graph would shrink it anyway, and only then does its
 * short side grow, to 3 pixels at most.
 */
function thickEnough({ width, height }: Size, inputSize: Size): Size {
  const side = Math.min(inputSize.width, inputSize.height);
  const thinnest = side / 1.5;
  const short = Math.min(width, height);
  const long = Math.min(Math.max(width, height), Math.max(2 * side, Math.floor(short * thinnest)));
  const thick = Math.max(short, Math.ceil((1.5 * long) / side));
  return width < height ? { width: thick, height: long } : { width: long, height: thick };
}

/** `decoded` is the size of the pixels, where they are a smaller copy of the image. */
export function place(image: Size, geometry: Geometry, decoded = image): Placement {
  const { preprocessing, rectStride, inputSize } = geometry;
  const bounds = preprocessing.fit === 'own' ? thickEnough(decoded, inputSize) : inputSize;
  const networkInput = rectStride ? tightInput(image, geometry, rectStride) : bounds;
  const placed = FITS[preprocessing.fit](image, networkInput, preprocessing, bounds);
  const { width, height } = placed.networkInput;
  const fromGraph: Mapping = geometry.normalised
    ? [0, 0, 1 / width, 1 / height]
    : geometry.graphMapping;
  return { ...placed, mapping: chain(fromGraph, placed.mapping) };
}

/** At least the factor by which the image is scaled on its way into the network. */
export function networkScale(image: Size, geometry: Geometry): number {
  const { width, height } =
    geometry.preprocessing.fit === 'own' ? geometry.inputSize : place(image, geometry);
  const larger = Math.max(width / image.width, height / image.height);
  return Math.min(larger, (geometry.longestSide ?? Infinity) / Math.max(image.width, image.height));
}

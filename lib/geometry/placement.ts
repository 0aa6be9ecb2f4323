// Where an image goes on the network input, and how boxes come back.
import type { Size } from '../base/types';
import { letterboxedSize, roundHalfToEven, scaleToFit } from './letterbox';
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

const truncated = (length: number): number => Math.max(1, Math.trunc(length));

function stretch(image: Size, { width, height }: Size): Placement {
  const mapping: Mapping = [0, 0, width / image.width, height / image.height];
  return { networkInput: { width, height }, width, height, top: 0, left: 0, mapping };
}

const letterbox: Fit = (image, networkInput, preprocessing, bounds) => {
  const { fit, scaleBack } = preprocessing;
  const size = letterboxedSize(image, bounds, preprocessing);
  const scale = scaleToFit(image, bounds);
  const margin = (side: keyof Size, length: number): number =>
    fit === 'centre' ? (networkInput[side] - length) / 2 : 0;
  const left = Math.floor(margin('width', size.width));
  const top = Math.floor(margin('height', size.height));
  const [xScale, yScale] = [size.width / image.width, size.height / image.height];
  const mappings: Record<typeof scaleBack, Mapping> = {
    unrounded: [
      margin('width', image.width * scale),
      margin('height', image.height * scale),
      scale,
      scale,
    ],
    'rounded-padding': [left, top, scale, scale],
    'each-axis': [left, top, xScale, yScale],
    'by-height': [left, top, yScale, yScale],
  };
  return { networkInput, ...size, top, left, mapping: mappings[scaleBack] };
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
  centre: letterbox,
  stretch,
  'top-left': letterbox,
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
  // Such a graph gives boxes in the size that it stretches the image to.
  const leavesStretched = preprocessing.fit === 'own' && preprocessing.scaleBack === 'each-axis';
  const {
    networkInput: { width, height },
    mapping,
  } = leavesStretched ? stretch(image, inputSize) : placed;
  const fromGraph: Mapping = geometry.normalised
    ? [0, 0, 1 / width, 1 / height]
    : geometry.graphMapping;
  return { ...placed, mapping: chain(fromGraph, mapping) };
}

/** At least the factor by which the image is scaled on its way into the network. */
export function networkScale(image: Size, geometry: Geometry): number {
  const { width, height } =
    geometry.preprocessing.fit === 'own' ? geometry.inputSize : place(image, geometry);
  const larger = Math.max(width / image.width, height / image.height);
  return Math.min(larger, (geometry.longestSide ?? Infinity) / Math.max(image.width, image.height));
}

// How strongly a trained first layer answers a photograph, estimated from its weights alone.
import type { Filter, FirstLayer } from './first-layer';

/** Photographs from 0 to 1: the spread of brightness and of colour, and their likeness a pixel on. */
const BRIGHTNESS = { variance: 0.062, correlation: 0.94 };
const COLOUR = { variance: 0.011, correlation: 0.985 };

const MIN_FILTERS = 6;
const MAX_FILTERS = 32;
const MIN_TAPS = 9;
const MAX_TAPS = 49;
const MIN_DISTINCT_WEIGHTS = 7;
/** Training leaves some filters with next to no weights. */
const DEAD_SHARE = 1e-4;

/** Each is the median over the filters. */
export interface LayerResponse {
  /** The standard deviation of a filter's output, for an input that runs from 0 to 1. */
  gain: number;
  /** The size of a filter's bias. */
  bias: number;
}

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);
const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1]!;

function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i]! * b[i]!;
  return total;
}

/** A filter's taps for each colour. Behind a Focus layer, a colour has several channels. */
function planesOf({ weights }: Filter, sources: readonly number[]): number[][] {
  const taps = weights.length / sources.length;
  return [...new Set(sources)].map((colour) =>
    Array.from(weights.filter((_, i) => sources[Math.floor(i / taps)] === colour)),
  );
}

/** The distance in pixels between any two taps of a plane. */
function tapDistances(count: number, height: number, width: number): number[][] {
  const block = Math.round(Math.sqrt(count / (height * width)));
  const places = Array.from({ length: count }, (_, i) => {
    const phase = Math.floor(i / (height * width));
    const [y, x] = [Math.floor(i / width) % height, i % width];
    return [y * block + (phase % block), x * block + Math.floor(phase / block)] as const;
  });
  return places.map(([y, x]) => places.map((other) => Math.hypot(y - other[0], x - other[1])));
}

/**
 * Training makes a filter's colour planes alike or opposite, where random ones have a squared cosine
 * of 1 / taps. With one plane, all that shows is that random filters are about equally long.
 */
function looksTrained(filters: number[][][]): boolean {
  const taps = filters[0]![0]!.length;
  const distinct = median(filters.map((planes) => new Set(planes.flat()).size));
  if (distinct < MIN_DISTINCT_WEIGHTS) return false;
  if (filters[0]!.length === 1) {
    const lengths = filters.map(([plane]) => Math.sqrt(dot(plane!, plane!)));
    const spread = (lengths.length * dot(lengths, lengths)) / sum(lengths) ** 2 - 1;
    return spread > 1.5 / taps;
  }
  const likeness = filters.flatMap((planes) =>
    planes.map((plane, i) => {
      const next = planes[(i + 1) % planes.length]!;
      return dot(plane, next) ** 2 / (dot(plane, plane) * dot(next, next)) || 0;
    }),
  );
  return sum(likeness) / likeness.length > 2.5 / taps;
}

/** `sources` has the colour of each channel. Random and hand-made weights give nothing. */
export function estimateResponse(
  { dims: [channels, height = 0, width = 0], filters }: FirstLayer,
  sources: readonly number[],
): LayerResponse | undefined {
  const taps = (height * width * sources.length) / new Set(sources).size;
  if (channels !== sources.length || taps < MIN_TAPS || taps > MAX_TAPS) return undefined;
  const some = filters.slice(0, MAX_FILTERS);
  const lengths = some.map(({ weights }) => Math.sqrt(dot(weights, weights)));
  const live = some.filter((_, i) => lengths[i]! > DEAD_SHARE * Math.max(...lengths));
  const planes = live.map((filter) => planesOf(filter, sources));
  if (live.length < MIN_FILTERS || planes[0]!.some(({ length }) => length !== taps))
    return undefined;
  const bias = median(live.map((filter) => Math.abs(filter.bias)));
  if (!(bias > 0) || !looksTrained(planes)) return undefined;

  const distances = tapDistances(taps, height, width);
  const varianceUnder = ({ variance, correlation }: typeof COLOUR) => {
    const rows = distances.map((row) => row.map((distance) => variance * correlation ** distance));
    return (plane: number[]): number => sum(rows.map((row, i) => plane[i]! * dot(row, plane)));
  };
  const [ofBrightness, ofColour] = [varianceUnder(BRIGHTNESS), varianceUnder(COLOUR)];
  const spreads = planes.map((each) => {
    const grey = each[0]!.map((_, tap) => sum(each.map((plane) => plane[tap]!)));
    return Math.sqrt(ofBrightness(grey) + sum(each.map(ofColour)));
  });
  return { gain: median(spreads), bias };
}

// The sizes that follow from an image's shape meet the limits that the inputSize option meets.
import { HalfboxError } from '../base/errors';
import { MAX_INPUT_SIDE } from '../base/schemas';
import type { Size } from '../base/types';
import type { Geometry, Placement } from './placement';

/** Pillow's filter first brings every row to its final width, and holds them all. */
const MAX_WIDENED_PIXELS = 2 ** 26;

/** The longest side that reaches the network's first layer, unless the graph limits it. */
function longestNetworkSide({ width, height }: Size, geometry: Geometry): number {
  const { preprocessing, inputSize, followsAnyShape } = geometry;
  const [longer, shorter] = [Math.max(width, height), Math.min(width, height)];
  if (preprocessing.fit !== 'own' || preprocessing.unresized) return longer;
  return followsAnyShape ? Math.floor((inputSize.height * longer) / shorter) : 0;
}

function findExcess(pixels: Size, placed: Placement, geometry: Geometry): string | undefined {
  const side = longestNetworkSide(placed.networkInput, geometry);
  if (side > MAX_INPUT_SIDE)
    return `this model's network would get a side of ${side}, where the limit is ${MAX_INPUT_SIDE}`;
  const widens = geometry.preprocessing.antialias && placed.width > pixels.width;
  if (widens && pixels.height * placed.width > MAX_WIDENED_PIXELS)
    return `this model's resizing would widen each of its rows to ${placed.width}`;
  return undefined;
}

export function checkPlacement(pixels: Size, placed: Placement, geometry: Geometry): void {
  const excess = findExcess(pixels, placed, geometry);
  if (!excess) return;
  const message = `The image is ${pixels.width} × ${pixels.height} pixels, and ${excess}.`;
  throw new HalfboxError('IMAGE_TOO_LARGE', `${message} Crop it or shrink it.`);
}

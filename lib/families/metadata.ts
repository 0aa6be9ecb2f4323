// The sizes that Ultralytics writes into a model's metadata. Text of any other form is ignored.
import type { Size } from '../base/types';

/** The size that a dynamic model was exported at, as "[height, width]". It may be past any limit. */
export function parseImageSize(text: string | undefined): Size | undefined {
  const [, height, width] = /^\[([1-9]\d*), ?([1-9]\d*)\]$/.exec(text ?? '') ?? [];
  return height && width ? { width: Number(width), height: Number(height) } : undefined;
}

export function parseStride(text: string | undefined): number | undefined {
  const stride = Math.floor(Number(text));
  return stride >= 1 ? stride : undefined;
}

/** "[17, 3]" is 17 keypoints, each with a score after its x and y. */
export function parseKeypointShape(text: string | undefined): [number, number] | undefined {
  const [, count, values] = /^[[(]([1-9]\d{0,4}), ?([23])[\])]$/.exec(text ?? '') ?? [];
  return count && values ? [Number(count), Number(values)] : undefined;
}

// How believable some detections are, with no truth to compare them with. A model that is fed and
// read rightly is sure of its objects, and finds them again when they are moved.
import type { Box, Detection, Size } from '../../base/types';
import { iou } from '../../geometry/boxes';
import type { Pixels } from '../../image/pixels';

const GREY = 114;
const BEST_FEW = 3;

export interface MovedImage {
  pixels: Pixels;
  /** From a box in the copy to the same in the image. */
  back: (box: Box) => Box;
}

/** A mirror image, with `margin` times its size added on the left and on top. Only true boxes follow it. */
export function moved(
  { data, width, height, channels, stride, order }: Pixels,
  margin: number,
): MovedImage {
  const [left, top] = [Math.round(margin * width), Math.round(margin * height)];
  const size = { width: width + left, height: height + top };
  const copy = new Uint8Array(size.width * size.height * channels).fill(GREY);
  for (let y = 0; y < height; y++) {
    let to = ((top + y) * size.width + left) * channels;
    for (let x = width - 1; x >= 0; x--) {
      for (let c = 0; c < channels; c++) copy[to++] = data[y * stride + x * channels + c]!;
    }
  }
  return {
    pixels: { ...size, data: copy, channels, order, stride: size.width * channels },
    back: ({ x1, y1, x2, y2 }) => ({
      x1: size.width - x2,
      y1: y1 - top,
      x2: size.width - x1,
      y2: y2 - top,
    }),
  };
}

/** Boxes in the wrong units shrink to a dot, or are clipped to the whole image. */
function isPlausible({ score, box }: Detection, { width, height }: Size): boolean {
  const [across, down] = [(box.x2 - box.x1) / width, (box.y2 - box.y1) / height];
  return score <= 1 && Math.min(across, down) > 0.004 && Math.min(across, down) < 0.98;
}

/** From 0 to 1. Both lists are in the image's pixels. */
export function steadiness(first: Detection[], second: Detection[], image: Size): number {
  const confirmations = (these: Detection[], those: Detection[]): number[] =>
    these.map((each) => {
      const twins = isPlausible(each, image)
        ? those.filter(({ classId }) => classId === each.classId)
        : [];
      return Math.max(
        0,
        ...twins.map((twin) => (iou(each.box, twin.box) || 0) * Math.min(each.score, twin.score)),
      );
    });
  const confirmed = [...confirmations(first, second), ...confirmations(second, first)];
  const claimed = [...first, ...second].map(({ score }) => score);
  const sumOfSquares = (values: number[]): number => values.reduce((sum, x) => sum + x * x, 0);
  // Squares let the confident boxes count most, and each object is in both lists.
  const best = confirmed.toSorted((a, b) => b - a).slice(0, 2 * BEST_FEW);
  const confidence = Math.sqrt(sumOfSquares(best) / (2 * BEST_FEW));
  return confidence * Math.sqrt(sumOfSquares(confirmed) / sumOfSquares(claimed)) || 0;
}

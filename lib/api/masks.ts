// A mask in the forms that other tools read.
import * as v from 'valibot';
import { invalid } from '../base/invalid';
import { check, fields, integer, string } from '../base/schemas';
import { arrayKind, bytesOf, checkAttached } from '../base/typed-arrays';
import type { Mask, Point, Size } from '../base/types';
import { polygonsOf } from '../geometry/polygons';
import { decodeRle, encodeRle, type Rle } from '../geometry/rle';

const MAX_SIDE = 2 ** 24;
/** pycocotools counts in 32 bits. */
const MAX_RLE_PIXELS = 2 ** 32 - 1;
/** A few characters can stand for this many bytes. */
const MAX_DECODED_PIXELS = 2 ** 30;

const MASK = fields({
  x: integer(-MAX_SIDE, MAX_SIDE),
  y: integer(-MAX_SIDE, MAX_SIDE),
  width: integer(0, MAX_SIDE),
  height: integer(0, MAX_SIDE),
  data: v.custom<Uint8Array>(
    (data) => ['Uint8Array', 'Uint8ClampedArray'].includes(arrayKind(data) ?? ''),
    'a Uint8Array',
  ),
});

const SIDE = integer(1, MAX_SIDE);
const SIZE = fields({ width: SIDE, height: SIDE });
const RLE = fields({ size: v.strictTuple([SIDE, SIDE], '[height, width]'), counts: string });

/** The result shares the mask's memory. */
export function checkMask(name: string, given: unknown): Mask {
  const mask = check(name, MASK, given);
  const { width, height, data } = mask;
  checkAttached(`${name}.data`, data);
  if (data.length === width * height) return { ...mask, data: bytesOf(data) };
  throw invalid(
    `the length of ${name}.data`,
    `${width} × ${height}, a byte for each pixel`,
    data.length,
  );
}

/** One outline for each connected part, in the image's pixels. Filled, they give the mask exactly. */
export function toPolygons(mask: Mask): Point[][] {
  return polygonsOf(checkMask('mask', mask));
}

/** COCO's compressed form, for an image of that size. */
export function toRle(mask: Mask, image: Size): Rle {
  const [checked, size] = [checkMask('mask', mask), check('image', SIZE, image)];
  if (size.width * size.height > MAX_RLE_PIXELS)
    throw invalid('image', `at most ${MAX_RLE_PIXELS} pixels`, size);
  const { data, ...window } = checked;
  const { x, y, width, height } = window;
  if (data.length > 0 && (x < 0 || y < 0 || x + width > size.width || y + height > size.height))
    throw invalid('mask', `inside the image of ${size.width} × ${size.height} pixels`, window);
  return encodeRle(checked, size);
}

/** The mask of COCO's compressed form, in the smallest window that holds the object. */
export function fromRle(rle: Rle): Mask {
  const checked = check('rle', RLE, rle);
  if (checked.size[0] * checked.size[1] > MAX_DECODED_PIXELS)
    throw invalid('rle.size', `at most ${MAX_DECODED_PIXELS} pixels`, checked.size);
  return decodeRle(checked);
}

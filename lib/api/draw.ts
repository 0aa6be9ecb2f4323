import * as v from 'valibot';
import { checkOptions, choice, optionFields } from '../base/schemas';
import type { Detection, DrawOptions, ImageSource } from '../base/types';
import { inImageWorker } from '../image/client';
import { checkSkeletonFits, STYLE_FIELDS } from './draw-style';
import { takeMarkedImage } from './marked-image';
import { MAX_PIXELS_FIELD } from './options';

export const IMAGE_FORMAT = choice(['jpeg', 'png', 'webp']);

export const DRAW_OPTIONS = optionFields({
  format: v.nullish(IMAGE_FORMAT, 'jpeg'),
  maxPixels: MAX_PIXELS_FIELD,
  ...STYLE_FIELDS,
});

/** Returns the bytes of an image file, upright, with each detection shown on it or hidden. */
export async function draw(
  image: ImageSource,
  detections: readonly Detection[],
  options: DrawOptions = {},
): Promise<Uint8Array> {
  const { format, maxPixels, ...style } = checkOptions(DRAW_OPTIONS, options);
  const { input, marks } = await takeMarkedImage(image, detections, maxPixels);
  checkSkeletonFits(style, marks);
  const { data } = await inImageWorker('draw', input, { marks, style, format, maxPixels });
  return Buffer.from(data.buffer);
}

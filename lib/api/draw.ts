import * as v from 'valibot';
import { copyBytes } from '../base/copy-bytes';
import {
  check,
  checkOptions,
  choice,
  fields,
  integer,
  number,
  optionFields,
  string,
} from '../base/schemas';
import type { Detection, DrawOptions, ImageSource, RawImage } from '../base/types';
import { inImageWorker } from '../image/client';
import { takeFile } from '../image/decode';
import { checkPixelCount, isRawImage, type Pixels, toPixels } from '../image/pixels';
import { MAX_PIXELS_FIELD } from './options';

const EDGE = number(-1e9, 1e9);

/** They are written into an SVG, so nothing but numbers may pass for numbers. */
const DETECTIONS = v.array(
  fields({
    label: string,
    classId: integer(0),
    score: number(),
    box: fields({ x1: EDGE, y1: EDGE, x2: EDGE, y2: EDGE }),
  }),
  "an array, such as a result's",
);

const DRAW_OPTIONS = optionFields({
  format: v.nullish(choice(['jpeg', 'png', 'webp']), 'jpeg'),
  maxPixels: MAX_PIXELS_FIELD,
});

async function takeFrame(image: RawImage, maxPixels: number): Promise<Pixels> {
  const pixels = toPixels(image);
  checkPixelCount('the raw image', pixels, maxPixels);
  return { ...pixels, data: await copyBytes(pixels.data) };
}

/** Returns the bytes of an image file, upright, with each detection's box, label and score on it. */
export async function draw(
  image: ImageSource,
  detections: readonly Detection[],
  options: DrawOptions = {},
): Promise<Uint8Array> {
  const { format, maxPixels } = checkOptions(DRAW_OPTIONS, options);
  const checked = check('detections', DETECTIONS, detections);
  const input = isRawImage(image) ? takeFrame(image, maxPixels) : takeFile(image);
  const { data } = await inImageWorker('draw', input, { detections: checked, format, maxPixels });
  return Buffer.from(data.buffer);
}

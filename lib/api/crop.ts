import * as v from 'valibot';
import { invalid } from '../base/invalid';
import { boolean, checkOptions, number, optionFields } from '../base/schemas';
import type { Crop, CropOptions, Detection, ImageFormat, ImageSource } from '../base/types';
import { inImageWorker } from '../image/client';
import { IMAGE_FORMAT } from './draw';
import { takeMarkedImage } from './marked-image';
import { MAX_PIXELS_FIELD } from './options';

export const CROP_OPTIONS = optionFields({
  format: v.optional(IMAGE_FORMAT),
  padding: v.nullish(number(0, 2 ** 24), 0),
  cutOut: v.nullish(boolean, false),
  maxPixels: MAX_PIXELS_FIELD,
});

/** Returns the bytes of an image file for each detection. */
export function crop(
  image: ImageSource,
  detections: readonly Detection[],
  options: CropOptions & { format: ImageFormat },
): Promise<Uint8Array[]>;
/** Returns each detection's pixels, from the upright image. A rotated box is straightened. */
export function crop(
  image: ImageSource,
  detections: readonly Detection[],
  options?: CropOptions & { format?: undefined },
): Promise<Crop[]>;
export async function crop(
  image: ImageSource,
  detections: readonly Detection[],
  options: CropOptions = {},
): Promise<Uint8Array[] | Crop[]> {
  const checked = checkOptions(CROP_OPTIONS, options);
  const { input, marks } = await takeMarkedImage(image, detections, checked.maxPixels);
  const maskless = checked.cutOut ? marks.findIndex(({ spans }) => !spans) : -1;
  if (maskless >= 0) throw invalid(`detections.${maskless}.mask`, 'a mask for cutOut', undefined);
  const crops = await inImageWorker('crop', input, { ...checked, marks });
  return checked.format ? crops.map(({ data }) => Buffer.from(data.buffer)) : crops;
}

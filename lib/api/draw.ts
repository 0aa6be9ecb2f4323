import { copyBytes } from '../base/copy-bytes';
import type { Detection, DrawOptions, ImageSource, RawImage } from '../base/types';
import {
  checkChoice,
  checkInteger,
  checkLimit,
  checkNumber,
  checkObject,
  checkString,
  invalid,
} from '../base/validate';
import { inImageWorker } from '../image/client';
import { takeFile } from '../image/decode';
import { checkPixelCount, isRawImage, MAX_PIXELS, type Pixels, toPixels } from '../image/pixels';

/** They are written into an SVG, so nothing but numbers may pass for numbers. */
function checkDetection(detection: Detection): Detection {
  checkObject('a detection', detection);
  checkObject("a detection's box", detection.box);
  const edge = (name: keyof Detection['box']): number =>
    checkNumber(`box.${name}`, detection.box[name], -1e9, 1e9);
  return {
    label: checkString("a detection's label", detection.label),
    classId: checkInteger("a detection's classId", detection.classId, 0),
    score: checkNumber("a detection's score", detection.score),
    box: { x1: edge('x1'), y1: edge('y1'), x2: edge('x2'), y2: edge('y2') },
  };
}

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
  checkObject('options', options);
  const given: unknown = detections;
  if (!Array.isArray(given)) throw invalid('detections', "an array, such as a result's", given);
  const checked = Array.from(detections, checkDetection);
  const format = checkChoice('format', options.format ?? 'jpeg', ['jpeg', 'png', 'webp']);
  const maxPixels = checkLimit('maxPixels', options.maxPixels ?? MAX_PIXELS);
  const input = isRawImage(image) ? takeFrame(image, maxPixels) : takeFile(image);
  const { data } = await inImageWorker('draw', input, { detections: checked, format, maxPixels });
  return Buffer.from(data.buffer);
}

// Checks an image and its detections, and makes the copies that go to the image worker.
import * as v from 'valibot';
import { copyBytes } from '../base/copy-bytes';
import { inTurns } from '../base/in-turns';
import { check, fields, integer, list, number, string } from '../base/schemas';
import type { ImageSource, RawImage } from '../base/types';
import { spansOfMask } from '../geometry/spans';
import { takeFile } from '../image/decode';
import type { ImageInput } from '../image/input';
import type { Mark } from '../image/marks';
import { checkPixelCount, isRawImage, type Pixels, toPixels } from '../image/pixels';
import { POINTS } from './draw-style';
import { checkMask } from './masks';

const [EDGE, LENGTH] = [number(-1e9, 1e9), number(0, 1e9)];

/** Data that has been through JSON may have null for what is absent. */
const absentOr = <T>(
  schema: v.GenericSchema<unknown, T>,
): v.GenericSchema<unknown, T | undefined> =>
  v.pipe(
    v.nullish(schema),
    v.transform((value) => value ?? undefined),
  );

/** They may be written into an SVG, so nothing but numbers may pass for numbers. */
const DETECTIONS = v.array(
  fields({
    label: string,
    classId: integer(0),
    score: number(),
    box: fields({ x1: EDGE, y1: EDGE, x2: EDGE, y2: EDGE }),
    // Programs with a tracker of their own have always been free to put anything in these.
    trackId: v.fallback(absentOr(integer(0, Number.MAX_SAFE_INTEGER)), undefined),
    trail: v.fallback(absentOr(POINTS), undefined),
    mask: absentOr(v.unknown()),
    keypoints: absentOr(
      list(v.object({ x: EDGE, y: EDGE, score: absentOr(number()) }, 'a point with an x and a y')),
    ),
    rotated: absentOr(fields({ cx: EDGE, cy: EDGE, width: LENGTH, height: LENGTH, angle: EDGE })),
  }),
  "an array, such as a result's",
);

/** Masks are read between turns of the event loop. */
async function toMarks(detections: v.InferOutput<typeof DETECTIONS>): Promise<Mark[]> {
  const marks: Mark[] = [];
  await inTurns(detections, undefined, ({ mask, ...mark }) => {
    if (mask === undefined) return void marks.push(mark);
    marks.push({ ...mark, spans: spansOfMask(checkMask(`detections.${marks.length}.mask`, mask)) });
  });
  return marks;
}

async function takeFrame(image: RawImage, maxPixels: number): Promise<Pixels> {
  const pixels = toPixels(image);
  checkPixelCount('the raw image', pixels, maxPixels);
  return { ...pixels, data: await copyBytes(pixels.data) };
}

export async function takeMarkedImage(
  image: ImageSource,
  detections: unknown,
  maxPixels: number,
): Promise<{ input: Promise<ImageInput>; marks: Mark[] }> {
  const checked = check('detections', DETECTIONS, detections);
  const input = isRawImage(image) ? takeFrame(image, maxPixels) : takeFile(image);
  const [, marks] = await Promise.all([input, toMarks(checked)]);
  return { input, marks };
}

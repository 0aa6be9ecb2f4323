// Decides what shows each detection, and where.
import { printable } from '../base/printable';
import type { Guide, Point, Size } from '../base/types';
import { cornersOfBox } from '../geometry/boxes';
import { cornersOf } from '../geometry/rotated';
import { areaOfSpans, enlargedSpans, type Spans, spansOfConvex } from '../geometry/spans';
import type { Rgb } from './canvas';
import { colourOfClass } from './colours';
import type { Mark, Style } from './marks';
import type { Caption, Overlay, Shape } from './paint/overlay';
import { CAPTION_HEIGHT, captionWidth } from './paint/text';
import { skeletonShapes } from './skeleton';

const MAX_CAPTION = 40;
const LEAST_FONT = 12;
/** Only an image whose longer side is under this is enlarged to hold its captions. */
const TINY_SIDE = 400;
const MASK_OPACITY = 0.45;
const GUIDE_COLOUR: Rgb = [255, 220, 0];

const hasCaptions = ({ captions, blur }: Style): boolean => captions ?? !blur;

function captionOf({ label, score, trackId }: Mark): string {
  // A letter may take two code units.
  const start = printable(label.slice(0, 2 * MAX_CAPTION));
  const track = trackId === undefined ? '' : ` #${trackId}`;
  return `${[...start].slice(0, MAX_CAPTION).join('')}${track} ${score.toFixed(2)}`;
}

/** Legible with the whole image on a screen, but smaller where it would bury a small object. */
function fontSizeFor(text: string, objectWidth: number, image: Size): number {
  const length = captionWidth(text);
  const full = (image.width + image.height) / 100;
  const fitting = Math.min(
    full,
    Math.max(full / 2, objectWidth / length),
    image.width / length,
    image.height / CAPTION_HEIGHT,
  );
  return Math.max(LEAST_FONT, Math.floor(fitting));
}

/** Above the point if there is room, and inside the image. */
function placeCaption(
  text: string,
  fontSize: number,
  { x, y }: Point,
  image: Size,
): Omit<Caption, 'colour'> {
  const [width, height] = [captionWidth(text) * fontSize, CAPTION_HEIGHT * fontSize];
  const left = Math.max(0, Math.min(x, image.width - width));
  const top = Math.max(0, Math.min(y >= height ? y - height : y, image.height - height));
  return { text, fontSize, left, top };
}

/** Where a caption starts that touches the highest corner, and reaches from there over the box. */
function overHighest(corners: readonly Point[], length: number): Point {
  const sorted = corners.toSorted((a, b) => a.y - b.y || a.x - b.x);
  const [highest, lowest] = [sorted[0]!, sorted.at(-1)!];
  return { x: highest.x > lowest.x ? highest.x - length : highest.x, y: highest.y };
}

function chosenColour({ label, classId }: Mark, { colors }: Style): Rgb | undefined {
  return colors instanceof Map ? colors.get(label) : colors?.[classId % colors.length];
}

/** An empty mask must not leave its object in view. */
function regionOf({ spans, rotated, box }: Mark, image: Size): Spans {
  if (spans && areaOfSpans(spans, image) > 0) return spans;
  return spansOfConvex(rotated ? cornersOf(rotated) : cornersOfBox(box), image);
}

function layOutMark(
  mark: Mark,
  image: Size,
  style: Style,
): { area?: Shape; strokes: Shape[]; caption: Caption } {
  const { box, spans, keypoints, trail, trackId } = mark;
  const text = captionOf(mark);
  const fontSize = fontSizeFor(text, box.x2 - box.x1, image);
  const width = style.lineWidth ?? (style.blur ? 0 : Math.max(2, Math.round(fontSize / 7)));
  const chosen = chosenColour(mark, style);
  const colour = chosen ?? colourOfClass(trackId ?? mark.classId, 'dark');
  const bright = chosen ?? colourOfClass(trackId ?? mark.classId, 'bright');

  const corners = mark.rotated && cornersOf(mark.rotated);
  const outline: Shape = corners
    ? { kind: 'line', points: [...corners, corners[0]!], colour: bright, width }
    : { kind: 'box', box, colour, width };
  // The landmarks of a face would say too much about a hidden one.
  const skeleton = keypoints && !style.blur ? skeletonShapes(keypoints, style, bright, width) : [];
  const path: Shape[] = trail ? [{ kind: 'line', points: trail, colour: bright, width }] : [];
  const anchor = corners
    ? overHighest(corners, captionWidth(text) * fontSize)
    : { x: box.x1 - width / 2, y: box.y1 };
  return {
    area: style.blur
      ? { kind: 'blur', spans: regionOf(mark, image) }
      : spans && { kind: 'tint', spans, colour: bright, opacity: MASK_OPACITY },
    strokes: width > 0 ? [...path, outline, ...skeleton] : [],
    caption: { ...placeCaption(text, fontSize, anchor, image), colour },
  };
}

/** Yellow on a dark edge shows on any ground. */
function layOutGuide({ points, caption = '' }: Guide, image: Size): Overlay {
  const text = [...printable(caption.slice(0, 4 * MAX_CAPTION))].slice(0, 2 * MAX_CAPTION).join('');
  const fontSize = fontSizeFor(text, Infinity, image);
  const width = Math.max(2, Math.round((image.width + image.height) / 700));
  const [start] = points;
  return {
    shapes: [
      { kind: 'line', points, colour: [0, 0, 0], width: width + 2 },
      { kind: 'line', points, colour: GUIDE_COLOUR, width },
    ],
    captions:
      text && start
        ? [{ ...placeCaption(text, fontSize, start, image), colour: GUIDE_COLOUR }]
        : [],
  };
}

/** The first mark lies on top, and no mask covers a line. */
export function layOut(marks: readonly Mark[], image: Size, style: Style): Overlay {
  const parts = marks.toReversed().map((mark) => layOutMark(mark, image, style));
  const guides = (style.guides ?? []).map((guide) => layOutGuide(guide, image));
  return {
    shapes: [
      ...parts.flatMap(({ area }) => area ?? []),
      ...guides.flatMap(({ shapes }) => shapes),
      ...parts.flatMap(({ strokes }) => strokes),
    ],
    captions: [
      ...(hasCaptions(style) ? parts.map(({ caption }) => caption) : []),
      ...guides.flatMap(({ captions }) => captions),
    ],
  };
}

/** The whole factor by which an image must grow to hold its captions. */
export function zoomFor({ width, height }: Size, marks: readonly Mark[], style: Style): number {
  if (marks.length === 0 || !hasCaptions(style) || Math.max(width, height) >= TINY_SIDE) return 1;
  // The frames of a video must all keep one size.
  if (style.guides) return 1;
  const longest = marks.reduce((most, each) => Math.max(most, captionWidth(captionOf(each))), 0);
  const needed = LEAST_FONT * Math.max(longest / width, CAPTION_HEIGHT / height);
  return Math.min(Math.ceil(needed), Math.floor((4 * TINY_SIDE) / Math.max(width, height)));
}

/** `image` is the size before it grows. */
export function zoomed(mark: Mark, image: Size, zoom: number): Mark {
  if (zoom === 1) return mark;
  const { box, rotated, keypoints, spans, trail } = mark;
  return {
    ...mark,
    box: { x1: box.x1 * zoom, y1: box.y1 * zoom, x2: box.x2 * zoom, y2: box.y2 * zoom },
    rotated: rotated && {
      cx: rotated.cx * zoom,
      cy: rotated.cy * zoom,
      width: rotated.width * zoom,
      height: rotated.height * zoom,
      angle: rotated.angle,
    },
    keypoints: keypoints?.map((point) => ({ ...point, x: point.x * zoom, y: point.y * zoom })),
    trail: trail?.map(({ x, y }) => ({ x: x * zoom, y: y * zoom })),
    spans: spans && enlargedSpans(spans, image, zoom),
  };
}

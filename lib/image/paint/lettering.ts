// Turns text into stencils. They are kept, so that the frames of a video seldom need a new one.
import type { Size } from '../../base/types';
import { loadSharp } from '../load-sharp';
import { CAPTION_HEIGHT, captionWidth, svgFile, svgText } from './text';

export interface Lettering {
  text: string;
  fontSize: number;
}

/** The opacity of the text in each pixel of a caption that holds nothing else. */
export interface Stencil extends Size {
  data: Uint8Array;
}

const MOST_KEPT_BYTES = 8 * 2 ** 20;
/** Further stencils go on another sheet, which bounds the memory for a huge image's captions. */
const SHEET_PIXELS = 2 ** 22;

/** librsvg's limit. */
const MAX_SIDE = 32767;
/** libvips renders a taller SVG in parts, and sets all of its text again for each. */
const SHEET_HEIGHT = 2000;

const kept = new Map<string, Stencil>();
let keptBytes = 0;

const keyOf = ({ text, fontSize }: Lettering): string => `${fontSize} ${text}`;

const sizeOf = ({ text, fontSize }: Lettering): Size => ({
  width: Math.min(MAX_SIDE, Math.ceil(captionWidth(text) * fontSize)),
  height: Math.ceil(CAPTION_HEIGHT * fontSize),
});

function keep(key: string, stencil: Stencil): void {
  if (keptBytes + stencil.data.length > MOST_KEPT_BYTES) {
    kept.clear();
    keptBytes = 0;
  }
  kept.set(key, stencil);
  keptBytes += stencil.data.length;
}

/** A call to sharp costs more than a line of text, so they share one image, one below another. */
async function cutFromSheet(letterings: readonly Lettering[], sheet: Size): Promise<Stencil[]> {
  const pitch = sheet.height / letterings.length;
  // An inner svg element clips the accents that would reach into the line above.
  const lines = letterings.map(
    ({ text, fontSize }, i) =>
      `<svg y="${i * pitch}" height="${pitch}">${svgText(text, fontSize, { x: 0, y: 0 })}</svg>`,
  );
  const file = svgFile(sheet.width, sheet.height, lines);
  const { data: alpha } = await loadSharp()(file, { limitInputPixels: false, unlimited: true })
    .extractChannel('alpha')
    .raw()
    .toUint8Array();
  return letterings.map(sizeOf).map(({ width, height }, i) => {
    const data = new Uint8Array(width * height);
    for (let y = 0, from = i * pitch * sheet.width; y < height; y++, from += sheet.width)
      data.set(alpha.subarray(from, from + width), y * width);
    return { data, width, height };
  });
}

/** The first of `wanted`, and as many later ones that are not kept yet as fit on a sheet with it. */
function fillSheet(wanted: readonly Lettering[]): { letterings: Lettering[]; sheet: Size } {
  const chosen = new Map<string, Lettering>();
  let [width, pitch] = [0, 0];
  for (const lettering of wanted) {
    const key = keyOf(lettering);
    if (kept.has(key) || chosen.has(key)) continue;
    const size = sizeOf(lettering);
    const [wider, taller] = [Math.max(width, size.width), Math.max(pitch, size.height)];
    const height = taller * (chosen.size + 1);
    if (chosen.size > 0 && (height > SHEET_HEIGHT || wider * height > SHEET_PIXELS)) break;
    chosen.set(key, lettering);
    [width, pitch] = [wider, taller];
  }
  return { letterings: [...chosen.values()], sheet: { width, height: pitch * chosen.size } };
}

/** Visits them in order. */
export async function withStencils<T extends Lettering>(
  wanted: readonly T[],
  visit: (lettering: T, stencil: Stencil) => void,
): Promise<void> {
  for (const [i, lettering] of wanted.entries()) {
    let stencil = kept.get(keyOf(lettering));
    if (!stencil) {
      const { letterings, sheet } = fillSheet(wanted.slice(i));
      const stencils = await cutFromSheet(letterings, sheet);
      stencils.forEach((each, index) => keep(keyOf(letterings[index]!), each));
      stencil = stencils[0]!;
    }
    visit(lettering, stencil);
  }
}

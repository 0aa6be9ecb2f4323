import type { Box } from '../../base/types';
import type { Canvas, Rgb } from '../canvas';
import { blend, fillBox } from './fill';
import { type Lettering, type Stencil, withStencils } from './lettering';
import type { Caption } from './overlay';
import { CAPTION_HEIGHT, captionWidth, textWidth } from './text';

const WHITE: Rgb = [255, 255, 255];
const BLACK: Rgb = [0, 0, 0];

/** The luma above which black text reads better than white. */
const LIGHT = 140;

export const inkOn = ([red, green, blue]: Rgb): Rgb =>
  0.299 * red + 0.587 * green + 0.114 * blue > LIGHT ? BLACK : WHITE;

interface Piece extends Lettering {
  caption: Caption;
  /** In pixels from the caption's left edge. */
  offset: number;
  isFirst: boolean;
}

/** The numbers at the end change with every frame, so they are set digit by digit. */
function piecesOf(caption: Caption): Piece[] {
  const { text, fontSize } = caption;
  const start = text.search(/[\d.# ]*$/);
  let offset = 0;
  return [text.slice(0, start), ...text.slice(start)].map((part, i) => {
    const piece = { text: part, fontSize, caption, offset: Math.round(offset), isFirst: i === 0 };
    offset += textWidth(part) * fontSize;
    return piece;
  });
}

function plateOf({ text, left, top, fontSize }: Caption): Box {
  const [x1, y1] = [Math.round(left), Math.round(top)];
  const [width, height] = [captionWidth(text) * fontSize, CAPTION_HEIGHT * fontSize];
  return { x1, y1, x2: x1 + Math.round(width), y2: y1 + Math.round(height) };
}

function stamp(canvas: Canvas, stencil: Stencil, left: number, top: number, ink: Rgb): void {
  const right = Math.min(stencil.width, canvas.width - left);
  const bottom = Math.min(stencil.height, canvas.height - top);
  for (let y = Math.max(0, -top); y < bottom; y++) {
    for (let x = Math.max(0, -left); x < right; x++) {
      const alpha = stencil.data[y * stencil.width + x]!;
      if (alpha === 0) continue;
      const at = 3 * ((top + y) * canvas.width + left + x);
      blend(canvas.data, at, at + 3, ink, alpha + (alpha >> 7));
    }
  }
}

export function paintCaptions(canvas: Canvas, captions: readonly Caption[]): Promise<void> {
  return withStencils(captions.flatMap(piecesOf), ({ caption, offset, isFirst }, stencil) => {
    if (isFirst) fillBox(canvas, plateOf(caption), caption.colour);
    const [left, top] = [Math.round(caption.left) + offset, Math.round(caption.top)];
    stamp(canvas, stencil, left, top, inkOn(caption.colour));
  });
}

// Plain boxes in the default style, for librsvg, which places them to a fraction of a pixel.
import type { Size } from '../../base/types';
import type { Rgb } from '../canvas';
import type { Caption, Overlay, Shape } from './overlay';
import { CAPTION_HEIGHT, captionWidth, svgFile, svgText } from './text';

const css = (colour: Rgb): string => `rgb(${colour.join()})`;

function svgBox({ box: { x1, y1, x2, y2 }, colour, width }: Shape & { kind: 'box' }): string {
  return `<rect x="${x1}" y="${y1}" width="${x2 - x1}" height="${y2 - y1}"
    fill="none" stroke="${css(colour)}" stroke-width="${width}"/>`;
}

function svgCaption({ text, left, top, fontSize, colour }: Caption): string {
  const [width, height] = [captionWidth(text) * fontSize, CAPTION_HEIGHT * fontSize];
  return `<rect x="${left}" y="${top}" width="${width}" height="${height}" fill="${css(colour)}"/>
    ${svgText(text, fontSize, { x: left, y: top })}`;
}

/** Gives nothing for an overlay with other shapes. */
export function toPlainSvg({ shapes, captions }: Overlay, image: Size): Buffer | undefined {
  if (!shapes.every((shape) => shape.kind === 'box')) return undefined;
  return svgFile(image.width, image.height, [...shapes.map(svgBox), ...captions.map(svgCaption)]);
}

// How much room a caption takes, and how its text is written in SVG.
import type { Point } from '../../base/types';

/** In font sizes. A monospaced font lets a caption's width follow from its text. */
const LETTER_WIDTH = 0.61;
export const [CAPTION_HEIGHT, CAPTION_MARGIN] = [1.35, 0.25];
const WIDE_LETTER =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu;

/** In font sizes. */
export const textWidth = (text: string): number =>
  [...text.replace(WIDE_LETTER, '..')].length * LETTER_WIDTH;

/** In font sizes. */
export const captionWidth = (text: string): number => textWidth(text) + 2 * CAPTION_MARGIN;

const escapeXml = (text: string): string =>
  text.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);

/** White text for a caption whose top left corner is at that point. */
export const svgText = (text: string, fontSize: number, { x, y }: Point): string =>
  `<text x="${x + fontSize * CAPTION_MARGIN}" y="${y + fontSize}" fill="white"
  font-family="monospace" font-size="${fontSize}">${escapeXml(text)}</text>`;

export const svgFile = (width: number, height: number, elements: readonly string[]): Buffer =>
  Buffer.from(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${elements.join('')}</svg>`,
  );

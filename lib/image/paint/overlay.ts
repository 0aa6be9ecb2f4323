// What is painted on an image, in its pixels. Any part may lie outside it.
import type { Box, Point } from '../../base/types';
import type { Spans } from '../../geometry/spans';
import type { Rgb } from '../canvas';

/** A stroke is centred on its path. A line has round ends and joints, so one point gives a dot. */
export type Shape =
  | { kind: 'blur'; spans: Spans }
  | { kind: 'tint'; spans: Spans; colour: Rgb; opacity: number }
  | { kind: 'box'; box: Box; colour: Rgb; width: number }
  | { kind: 'line'; points: readonly Point[]; colour: Rgb; width: number };

export interface Caption {
  /** Printable, and on one line. */
  text: string;
  left: number;
  top: number;
  fontSize: number;
  colour: Rgb;
}

/** Later things lie on top, and captions on top of all shapes. */
export interface Overlay {
  shapes: Shape[];
  captions: Caption[];
}

// Warnings about what a file does not show.
import type { Size } from '../../base/types';

export const assumedSize = ({ width, height }: Size): string =>
  `The model does not show its input size, so halfbox assumes ${width} × ${height}. ` +
  'Set inputSize (--input-size) to the size that it was trained at.';

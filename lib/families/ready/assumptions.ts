// Warnings about what a file does not show.
import type { Size } from '../../base/types';

export const assumedSize = ({ width, height }: Size): string =>
  `The model does not show its input size, so halfbox assumes ${width} × ${height}. ` +
  'Set inputSize (--input-size) to the size that it was trained at.';

/** For a network that does not show how it was trained. */
export const assumedRecipe = (recipe: string): string =>
  `The model does not show how its pixels are scaled, so halfbox assumes ${recipe}. ` +
  'If the boxes are poor, set input.mean, input.std and input.order in the family option.';

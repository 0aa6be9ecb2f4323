import type { Size } from './size';

/** How an image becomes the network's input. Each pixel value becomes `(value - mean) / std`. */
export interface InputRecipe {
  /**
   * `'centre'`, the default, and `'top-left'` keep the image's shape and pad it. `'own'` hands the
   * image over at its own size, to a model that resizes it.
   */
  fit?: 'centre' | 'top-left' | 'stretch' | 'own';
  /** The network's order of channels, which `mean` and `std` follow. `'rgb'` by default. */
  order?: 'rgb' | 'bgr';
  /** Three pixel values, 0 by default. */
  mean?: readonly number[];
  /** Three pixel values, 255 by default. */
  std?: readonly number[];
  /**
   * The pixel value around an image that does not fill the input, 114 by default. `'mean'` is
   * padding that is zero after normalising.
   */
  padding?: number | 'mean';
  /** Resize as Pillow does, and not as OpenCV does. */
  antialias?: boolean;
  /**
   * OpenCV's `INTER_LINEAR`, the default, `INTER_CUBIC`, `INTER_NEAREST` or `INTER_AREA`.
   * `'area-or-linear'` shrinks by area, and is linear if a side grows.
   */
  interpolation?: 'linear' | 'cubic' | 'nearest' | 'area' | 'area-or-linear';
  /**
   * How the sides of a padded image are worked out. `'scale'`, the default, multiplies both by one
   * number. `'aspect-ratio'` fills one side exactly, and gets the other from the image's ratio.
   */
  sidesFrom?: 'scale' | 'aspect-ratio';
  /**
   * How those sides become whole pixels. The default is `'half-even'`, as Python's `round`, for
   * `'centre'`, and `'down'` for `'top-left'`. `'down-plus-row'` then adds a row, if there is room.
   */
  rounding?: 'half-even' | 'half-up' | 'down' | 'up' | 'down-plus-row';
  /**
   * How boxes return to a padded image.
   * - `'unrounded'`, the default, undoes the padding and the scale as they were before rounding.
   * - `'rounded-padding'` undoes the padding in whole pixels, and that scale.
   * - `'each-axis'` undoes the padding in whole pixels, and the scale that each side really got.
   *   With `fit: 'own'`, it says that boxes are in the size to which the model stretches the image.
   * - `'by-height'` undoes the padding in whole pixels, and the height's real scale on both axes.
   */
  scaleBack?: 'unrounded' | 'rounded-padding' | 'each-axis' | 'by-height';
  /** For a model whose size is dynamic, 640 × 640 by default. */
  size?: Size;
}

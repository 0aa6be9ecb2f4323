import type { Size } from './size';

/** How an image becomes the network's input. Each pixel value becomes `(value - mean) / std`. */
export interface InputRecipe {
  /** `'centre'`, the default, and `'top-left'` keep the image's shape and pad it. */
  fit?: 'centre' | 'top-left' | 'stretch';
  /** The network's order of channels, which `mean` and `std` follow. `'rgb'` by default. */
  order?: 'rgb' | 'bgr';
  /** Three pixel values, 0 by default. */
  mean?: readonly number[];
  /** Three pixel values, 255 by default. */
  std?: readonly number[];
  /** The pixel value around an image that does not fill the input, 114 by default. */
  padding?: number;
  /** Resize as Pillow does, and not as OpenCV does. */
  antialias?: boolean;
  /** OpenCV's `INTER_LINEAR`, the default, or its `INTER_CUBIC`. */
  interpolation?: 'linear' | 'cubic';
  /** For a model whose size is dynamic, 640 × 640 by default. */
  size?: Size;
}

import type { InputRecipe } from '../base/types';

/** Without these, the sides of a padded image are those that are usual for its fit. */
type SideFields = 'sidesFrom' | 'rounding';

export interface Preprocessing
  extends Required<Omit<InputRecipe, 'fit' | SideFields>>, Pick<InputRecipe, SideFields> {
  /** `'shorter-side'` brings that side to `size.height`, unless the other would pass `size.width`. */
  fit: NonNullable<InputRecipe['fit']> | 'shorter-side';
  /** The authors' code pads a dynamic network input only up to its stride, or not at all. */
  rect?: 'stride' | 'unpadded';
  /** The authors' code resizes floats. It counts for linear resizing without antialiasing. */
  resizesFloats?: boolean;
  /** An input of [batch, height, width] says where the image is, and is not all ones. */
  masksPadding?: boolean;
  /** With `'own'`: the graph does not resize either, so the network gets the image's own size. */
  unresized?: boolean;
}

/** Whether every pixel value normalises to a finite number in fp32, and not all to the same one. */
export function isUsableNormalisation(mean: readonly number[], std: readonly number[]): boolean {
  return mean.every((centre, channel) => {
    const [black, white] = [0, 255].map((value) =>
      Math.fround(Math.fround(value - Math.fround(centre)) / Math.fround(std[channel]!)),
    );
    return Number.isFinite(black) && Number.isFinite(white) && black !== white;
  });
}

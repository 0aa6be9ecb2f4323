import type { InputRecipe } from '../base/types';

export interface Preprocessing extends Required<Omit<InputRecipe, 'fit'>> {
  /**
   * `'own'` hands the image over as it is, to a graph that resizes it. `'shorter-side'` brings
   * that side to `size.height`, unless the other would pass `size.width`.
   */
  fit: NonNullable<InputRecipe['fit']> | 'own' | 'shorter-side';
  /** Whether the authors' code undoes the padding and scale that it applied, or those before rounding. */
  undo: 'rounded' | 'unrounded';
}

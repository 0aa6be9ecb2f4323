// Few programs evaluate a model, so the others do not load the code for it.
import type { ModelSource } from '../base/types';
import type * as Evaluate from './evaluate';
import type { EvaluateOptions, Evaluation } from './types';

/**
 * Measures COCO's mean average precision on labelled images: a folder, a pattern, or a list.
 * Without `annotations`, `images` is a data.yaml or a data set's folder.
 */
export function evaluate(
  model: ModelSource,
  images: string | URL | readonly (string | URL)[],
  options?: Partial<EvaluateOptions>,
): Promise<Evaluation> {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return (require('./evaluate') as typeof Evaluate).evaluate(model, images, options);
}

// Few programs quantise a model, so the others do not load the code for it.
import type { ImageSource, ModelSource, Quantized, QuantizeOptions } from '../base/types';
import type * as Quantize from './quantize';

/** Calibrates a detector on the images, and returns it in int8, as standard QDQ ONNX. */
export async function quantize(
  model: ModelSource,
  images: Iterable<ImageSource> | AsyncIterable<ImageSource>,
  options: QuantizeOptions = {},
): Promise<Quantized> {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { quantizeFile } = require('./quantize') as typeof Quantize;
  const made = await quantizeFile(model, images, options);
  const { changes, skipped, warnings } = made;
  return { model: made.model, changes, images: made.images, skipped, warnings };
}

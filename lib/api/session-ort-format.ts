// A model in ONNX Runtime's own format is optimised already, and goes to the runtime as it is.
import { HalfboxError } from '../base/errors';
import { readUserFile } from '../base/files';
import type { PassOptions } from '../graph/passes/pass';
import type { SessionSettings } from '../runtime/addon';

/** As the runtime decides: by a setting, or else by a file's name or the mark in its bytes. */
export function isOrtFormat(source: string | Uint8Array, { config }: SessionSettings): boolean {
  const format = config.find(([key]) => key === 'session.load_model_format')?.[1];
  if (format) return format === 'ORT';
  if (typeof source === 'string') return /\.ort$/i.test(source);
  return String.fromCharCode(...source.subarray(4, 8)) === 'ORTM';
}

export async function readOrtFormat(
  source: string | Uint8Array,
  { precision, kernels, legacyResize }: PassOptions,
): Promise<Uint8Array> {
  if (precision || kernels === 'all' || legacyResize !== 'onnx') {
    throw new HalfboxError(
      'UNSUPPORTED_OPTION',
      'A model in the .ort format cannot be rewritten. Leave out precision, kernels and ' +
        'legacyResize, or give the .onnx file that it was made from.',
    );
  }
  return typeof source === 'string' ? readUserFile('model', source) : source;
}

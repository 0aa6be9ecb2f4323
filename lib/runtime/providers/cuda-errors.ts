// The runtime passes on only a message when the GPU fails it.
import { type ErrorCode, HalfboxError } from '../../base/errors';

const CAUSES: { signs: RegExp; code: ErrorCode; explanation: string }[] = [
  {
    // In the words of the runtime's arena, of CUDA, and of cuBLAS and cuDNN.
    signs: /Failed to allocate memory for|: out of memory|_ALLOC_FAILED|_DEVICE_ALLOCATION_FAILED/,
    code: 'OUT_OF_MEMORY',
    explanation:
      'There is too little free memory to run on the GPU. ' +
      'Close other models or programs that use it, or use smaller batches or images.',
  },
  {
    // The provider asks for it only at the first layer that needs it.
    signs: /cuDNN is unavailable/,
    code: 'CUDA_UNAVAILABLE',
    explanation:
      'Cannot run this model on CUDA without cuDNN. ' +
      'Install cuDNN 9, and put its folder in LD_LIBRARY_PATH.',
  },
];

export function explainCudaError(error: HalfboxError): HalfboxError {
  const known = CAUSES.find(({ signs }) => signs.test(error.message));
  if (!known) return error;
  // A failure to add the provider comes behind the remedy for another cause.
  const said = error.message.split('The runtime said: ').at(-1)!.trim();
  const message = `${known.explanation} The runtime said: ${said}`;
  return new HalfboxError(known.code, message, { cause: error });
}

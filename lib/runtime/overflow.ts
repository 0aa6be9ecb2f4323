import { messageOf } from '../base/errors';

/** Whether a run stopped at a value too large for fp16. The runtime passes on only a message. */
export const isOverflow = (error: unknown): boolean =>
  messageOf(error).includes('a feature is too large for fp16');

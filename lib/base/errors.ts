/** docs/api.md says what each code means. */
export type ErrorCode =
  | 'ABORTED'
  | 'ADDON_UNAVAILABLE'
  | 'CLOSED'
  | 'CUDA_UNAVAILABLE'
  | 'DEVICE_UNAVAILABLE'
  | 'DOWNLOAD_FAILED'
  | 'FFMPEG_UNAVAILABLE'
  | 'FILE_NOT_FOUND'
  | 'FILE_UNREADABLE'
  | 'FILE_UNWRITABLE'
  | 'IMAGE_TOO_LARGE'
  | 'INVALID_ANNOTATIONS'
  | 'INVALID_ARGUMENT'
  | 'INVALID_IMAGE'
  | 'INVALID_MODEL'
  | 'INVALID_VIDEO'
  | 'MODEL_LOAD_FAILED'
  | 'MODEL_TOO_LARGE'
  | 'OUT_OF_MEMORY'
  | 'QUEUE_FULL'
  | 'RUN_FAILED'
  | 'RUNTIME_ERROR'
  | 'RUNTIME_UNAVAILABLE'
  | 'TOO_FEW_IMAGES'
  | 'UNKNOWN_FAMILY'
  | 'UNSUPPORTED_INSTRUCTION_SET'
  | 'UNSUPPORTED_MODEL'
  | 'UNSUPPORTED_OPTION'
  | 'UNSUPPORTED_TYPE'
  | 'VIDEO_UNAVAILABLE';

/** Its message gives what was received and the remedy. */
export class HalfboxError extends Error {
  override readonly name: string = 'HalfboxError';
  readonly code: string;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

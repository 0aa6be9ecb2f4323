import type { DetectResult } from '../../base/types';

/** An image, or a frame of a video. */
export interface Found extends DetectResult {
  file: string;
  /** From 0. */
  frame?: number;
  /** In seconds. */
  time?: number;
  drawing?: string;
}

export interface Failed {
  file: string;
  error: { code: string; message: string };
}

export type Entry = Found | Failed;

export const failed = (file: string, { code, message }: Failed['error']): Failed => ({
  file,
  error: { code, message },
});

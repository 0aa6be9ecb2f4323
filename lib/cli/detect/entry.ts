import type { DetectResult } from '../../base/types';
import type { Fault } from '../output';

/** An image, or a frame of a video. */
export interface Found extends DetectResult {
  file: string;
  /** From 0. */
  frame?: number;
  /** In seconds. */
  time?: number;
  drawing?: string;
  /** In the order of the detections. */
  crops?: string[];
}

export interface Failed {
  file: string;
  error: Fault;
}

export type Entry = Found | Failed;

export const failed = (file: string, { code, message }: Fault): Failed => ({
  file,
  error: { code, message },
});

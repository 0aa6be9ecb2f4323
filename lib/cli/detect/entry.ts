import type { DetectResult } from '../../base/types';
import type { LineCounts, LineEvent, ZoneCounts, ZoneEvent } from '../../tracking/types';
import type { Fault } from '../output';

export type Crossing = LineEvent & { type: 'cross'; line: string };
export type Visit = ZoneEvent & { zone: string };

type Named<Counts> = Counts & { name: string; byLabel: Record<string, Counts> };

/** Of one tracked video. */
export interface Summary {
  type: 'summary';
  file: string;
  frames: number;
  dropped: number;
  tracks: number;
  lines: Named<LineCounts>[];
  zones: (Named<ZoneCounts> & { occupancy: number; meanSeconds: number | undefined })[];
}

/** An image, or a frame of a video. */
export interface Found extends DetectResult {
  file: string;
  /** From 0. */
  frame?: number;
  /** In seconds. */
  time?: number;
  /** The frames of a live source that were dropped just before it, if any. */
  dropped?: number;
  events?: (Crossing | Visit)[];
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

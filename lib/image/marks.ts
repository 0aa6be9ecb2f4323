// Detections, and the choices of how to draw them, in the form that goes to the image worker.
import type { Detection, Guide, Point } from '../base/types';
import type { Spans } from '../geometry/spans';
import type { Rgb } from './canvas';

/** A mask travels as spans, which are far smaller than its pixels. */
export interface Mark extends Omit<Detection, 'mask'> {
  spans?: Spans;
  /** Where its track has lately been. */
  trail?: Point[];
}

export type Bone = readonly [from: number, to: number];

/** What is left out has its default. */
export interface Style {
  /** By class id, in a cycle, or by label. */
  colors?: readonly Rgb[] | Map<string, Rgb>;
  lineWidth?: number;
  captions?: boolean;
  blur?: boolean;
  skeleton?: readonly Bone[];
  keypointThreshold?: number;
  guides?: readonly Guide[];
}

/** A keypoint with a lower score counts as hidden. */
export const KEYPOINT_THRESHOLD = 0.5;

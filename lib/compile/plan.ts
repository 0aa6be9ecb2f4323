// What the worker tells the Detector about its compiled graph. It is plain data.
import type { Arithmetic, Precision, TaskName } from '../base/types';
import type { Match } from '../families/family';
import type { Geometry } from '../geometry/placement';
import { DataType } from '../onnx/ir';
import type { Selection } from '../tasks/selection';
import type { Legend } from '../tasks/task';

const { uint8, int64, float32 } = DataType;

/** The inputs of every compiled graph. */
export const FEED_TYPES = {
  pixels: { type: uint8, rank: 1 },
  format: { type: int64, rank: 1 },
  /** Empty, with the shape [height, width, 0]. Arithmetic on a shape stays off a GPU. */
  extent: { type: uint8, rank: 3 },
  placement: { type: int64, rank: 1 },
  scoreThreshold: { type: float32, rank: 0 },
  iouThreshold: { type: float32, rank: 0 },
  maxDetections: { type: int64, rank: 0 },
  modes: { type: int64, rank: 1 },
  classes: { type: int64, rank: 1 },
  mapping: { type: float32, rank: 1 },
  clip: { type: float32, rank: 1 },
} as const;

export type FeedNames = Record<keyof typeof FEED_TYPES, string>;

/** The inputs and outputs of one image of a batch. */
export interface BatchItem {
  feeds: FeedNames;
  /** The name of each of the task's outputs. */
  fetches: Record<string, string>;
}

export const MAX_BATCH_SIZE = 32;

export interface DetectorPlan {
  family: string;
  familyMatch: Pick<Match, 'basis' | 'reasons'>;
  task: TaskName;
  /** Empty when the number of classes is not known. */
  labels: string[];
  keypoints: Legend['keypoints'];
  precision: Precision;
  arithmetic: Arithmetic;
  geometry: Geometry;
  defaults: Selection;
  /** Options that the graph's own nodes decide. */
  unchangeable: (keyof Selection)[];
  /** The highest maxDetections that the graph's own limits leave room for. */
  mostDetections?: number;
  batchItems: BatchItem[];
  /** The nodes that a GPU's provider should leave to the CPU. */
  hostNodes?: string[];
  warnings: string[];
}

/**
 * Defaults are the graph's own, else those of the family's own Python code. These also override constants in a
 * graph's own NMS. One that cannot be honoured is a coded error, never ignored.
 */
export interface SelectionOptions {
  scoreThreshold?: number;
  iouThreshold?: number;
  maxDetections?: number;
  /** Ids or labels to keep, applied before NMS and `maxDetections`. */
  classes?: readonly (number | string)[];
  /** Boxes of different classes suppress each other. */
  classAgnostic?: boolean;
  /** One box may be reported under several classes (yolort's default). */
  multiLabel?: boolean;
}

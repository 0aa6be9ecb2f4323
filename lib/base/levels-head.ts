/**
 * The order of a level's values, from the slowest axis to the fastest. `'nchw'` has a plane for each
 * channel. `'nhwc'` goes cell by cell, also when it is flattened to rows. `'nahwc'` goes anchor by
 * anchor and then cell by cell, as YOLOv5 does.
 */
export type AxisOrder = 'nchw' | 'nhwc' | 'nahwc';

/** Where some of each proposal's values are. */
export interface LevelsPart {
  /** One output that joins all the levels, or one for each. By default the head's `output`. */
  output?: string | readonly string[];
  /** Its place among a proposal's values in that output, 0 by default. */
  start?: number;
  /**
   * How far apart two anchors' values lie among a cell's channels, with 0 for values that they
   * share. By default the anchors divide the channels equally.
   */
  anchorStep?: number;
  /** By default the head's `order`. */
  order?: AxisOrder;
  /** For logits. A `'softmax'` is only for scores, and spans a proposal's values in their output. */
  activation?: 'sigmoid' | 'softmax';
}

export interface LevelsScores extends LevelsPart {
  /** The value is raised to this power, 1 by default. */
  power?: number;
}

/** A keypoint is at `(cell + cellOffset) × stride + value × scale × unit`. */
export interface LevelsKeypoints extends LevelsPart {
  count: number;
  /** Each x and y is followed by a score, to which `activation` applies. */
  hasScores?: boolean;
  /** `'stride'` by default. */
  unit?: 'pixel' | 'stride' | 'anchor';
  /** 1 by default. */
  scale?: number;
  /** 0 by default. */
  cellOffset?: number;
  names?: readonly string[];
}

/** A head that leaves its decoding to the caller: a grid of cells at each stride. */
export interface LevelsHead {
  layout: 'levels';
  /** How many pixels of the network input a cell spans, for each level. */
  strides: readonly number[];
  order: AxisOrder;
  /** The output of every part that names none. It can be left out where there is only one. */
  output?: string | readonly string[];
  /** How a proposal's box is computed from its values. docs/describing.md has the formulas. */
  boxFormat:
    | 'anchors'
    | 'log-anchors'
    | 'priors'
    | 'distances'
    | 'cells'
    | 'offsets'
    | 'fractions'
    | 'centres'
    | 'corners';
  /** For each level, the width and height of each anchor or prior box, in pixels. */
  anchors?: readonly (readonly (readonly [width: number, height: number])[])[];
  /** For anchors that have no size: one number, or one for each level. 1 by default. */
  anchorsPerCell?: number | readonly number[];
  /**
   * The point that boxes are measured from, in cells from a cell's corner: one number, or one for
   * each level. It is 0.5 for `'priors'`, `'distances'` and `'offsets'`, and else 0.
   */
  cellOffset?: number | readonly number[];
  /** For `'distances'`: how many values give each distance, as a distribution. 1 by default. */
  bins?: number;
  /** For `'priors'`: of the centre and of the size, 0.1 and 0.2 by default. */
  variances?: readonly [centre: number, size: number];
  boxes: LevelsPart;
  scores: LevelsScores;
  /** A score is multiplied by it. */
  objectness?: LevelsScores;
  keypoints?: LevelsKeypoints;
  /** How many class scores there are. By default they reach up to the next part, or the end. */
  classes?: number;
  /** Where the class for "no object" is among them, if there is one. */
  background?: 'first' | 'last';
  /** NMS counts the pixels of both edges of a box. */
  inclusiveEdges?: boolean;
  /** NMS looks at no more than these. */
  maxCandidates?: number;
  /**
   * A kept box and its keypoints become the score-weighted mean of the boxes that it suppressed,
   * or of all that it overlaps.
   */
  blend?: 'none' | 'suppressed' | 'overlapping';
}

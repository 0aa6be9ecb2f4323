// A head is the part of a model that holds its proposals, in one of the forms that Detect can read.
import type { HeadFormat, LevelsHead, TaskName } from '../base/types';
import type { Preprocessing } from '../geometry/preprocessing';
import type { Extras } from '../onnx/detect-node';
import type { Node } from '../onnx/ir';
import type { DetectionsHead } from './detections-head';
import type { HeadNodes } from './head-nodes';
import type { Selection } from './selection';
import type { Legend } from './task';

/** Every proposal in one tensor, which Detect thresholds and suppresses. */
export interface DenseHead extends HeadFormat {
  kind: 'dense';
  /** Returns that tensor, adding the nodes that it takes to join it. */
  build(nodes: HeadNodes): string;
  /** The authors' NMS counts the pixels of both edges, so every box is one larger. */
  inclusiveEdges?: boolean;
  /** The authors' NMS looks at no more than these. */
  maxCandidates?: number;
  /** Keypoints are in the units of the boxes. */
  extras?: Extras;
}

/** Grids of values that DetectLevels decodes. */
export interface RawHead {
  kind: 'levels';
  /** It fits the model, and has its `classes`. */
  description: LevelsHead & { classes: number };
  /** How many values each proposal has in the scores' outputs, which a softmax spans. */
  scoreValues: number;
}

/** The graph already ends in halfbox.Detect. */
export interface FusedHead {
  kind: 'fused';
  detect: Node;
}

/** The graph thresholds and suppresses with its own nodes. */
export interface SuppressedHead {
  kind: 'suppressed';
  scores: string;
  classIds: string;
  boxes: string;
}

export type Head = (DenseHead | RawHead | FusedHead | SuppressedHead | DetectionsHead) & {
  classes: number | undefined;
  /** `'detect'` by default. */
  task?: TaskName;
  /** What this model says that differs from its family. */
  input?: Partial<Preprocessing>;
  defaults?: Partial<Selection>;
  labels?: readonly string[];
  keypoints?: Legend['keypoints'];
  /** The planes that masks are made of, as [batch, coefficients, height, width]. */
  prototypes?: string;
  /** What the file lacks and had to be assumed, each with the option that sets it. */
  warnings?: readonly string[];
};

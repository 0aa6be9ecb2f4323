import type { Node } from '../graph/ir';
import type { Scope } from '../graph/scope';
import type { HeadFormat, InputRecipe, Size } from '../types';
import type { HeadNodes } from './head-nodes';

export interface Selection {
  scoreThreshold: number;
  iouThreshold: number;
  maxDetections: number;
  classAgnostic: boolean;
  multiLabel: boolean;
}

export const NO_CAP = Number.MAX_SAFE_INTEGER;

export interface Recipe extends Required<Omit<InputRecipe, 'fit'>> {
  /**
   * `'own'` hands the picture over as it is, to a graph that resizes it. `'shorter-side'` brings
   * that side to `size.height`, unless the other would pass `size.width`.
   */
  fit: NonNullable<InputRecipe['fit']> | 'own' | 'shorter-side';
  /** Whether upstream undoes the padding and scale that it applied, or those before rounding. */
  undo: 'rounded' | 'unrounded';
}

/** Every proposal in one tensor, which Detect thresholds and suppresses. */
export interface DenseHead extends HeadFormat {
  kind: 'dense';
  /** Returns that tensor, adding the nodes that it takes to join it. */
  build(nodes: HeadNodes): string;
  /** Upstream's NMS counts the pixels of both edges, so every box is one larger. */
  inclusiveEdges?: boolean;
  /** Upstream's NMS looks at no more than these. */
  maxCandidates?: number;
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

export type Head = (DenseHead | FusedHead | SuppressedHead) & {
  classes: number | undefined;
  /** What this model says that differs from its family. */
  input?: Partial<Recipe>;
  defaults?: Partial<Selection>;
  labels?: readonly string[];
};

export interface Evidence {
  scope: Scope;
  /** Known when the model fixes it. */
  inputSize: Size | undefined;
  /** How many classes the model's metadata names. */
  namedClasses: number | undefined;
  /** Absent for a model that was given as bytes. */
  folder: string | undefined;
  /** The user named this family, so a head only has to have a possible shape. */
  trusted: boolean;
}

export interface Family {
  name: string;
  input: Recipe;
  /** Inputs beside the picture are masks or scale factors, for which ones change nothing. */
  takesOnes?: boolean;
  defaults: Selection;
  findHead(evidence: Evidence): Head | undefined;
}

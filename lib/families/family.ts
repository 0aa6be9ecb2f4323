import type { Node } from '../graph/ir';
import type { Scope } from '../graph/scope';
import type { Size } from '../types';

export interface Selection {
  scoreThreshold: number;
  iouThreshold: number;
  maxDetections: number;
  classAgnostic: boolean;
  multiLabel: boolean;
}

/** How pixels become the network's input: (level - mean) / std, per channel. */
export interface InputRecipe {
  order: 'rgb' | 'bgr';
  mean: number[];
  std: number[];
  /** The level around a picture that does not fill the input. */
  padding: number;
  /** For a model that leaves its size open and says nothing in its metadata. */
  defaultSize: Size;
  /** Whether upstream subtracts the padding that it added, or that padding before rounding. */
  undoPadding: 'rounded' | 'unrounded';
}

/** Decoded boxes by centre and size, with class scores, in one tensor. */
export interface RawHead {
  kind: 'raw';
  output: string;
  layout: 'rows' | 'columns';
  objectness: boolean;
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

export type Head = (RawHead | FusedHead | SuppressedHead) & { classes: number | undefined };

export interface Evidence {
  scope: Scope;
  /** Known when the model fixes it. */
  inputSize: Size | undefined;
  /** How many classes the model's metadata names. */
  namedClasses: number | undefined;
  /** The user named this family, so a head only has to have a possible shape. */
  trusted: boolean;
}

export interface Family {
  name: string;
  input: InputRecipe;
  defaults: Selection;
  findHead(evidence: Evidence): Head | undefined;
}

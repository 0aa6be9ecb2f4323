// A task says what a detection carries: how the graph computes it, and how it is read.
import type { Box, Detection } from '../base/types';
import { type Attributes, Builder } from '../onnx/build';
import type { DetectInputs, DetectOp } from '../onnx/detect-node';
import type { Value } from '../onnx/ir';

/** The Detect node that chooses one image's detections. */
export interface Selector {
  op?: DetectOp;
  inputs: DetectInputs;
  heads: readonly string[];
  attributes: Attributes;
  /** Letterbox's input of that name. */
  placement: string;
  prototypes?: string;
}

/** What the numbers in a graph's outputs stand for. */
export interface Legend {
  labels: readonly string[];
  keypoints?: {
    count: number;
    hasScores?: boolean;
    names?: readonly string[];
    /** For a model whose classes each have their own. */
    namesByClass?: readonly (readonly string[] | undefined)[];
  };
}

export interface Task<Output extends string = string> {
  /** What the graph gives for each image. */
  outputs: Record<Output, Pick<Value, 'type' | 'dims'>>;
  /** Adds the nodes that compute those outputs, under the given names. */
  attach(builder: Builder, selector: Selector, names: Record<Output, string>): void;
  read(outputs: Record<Output, ArrayBuffer>, legend: Legend): Detection[];
  /** Moves a detection from a tile to the whole image. */
  shift(detection: Detection, x: number, y: number): Detection;
  /** From 0 to 1. It decides which detections of different tiles suppress each other. */
  overlap(a: Detection, b: Detection): number;
  /** Neighbours' upright boxes may coincide, so `overlap` must say if two tiles saw one object. */
  hasLooseBoxes?: boolean;
  /** What an object carries that tiles saw only in pieces, of which the best comes first. */
  join?(pieces: readonly Detection[], image: Box): Partial<Detection>;
}

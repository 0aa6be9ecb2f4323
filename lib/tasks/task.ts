// A task says what a detection carries: how the graph computes it, and how it is read.
import type { Detection } from '../base/types';
import { type Attributes, Builder } from '../onnx/build';
import type { DetectInputs } from '../onnx/detect-node';
import type { Value } from '../onnx/ir';

/** The Detect node that chooses one image's detections. */
export interface Selector {
  op?: 'Detect' | 'DetectLevels';
  inputs: DetectInputs;
  heads: readonly string[];
  attributes: Attributes;
}

/** What the numbers in a graph's outputs stand for. */
export interface Legend {
  labels: readonly string[];
  keypoints?: { count: number; hasScores?: boolean; names?: readonly string[] };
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
}

// A measure says how well a detection fits an object, by one kind of shape.
import type { Detection, Size } from '../../base/types';
import type { Rectangle } from '../../geometry/boxes';
import type { TrueObject } from '../truth';
import type { Matched, MeasureName } from '../types';

export interface Guess extends Pick<Detection, 'mask' | 'keypoints' | 'rotated'> {
  category: number;
  score: number;
  rectangle: Rectangle;
}

/** One image, in its own pixels. */
export interface Scene {
  file: string;
  size: Size;
  guesses: readonly Guess[];
  objects: readonly TrueObject[];
}

/** An object as a measure sees it. */
export interface Target extends Pick<TrueObject, 'category' | 'rectangle' | 'area' | 'isCrowd'> {
  /** It need not be found, and a detection of it is not false. */
  isExcused: boolean;
  /** Of a rotated box. */
  corners?: number[];
  /** From 0 to 1. */
  overlap: (guess: Guess) => number;
}

/** One is made for each run. */
export interface Measure {
  name: MeasureName;
  /** For each category in each image. */
  mostDetections: number;
  targetsOf(scene: Scene): Target[];
  /** Which range of sizes a false detection counts in. By default, that of its box. */
  areaOf?: (guess: Guess) => number;
  /** For a measure that needs more than boxes. */
  needs?: {
    /** What an object has, and what the figure is called. */
    words: { shape: string; figure: string };
    /** How each format gives the shape. */
    forms: Record<Matched['format'], string>;
    /** Whether it is usual that only some objects have it. */
    isOptional?: boolean;
    /** What to check if the boxes fit and the shapes do not. */
    advice: string;
  };
  /** After the run. A fault means that the figures are worth nothing. */
  findings?: () => { fault?: string; warnings: string[] };
}

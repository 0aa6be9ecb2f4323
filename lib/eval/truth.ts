import { HalfboxError } from '../base/errors';
import type { Size } from '../base/types';
import { abridged, counted } from '../base/words';
import type { Rectangle } from '../geometry/boxes';
import type { Shape } from './shapes';
import type { Matched } from './types';

export interface TrueObject {
  /** An index into the categories. */
  category: number;
  rectangle: Rectangle;
  /** Of the outline, where the annotations have one. */
  area: number;
  isCrowd: boolean;
  /** DOTA's mark for an object that need not be found. */
  isDifficult?: boolean;
  /** The kind that the model's task needs, if the annotations have it. */
  shape?: Shape;
}

export interface LabelledImage {
  file: string;
  /** The size that the annotations were made for, if they say. */
  size?: Size;
  /** In pixels for COCO and DOTA, and in shares of the image for YOLO. */
  objects: TrueObject[];
}

export interface ClassMatch {
  /** The names of the categories. A match by number may have more categories than names. */
  categories: string[];
  /** From the model's class ids. Absent where those are the categories. */
  categoryOf?: Map<number, number>;
}

export interface Truth<Images = LabelledImage[]>
  extends ClassMatch, Pick<Matched, 'format' | 'annotations' | 'namesFrom'> {
  images: Images;
  counts: Matched['images'];
  /** Objects that were dropped, as they repeat another. */
  repeated: number;
  keypointSigmas?: number[];
  warnings: string[];
}

export const badAnnotations = (where: string, fault: string): HalfboxError =>
  new HalfboxError('INVALID_ANNOTATIONS', `${where}: ${fault}`);

/** A warning, unless there are no names. */
export const leftOut = (names: readonly string[], noun: string, reason: string): string[] =>
  names.length > 0
    ? [`Left out ${counted(names.length, noun)} ${reason}: ${abridged(names, 3)}`]
    : [];

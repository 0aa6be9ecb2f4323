import { HalfboxError } from '../base/errors';
import type { Size } from '../base/types';
import type { Rectangle } from '../geometry/boxes';

export interface TrueObject {
  /** An index into the categories. */
  category: number;
  rectangle: Rectangle;
  /** Of the outline, where the annotations have one. */
  area: number;
  isCrowd: boolean;
}

export interface LabelledImage {
  file: string;
  /** The size that the annotations were made for, if they say. */
  size?: Size;
  objectsAt(size: Size): TrueObject[];
}

export interface Truth {
  /** Absent where the annotations use the model's own class ids. */
  categories?: string[];
  images: LabelledImage[];
  warnings: string[];
}

export const badAnnotations = (where: string, fault: string): HalfboxError =>
  new HalfboxError('INVALID_ANNOTATIONS', `${where}: ${fault}`);

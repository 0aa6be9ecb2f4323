// What a user can say about a model, as plain data. schema/family.json is generated from this.
import type { DetectionsFormat } from './detections-head';
import type { InputRecipe } from './input-recipe';
import type { FamilyName } from './known-names';
import type { LevelsHead } from './levels-head';
import type { SelectionOptions } from './selection-options';

export interface HeadFormat {
  /**
   * `'rows'` is [batch, proposals, values] and `'columns'` [batch, values, proposals], where the
   * values are a box, any objectness, and class scores. `'boxes'` is rows of box, score, class id.
   */
  layout: 'rows' | 'columns' | 'boxes';
  /**
   * `'centres'` is x, y, width, height, and the default but for layout `'boxes'`. `'cells'` is
   * YOLOX's: an offset from the grid cell and the logarithm of the size, in strides.
   */
  boxFormat?: 'centres' | 'corners' | 'cells';
  /** For `'cells'`. */
  strides?: readonly number[];
  /** Coordinates run from 0 to 1, and not in pixels of the input. */
  normalised?: boolean;
  objectness?: boolean;
}

/** A head that decodes its own boxes, and leaves their selection to the caller. */
export interface DecodedHead extends HeadFormat {
  /** The output with the boxes. It can be left out where there is only one. */
  output?: string;
  /** The output with the class scores, if they have their own. */
  scores?: string;
  /** For scores that are logits. An objectness then takes a sigmoid. */
  activation?: 'sigmoid' | 'softmax';
  /** Where the class for "no object" is, if there is one. */
  background?: 'first' | 'last';
}

export interface DescriptionFields {
  /** For editors. halfbox does not read it. */
  $schema?: string;
  /** The family that `ready` reports. */
  name?: string;
  input?: InputRecipe;
  /** The names of the classes. The `labels` option outranks them. */
  labels?: readonly string[];
  defaults?: Omit<SelectionOptions, 'classes'>;
}

/** A detector that halfbox does not know. */
export interface FamilyDescription extends DescriptionFields {
  head: DecodedHead | LevelsHead | DetectionsFormat;
}

/** A built-in family with other preprocessing, anchors or defaults. */
export interface FamilyVariant extends DescriptionFields {
  /** The built-in family's name. Whatever is left out here stays as it is there. */
  extends: FamilyName;
  /** Only for a family whose head has the layout `'levels'`. Each field replaces the family's. */
  head?: Partial<Omit<LevelsHead, 'layout'>>;
}

export type Description = FamilyDescription | FamilyVariant;

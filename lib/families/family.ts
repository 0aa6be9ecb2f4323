import type { Size } from '../base/types';
import type { Preprocessing } from '../geometry/preprocessing';
import type { Scope } from '../onnx/scope';
import type { Head } from '../tasks/head';
import type { Selection } from '../tasks/selection';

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
  input: Preprocessing;
  /** Inputs beside the image are masks or scale factors, for which ones change nothing. */
  takesOnes?: boolean;
  defaults: Selection;
  findHead(evidence: Evidence): Head | undefined;
}

import type { Size } from '../base/types';
import type { Preprocessing } from '../geometry/preprocessing';
import type { Extras } from '../onnx/detect-node';
import type { Scope } from '../onnx/scope';
import type { Head } from '../tasks/head';
import type { Selection } from '../tasks/selection';

export interface Evidence {
  scope: Scope;
  /** Known when the model fixes it. */
  inputSize: Size | undefined;
  /** The user set the input size, so the one in a configuration does not matter. */
  sizeIsGiven?: boolean;
  /** The name of an input beside the image. */
  otherInput?: string;
  /** How many classes the model's metadata names. */
  namedClasses: number | undefined;
  /** Absent for a model that was given as bytes. */
  folder: string | undefined;
  /** The user named this family, so a head only has to have a possible shape. */
  trusted: boolean;
  /**
   * What each proposal is thought to end in. Only a family that `readsExtras` gets it. Where nothing
   * but a layer's size suggests it, it `isGuess`, and must be confirmed by evaluating the head.
   */
  extras?: Extras & { isGuess?: boolean };
}

/** What vouches for a match, the strongest first. `'option'` is the user's word alone. */
export const BASES = ['metadata', 'structure', 'shape', 'option'] as const;

export interface Match {
  head: Head;
  basis: (typeof BASES)[number];
  /** Whole sentences, which `halfbox inspect` shows. */
  reasons: string[];
  /** A configuration states the head's `input`, so nothing about it is assumed. */
  statesInput?: boolean;
  /** The graph speaks against it, so no error suggests it. */
  isUnlikely?: boolean;
}

export const matchBy = (basis: Match['basis'], head: Head, ...reasons: string[]): Match => ({
  head,
  basis,
  reasons,
});

/** For a head that is possible, but that nothing in the model vouches for. */
export const ifTrusted = ({ trusted }: Evidence, head: Head): Match | undefined =>
  trusted ? matchBy('option', head, 'The family option chose it.') : undefined;

/** For a head that the graph speaks against, without ruling it out. `doubt` becomes a warning. */
export function ifInsisted(evidence: Evidence, head: Head, doubt: string): Match | undefined {
  const match = ifTrusted(evidence, { ...head, warnings: [...(head.warnings ?? []), doubt] });
  return match && { ...match, isUnlikely: true };
}

export interface Family {
  name: string;
  /**
   * Its order, mean and std are those that the first layer takes. Where a graph normalises or swaps
   * channels itself, the compiler works out what to feed it.
   */
  input: Preprocessing;
  /** What other releases change in `input`. They are tried if the first layer's weights rule it out. */
  otherInputs?: readonly Partial<Preprocessing>[];
  /** Only one exporter writes such graphs, with one recipe, so `input` is no assumption. */
  hasOneRecipe?: boolean;
  /** Inputs beside the image are masks or scale factors, for which ones change nothing. */
  takesOnes?: boolean;
  /** Its heads may end in mask coefficients, keypoints or an angle. */
  readsExtras?: boolean;
  defaults: Selection;
  match(evidence: Evidence): Match | undefined;
}

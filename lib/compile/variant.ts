// What a description changes in the built-in family that it extends. It outranks the model's own word.
import { definedOnly } from '../base/defined';
import { HalfboxError } from '../base/errors';
import { describe } from '../base/invalid';
import type { InputRecipe, SelectionOptions } from '../base/types';
import type { Preprocessing } from '../geometry/preprocessing';
import type { Selection } from '../tasks/selection';

const RESIZING_FIELDS = [
  'fit',
  'padding',
  'antialias',
  'interpolation',
  'sidesFrom',
  'rounding',
  'scaleBack',
] as const;

function decidedByModel(field: string, value: unknown): HalfboxError {
  const message = `family.${field} cannot be ${describe(value)}: this model's own nodes decide it.`;
  return new HalfboxError('UNSUPPORTED_OPTION', `${message} Leave it out.`);
}

export function overrideInput(own: Preprocessing, given: InputRecipe = {}): Preprocessing {
  return {
    ...own,
    // These belong to the authors' own way of fitting.
    ...(given.fit &&
      given.fit !== own.fit && {
        sidesFrom: undefined,
        rounding: undefined,
        scaleBack: 'unrounded',
      }),
    ...given,
  };
}

/** For a graph that resizes and pads the image itself. */
export function refuseResizing(given: InputRecipe = {}): void {
  // To choose that fit is also to say where the graph leaves its boxes.
  const open: string[] = given.fit === 'own' ? ['fit', 'scaleBack'] : [];
  const field = RESIZING_FIELDS.find((each) => given[each] !== undefined && !open.includes(each));
  if (field) throw decidedByModel(`input.${field}`, given[field]);
}

export function overrideDefaults(
  own: Selection,
  unchangeable: readonly (keyof Selection)[],
  given: Omit<SelectionOptions, 'classes'> = {},
  mostDetections = Infinity,
): Selection {
  if ((given.maxDetections ?? 0) > mostDetections)
    throw decidedByModel('defaults.maxDetections', given.maxDetections);
  const field = unchangeable.find((each) => given[each] !== undefined && given[each] !== own[each]);
  if (field) throw decidedByModel(`defaults.${field}`, given[field]);
  return { ...own, ...definedOnly(given) };
}

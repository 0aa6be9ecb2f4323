// Reconciles a recipe with the form of the model's input. A family's values give way to that form,
// and a user's are refused.
import { HalfboxError } from '../base/errors';
import { describe } from '../base/invalid';
import type { InputRecipe } from '../base/input-recipe';
import { average } from '../families/input-evidence';
import type { Preprocessing } from '../geometry/preprocessing';
import type { Scope } from '../onnx/scope';
import { resizesImage } from './input-form';
import { type NetworkInput, showsStretchedSize } from './network-input';

function cannotBe(given: InputRecipe, field: keyof InputRecipe, reason: string): HalfboxError {
  const message = `family.input.${field} cannot be ${describe(given[field])}: ${reason}.`;
  return new HalfboxError('UNSUPPORTED_OPTION', message);
}

function forIntegers(recipe: Preprocessing, given: InputRecipe): Preprocessing {
  const reason = 'the model takes integers, so it gets pixel values as they are';
  if (given.mean?.some((mean) => mean !== 0))
    throw cannotBe(given, 'mean', `${reason}. Leave it out`);
  if (given.std?.some((std) => std !== 1)) throw cannotBe(given, 'std', `${reason}. Leave it out`);
  if (given.padding === 'mean') throw cannotBe(given, 'padding', `${reason}. Give a number`);
  if (!Number.isInteger(given.padding ?? 0))
    throw cannotBe(given, 'padding', `${reason}. Give a whole number`);
  const padding = recipe.padding === 'mean' ? Math.round(average(recipe.mean)) : recipe.padding;
  return { ...recipe, mean: [0, 0, 0], std: [1, 1, 1], padding };
}

function forGrey(recipe: Preprocessing, given: InputRecipe): Preprocessing {
  const [mean, std] = (['mean', 'std'] as const).map((field) => {
    if (new Set(given[field]).size > 1)
      throw cannotBe(given, field, 'the model takes one grey channel. Give one number three times');
    const values = recipe[field];
    return new Set(values).size === 1 ? values : values.map(() => average(values));
  });
  return { ...recipe, mean: mean!, std: std! };
}

export function suitToInput(
  scope: Scope,
  input: NetworkInput,
  recipe: Preprocessing,
  given: InputRecipe = {},
): Preprocessing {
  if (given.fit === 'own' && (input.fixedSize || !resizesImage(scope, input.value.name))) {
    const reason = input.fixedSize ? 'has a fixed size' : 'does not resize the image itself';
    throw cannotBe(given, 'fit', `the model ${reason}. Choose 'centre', 'top-left' or 'stretch'`);
  }
  const needsSize = recipe.fit === 'own' && given.scaleBack === 'each-axis' && !given.size;
  if (needsSize && !showsStretchedSize(scope, input)) {
    const reason = 'the model does not show one size that it stretches every image to';
    throw cannotBe(given, 'scaleBack', `${reason}. Set family.input.size, or leave it out`);
  }
  if (input.takesIntegers) return forIntegers(recipe, given);
  return input.isGrey ? forGrey(recipe, given) : recipe;
}

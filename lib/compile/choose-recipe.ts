// Settles the colours to feed a graph, from its family's recipe and from what the graph shows.
import type { Description, InputRecipe } from '../base/types';
import {
  average,
  type ImageInput,
  type InputEvidence,
  isTypical,
  judge,
  ownMean,
  readInputEvidence,
  type Scaling,
  ZERO_TO_255,
  ZERO_TO_ONE,
} from '../families/input-evidence';
import { isVariant, type Recognised } from '../families/recognise';
import type { Preprocessing } from '../geometry/preprocessing';
import type { Scope } from '../onnx/scope';

export type FamilyOption = string | Description | undefined;

export interface RecipeChoice {
  /** A variant's fields are still to be laid over it. */
  recipe: Preprocessing;
  /** Whether the first layer then gets the pixel values that are usual in its family. */
  isUsual: boolean;
  evidence: InputEvidence;
  /** What decided the mean and the std. `'inverse'` undoes arithmetic that suits no usual range. */
  source: 'user' | 'family' | 'graph' | 'inverse' | 'weights';
}

export const givenInput = (option: FamilyOption): InputRecipe =>
  (typeof option === 'object' && option.input) || {};

export const isSameScaling = (a: Scaling, b: Scaling): boolean =>
  a.std.every(
    (std, i) => Math.abs(std / b.std[i]! - 1) < 0.01 && Math.abs(a.mean[i]! - b.mean[i]!) < 1,
  );

/** The same recipe, ahead of a graph that may swap the channels. */
function beforeSwap(recipe: Preprocessing, { reverses, order }: InputEvidence): Preprocessing {
  const opposite = recipe.order === 'rgb' ? 'bgr' : 'rgb';
  if ((order ?? (reverses ? opposite : recipe.order)) === recipe.order) return recipe;
  const { mean, std } = recipe;
  return { ...recipe, order: opposite, mean: mean.toReversed(), std: std.toReversed() };
}

/** What to feed, so that the first layer gets what the recipe says. */
function beforeGraph(wanted: Preprocessing, evidence: InputEvidence): Preprocessing {
  const recipe = beforeSwap(wanted, evidence);
  const { own } = evidence;
  if (!own || own.isLearnt) return recipe;
  // A grey's weights add up to 1 only as nearly as floats can.
  const scales = own.scale.map((scale) => (Math.abs(scale - 1) < 1e-3 ? 1 : scale));
  return {
    ...recipe,
    mean: recipe.mean.map((mean, i) => mean + recipe.std[i]! * own.offset[i]!),
    std: recipe.std.map((std, i) => std * scales[i]!),
  };
}

/** The plain range that the graph is made for. */
function forGraph(usual: Preprocessing, evidence: InputEvidence, scaling: Scaling): Preprocessing {
  const recipe = { ...beforeSwap(usual, evidence), ...scaling };
  if (recipe.padding !== 'mean') return recipe;
  // Padding is to be zero after the graph's own normalising, which the mean colour is.
  const mean = evidence.own && evidence.centres ? ownMean(evidence.own) : undefined;
  const padding = mean ? average(mean) * scaling.std[0]! + scaling.mean[0]! : average(usual.mean);
  return { ...recipe, padding };
}

function byWeights(
  usual: Preprocessing,
  others: readonly Partial<Preprocessing>[],
  evidence: InputEvidence,
): Preprocessing | undefined {
  const fitting = [{}, ...others, ZERO_TO_ONE, ZERO_TO_255]
    .map((other) => beforeGraph({ ...usual, ...other }, evidence))
    .filter((recipe) => judge(evidence, recipe) === 'fits');
  return fitting.find((recipe) => isTypical(evidence, recipe)) ?? fitting[0];
}

export function chooseRecipe(
  scope: Scope,
  input: ImageInput,
  { family, head, statesInput }: Recognised,
  option: FamilyOption,
): RecipeChoice {
  const usual = { ...family.input, ...head.input };
  const evidence = readInputEvidence(scope, input);
  const choose = (source: RecipeChoice['source'], recipe: Preprocessing): RecipeChoice => ({
    recipe,
    isUsual: isSameScaling(recipe, beforeGraph(usual, evidence)),
    evidence,
    source,
  });
  const given = givenInput(option);
  const setsScaling = !!(given.mean ?? given.std);
  if (typeof option === 'object' && !isVariant(option)) {
    // Integers cannot hold the default of 0 to 1.
    const forIntegers = input.takesIntegers && !setsScaling && ZERO_TO_255;
    return choose('user', { ...usual, ...forIntegers });
  }
  if (setsScaling) {
    const base = given.order ? usual : beforeSwap(usual, evidence);
    return choose('user', { ...base, ...(input.takesIntegers && ZERO_TO_255) });
  }

  const { scaling } = evidence;
  const recipe = scaling ? forGraph(usual, evidence, scaling) : beforeGraph(usual, evidence);
  // Where family and graph agree, as in torchvision, a first layer of any kind may follow.
  const isAgreed = evidence.centres && isSameScaling(recipe, usual);
  const isFixed = input.takesIntegers || statesInput || isAgreed;
  if (!isFixed && judge(evidence, recipe) === 'ruled out') {
    const other = byWeights(usual, family.otherInputs ?? [], evidence);
    if (other) return choose('weights', other);
  }
  if (scaling) return choose('graph', recipe);
  return choose(isSameScaling(recipe, beforeSwap(usual, evidence)) ? 'family' : 'inverse', recipe);
}

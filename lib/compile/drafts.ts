// Descriptions to start from, for `halfbox inspect`.
import { HalfboxError } from '../base/errors';
import type { Description, FamilyDescription, FamilyVariant } from '../base/types';
import { guessDecodedHeads } from '../families/guesses/decoded';
import { guessDetectionsHeads } from '../families/guesses/detections';
import { guessLevelsHeads } from '../families/guesses/levels';
import { type PlausibleScaling, plausibleScalings } from '../families/plausible-scalings';
import { possibleFamilies, recognise, type Recognised } from '../families/recognise';
import { storedDescription } from '../families/stored-description';
import type { Model } from '../onnx/ir';
import type { CompileOptions } from './compile';
import { examine, type Examined } from './examine';

export interface Drafts {
  /** The likeliest first. Each fits the model's shapes, and leaves its input as it is by default. */
  descriptions: Description[];
  scalings: PlausibleScaling[];
}

const GUESSES = [guessLevelsHeads, guessDetectionsHeads, guessDecodedHeads];
const MOST_DRAFTS = 40;

function attempt({ evidence }: Examined, chosen: CompileOptions['family']): Recognised | undefined {
  try {
    return recognise(evidence, chosen);
  } catch (error) {
    if (error instanceof HalfboxError) return undefined;
    throw error;
  }
}

/** It spells out the anchors that a family assumes, so that they can be edited. */
function variantOf({ family, head }: Recognised): FamilyVariant {
  const anchors = head.kind === 'levels' && head.description.anchors;
  return { extends: family.name, ...(anchors && { head: { anchors } }) };
}

function descriptionsOf(examined: Examined, chosen: CompileOptions['family']): Description[] {
  const known = attempt(examined, chosen);
  if (known) return [typeof chosen === 'object' ? chosen : variantOf(known)];
  const evidence = { ...examined.evidence, trusted: true };
  const guessed = GUESSES.flatMap((guess): FamilyDescription['head'][] => guess(evidence));
  const drafts = [
    ...guessed.map((head) => ({ head })),
    ...possibleFamilies(evidence).map(variantOf),
  ];
  return drafts.filter((draft) => attempt(examined, draft)).slice(0, MOST_DRAFTS);
}

export function draftDescriptions(
  model: Model,
  options: CompileOptions,
  folder: string | undefined,
): Drafts {
  const examined = examine(model, options, folder);
  return {
    descriptions: descriptionsOf(examined, options.family ?? storedDescription(model)),
    scalings: plausibleScalings(examined.evidence.scope, examined.input),
  };
}

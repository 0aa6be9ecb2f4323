import { HalfboxError } from '../base/errors';
import { describe, invalid } from '../base/invalid';
import type { FamilyDescription, FamilyVariant } from '../base/types';
import type { Value } from '../onnx/ir';
import { describedFamily } from './described';
import { detr } from './detr';
import { BASES, type Evidence, type Family, type Match } from './family';
import { detectsMoreThanBoxes } from './other-tasks';
import { FAMILIES } from './table';

export interface Recognised extends Match {
  family: Family;
}

const listNames = (families: readonly Family[]): string =>
  families.map(({ name }) => `'${name}'`).join(', ');

function listShapes(values: readonly Value[]): string {
  const shape = ({ dims }: Value): string => dims?.map((length) => length ?? '?').join(', ') ?? '?';
  return values.map((value) => `[${shape(value)}]`).join(', ');
}

export function unknownFamily(
  reason: string,
  remedy = 'No value of the family option fits it.',
): HalfboxError {
  const message = `${reason} ${remedy} InferenceSession runs any ONNX model.`;
  return new HalfboxError('UNKNOWN_FAMILY', message);
}

function match(families: readonly Family[], evidence: Evidence): Recognised[] {
  return families.flatMap((family) => {
    const found = family.match(evidence);
    return found ? [{ ...found, family }] : [];
  });
}

/** All those that share the strongest basis. */
function strongest(matches: Recognised[]): Recognised[] {
  const best = BASES.find((basis) => matches.some((each) => each.basis === basis));
  return matches.filter(({ basis }) => basis === best);
}

function refuseOtherTasks({ scope }: Omit<Evidence, 'trusted'>): void {
  const task = scope.model.metadata.get('task') ?? 'detect';
  const named = task === 'detect' ? '' : ` Its task is ${describe(task)}.`;
  if (detectsMoreThanBoxes(scope)) {
    const reason = 'The model has a segmentation, pose or oriented-box head.';
    throw unknownFamily(`${reason}${named} Detector only detects upright boxes.`);
  }
  if (named) throw unknownFamily(`The model is not a detector.${named}`);
}

export const isVariant = (family: string | object | undefined): family is FamilyVariant =>
  typeof family === 'object' && 'extends' in family;

/** `chosen` is the user's family option. */
export function recognise(
  found: Omit<Evidence, 'trusted'>,
  chosen: string | FamilyDescription | FamilyVariant | undefined,
  families = FAMILIES,
): Recognised {
  if (isVariant(chosen)) {
    if (!families.some(({ name }) => name === chosen.extends))
      throw invalid('family.extends', `one of ${listNames(families)}`, chosen.extends);
    return recognise(found, chosen.extends, families);
  }
  const trusting = { ...found, trusted: true };
  if (typeof chosen === 'object') {
    if (!chosen.head.scores && chosen.head.layout !== 'boxes') refuseOtherTasks(found);
    return match([describedFamily(chosen)], trusting)[0]!;
  }
  const candidates = families.filter(({ name }) => chosen === undefined || name === chosen);
  if (candidates.length === 0) throw invalid('family', `one of ${listNames(families)}`, chosen);

  refuseOtherTasks(found);
  const matches = strongest(match(candidates, { ...found, trusted: chosen !== undefined }));
  if (matches.length === 1) return matches[0]!;

  const possible = (matches.length > 0 ? matches : match(families, trusting)).map((m) => m.family);
  const problem = chosen ? `does not have ${chosen}'s head` : 'does not show which family it is';
  const choices = possible.length > 0 ? `Its shapes allow ${listNames(possible)}. ` : '';
  const needsConfig = possible.includes(detr) ? ', or keep its config.json beside it' : '';
  throw unknownFamily(
    `The model, with outputs ${listShapes(found.scope.graph.outputs)}, ${problem}.`,
    `${choices}Set the family option (--family) to a name or to a description${needsConfig}.`,
  );
}

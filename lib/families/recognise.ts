import { HalfboxError } from '../base/errors';
import { describe, invalid } from '../base/invalid';
import type { FamilyDescription, FamilyVariant } from '../base/types';
import type { Value } from '../onnx/ir';
import type { Head } from '../tasks/head';
import { describedFamily } from './described';
import { detr } from './detr';
import { BASES, type Evidence, type Family, type Match } from './family';
import { fitLevels } from './levels/fit';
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

function otherTaskError({ scope }: Omit<Evidence, 'trusted'>): HalfboxError | undefined {
  const task = scope.model.metadata.get('task') ?? 'detect';
  const named = task === 'detect' ? '' : ` Its task is ${describe(task)}.`;
  if (detectsMoreThanBoxes(scope)) {
    const reason = 'The model has a segmentation, pose or oriented-box head.';
    return unknownFamily(`${reason}${named} Detector only detects upright boxes.`);
  }
  return named ? unknownFamily(`The model is not a detector.${named}`) : undefined;
}

export const isVariant = (family: string | object | undefined): family is FamilyVariant =>
  typeof family === 'object' && 'extends' in family;

export const describedLabels = (
  family: string | FamilyDescription | FamilyVariant | undefined,
): readonly string[] | undefined => (typeof family === 'object' ? family.labels : undefined);

function changeHead(found: Omit<Evidence, 'trusted'>, own: Head, variant: FamilyVariant): Head {
  if (own.kind !== 'levels')
    throw invalid(
      'family.head',
      `left out, as ${variant.extends} decodes its own boxes`,
      variant.head,
    );
  const changed = { ...own, ...fitLevels(found, { ...own.description, ...variant.head }) };
  // The anchors are all that such a family has to assume about its head.
  return variant.head?.anchors ? { ...changed, warnings: [] } : changed;
}

/** `chosen` is the user's family option. */
export function recognise(
  found: Omit<Evidence, 'trusted'>,
  chosen: string | FamilyDescription | FamilyVariant | undefined,
  families = FAMILIES,
): Recognised {
  if (isVariant(chosen)) {
    if (!families.some(({ name }) => name === chosen.extends))
      throw invalid('family.extends', `one of ${listNames(families)}`, chosen.extends);
    const base = recognise(found, chosen.extends, families);
    return chosen.head ? { ...base, head: changeHead(found, base.head, chosen) } : base;
  }
  const trusting = { ...found, trusted: true };
  if (typeof chosen === 'object') {
    const { head } = chosen;
    const countsClasses = (head.layout === 'rows' || head.layout === 'columns') && !head.scores;
    const refusal = countsClasses && otherTaskError(found);
    if (refusal) throw refusal;
    return match([describedFamily(chosen)], trusting)[0]!;
  }
  const candidates = families.filter(({ name }) => chosen === undefined || name === chosen);
  if (candidates.length === 0) throw invalid('family', `one of ${listNames(families)}`, chosen);

  const refusal = otherTaskError(found);
  // A head of levels accounts for every channel, so nothing in it can pass for a class.
  const matches = strongest(
    match(candidates, { ...found, trusted: chosen !== undefined }).filter(
      ({ head }) => !refusal || head.kind === 'levels',
    ),
  );
  if (refusal && matches.length === 0) throw refusal;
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

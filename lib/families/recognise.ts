import { HalfboxError } from '../base/errors';
import { describe, invalid } from '../base/invalid';
import type { Description, FamilyVariant } from '../base/types';
import type { Value } from '../onnx/ir';
import type { Head } from '../tasks/head';
import { COCO_LABELS } from './coco';
import { describedFamily } from './described';
import { detr } from './detr';
import { explainNoMatch } from './explain';
import { hypothesesAbout } from './extras';
import { BASES, type Evidence, type Family, type Match } from './family';
import { fitLevels } from './levels/fit';
import { detectsMoreThanBoxes } from './other-tasks';
import { soleOutput } from './structure';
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

const takesInputs = ({ takesOnes }: Family, { otherInput }: Omit<Evidence, 'trusted'>): boolean =>
  !otherInput || !!takesOnes;

/** A family would read nearly any tensor if it were named, such as 85 proposals of 8,395 classes. */
function isSensible({ head }: Match, { scope }: Omit<Evidence, 'trusted'>): boolean {
  const output = soleOutput(scope);
  if (head.kind !== 'dense' || !output) return true;
  if (!output.dims) return head.classes !== undefined;
  const longest = Math.max(...output.dims.slice(1).map(Number));
  return !(longest - (head.classes ?? NaN) <= 5);
}

/** The families that would load the model if the user named them, the best fit first. */
export function possibleFamilies(
  found: Omit<Evidence, 'trusted'>,
  families = FAMILIES,
): Recognised[] {
  const misfit = ({ head }: Match): number =>
    Number(head.classes !== (found.namedClasses ?? COCO_LABELS.length));
  return match(families, { ...found, trusted: true })
    .filter(
      (each) => !each.isUnlikely && takesInputs(each.family, found) && isSensible(each, found),
    )
    .sort((a, b) => misfit(a) - misfit(b));
}

/** As a YOLO whose proposals end in mask coefficients, keypoints or an angle. */
function matchWithExtras(
  families: readonly Family[],
  found: Omit<Evidence, 'trusted'>,
  trusted: boolean,
): Recognised[] {
  const able = families.filter(({ readsExtras }) => readsExtras);
  for (const hypothesis of able.length > 0 ? hypothesesAbout(found) : []) {
    const matches = match(able, { ...hypothesis.evidence, trusted });
    if (matches.length > 0)
      return matches.map((each) => ({ ...each, head: hypothesis.complete(each.head) }));
  }
  return [];
}

function otherTaskRemedy(found: Omit<Evidence, 'trusted'>, families: readonly Family[]): string {
  const possible = matchWithExtras(families, found, true).filter(({ isUnlikely }) => !isUnlikely);
  if (possible.length > 0)
    return `Set the family option (--family) to the name of one that fits: ${listNames(possible.map(({ family }) => family))}.`;
  return (
    'Detector reads those of YOLOv5-seg and of Ultralytics. Export such a model again with its ' +
    "project's own exporter, which decodes the head and writes its task, names and kpt_shape into " +
    'the metadata. For raw levels with keypoints, set the family option (--family) to a description.'
  );
}

function otherTaskError(
  found: Omit<Evidence, 'trusted'>,
  families: readonly Family[],
): (() => HalfboxError) | undefined {
  const { scope } = found;
  const task = scope.model.metadata.get('task') ?? 'detect';
  const named = task === 'detect' ? '' : ` Its task is ${describe(task)}.`;
  if (detectsMoreThanBoxes(scope)) {
    const reason = `The model has a segmentation, pose or oriented-box head, which cannot be read this way.${named}`;
    return () => unknownFamily(reason, otherTaskRemedy(found, families));
  }
  return named ? () => unknownFamily(`The model is not a detector.${named}`) : undefined;
}

export const isVariant = (family: string | object | undefined): family is FamilyVariant =>
  typeof family === 'object' && 'extends' in family;

export const describedLabels = (
  family: string | Description | undefined,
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

function noFamily(
  found: Omit<Evidence, 'trusted'>,
  chosen: string | undefined,
  tied: Recognised[],
  families: readonly Family[],
): HalfboxError {
  const possible = tied.length > 0 ? tied : possibleFamilies(found, families);
  const names = possible.map(({ family }) => family);
  const problem = chosen ? `does not have ${chosen}'s head` : 'does not show which family it is';
  const reasons =
    tied.length > 0 ? ['Several match equally well.'] : explainNoMatch(found, possible);
  const needsConfig = names.includes(detr) ? ', or keep its config.json beside it' : '';
  const remedy =
    names.length > 0
      ? `Its shapes allow ${listNames(names)}. Set the family option (--family) to a name or to a description${needsConfig}.`
      : 'No built-in family fits it, so set the family option (--family) to a description.';
  return unknownFamily(
    [
      `The model, with outputs ${listShapes(found.scope.graph.outputs)}, ${problem}.`,
      ...reasons,
    ].join(' '),
    `${remedy} "halfbox inspect MODEL --try IMAGE" helps to find one.`,
  );
}

/** `chosen` is the user's family option. */
export function recognise(
  found: Omit<Evidence, 'trusted'>,
  chosen: string | Description | undefined,
  families = FAMILIES,
): Recognised {
  if (isVariant(chosen)) {
    if (!families.some(({ name }) => name === chosen.extends))
      throw invalid('family.extends', `one of ${listNames(families)}`, chosen.extends);
    const base = recognise(found, chosen.extends, families);
    return chosen.head ? { ...base, head: changeHead(found, base.head, chosen) } : base;
  }
  if (typeof chosen === 'object') {
    const { head } = chosen;
    const countsClasses = (head.layout === 'rows' || head.layout === 'columns') && !head.scores;
    const refusal = countsClasses && otherTaskError(found, families);
    if (refusal) throw refusal();
    return match([describedFamily(chosen)], { ...found, trusted: true })[0]!;
  }
  const candidates = families.filter(({ name }) => chosen === undefined || name === chosen);
  if (candidates.length === 0) throw invalid('family', `one of ${listNames(families)}`, chosen);

  const refusal = otherTaskError(found, families);
  const trusted = chosen !== undefined;
  // A head of levels accounts for every channel, so nothing in it can pass for a class.
  const plain = match(candidates, { ...found, trusted }).filter(
    ({ head }) => !refusal || head.kind === 'levels',
  );
  const matches = strongest(plain.length > 0 ? plain : matchWithExtras(candidates, found, trusted));
  if (refusal && matches.length === 0) throw refusal();
  const [only, ...tied] = matches;
  if (!only || tied.length > 0) throw noFamily(found, chosen, matches, families);
  if (takesInputs(only.family, found)) return only;
  const problem = `The model has the input ${describe(found.otherInput)}, which ${only.family.name} does not take.`;
  throw unknownFamily(problem, 'A description (--family file.json) feeds such an input with ones.');
}

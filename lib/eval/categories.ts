// Which of the annotations' categories each of the model's classes stands for.
import { abridged } from '../base/words';
import { badAnnotations } from './truth';

export interface Category {
  name: string;
  hasObjects: boolean;
}

export const loosely = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]/g, '');

/**
 * From class ids to categories of the same name, or else of that name in any case and with any
 * spacing. One with objects comes first, as Roboflow adds an empty one named after the project.
 */
export function findByName(
  categories: readonly Category[],
  labels: readonly string[],
): Map<number, number> {
  const pairs = new Map<number, number>();
  if (labels.length === 0) {
    // A model whose number of classes is not known labels its detections with their ids.
    categories.forEach(({ name }, i) => /^\d+$/.test(name) && pairs.set(Number(name), i));
    return pairs;
  }
  const spoken = new Set(labels);
  const exact = new Map(categories.map(({ name }, i) => [name, i]));
  const [loose, looseWithObjects] = [new Map<string, number>(), new Map<string, number>()];
  for (const [i, { name, hasObjects }] of categories.entries()) {
    loose.set(loosely(name), i);
    // A model of letters has both "a" and "A".
    if (hasObjects && !spoken.has(name)) looseWithObjects.set(loosely(name), i);
  }
  for (const [id, label] of labels.entries()) {
    const [same, key] = [exact.get(label), loosely(label)];
    const category = categories[same ?? -1]?.hasObjects
      ? same
      : (looseWithObjects.get(key) ?? same ?? loose.get(key));
    if (category !== undefined) pairs.set(id, category);
  }
  return pairs;
}

export function noNameMatches(
  source: string,
  categories: readonly Category[],
  labels: readonly string[],
): Error {
  const names = categories.map(({ name }) => name);
  const fault =
    labels.length > 0
      ? `none of its categories (${abridged(names, 3)}) is among the model's labels (${abridged(labels, 3)}).`
      : `the model has no labels to match with its categories (${abridged(names, 3)}).`;
  return badAnnotations(source, `${fault} Set labels to the names of the model's classes.`);
}

/** The same as `findByName`, where no match at all is an error. */
export function matchByName(
  source: string,
  categories: readonly Category[],
  labels: readonly string[],
): Map<number, number> {
  const pairs = findByName(categories, labels);
  if (pairs.size === 0) throw noNameMatches(source, categories, labels);
  return pairs;
}

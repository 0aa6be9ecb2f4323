import { abridged } from '../base/words';
import { badAnnotations } from './truth';

const loosely = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]/g, '');

/** Finds a label's category by its name, or else by that name in any case and with any spacing. */
export function categoryFinder(
  categories: readonly string[],
): (label: string) => number | undefined {
  const exact = new Map(categories.map((name, i) => [name, i]));
  const loose = new Map(categories.map((name, i) => [loosely(name), i]));
  return (label) => exact.get(label) ?? loose.get(loosely(label));
}

/** A model whose number of classes is not known has no labels, and passes. */
export function checkSomeMatch(
  source: string,
  categories: readonly string[],
  labels: readonly string[],
): void {
  const find = categoryFinder(categories);
  if (labels.length === 0 || labels.some((label) => find(label) !== undefined)) return;
  throw badAnnotations(
    source,
    `none of its categories (${abridged(categories, 3)}) is among the model's labels (${abridged(labels, 3)}). ` +
      "Set labels to the names of the model's classes.",
  );
}

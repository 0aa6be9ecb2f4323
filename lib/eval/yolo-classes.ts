// YOLO labels have class ids, which may be the model's own or those of a list of names.
import { abridged } from '../base/words';
import { findByName, loosely, noNameMatches } from './categories';
import { badAnnotations, type ClassMatch } from './truth';
import { placeOf, type Row } from './yolo-lines';

export interface ClassNames {
  file: string;
  names: string[];
  /** A classes.txt among the labels, a data.yaml that was asked for, or any that lay near. */
  origin: 'list' | 'given' | 'nearby';
}

export interface YoloClasses extends ClassMatch {
  namesFrom: string | null;
  /** From the labels' class ids. Absent where those are the categories. */
  merged?: number[];
  warnings: string[];
}

function checkIds(rows: readonly Row[], count: number, remedy: string): void {
  const row = rows.find(({ classId }) => classId >= count);
  if (!row) return;
  const fault = `the class ${row.classId} is not a whole number from 0 to ${count - 1}.`;
  throw badAnnotations(placeOf(row), `${fault} ${remedy}`);
}

/** `rows` has one line for each class id that is used. */
export function matchYoloClasses(
  rows: readonly Row[],
  given: ClassNames | undefined,
  labels: readonly string[],
): YoloClasses {
  const byNumber = (warnings: string[], categories = labels): YoloClasses => {
    const remedy = 'The model has no more. Name the classes in a data.yaml or a classes.txt.';
    if (labels.length > 0) checkIds(rows, labels.length, remedy);
    return { categories: [...categories], namesFrom: null, warnings };
  };
  if (!given) return byNumber([]);
  const { file, origin } = given;
  const names = given.names.map((name, id) => name || `class ${id}`);
  const fits = (count: number): boolean => rows.every(({ classId }) => classId < count);
  // A file that nobody asked for must not stop labels that fit the model by number.
  const isOptional = origin === 'nearby' && fits(labels.length || Infinity);
  if (isOptional && !fits(names.length))
    return byNumber([`Ignored the names in ${file}, as the labels have more classes.`]);
  checkIds(rows, names.length, `${file} names no more.`);

  const indices = new Map([...new Set(names)].map((name, i) => [name, i]));
  const merged = names.map((name) => indices.get(name)!);
  const used = new Set(rows.map(({ classId }) => merged[classId]));
  const categories = [...indices].map(([name, i]) => ({ name, hasObjects: used.has(i) }));
  const categoryOf = findByName(categories, labels);

  const isUnnamed = labels.every((label, id) => label === String(id));
  const isAsLong = names.length === labels.length;
  const renamed = names.flatMap((name, id) =>
    labels[id] === undefined || loosely(name) === loosely(labels[id])
      ? []
      : `${name} as ${labels[id]}`,
  );
  // Lists in one order that differ only in some words, as "motorbike" and "motorcycle", are one list.
  const isReworded =
    (isAsLong || isOptional) &&
    renamed.length > 0 &&
    (isUnnamed || [...categoryOf].every(([id, category]) => merged[id] === category));
  if (categoryOf.size > 0 && (origin === 'list' || !isReworded))
    return { categories: [...indices.keys()], categoryOf, merged, namesFrom: file, warnings: [] };

  const isSameList = isUnnamed ? isAsLong || labels.length === 0 : origin !== 'list' && isAsLong;
  if (!isSameList && !isOptional) throw noNameMatches(file, categories, labels);
  const warning = isUnnamed
    ? `The model does not name its classes, so they were matched by number with those of ${file}.`
    : `The names in ${file} are not the model's, so classes were matched by number: ${abridged(renamed, 5)}.`;
  return {
    ...byNumber([`${warning} Set labels to match them by name.`], isUnnamed ? names : labels),
    namesFrom: file,
  };
}

import { matchByName } from './categories';
import { parseDotaLines } from './dota-lines';
import { coverageOf, type LabelFolder } from './label-folder';
import type { Truth } from './truth';

export function toDotaTruth(folder: LabelFolder, labels: readonly string[]): Truth {
  const parsed = folder.texts.map((text, i) => parseDotaLines(folder.pairs[i] ?? '', text));
  const names = [...new Set(parsed.flat().map(({ name }) => name))].sort();
  const indices = new Map(names.map((name, i) => [name, i]));
  const images = folder.images.map((file, i) => ({
    file,
    objects: parsed[i]!.map(({ name, ...object }) => ({ ...object, category: indices.get(name)! })),
  }));
  const categories = names.map((name) => ({ name, hasObjects: true }));
  return {
    format: 'dota',
    annotations: folder.path,
    namesFrom: folder.path,
    categories: names,
    categoryOf: names.length > 0 ? matchByName(folder.path, categories, labels) : new Map(),
    images,
    repeated: 0,
    ...coverageOf(folder, images),
  };
}

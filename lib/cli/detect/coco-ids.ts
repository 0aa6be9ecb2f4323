// COCO results name images and classes by ids, which only an annotation file defines.
import type { Detection } from '../../base/types';
import { matchByName } from '../../eval/categories';
import { type CocoId, readCocoFile } from '../../eval/coco-file';
import { pairWithCoco } from '../../eval/pair-files';
import { badAnnotations } from '../../eval/truth';

export interface CocoIds {
  image(name: string, input: number): CocoId;
  /** Absent for a class that the annotations do not have. */
  category(detection: Detection): CocoId | undefined;
}

/** COCO's own files are named by their ids. One that two names would share, as 7 and 007, stays text. */
export function ownIds(): CocoIds {
  const used = new Set<number>();
  return {
    image(name) {
      const id = Number(name);
      if (!/^\d+$/.test(name) || !Number.isSafeInteger(id) || used.has(id)) return name;
      used.add(id);
      return id;
    },
    category: ({ classId }) => classId,
  };
}

export async function idsFrom(
  path: string,
  files: readonly string[],
  labels: readonly string[],
): Promise<CocoIds> {
  const { images, categories } = await readCocoFile(path);
  const categoryOf = matchByName(path, categories, labels);
  const pairs = pairWithCoco(
    files,
    images.map(({ name }) => name),
    path,
  );
  const unlisted = files.find((_, i) => pairs[i] === undefined);
  if (unlisted) throw badAnnotations(path, `it has no id for ${unlisted}. Leave that image out.`);
  return {
    image: (_, input) => images[pairs[input]!]!.id,
    category: ({ classId }) => categories[categoryOf.get(classId) ?? -1]?.id,
  };
}

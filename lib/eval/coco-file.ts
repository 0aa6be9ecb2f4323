// Reads and checks COCO's JSON format.
import { messageOf } from '../base/errors';
import { readTextFile } from '../base/files';
import { describe } from '../base/invalid';
import type { Size } from '../base/types';
import type { Rectangle } from '../geometry/boxes';
import type { Category } from './categories';
import { type Entry, type Need, toNumber } from './coco-fields';
import { readCocoShape } from './coco-shapes';
import { badAnnotations, type TrueObject } from './truth';
import type { ShapeName } from './types';

export type CocoId = number | string;

export interface CocoImage {
  id: CocoId;
  name: string;
  size?: Size;
  objects: TrueObject[];
}

export interface CocoFile {
  /** By id, which decides between equal scores. */
  images: CocoImage[];
  /** Categories that share a name are one, with the id that its annotations use. */
  categories: (Category & { id: CocoId })[];
}

function parse(path: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    const line = position ? `, line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw badAnnotations(
      path + line,
      `it is not JSON (${messageOf(error)}). Give COCO JSON, a data.yaml, or a folder of YOLO labels.`,
    );
  }
}

const isId = (value: unknown): boolean => typeof value === 'number' || typeof value === 'string';

/** Any other value may have no text, or that of an id. */
const keyOf = (id: unknown): string | undefined => (isId(id) ? String(id) : undefined);

const CROWD_FLAGS = new Map<unknown, boolean>([
  [false, false],
  [true, true],
  [0, false],
  [1, true],
]);

/** Only the shapes that are asked for are read, so a fault in any others does no harm. */
export function parseCocoFile(path: string, text: string, shapes?: ShapeName): CocoFile {
  const file = Object(parse(path, text)) as Entry;

  function eachOf(list: string, visit: (entry: Entry, need: Need) => void): void {
    const entries = file[list];
    if (!Array.isArray(entries))
      throw badAnnotations(path, `it has no "${list}" list, which COCO annotations need.`);
    entries.forEach((value, i) => {
      const entry = Object(value) as Entry;
      visit(entry, (field, holds, expected) => {
        if (holds) return;
        throw badAnnotations(
          `${path}, ${list}[${i}]`,
          `${field} must be ${expected}; received ${describe(entry[field])}`,
        );
      });
    });
  }

  const images = new Map<string | undefined, CocoImage>();
  eachOf('images', ({ id, file_name: name, ...sides }, need) => {
    need('id', isId(id) && !images.has(String(id)), 'a number or text that no other image has');
    need('file_name', typeof name === 'string', 'text');
    const [width, height] = [toNumber(sides.width), toNumber(sides.height)];
    const size = width > 0 && height > 0 ? { width, height } : undefined;
    images.set(String(id), { id: id as CocoId, name: name as string, size, objects: [] });
  });

  const categories: CocoFile['categories'] = [];
  const [byId, byName] = [
    new Map<string | undefined, { id: CocoId; index: number }>(),
    new Map<string, number>(),
  ];
  eachOf('categories', ({ id, name: given }, need) => {
    need('id', isId(id) && !byId.has(String(id)), 'a number or text that no other category has');
    need('name', isId(given), 'text');
    const name = String(given);
    if (!byName.has(name))
      byName.set(name, categories.push({ id: id as CocoId, name, hasObjects: false }) - 1);
    byId.set(String(id), { id: id as CocoId, index: byName.get(name)! });
  });

  eachOf('annotations', (entry, need) => {
    const { image_id, category_id, bbox, area, iscrowd } = entry;
    const [image, category] = [images.get(keyOf(image_id)), byId.get(keyOf(category_id))];
    need('image_id', !!image, "an image's id");
    need('category_id', !!category, "a category's id");
    const rectangle = (Array.isArray(bbox) ? bbox.map(toNumber) : []) as Rectangle;
    const isRectangle = rectangle.length === 4 && rectangle.every(Number.isFinite);
    need('bbox', isRectangle && rectangle[2] >= 0 && rectangle[3] >= 0, '[x, y, width, height]');
    const isCrowd = CROWD_FLAGS.get(typeof iscrowd === 'string' ? Number(iscrowd) : (iscrowd ?? 0));
    need('iscrowd', isCrowd !== undefined, '0 or 1');
    Object.assign(categories[category!.index]!, { id: category!.id, hasObjects: true });
    const shape = shapes && readCocoShape(shapes, entry, need, image!.size);
    if (shape?.kind === 'runs') image!.size = shape.size;
    image!.objects.push({
      category: category!.index,
      rectangle,
      area: toNumber(area) >= 0 ? toNumber(area) : rectangle[2] * rectangle[3],
      isCrowd: isCrowd!,
      ...(shape && { shape }),
    });
  });
  return {
    images: [...images.values()].sort((a, b) => Number(a.id > b.id) - Number(a.id < b.id)),
    categories,
  };
}

export async function readCocoFile(path: string, shapes?: ShapeName): Promise<CocoFile> {
  return parseCocoFile(path, await readTextFile('annotation file', path), shapes);
}

// Where data sets keep things. Ultralytics has images/val and labels/val, and Roboflow valid/images and valid/labels.
import { stat } from 'node:fs/promises';
import { resolve, sep } from 'node:path';

export type Split = 'train' | 'val' | 'test';

const SPLIT = /^(?:(train)(?:ing)?|(val)(?:id|idation)?|(test)(?:ing)?)(?:[-_]?\d+|-dev\d*)?$/;
const ROLE = /^(images|labels)$/i;

export const splitNamed = (name: string): Split | undefined =>
  SPLIT.exec(name.toLowerCase())?.slice(1).find(Boolean) as Split | undefined;

export const isLayoutName = (name: string): boolean => ROLE.test(name) || !!splitNamed(name);

/** What an image and its label file have in common. */
export const withoutRoles = (path: string): string =>
  path
    .split(sep)
    .filter((part, i, parts) => i === parts.length - 1 || !ROLE.test(part))
    .join(sep);

/** The split nearest to a file, and the folder that has the splits. */
export function splitOf(file: string): { split: Split; root: string } | undefined {
  const folders = withoutRoles(resolve(file)).split(sep).slice(0, -1);
  const at = folders.findLastIndex(splitNamed);
  return at < 0
    ? undefined
    : { split: splitNamed(folders[at]!)!, root: folders.slice(0, at).join(sep) };
}

function mirror(folder: string, from: string, to: string): string {
  const parts = resolve(folder).split(sep);
  const at = parts.findLastIndex((part) => part.toLowerCase() === from);
  if (at < 0) return resolve(folder);
  return parts.with(at, parts[at] === from ? to : to[0]!.toUpperCase() + to.slice(1)).join(sep);
}

/** The folder itself, if its path has no "images". */
export const labelsFolderOf = (folder: string): string => mirror(folder, 'images', 'labels');
export const imagesFolderOf = (folder: string): string => mirror(folder, 'labels', 'images');

export const isWithin = (path: string, folder: string): boolean =>
  (path + sep).startsWith(folder.endsWith(sep) ? folder : folder + sep);

export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}

export async function firstExisting(paths: readonly string[]): Promise<string | undefined> {
  for (const path of paths) if (await stat(path).catch(() => undefined)) return path;
  return undefined;
}

import { mkdir, readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { draw } from '../../api/draw';
import { identityOf, writing } from '../../base/files';
import { replaceFile } from '../../base/replace-file';
import type { ImageSource } from '../../base/types';
import { loadSharp } from '../../image/load-sharp';
import { SIGNATURE } from '../../image/render';
import type { Found } from './entry';

async function isDrawing(path: string): Promise<boolean> {
  try {
    // By its bytes, since sharp caches what it has read from a path.
    const { exif } = await loadSharp()(await readFile(path)).metadata();
    return exif?.includes(SIGNATURE) ?? false;
  } catch {
    return false;
  }
}

/** Saves drawings in a folder, replacing only drawings from earlier runs that are not inputs. */
export class Drawings {
  private constructor(
    private readonly folder: string,
    private readonly protectedFiles: Set<string | undefined>,
    private readonly maxPixels: number,
  ) {}

  static async open(
    folder: string,
    inputs: ReadonlySet<string | undefined>,
    maxPixels: number,
  ): Promise<Drawings> {
    await writing(folder, mkdir(folder, { recursive: true }));
    return new Drawings(folder, new Set(inputs), maxPixels);
  }

  async #isProtected(path: string): Promise<boolean> {
    const file = await identityOf(path);
    return file !== undefined && (this.protectedFiles.has(file) || !(await isDrawing(path)));
  }

  /** Returns the drawing's path. */
  async save(name: string, image: ImageSource, { file, detections }: Found): Promise<string> {
    const extension = /^\.(jpe?g|png)$/i.test(extname(file)) ? extname(file) : '.jpg';
    let path = join(this.folder, name + extension);
    for (let n = 2; await this.#isProtected(path); n++)
      path = join(this.folder, `${name}-${n}${extension}`);
    const format = /png/i.test(extension) ? 'png' : 'jpeg';
    const bytes = await writing(
      path,
      draw(image, detections, { format, maxPixels: this.maxPixels }),
    );
    await replaceFile(path, bytes);
    this.protectedFiles.add(await identityOf(path));
    return path;
  }
}

import { mkdir, stat, writeFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { HalfboxError, messageOf } from '../errors';
import { draw, isDrawing } from '../image/draw';
import type { Pixels } from '../image/pixels';
import type { Detection } from '../types';

/** The same for every path to one file, through links or another case. */
async function identity(path: string): Promise<string | undefined> {
  const found = await stat(path, { bigint: true }).catch(() => undefined);
  return found && `${found.dev}:${found.ino}`;
}

async function writing<T>(path: string, write: Promise<T>): Promise<T> {
  try {
    return await write;
  } catch (cause) {
    throw new HalfboxError('FILE_UNWRITABLE', `Cannot write ${path}: ${messageOf(cause)}`, {
      cause,
    });
  }
}

/** Saves drawings in a folder, replacing only drawings from earlier runs that are not inputs. */
export class Drawings {
  private constructor(
    private readonly folder: string,
    private readonly protectedFiles: Set<string | undefined>,
  ) {}

  static async open(folder: string, inputs: readonly string[]): Promise<Drawings> {
    await writing(folder, mkdir(folder, { recursive: true }));
    return new Drawings(folder, new Set(await Promise.all(inputs.map(identity))));
  }

  async #isProtected(path: string): Promise<boolean> {
    const file = await identity(path);
    return file !== undefined && (this.protectedFiles.has(file) || !(await isDrawing(path)));
  }

  /** Returns the drawing's path. */
  async save(input: string, pixels: Pixels, detections: readonly Detection[]): Promise<string> {
    const { name, ext } = parse(input);
    const extension = /^\.(jpe?g|png)$/i.test(ext) ? ext : '.jpg';
    let path = join(this.folder, name + extension);
    for (let n = 2; await this.#isProtected(path); n++) {
      path = join(this.folder, `${name}-${n}${extension}`);
    }
    const drawing = draw(pixels, detections, /png/i.test(extension) ? 'png' : 'jpeg');
    await writing(
      path,
      drawing.then((bytes) => writeFile(path, bytes)),
    );
    this.protectedFiles.add(await identity(path));
    return path;
  }
}

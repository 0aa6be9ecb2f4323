import { mkdir, readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { crop } from '../../api/crop';
import { draw } from '../../api/draw';
import { VideoWriter } from '../../api/video-writer';
import { identityOf, writing } from '../../base/files';
import { replaceFile } from '../../base/replace-file';
import type { CropOptions, DrawOptions, Frame, ImageFormat, ImageSource } from '../../base/types';
import { SIGNATURE } from '../../image/encode';
import { loadSharp } from '../../image/load-sharp';
import type { Found } from './entry';
import type { Scene } from './follower';

export interface PicturePlan {
  drawings?: { folder: string; options: DrawOptions };
  /** In place of the drawings. */
  video?: { path: string; options: DrawOptions };
  crops?: { folder: string; options: CropOptions };
}

async function isOurs(path: string): Promise<boolean> {
  try {
    // By its bytes, since sharp caches what it has read from a path.
    const { exif } = await loadSharp()(await readFile(path)).metadata();
    return exif?.includes(SIGNATURE) ?? false;
  } catch {
    return false;
  }
}

const extensionFor = (file: string): string =>
  /^\.(jpe?g|png)$/i.test(extname(file)) ? extname(file) : '.jpg';

const formatOf = (extension: string): ImageFormat => (/png/i.test(extension) ? 'png' : 'jpeg');

/** A label comes from the model's file, so only its letters and digits may reach a path. */
const toNamePart = (label: string): string =>
  [...label.replace(/[^\p{L}\p{M}\p{N}]+/gu, '-')].slice(0, 24).join('');

/** Saves drawings and crops, replacing only those from earlier runs that are not inputs. */
export class Pictures {
  #writer: VideoWriter | undefined;

  private constructor(
    private readonly plan: PicturePlan,
    private readonly protectedFiles: Set<string | undefined>,
  ) {}

  static async open(plan: PicturePlan, inputs: ReadonlySet<string | undefined>): Promise<Pictures> {
    for (const folder of [plan.drawings?.folder, plan.crops?.folder])
      if (folder) await writing(folder, mkdir(folder, { recursive: true }));
    return new Pictures(plan, new Set(inputs));
  }

  async #isProtected(path: string): Promise<boolean> {
    const file = await identityOf(path);
    return file !== undefined && (this.protectedFiles.has(file) || !(await isOurs(path)));
  }

  async #write(
    folder: string,
    name: string,
    extension: string,
    make: () => Promise<Uint8Array> | Uint8Array,
  ): Promise<string> {
    let path = join(folder, name + extension);
    for (let n = 2; await this.#isProtected(path); n++)
      path = join(folder, `${name}-${n}${extension}`);
    await replaceFile(path, await writing(path, Promise.resolve(make())));
    this.protectedFiles.add(await identityOf(path));
    return path;
  }

  /** A failure here concerns every later frame too. */
  async addToVideo(
    frame: ImageSource,
    found: Found,
    { detections, guides }: Scene = found,
  ): Promise<void> {
    const { video } = this.plan;
    if (!video) return;
    // The detections bring their trails with them.
    this.#writer ??= new VideoWriter(video.path, { ...video.options, trails: false });
    await this.#writer.write(frame as Frame, detections, { guides });
  }

  /** Returns the path of the video, if one was written. */
  async close(): Promise<string | undefined> {
    await this.#writer?.close();
    return this.#writer && this.plan.video?.path;
  }

  /** Adds their paths to the entry. */
  async save(name: string, image: ImageSource, found: Found, scene: Scene = found): Promise<void> {
    const { drawings, crops } = this.plan;
    const { file, detections } = found;
    if (drawings) {
      const extension = extensionFor(file);
      found.drawing = await this.#write(drawings.folder, name, extension, () =>
        draw(image, scene.detections, {
          ...drawings.options,
          guides: scene.guides,
          format: formatOf(extension),
        }),
      );
    }
    if (crops) {
      const extension = crops.options.cutOut ? '.png' : extensionFor(file);
      const options = { ...crops.options, format: formatOf(extension) };
      const files = detections.length > 0 ? await crop(image, detections, options) : [];
      found.crops = [];
      for (const [i, bytes] of files.entries()) {
        const stem = `${name}_${i}_${toNamePart(detections[i]!.label)}`;
        found.crops.push(await this.#write(crops.folder, stem, extension, () => bytes));
      }
    }
  }
}

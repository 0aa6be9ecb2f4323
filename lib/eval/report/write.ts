import { access, constants, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { draw } from '../../api/draw';
import { throwIfAborted } from '../../base/abort';
import { writing } from '../../base/files';
import { replaceFile } from '../../base/replace-file';
import { loadSharp } from '../../image/load-sharp';
import type { ReportData, Runs } from './data';
import { toHtml } from './html';

const PHOTO_SIDE = 1200;

/** Gives the page's path. It comes before the run, so that a bad place does not cost the results. */
export async function preparePlace(place: string): Promise<string> {
  const path = /\.html?$/i.test(place) ? place : join(place, 'report.html');
  await writing(path, mkdir(dirname(path), { recursive: true }));
  await writing(path, access(dirname(path), constants.W_OK));
  return path;
}

/** Drawing nothing on it gives the image upright, from any format that the detector reads. */
async function toPhoto(file: string, maxPixels: number | undefined): Promise<string> {
  const bytes = await loadSharp()(await draw(file, [], { maxPixels }), { limitInputPixels: false })
    .resize(PHOTO_SIDE, PHOTO_SIDE, { fit: 'inside', withoutEnlargement: true })
    .jpeg({ quality: 75 })
    .toBuffer();
  return `data:image/jpeg;base64,${bytes.toString('base64')}`;
}

export async function writeReport(
  path: string,
  runs: Runs,
  { maxPixels, signal }: { maxPixels?: number; signal?: AbortSignal },
): Promise<void> {
  const worst = runs.results.flatMap(({ analysis }) => analysis?.worstImages ?? []);
  const photos: ReportData['photos'] = [];
  for (const file of new Set(worst.map((image) => image.file))) {
    // The page says which image is gone, and still shows its boxes.
    photos.push([file, await toPhoto(file, maxPixels).catch(() => null)]);
    throwIfAborted(signal);
  }
  await replaceFile(path, await toHtml({ ...runs, photos }));
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { runOnce } from '../base/run-once';
import type { DownloadOptions } from '../base/types';
import { locateOnHub } from './location';

const downloading = new Map<string, Promise<unknown>>();

/** The path of a Hub model's copy. Once that is there, the network is not asked again. */
export async function fetchModel(name: string, { onDownload }: DownloadOptions): Promise<string> {
  const model = locateOnHub(name);
  const path = join(model.folder, model.path);
  if (!downloading.has(path) && !existsSync(path)) {
    const work = runOnce(join(__dirname, 'worker.js'), { workerData: model }, onDownload);
    downloading.set(
      path,
      work.finally(() => downloading.delete(path)),
    );
  }
  await downloading.get(path);
  return path;
}

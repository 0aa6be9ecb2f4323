// Callers that want the same model share one download.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { throwIfAborted, unlessAborted } from '../base/abort';
import { warnOnceOfFailure } from '../base/callback-warning';
import { HalfboxError } from '../base/errors';
import { runOnce } from '../base/run-once';
import type { DownloadOptions, DownloadProgress } from '../base/types';
import { newClaim, take } from './claim';
import { offlineVariable } from './environment';
import { type HubModel, locateOnHub } from './location';

export interface FetchOptions extends DownloadOptions {
  /** Stops the wait, and the download too if no other caller waits for it. */
  signal?: AbortSignal;
}

type Listener = (progress: DownloadProgress) => void;

interface Download {
  done: Promise<void>;
  /** One for each caller that waits. */
  listeners: Set<Listener>;
  latest?: DownloadProgress;
  cancel(): void;
}

const downloads = new Map<string, Download>();

function start(model: HubModel, path: string): Download {
  const controller = new AbortController();
  const claim = newClaim();
  const report: Listener = (progress) => {
    download.latest = progress;
    for (const listener of download.listeners) listener(progress);
  };
  const options = { workerData: { model, claim } };
  const download: Download = {
    done: runOnce(join(__dirname, 'worker.js'), options, report, controller.signal),
    listeners: new Set(),
    cancel: () => take(claim) && controller.abort(),
  };
  downloads.set(path, download);
  return download;
}

/** A fault in a progress display is no reason to lose a download, let alone the process. */
function toListener({ onDownload, signal }: FetchOptions): Listener {
  const warn = warnOnceOfFailure('onDownload');
  return (progress) =>
    void Promise.resolve()
      .then(() => (signal?.aborted ? undefined : onDownload?.({ ...progress })))
      .catch(warn);
}

/** The path of a Hub model's copy. Once that is there, the network is not asked again. */
export async function fetchModel(name: string, options: FetchOptions): Promise<string> {
  throwIfAborted(options.signal);
  const model = locateOnHub(name);
  const path = join(model.folder, model.path);
  if (existsSync(path)) return path;
  const offline = offlineVariable();
  if (offline) {
    const message = `${name} is not at ${path}, and ${offline} forbids downloading it.`;
    throw new HalfboxError('DOWNLOAD_FAILED', `${message} Load it once without that variable.`);
  }
  const download = downloads.get(path) ?? start(model, path);
  const listener = toListener(options);
  download.listeners.add(listener);
  if (download.latest) listener(download.latest);
  try {
    await unlessAborted(download.done, options.signal);
    return path;
  } finally {
    download.listeners.delete(listener);
    if (download.listeners.size === 0) {
      downloads.delete(path);
      download.cancel();
    }
  }
}

// One file into memory, over a connection that may fail, stall or break.
import type { DownloadProgress } from '../base/types';
import { stallSeconds } from './environment';
import type { HubModel } from './location';
import { PartialFile, type SizeLimit } from './partial-file';
import { type Connection, fileUrl, request } from './request';
import { statusFailure, withRetries } from './retry';

export type Report = (progress: DownloadProgress) => void;

export interface FetchedFile {
  /** Left out for a file that is absent or forbidden, which the Hub does not always tell apart. */
  bytes?: Uint8Array;
  isGated?: boolean;
  commit: string | undefined;
}

const REPORT_MS = 100;

/** Aborts the work if it goes too long without calling `heard`, and ends its requests after it. */
async function unlessStalled<T>(
  work: (signal: AbortSignal, heard: () => void) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const seconds = stallSeconds();
  const reason = `nothing arrived for ${seconds} seconds, the limit that HF_HUB_DOWNLOAD_TIMEOUT sets`;
  const timer = setTimeout(() => controller.abort(new Error(reason)), 1000 * seconds);
  try {
    return await work(controller.signal, () => timer.refresh());
  } finally {
    clearTimeout(timer);
    controller.abort();
  }
}

export function fetchFile(
  connection: Connection,
  model: HubModel,
  path: string,
  limit: SizeLimit,
  report?: Report,
): Promise<FetchedFile> {
  const name = `${path} from ${model.repo}`;
  const url = fileUrl(model, path);
  let file: PartialFile | undefined;
  let reported = -Infinity;

  async function attempt(signal: AbortSignal, heard: () => void): Promise<FetchedFile> {
    const range = file?.rangeHeaders() ?? {};
    const { response, commit } = await request(connection, url, range, signal);
    const { status, headers } = response;
    heard();
    if ([401, 403, 404].includes(status))
      return { commit, isGated: headers.get('x-error-code') === 'GatedRepo' };
    const isResumed = file?.isContinuedBy(response);
    if ('range' in range && !isResumed && [206, 412, 416].includes(status)) {
      file = undefined;
      throw new Error('it changed during the download');
    }
    if (status !== 200 && status !== 206) throw statusFailure(response);
    if (!file || !isResumed) file = new PartialFile(name, limit, response);

    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      heard();
      file.append(chunk);
      const { loaded, size = loaded } = file;
      if (loaded === size || performance.now() < reported + REPORT_MS) continue;
      reported = performance.now();
      report?.({ file: path, loaded, total: size });
    }
    const { bytes, loaded, size = loaded } = file;
    if (loaded < size) throw new Error(`it ended after ${loaded} of ${size} bytes`);
    report?.({ file: path, loaded, total: size });
    return { bytes, commit };
  }

  return withRetries(
    name,
    () => unlessStalled(attempt),
    () => file?.loaded ?? 0,
  );
}

// Everything arrives in memory before anything is written, so that even a killed process leaves no
// half of a download. The model is written last, and so marks the rest as complete.
import { mkdir } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { downloadFile, HubApiError } from '@huggingface/hub';
import { HalfboxError, messageOf } from '../base/errors';
import { writeWhole } from '../base/files';
import type { DownloadProgress } from '../base/types';
import { CONFIG_FILES } from '../families/transformers-config';
import { decodeModel } from '../onnx/io/decode';
import { weightLocations } from '../onnx/io/external-weights';
import { checkModelSize } from '../onnx/io/limits';
import { type HubModel, staysInside } from './location';

type Report = (progress: DownloadProgress) => void;

const REPORT_MS = 100;

/** The client insists on an ETag, which nothing here uses and which some mirrors leave out. */
const fetchWithEtag: typeof fetch = async (url, init) => {
  const response = await fetch(url, init);
  if (!response.ok || response.headers.has('etag')) return response;
  const headers = [...response.headers, ['etag', 'none'] as [string, string]];
  return new Response(response.body, { status: response.status, headers });
};

async function receive(file: string, blob: Blob, report: Report): Promise<Uint8Array> {
  const bytes = new Uint8Array(blob.size);
  let [loaded, reported] = [0, -Infinity];
  for await (const chunk of blob.stream() as AsyncIterable<Uint8Array>) {
    bytes.set(chunk, loaded);
    loaded += chunk.length;
    if (loaded < bytes.length && performance.now() < reported + REPORT_MS) continue;
    reported = performance.now();
    report({ file, loaded, total: bytes.length });
  }
  if (loaded < bytes.length) throw new Error(`it ended after ${loaded} of ${bytes.length} bytes`);
  return bytes;
}

/** Gives nothing for a file that is absent or forbidden, which the Hub does not always tell apart. */
async function fetchFile(
  model: HubModel,
  path: string,
  report: Report,
): Promise<Uint8Array | undefined> {
  const { HF_ENDPOINT, HF_TOKEN } = process.env;
  const { repo, revision } = model;
  try {
    const hubUrl = HF_ENDPOINT?.replace(/\/$/, '') || undefined;
    const blob = await downloadFile({
      repo,
      revision,
      path,
      hubUrl,
      fetch: fetchWithEtag,
      accessToken: HF_TOKEN || undefined,
    });
    if (blob && path === model.path) checkModelSize(blob.size);
    return blob ? await receive(path, blob, report) : undefined;
  } catch (error) {
    if (error instanceof HalfboxError) throw error;
    if (error instanceof HubApiError && [401, 403, 404].includes(error.statusCode))
      return undefined;
    const reason = messageOf((error as Error).cause ?? error);
    throw new HalfboxError(
      'DOWNLOAD_FAILED',
      `Cannot download ${path} from ${repo}: ${reason}. Check the connection, and try again.`,
    );
  }
}

export async function download(model: HubModel, report: Report): Promise<void> {
  const required = async (path: string): Promise<Uint8Array> => {
    const bytes = staysInside(path) && (await fetchFile(model, path, report));
    if (bytes) return bytes;
    const message = `Hugging Face has no ${path} in ${model.repo} at ${model.revision}.`;
    throw new HalfboxError(
      'FILE_NOT_FOUND',
      `${message} Check the name, or set HF_TOKEN for a private model.`,
    );
  };
  const bytes = await required(model.path);
  const files = new Map<string, Uint8Array | undefined>();
  const folder = posix.dirname(model.path);
  for (const location of weightLocations(await decodeModel(bytes))) {
    const path = posix.join(folder, location);
    files.set(path, await required(path));
  }
  for (const each of posix.basename(folder) === 'onnx'
    ? [folder, posix.dirname(folder)]
    : [folder]) {
    for (const path of CONFIG_FILES.map((name) => posix.join(each, name))) {
      files.set(path, await fetchFile(model, path, () => undefined));
    }
  }
  files.delete(model.path);
  for (const [path, contents] of files.set(model.path, bytes)) {
    if (!contents) continue;
    const target = join(model.folder, path);
    // A folder that cannot be made shows as the file that cannot be written.
    await mkdir(dirname(target), { recursive: true }).catch(() => undefined);
    await writeWhole(target, contents);
  }
}

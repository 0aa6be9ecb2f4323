// Everything arrives in memory before anything is written, so that even a killed process leaves no
// half of a download. The model is written last, and so marks the rest as complete.
import { mkdir } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { HalfboxError } from '../base/errors';
import { replaceFile } from '../base/replace-file';
import { CONFIG_FILES } from '../families/transformers-config';
import { decodeModel } from '../onnx/io/decode';
import { weightLocations } from '../onnx/io/external-weights';
import { MAX_MODEL_BYTES } from '../onnx/io/limits';
import { type FetchedFile, fetchFile, type Report } from './fetch-file';
import { type HubModel, staysInside } from './location';
import type { SizeLimit } from './partial-file';
import { proxyDispatcher } from './proxy';
import type { Connection } from './request';
import { findToken } from './token';

/** By their paths in the repository, in the order in which to write them. */
type Files = Map<string, FetchedFile>;
type FoundFile = FetchedFile & { bytes: Uint8Array };

const MODEL_LIMIT = { bytes: MAX_MODEL_BYTES, of: 'a model' };
/** That of ImageNet-21k, with all of its labels, takes about 2 MB. */
const CONFIG_LIMIT = { bytes: 16 * 2 ** 20, of: 'a configuration' };
/** Node 20's largest array. */
const MAX_WEIGHTS_FILE_BYTES = 2 ** 32;
const MAX_WEIGHTS_BYTES = 2 ** 34;

function weightsLimit(received: number): SizeLimit {
  const left = MAX_WEIGHTS_BYTES - received;
  return left < MAX_WEIGHTS_FILE_BYTES
    ? { bytes: left, of: 'the rest of the weights' }
    : { bytes: MAX_WEIGHTS_FILE_BYTES, of: 'a weights file' };
}

function notFound(model: HubModel, path: string, { token }: Connection, isGated = false): Error {
  const fault = isGated
    ? `${model.repo} is gated. Accept its terms on its page at Hugging Face, and`
    : `Hugging Face has no ${path} in ${model.repo} at ${model.revision}. ` +
      'Check the name. If the model is private,';
  const remedy = token
    ? `check that the token in ${token.source} is valid and may read it.`
    : 'set HF_TOKEN or run "hf auth login".';
  return new HalfboxError('FILE_NOT_FOUND', `${fault} ${remedy}`);
}

async function fetchAll(connection: Connection, model: HubModel, report: Report): Promise<Files> {
  const required = async (path: string, limit: SizeLimit): Promise<FoundFile> => {
    const file = staysInside(path)
      ? await fetchFile(connection, model, path, limit, report)
      : undefined;
    if (file?.bytes) return { bytes: file.bytes, commit: file.commit };
    throw notFound(model, path, connection, file?.isGated);
  };
  const main = await required(model.path, MODEL_LIMIT);
  const files: Files = new Map();
  const folder = posix.dirname(model.path);
  let received = 0;
  for (const location of weightLocations(await decodeModel(main.bytes))) {
    const path = posix.join(folder, location);
    if (files.has(path) || path === model.path) continue;
    const weights = await required(path, weightsLimit(received));
    received += weights.bytes.length;
    files.set(path, weights);
  }
  const folders = posix.basename(folder) === 'onnx' ? [folder, posix.dirname(folder)] : [folder];
  for (const path of folders.flatMap((each) =>
    CONFIG_FILES.map((name) => posix.join(each, name)),
  )) {
    if (files.has(path) || path === model.path) continue;
    files.set(path, await fetchFile(connection, model, path, CONFIG_LIMIT));
  }
  return files.set(model.path, main);
}

const isOneCommit = (files: Files): boolean =>
  new Set([...files.values()].flatMap(({ bytes, commit }) => (bytes && commit) ?? [])).size <= 1;

export async function download(model: HubModel, report: Report): Promise<Files> {
  const connection = { dispatcher: proxyDispatcher(), token: await findToken() };
  // A push during the download could pair a model with the weights or labels of another.
  for (let tries = 0; tries < 2; tries++) {
    const files = await fetchAll(connection, model, report);
    if (isOneCommit(files)) return files;
  }
  throw new HalfboxError(
    'DOWNLOAD_FAILED',
    `${model.repo} changed during the download. Try again, or name a commit as the revision.`,
  );
}

export async function store(model: HubModel, files: Files): Promise<void> {
  for (const [path, { bytes }] of files) {
    if (!bytes) continue;
    const target = join(model.folder, path);
    // A folder that cannot be made shows as the file that cannot be written.
    await mkdir(dirname(target), { recursive: true }).catch(() => undefined);
    await replaceFile(target, bytes);
  }
}

import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { HalfboxError } from '../../base/errors';
import { readError } from '../../base/files';
import type { Model } from '../ir';
import { decodeModel } from './decode';
import {
  type ExternalWeights,
  type GivenFiles,
  inlineExternalWeights,
  type WeightsRead,
} from './external-weights';
import { checkModelSize } from './limits';

/** An absolute path, or bytes that nothing else uses, with any folder that they were read from. */
export type Source =
  | string
  | { path: string; files: GivenFiles }
  | { bytes: Uint8Array; folder?: string; files?: GivenFiles };

export interface ModelFile {
  model: Model;
  bytes: Uint8Array;
  folder: string | undefined;
  weights: ExternalWeights;
}

async function readWithinLimit(path: string): Promise<Uint8Array> {
  try {
    const file = await open(path);
    try {
      checkModelSize((await file.stat()).size);
      return await file.readFile();
    } finally {
      await file.close();
    }
  } catch (cause) {
    throw cause instanceof HalfboxError ? cause : readError('model', path, cause);
  }
}

export async function readModel(
  source: Source,
  onWeights?: (read: WeightsRead) => void,
): Promise<ModelFile> {
  const given = typeof source === 'string' ? { path: source, files: [] } : source;
  const { bytes, ...origin } =
    'path' in given
      ? { ...given, bytes: await readWithinLimit(given.path), folder: dirname(given.path) }
      : given;
  const { folder } = origin;
  const model = await decodeModel(bytes);
  const weights = await inlineExternalWeights(model, bytes.length, origin, onWeights);
  return { model, bytes, folder, weights };
}

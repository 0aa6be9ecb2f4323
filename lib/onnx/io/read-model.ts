import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { HalfboxError } from '../../base/errors';
import { readError } from '../../base/files';
import type { Model } from '../ir';
import { decodeModel } from './decode';
import { type ExternalWeights, inlineExternalWeights, type WeightsRead } from './external-weights';
import { checkModelSize } from './limits';

/** An absolute path, or bytes that nothing else uses, with any folder that they were read from. */
export type Source = string | { bytes: Uint8Array; folder?: string };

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
  const { bytes, folder } =
    typeof source === 'string'
      ? { bytes: await readWithinLimit(source), folder: dirname(source) }
      : source;
  const model = await decodeModel(bytes);
  const path = typeof source === 'string' ? source : undefined;
  const weights = await inlineExternalWeights(model, bytes.length, { folder, path }, onWeights);
  return { model, bytes, folder, weights };
}

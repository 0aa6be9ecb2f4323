// The `externalData` option: weights files that are given as bytes.
import { isAnyArrayBuffer, isUint8Array } from 'node:util/types';
import * as v from 'valibot';
import { copyBytes } from '../base/copy-bytes';
import { readUserFile, toPath } from '../base/files';
import { check, fields, list, string } from '../base/schemas';

type Contents = string | Uint8Array | ArrayBufferLike;

const FILES = list(
  fields({
    path: string,
    data: v.custom<Contents>(
      (data) => typeof data === 'string' || isUint8Array(data) || isAnyArrayBuffer(data),
      'a Uint8Array, an ArrayBuffer or a path',
    ),
  }),
);

function toPrivateBytes(data: Contents): Promise<Uint8Array> {
  if (typeof data === 'string') return readUserFile('weights file', toPath('externalData', data));
  return copyBytes(isUint8Array(data) ? data : new Uint8Array(data));
}

/** Gives private copies, by the paths that the model has for them. */
export async function readExternalData(given: unknown): Promise<[string, Uint8Array][]> {
  return Promise.all(
    check('externalData', FILES, given ?? []).map(
      async ({ path, data }): Promise<[string, Uint8Array]> => [path, await toPrivateBytes(data)],
    ),
  );
}

import { open, realpath, stat } from 'node:fs/promises';
import { dirname, isAbsolute, join, normalize, relative, sep } from 'node:path';
import { HalfboxError } from '../../base/errors';
import { readError } from '../../base/files';
import { describe } from '../../base/invalid';
import type { Model } from '../ir';
import { MAX_INLINED_BYTES } from './limits';
import { dropUnreadExternalWeights, findReferences, type Reference } from './weight-references';

export function weightLocations(model: Model): Set<string> {
  dropUnreadExternalWeights(model);
  return new Set(findReferences(model).map(({ location }) => location));
}

const isInside = (folder: string, path: string): boolean => {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
};

/** Weights files that came as bytes, by the paths that the model has for them. */
export type GivenFiles = [location: string, bytes: Uint8Array][];

/** Where a model was read from. Bytes alone have neither a folder nor a path. */
export interface Origin {
  folder?: string;
  path?: string;
  /** These come before any files in the folder. */
  files?: GivenFiles;
}

/** A model may come from anyone, so it must not reach files elsewhere. The runtime's rule too. */
async function resolveInside(
  { folder, path: modelPath }: Origin,
  location: string,
): Promise<string> {
  if (folder === undefined) {
    const message = `The model keeps its weights in ${describe(location)}. Give the model's path instead of its bytes.`;
    throw new HalfboxError('INVALID_ARGUMENT', message);
  }
  const path = join(folder, location);
  if (!isAbsolute(location) && isInside(folder, path)) {
    const real = await realpath(path).catch((cause: unknown) => {
      throw readError('weights file', path, cause);
    });
    // In the Hub's cache, the model and its weights are both links into one other folder.
    const homes = [
      await realpath(folder),
      ...(modelPath ? [dirname(await realpath(modelPath))] : []),
    ];
    if (homes.some((home) => isInside(home, real))) return path;
  }
  const message = `The model's weights file ${describe(location)} is outside the model's folder.`;
  throw new HalfboxError('INVALID_MODEL', `${message} Put the two side by side.`);
}

/** The parts of a weights file that a model took. */
export interface WeightsRead {
  path: string;
  size: number;
  parts: { offset: number; bytes: Uint8Array }[];
}

interface WeightsFile {
  path: string;
  size: number;
  parts: (Reference & { length: number })[];
  /** Of one that came as bytes. */
  contents?: Uint8Array;
}

async function checkFile(path: string, references: Reference[]): Promise<WeightsFile> {
  const found = await stat(path).catch((cause: unknown) => {
    throw readError('weights file', path, cause);
  });
  // Opening a pipe would wait for ever.
  if (!found.isFile()) throw readError('weights file', path, 'it is not a regular file');
  return checkParts(path, found.size, references);
}

function checkParts(path: string, size: number, references: Reference[]): WeightsFile {
  const parts = references.map((r) => ({ ...r, length: r.length ?? Math.max(size - r.offset, 0) }));
  const needed = parts.reduce((most, { offset, length }) => Math.max(most, offset + length), 0);
  if (size >= needed) return { path, size, parts };
  throw new HalfboxError(
    'INVALID_MODEL',
    `The weights file ${path} is too short: it has ${size} bytes, and the model needs ${needed}. ` +
      'Export or download it again.',
  );
}

async function readInto({ path, size, parts }: WeightsFile): Promise<WeightsRead> {
  const read: WeightsRead = { path, size, parts: [] };
  try {
    const file = await open(path);
    try {
      for (const part of parts) {
        const { offset, length } = part;
        const bytes = new Uint8Array(length);
        const { bytesRead } = await file.read(bytes, 0, length, offset);
        if (bytesRead < length) throw new Error('it became shorter while it was read');
        part.fill(bytes);
        read.parts.push({ offset, bytes });
      }
      return read;
    } finally {
      await file.close();
    }
  } catch (cause) {
    throw readError('weights file', path, cause);
  }
}

/** A copy is aligned, as a view need not be. */
function copyInto(parts: WeightsFile['parts'], contents: Uint8Array): void {
  for (const part of parts)
    part.fill(new Uint8Array(contents.subarray(part.offset, part.offset + part.length)));
}

export interface ExternalWeights {
  paths: string[];
  /** False when they are too large for one file, and stay where they are. */
  inlined: boolean;
  changedModel: boolean;
}

/** Moves weights from the files beside a model into it, so that passes can read them. */
export async function inlineExternalWeights(
  model: Model,
  modelBytes: number,
  origin: Origin,
  onRead: (read: WeightsRead) => void = () => undefined,
): Promise<ExternalWeights> {
  const dropped = dropUnreadExternalWeights(model);
  const byLocation = new Map<string, Reference[]>();
  for (const reference of findReferences(model)) {
    if (!byLocation.get(reference.location)?.push(reference))
      byLocation.set(reference.location, [reference]);
  }
  const files: WeightsFile[] = [];
  const given = new Map(origin.files?.map(([location, bytes]) => [normalize(location), bytes]));
  for (const [location, references] of byLocation) {
    const contents = given.get(normalize(location));
    files.push(
      contents
        ? { ...checkParts(location, contents.length, references), contents }
        : await checkFile(await resolveInside(origin, location), references),
    );
  }
  const total = files.flatMap(({ parts }) => parts).reduce((sum, { length }) => sum + length, 0);
  const inlined = modelBytes + total <= MAX_INLINED_BYTES || files.length === 0;
  for (const file of inlined ? files : []) {
    if (file.contents) copyInto(file.parts, file.contents);
    else onRead(await readInto(file));
  }
  return {
    paths: files.flatMap(({ path, contents }) => (contents ? [] : path)),
    inlined,
    changedModel: dropped || files.length > 0,
  };
}

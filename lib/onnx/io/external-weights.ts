import { open, stat } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { HalfboxError } from '../../base/errors';
import { readError } from '../../base/files';
import { allGraphs, elementCount, type Model, type StoredTensor } from '../ir';
import { elementSize } from '../stored-tensor';
import { MAX_INLINED_BYTES } from './limits';

interface Reference {
  tensor: StoredTensor;
  location: string;
  offset: number;
  /** Left out, the data runs to the end of the file. */
  length: number | undefined;
  replace(tensor: StoredTensor): void;
}

function toReference(tensor: StoredTensor, replace: Reference['replace']): Reference[] {
  const entries = new Map(tensor.source?.externalData.map(({ key, value }) => [key, value]));
  if (entries.size === 0) return [];
  const count = (key: string): number | undefined => {
    const text = entries.get(key);
    if (text === undefined || /^\d{1,15}$/.test(text)) return text ? Number(text) : undefined;
    const message = `The weights '${tensor.source?.name}' have an invalid ${key} in their file.`;
    throw new HalfboxError('INVALID_MODEL', `${message} Export the model again.`);
  };
  const size = elementSize(tensor.type);
  const length = count('length') || (size && size * elementCount(tensor.dims));
  const location = entries.get('location') ?? '';
  return [{ tensor, location, offset: count('offset') ?? 0, length, replace }];
}

function findReferences(model: Model): Reference[] {
  return allGraphs(model.graph).flatMap(({ initializers, nodes }) => [
    ...[...initializers].flatMap(([name, tensor]) =>
      toReference(tensor, (read) => initializers.set(name, read)),
    ),
    ...nodes.flatMap(({ attributes }) =>
      [...attributes].flatMap(([name, { kind, value }]) =>
        kind === 'tensor'
          ? toReference(value, (v) => attributes.set(name, { kind, value: v }))
          : [],
      ),
    ),
  ]);
}

export const weightLocations = (model: Model): Set<string> =>
  new Set(findReferences(model).map(({ location }) => location));

/** A model may come from anyone, so it must not name files elsewhere. The runtime's rule too. */
function resolveInside(folder: string | undefined, location: string): string {
  if (folder === undefined) {
    throw new HalfboxError(
      'INVALID_ARGUMENT',
      `The model keeps its weights in '${location}'. Give the model's path instead of its bytes.`,
    );
  }
  const path = join(folder, location);
  if (!isAbsolute(location) && relative(folder, path).split(sep)[0] !== '..') return path;
  const message = `The model's weights file '${location}' is outside the model's folder.`;
  throw new HalfboxError('INVALID_MODEL', `${message} Export it with the two side by side.`);
}

interface WeightsFile {
  path: string;
  parts: (Reference & { length: number })[];
}

async function checkFile(path: string, references: Reference[]): Promise<WeightsFile> {
  const { size } = await stat(path).catch((cause: unknown) => {
    throw readError('weights file', path, cause);
  });
  const parts = references.map((r) => ({ ...r, length: r.length ?? Math.max(size - r.offset, 0) }));
  const needed = parts.reduce((most, { offset, length }) => Math.max(most, offset + length), 0);
  if (size >= needed) return { path, parts };
  throw new HalfboxError(
    'INVALID_MODEL',
    `The weights file ${path} is too short: it has ${size} bytes, and the model needs ${needed}. ` +
      'Export or download it again.',
  );
}

async function readInto({ path, parts }: WeightsFile): Promise<void> {
  try {
    const file = await open(path);
    try {
      for (const part of parts) {
        const { tensor, offset, length } = part;
        const bytes = new Uint8Array(length);
        const { bytesRead } = await file.read(bytes, 0, length, offset);
        if (bytesRead < length) throw new Error('it became shorter while it was read');
        part.replace({ type: tensor.type, dims: tensor.dims, bytes });
      }
    } finally {
      await file.close();
    }
  } catch (cause) {
    throw readError('weights file', path, cause);
  }
}

export interface ExternalWeights {
  paths: string[];
  /** False when they are too large for one file, and stay where they are. */
  inlined: boolean;
}

/** Moves weights from the files beside a model into it, so that passes can read them. */
export async function inlineExternalWeights(
  model: Model,
  modelBytes: number,
  folder: string | undefined,
): Promise<ExternalWeights> {
  const byPath = new Map<string, Reference[]>();
  for (const reference of findReferences(model)) {
    const path = resolveInside(folder, reference.location);
    if (!byPath.get(path)?.push(reference)) byPath.set(path, [reference]);
  }
  const files: WeightsFile[] = [];
  for (const [path, references] of byPath) files.push(await checkFile(path, references));
  const total = files.flatMap(({ parts }) => parts).reduce((sum, { length }) => sum + length, 0);
  const inlined = modelBytes + total <= MAX_INLINED_BYTES || files.length === 0;
  if (inlined) for (const file of files) await readInto(file);
  return { paths: [...byPath.keys()], inlined };
}

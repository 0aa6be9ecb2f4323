// An entry's file: the length of its facts, the facts, the graph, and a checksum of those and its name.
import { open, rename, rm, utimes } from 'node:fs/promises';
import { basename } from 'node:path';
import { hashRange, newHash, SLICE, withFile } from './digest';
import { isTrusted, LIMITS } from './folder';

const LENGTH_BYTES = 4;
const CHECKSUM_BYTES = 32;

export interface Entry {
  facts: Uint8Array;
  graph: Uint8Array;
}

/** Rejects unless the file is trusted and whole. */
export function readEntry(path: string): Promise<Entry> {
  return withFile(path, async (file) => {
    const found = await file.stat();
    if (!isTrusted(found) || found.size > LIMITS.entryBytes) throw new Error(`${path} is not ours`);
    const body = Buffer.allocUnsafeSlow(found.size - CHECKSUM_BYTES);
    const hash = newHash().update(basename(path));
    await hashRange(file, [0, body.length], hash, body);
    const { buffer } = await file.read(Buffer.alloc(CHECKSUM_BYTES), { position: body.length });
    if (!hash.digest().equals(buffer)) throw new Error(`${path} is damaged`);
    // The time tells which entries to remove first. A read-only cache serves without it.
    await utimes(path, new Date(), new Date()).catch(() => undefined);
    const end = LENGTH_BYTES + body.readUInt32LE();
    return { facts: body.subarray(LENGTH_BYTES, end), graph: body.subarray(end) };
  });
}

/** Readers see all of it or nothing. It is not synced, as the checksum shows what a power cut lost. */
export async function writeEntry(path: string, { facts, graph }: Entry): Promise<void> {
  if (LENGTH_BYTES + facts.length + graph.length + CHECKSUM_BYTES > LIMITS.entryBytes) return;
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32LE(facts.length);
  const hash = newHash().update(basename(path));
  const draft = `${path}.${Math.random().toString(36).slice(2)}.tmp`;
  const file = await open(draft, 'wx', 0o600);
  try {
    for (const part of [length, facts, graph]) {
      for (let at = 0; at < part.length; at += SLICE) {
        const slice = part.subarray(at, at + SLICE);
        hash.update(slice);
        await file.appendFile(slice);
      }
    }
    await file.appendFile(hash.digest());
    await file.close();
    await rename(draft, path);
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}

import { stat } from 'node:fs/promises';

/** Changes when a file does, and is absent once it has gone. Bytes are private, and never change. */
export async function versionOf(source: string | Uint8Array): Promise<string | undefined> {
  if (typeof source !== 'string') return 'private';
  const found = await stat(source).catch(() => undefined);
  return found && `${found.size} ${found.mtimeMs}`;
}

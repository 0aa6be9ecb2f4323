import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { HalfboxError } from '../base/errors';
import { expandPath, hubHome, isOn } from './environment';

export interface Token {
  secret: string;
  /** The variable or the file, which messages name in place of the secret. */
  source: string;
  /** Saved by `hf auth login`, and so not chosen for this program. */
  isLogin: boolean;
}

const clean = (text = ''): string => text.replace(/[\r\n]/g, '').trim();

/** Any other character would make fetch fail with a message that shows the whole header. */
const fitsHeader = (secret: string): boolean => /^[ -~]+$/.test(secret);

export async function findToken(): Promise<Token | undefined> {
  for (const source of ['HF_TOKEN', 'HUGGING_FACE_HUB_TOKEN']) {
    const secret = clean(process.env[source]);
    if (fitsHeader(secret)) return { secret, source, isLogin: false };
    if (secret) {
      const message = `${source} has characters that no token has. Copy the token again.`;
      throw new HalfboxError('DOWNLOAD_FAILED', message);
    }
  }
  if (isOn('HF_HUB_DISABLE_IMPLICIT_TOKEN')) return undefined;
  const source = expandPath(process.env.HF_TOKEN_PATH || join(hubHome(), 'token'));
  // A login that cannot be read, such as another user's, must not bar public models.
  const secret = clean(await readFile(source, 'utf8').catch(() => ''));
  return fitsHeader(secret) ? { secret, source, isLogin: true } : undefined;
}

// The variables of Python's huggingface_hub, read as it reads them.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { HalfboxError } from '../base/errors';

const WINDOWS = process.platform === 'win32';
const HOME = WINDOWS ? /^~(?=$|[\\/])/ : /^~(?=$|\/)/;
const VARIABLE = WINDOWS ? /\$\w+|\$\{[^}]+\}|%[^%]+%/g : /\$\w+|\$\{[^}]+\}/g;

/** No shell has done this for a value from a Dockerfile or a .env file. Unset names stay as they are. */
export const expandPath = (path: string): string =>
  path
    .replace(HOME, () => homedir())
    .replace(VARIABLE, (written) => process.env[written.replace(/[${}%]/g, '')] ?? written);

/** As it is written, before `expandPath`. */
export function hubHome(): string {
  const { HF_HOME, XDG_CACHE_HOME } = process.env;
  return HF_HOME || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'huggingface');
}

export const isOn = (name: string): boolean =>
  /^\s*(1|on|yes|true)\s*$/i.test(process.env[name] ?? '');

/** The name of the variable that forbids downloads, if one does. */
export function offlineVariable(): string | undefined {
  const name = process.env.HF_HUB_OFFLINE ? 'HF_HUB_OFFLINE' : 'TRANSFORMERS_OFFLINE';
  return isOn(name) ? name : undefined;
}

/** How long a server may stay silent. */
export function stallSeconds(): number {
  const seconds = Number(process.env.HF_HUB_DOWNLOAD_TIMEOUT);
  // A timer of more than 24 days would fire at once.
  return seconds > 0 ? Math.min(seconds, 86_400) : 10;
}

export function toWebUrl(text: string, base?: URL): URL | undefined {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  return url && ['http:', 'https:'].includes(url.protocol) ? url : undefined;
}

/** Without a slash at its end. */
export function hubEndpoint(): string {
  const url = toWebUrl(process.env.HF_ENDPOINT || 'https://huggingface.co');
  if (url && !url.username && !url.password) return url.href.replace(/\/+$/, '');
  // The value is not shown, as it may hold a password.
  const message = 'HF_ENDPOINT must be an http: or https: URL with no user name or password.';
  throw new HalfboxError('DOWNLOAD_FAILED', `${message} Correct it, or unset it.`);
}

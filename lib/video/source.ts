// Decides what kind of thing the caller has named. Nothing else is ever taken for a URL or a device.
import { HalfboxError } from '../base/errors';
import { toPath } from '../base/files';
import { invalid } from '../base/invalid';
import { withoutSecrets } from '../base/secrets';

export interface Source {
  kind: 'file' | 'stream' | 'camera' | 'rtsp' | 'http';
  /** An absolute path, a device, or a URL that may hold a password. */
  location: string;
  /** What messages call it. */
  name: string;
}

const SCHEME = /^\s*([a-z][a-z\d+.-]+):\/\//i;
const CAMERA = /^camera:\/\/(.+)$/i;
const LINUX_CAMERA = /^\/dev\/(video\d+$|v4l\/)/;

export const isUrl = (text: string): boolean => SCHEME.test(text);

export const isCameraOrUrl = (text: string): boolean =>
  LINUX_CAMERA.test(text) || (isUrl(text) && !/^file:/i.test(text));

export const isLiveByDefault = ({ kind }: Source): boolean => kind === 'camera' || kind === 'rtsp';

/** Whether it can go away, and be opened again. */
export const canBeLost = ({ kind }: Source): boolean => kind !== 'file' && kind !== 'stream';

function toCamera(given: string, device: string): Source {
  if (['darwin', 'win32'].includes(process.platform))
    return { kind: 'camera', location: device, name: given };
  if (!/^\d+$/.test(device)) throw invalid('the camera', 'a number, as in camera://0', given);
  return { kind: 'camera', location: `/dev/video${device}`, name: given };
}

function toNetworkSource(text: string, scheme: string): Source {
  const name = withoutSecrets(text);
  const kind = (['rtsp', 'http'] as const).find((each) => [each, `${each}s`].includes(scheme));
  if (!kind) throw invalid('the URL of a video', 'rtsp, rtsps, http, https or camera', name);
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // With an unescaped ? or #, the user's name would be taken for the host.
  if (url?.hostname && (url.username || !/@/.test(url.hash)))
    return { kind, location: url.href, name };
  const remedy = 'Escape any /, ? or # in its password with encodeURIComponent.';
  throw new HalfboxError('INVALID_ARGUMENT', `${name} is not a valid URL. ${remedy}`);
}

export function toSource(given: unknown): Source {
  if (typeof given !== 'string' && !(given instanceof URL)) {
    if (Object(given) === given && Symbol.asyncIterator in (given as object))
      return { kind: 'stream', location: '', name: 'stream' };
    throw invalid('the video', 'a path, a URL or a readable stream', given);
  }
  const text = String(given);
  const scheme = SCHEME.exec(text)?.[1]!.toLowerCase();
  const [, device] = CAMERA.exec(text) ?? [];
  if (device) return toCamera(text, device);
  if (scheme && scheme !== 'file') return toNetworkSource(text, scheme);
  const path = toPath('the video', given);
  return { kind: LINUX_CAMERA.test(path) ? 'camera' : 'file', location: path, name: path };
}

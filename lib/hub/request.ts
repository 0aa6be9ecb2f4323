// One request to the Hub, with its redirects.
import { type Dispatcher, fetch, type Response } from 'undici';
import { hubEndpoint, toWebUrl } from './environment';
import type { HubModel } from './location';
import { PermanentFailure } from './retry';
import type { Token } from './token';

export interface Connection {
  dispatcher: Dispatcher;
  token: Token | undefined;
}

export interface Answer {
  response: Response;
  /** What the revision stood for. The Hub says so in its redirect, and its file servers do not. */
  commit: string | undefined;
}

const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 20;

export function fileUrl({ repo, revision }: HubModel, path: string): URL {
  const escaped = path.split('/').map(encodeURIComponent).join('/');
  return new URL(`${hubEndpoint()}/${repo}/resolve/${revision}/${escaped}`);
}

export async function request(
  { dispatcher, token }: Connection,
  first: URL,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<Answer> {
  let url = first;
  let commit: string | undefined;
  let credentials = token && { authorization: `Bearer ${token.secret}` };
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    // Dropped for good, so that another host cannot choose what is asked with the token.
    if (url.origin !== first.origin) credentials = undefined;
    const response = await fetch(url, {
      // Sizes and ranges count the bytes that are sent, so those must be the file's own.
      headers: { ...headers, ...credentials, 'accept-encoding': 'identity' },
      redirect: 'manual',
      dispatcher,
      signal,
    });
    commit ??= response.headers.get('x-repo-commit') ?? undefined;
    if (response.status === 401 && credentials && token?.isLogin) {
      // An expired login must not bar public models.
      await response.body?.cancel();
      return request({ dispatcher, token: undefined }, first, headers, signal);
    }
    const location = response.headers.get('location');
    if (!REDIRECTS.includes(response.status) || !location) return { response, commit };
    await response.body?.cancel();
    const next = toWebUrl(location, url);
    if (!next || next.username || next.password)
      throw new PermanentFailure('the server redirects to an address that is not allowed');
    url = next;
  }
  throw new PermanentFailure('the server redirects without end');
}

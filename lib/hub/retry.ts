// Which failures are worth another try, and when.
import { setTimeout } from 'node:timers/promises';
import type { Response } from 'undici';
import { codeOf, HalfboxError, messageOf } from '../base/errors';

const MAX_RETRIES = 5;
const FIRST_WAIT_SECONDS = 0.25;
const MAX_WAIT_SECONDS = 60;
const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504];

export class PermanentFailure extends Error {}

class Busy extends Error {
  constructor(
    message: string,
    readonly waitSeconds: number | undefined,
  ) {
    super(message);
  }
}

/** From Retry-After, which has seconds or a date, or else from the Hub's RateLimit. */
function requestedWait({ headers }: Response): number | undefined {
  const after =
    headers.get('retry-after') ??
    /\br=0;\s*t=(\d+)/.exec(headers.get('ratelimit') ?? '')?.[1] ??
    '';
  const seconds = /^[\d.]+$/.test(after) ? Number(after) : (Date.parse(after) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, Math.ceil(seconds));
}

/** The server's own words are left out, as they may repeat the token. */
export function statusFailure(response: Response): Error {
  const reason = `the server answered with status ${response.status}`;
  if (!TRANSIENT_STATUSES.includes(response.status)) return new PermanentFailure(reason);
  const wait = requestedWait(response);
  if (wait === undefined || wait <= MAX_WAIT_SECONDS) return new Busy(reason, wait);
  return new PermanentFailure(`${reason}, and asks for a wait of ${wait} seconds`);
}

/** fetch wraps the error of the socket or the proxy, sometimes twice. */
const rootCause = (error: unknown): unknown =>
  error instanceof Error && error.cause ? rootCause(error.cause) : error;

/** For a fault in the machine's settings, which no retry mends. */
function settingsRemedy(cause: unknown): string | undefined {
  if (/CERT|UNABLE_TO_VERIFY/.test(codeOf(cause) ?? ''))
    return "Name your network's certificate in NODE_EXTRA_CA_CERTS.";
  // undici gives the proxy's status only in its message.
  const status = /^Proxy .*\((40[37])\)/.exec(messageOf(cause))?.[1];
  return status && `The proxy answered ${status}: check its URL and password, or set NO_PROXY.`;
}

function downloadError(what: string, cause: unknown): HalfboxError {
  const reason = messageOf(cause) || codeOf(cause) || 'the connection or its proxy refused';
  const remedy = settingsRemedy(cause) ?? 'Check the connection, and try again.';
  const message = `Cannot download ${what}: ${reason.replace(/\.$/, '')}. ${remedy}`;
  return new HalfboxError('DOWNLOAD_FAILED', message);
}

/** The count of failures starts again whenever `progress` is higher than it has ever been. */
export async function withRetries<T>(
  what: string,
  attempt: () => Promise<T>,
  progress: () => number,
): Promise<T> {
  for (let retries = 0, furthest = 0; ; retries++) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof HalfboxError) throw error;
      if (progress() > furthest) [retries, furthest] = [0, progress()];
      const cause = rootCause(error);
      if (cause instanceof PermanentFailure || settingsRemedy(cause) || retries === MAX_RETRIES)
        throw downloadError(what, cause);
      const requested = cause instanceof Busy ? cause.waitSeconds : undefined;
      await setTimeout(1000 * (requested ?? FIRST_WAIT_SECONDS * 2 ** retries));
    }
  }
}

// The bytes of one version of a file, gathered from one response or several.
import type { Response } from 'undici';
import { HalfboxError } from '../base/errors';
import { PermanentFailure } from './retry';

export interface SizeLimit {
  bytes: number;
  /** Such as "a model". */
  of: string;
}

const isCompressed = ({ headers }: Response): boolean =>
  (headers.get('content-encoding') ?? 'identity') !== 'identity';

/** Where the body starts in the file, and the file's size if the server gives it. */
function extentOf(response: Response): { start: number; size: number | undefined } {
  const { status, headers } = response;
  if (status === 206) {
    const [, start, size] =
      /^bytes (\d+)-\d+\/(\d+)$/.exec(headers.get('content-range') ?? '') ?? [];
    return { start: Number(start), size: isCompressed(response) ? undefined : Number(size) };
  }
  const length = headers.get('content-length');
  return { start: 0, size: length && !isCompressed(response) ? Number(length) : undefined };
}

export class PartialFile {
  loaded = 0;
  readonly size: number | undefined;
  readonly #name: string;
  readonly #limit: SizeLimit;
  /** Only a strong one promises that two responses hold the same bytes. */
  readonly #etag: string | undefined;
  #bytes: Uint8Array = new Uint8Array();

  /** Takes the headers of a response that starts the file. */
  constructor(name: string, limit: SizeLimit, response: Response) {
    const { headers } = response;
    const { start, size } = extentOf(response);
    if (start !== 0) throw new PermanentFailure('the server sent the wrong part of it');
    // Such a body ends when the connection does, so a broken one would look complete.
    if (size === undefined && !headers.has('content-length') && !headers.has('transfer-encoding'))
      throw new PermanentFailure('the server does not give its size');
    [this.#name, this.#limit, this.size] = [name, limit, size];
    const etag = headers.get('etag');
    this.#etag = etag && !etag.startsWith('W/') ? etag : undefined;
    this.#reserve(size ?? 0);
  }

  get bytes(): Uint8Array {
    return this.#bytes.subarray(0, this.loaded);
  }

  /** The headers that ask for the rest. There are none if the file has to start again. */
  rangeHeaders(): Record<string, string> {
    if (!this.#etag || !this.size || this.loaded === 0 || this.loaded === this.size) return {};
    return { range: `bytes=${this.loaded}-${this.size - 1}`, 'if-range': this.#etag };
  }

  /** Checked here, since many servers ignore If-Range. */
  isContinuedBy(response: Response): boolean {
    const { start, size } = extentOf(response);
    const isSameFile = response.headers.get('etag') === this.#etag && size === this.size;
    return response.status === 206 && isSameFile && start === this.loaded;
  }

  append(chunk: Uint8Array): void {
    const end = this.loaded + chunk.length;
    if (end > (this.size ?? Infinity))
      throw new PermanentFailure('the server sent more than the size that it gave');
    this.#reserve(end);
    this.#bytes.set(chunk, this.loaded);
    this.loaded = end;
  }

  #reserve(needed: number): void {
    if (needed <= this.#bytes.length) return;
    const limit = this.#limit;
    if (needed > limit.bytes) {
      throw new HalfboxError(
        'MODEL_TOO_LARGE',
        `${this.#name} is past the limit of ${limit.bytes.toLocaleString('en-US')} bytes for ` +
          `${limit.of}. Check the name, or download the model yourself and give its path.`,
      );
    }
    try {
      const grown = new Uint8Array(Math.min(Math.max(needed, 2 * this.loaded), limit.bytes));
      grown.set(this.bytes);
      this.#bytes = grown;
    } catch (cause) {
      const message = `${this.#name} does not fit in memory. Download it yourself, and give its path.`;
      throw new HalfboxError('OUT_OF_MEMORY', message, { cause });
    }
  }
}

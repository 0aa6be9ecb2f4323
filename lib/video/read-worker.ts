// The thread that reads one video.
import { access } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { workerData } from 'node:worker_threads';
import type { HalfboxError } from '../base/errors';
import { readError } from '../base/files';
import type { Failure } from '../base/reply';
import { decode, type RawFrame } from './decode';
import { type Ffmpeg, ffmpegVersion, send } from './ffmpeg';
import { followLive, newest } from './live';
import type { Reading } from './read-arguments';
import { notify, serve } from './thread';

export interface ReaderSetup extends Reading {
  reconnect: boolean;
  /** Shared memory that holds the id of the running ffmpeg, or 0. */
  pid: Int32Array;
}

export type Reconnection = Failure & { seconds: number };
type Given = RawFrame & { dropped?: number };

const setup = workerData as ReaderSetup;
const stopping = new AbortController();
let current: Ffmpeg | undefined;
let announce: (ffmpeg: Ffmpeg) => void;
const started = new Promise<Ffmpeg>((resolve) => (announce = resolve));

function onStart(ffmpeg: Ffmpeg): void {
  announce((current = ffmpeg));
  Atomics.store(setup.pid, 0, ffmpeg.child.pid ?? 0);
  ffmpeg.child.on('exit', () => Atomics.store(setup.pid, 0, 0));
}

const onReconnect = ({ code, message }: HalfboxError, seconds: number): void =>
  notify({ code, message, seconds });

async function* open(): AsyncGenerator<Given, void> {
  const { kind, location, name } = setup.source;
  if (isAbsolute(location)) {
    await access(location).catch((cause: unknown) => {
      throw readError(kind === 'camera' ? kind : 'video', location, cause);
    });
  }
  const version = await ffmpegVersion(`Reading the video ${name}`);
  const run = { version, signal: stopping.signal, onStart };
  yield* setup.live
    ? newest(followLive(setup, run, setup.reconnect ? onReconnect : undefined))
    : decode(setup, run);
}

const frames = open();
let ahead: ReturnType<typeof frames.next> | undefined;

const methods = {
  /** Gives nothing at the end. */
  async next(): Promise<Given | undefined> {
    const { value } = await (ahead ?? frames.next());
    // A live frame is chosen only when it is asked for.
    ahead = setup.live ? undefined : frames.next();
    ahead?.catch(() => undefined);
    return value ?? undefined;
  },

  /** Passes on a stream's next bytes, or its end. Returns whether ffmpeg wants more. */
  async feed({ data }: { data?: Uint8Array }): Promise<boolean> {
    const ffmpeg = await started;
    if (data) return send(ffmpeg, data);
    ffmpeg.child.stdin.end();
    return false;
  },

  async stop(): Promise<void> {
    stopping.abort();
    current?.child.stdout.destroy();
    await current?.succeeded;
  },
};

export type Reader = typeof methods;

serve(methods);

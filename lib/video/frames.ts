// Gives the frames that a video's thread has read.
import { isUint8Array } from 'node:util/types';
import { onAbort, throwIfAborted } from '../base/abort';
import { warnOnceOfFailure } from '../base/callback-warning';
import { HalfboxError, messageOf } from '../base/errors';
import { invalid } from '../base/invalid';
import { toError } from '../base/reply';
import type { Frame, ReadVideoOptions, VideoSource } from '../base/types';
import { MAX_PIXELS } from '../image/pixels';
import type { Reader, ReaderSetup, Reconnection } from './read-worker';
import { canBeLost, isLiveByDefault, toSource } from './source';
import { VideoThread } from './thread';

export interface FrameOptions extends ReadVideoOptions {
  /** Told about how many frames the whole video has, or NaN. */
  onLength?: (frames: number) => void;
}

type Thread = VideoThread<Reader, Reconnection>;

const TIMEOUT_SECONDS = 15;
const SLICE = 2 ** 20;

/** An ffmpeg that waits for its source would not notice that the process has gone. */
const running = new Set<Int32Array>();

function killRunning(): void {
  for (const pid of running) {
    const id = Atomics.load(pid, 0);
    try {
      if (id > 0) process.kill(id, 'SIGKILL');
    } catch {
      // It has just ended.
    }
  }
}

async function feed(thread: Thread, stream: AsyncIterable<unknown>): Promise<void> {
  for await (const chunk of stream) {
    if (!isUint8Array(chunk)) throw invalid("a video stream's chunk", 'bytes', chunk);
    for (let start = 0; start < chunk.length; start += SLICE) {
      const data = new Uint8Array(chunk.subarray(start, start + SLICE));
      if (!(await thread.call('feed', { data }))) return;
    }
  }
}

function streamError(cause: unknown): HalfboxError {
  if (cause instanceof HalfboxError) return cause;
  const message = `Cannot read the video stream: ${messageOf(cause)}`;
  return new HalfboxError('FILE_UNREADABLE', message, { cause });
}

async function* pull(
  given: VideoSource,
  readOptions: () => FrameOptions,
  closing: AbortSignal,
): AsyncGenerator<Frame, void> {
  const [source, options] = [toSource(given), readOptions()];
  const { live = isLiveByDefault(source), fps, signal } = options;
  const reconnect = canBeLost(source) && options.reconnect !== false;
  const { timeoutSeconds = TIMEOUT_SECONDS, maxPixels = MAX_PIXELS } = options;
  throwIfAborted(signal);
  const pid = new Int32Array(new SharedArrayBuffer(4));
  const setup: ReaderSetup = { source, live, reconnect, fps, timeoutSeconds, maxPixels, pid };
  const warn = warnOnceOfFailure('onReconnect');
  const thread: Thread = new VideoThread('read-worker.js', setup, ({ seconds, ...failure }) => {
    Promise.resolve({ error: toError(failure), seconds })
      .then(options.onReconnect)
      .catch(warn);
  });
  if (running.add(pid).size === 1) process.on('exit', killRunning);

  let stopped: Promise<void> | undefined;
  async function stopNow(): Promise<void> {
    (given as { destroy?: () => void }).destroy?.();
    await thread.call('stop').catch(() => undefined);
    await thread.terminate();
    if (running.delete(pid) && running.size === 0) process.off('exit', killRunning);
  }
  const stop = (): Promise<void> => (stopped ??= stopNow());
  // The loop may be busy with a frame, or waiting for one that never comes.
  const stopListening = [signal, closing].map((each) => onAbort(each, () => void stop()));

  let streamFailure: HalfboxError | undefined;
  if (source.kind === 'stream') {
    void feed(thread, given as AsyncIterable<unknown>)
      .catch((cause: unknown) => (streamFailure = streamError(cause)))
      .then(() => thread.call('feed', {}))
      .catch(() => undefined);
  }
  try {
    for (let index = 0; ; index++) {
      const frame = await thread.call('next');
      if (!frame || stopped) break;
      const { data, width, height, time, dropped = 0, expectedFrames } = frame;
      options.onLength?.(expectedFrames);
      yield { data, width, height, channels: 3, index: (index += dropped), time, dropped };
    }
    if (streamFailure) throw streamFailure;
  } catch (error) {
    if (!stopped) throw streamFailure ?? error;
  } finally {
    stopListening.forEach((each) => each());
    await stop();
  }
  throwIfAborted(signal);
}

/** `readOptions` is called at the first frame, which is where every error comes. */
export function readFrames(
  source: VideoSource,
  readOptions: () => FrameOptions,
): AsyncGenerator<Frame, void> {
  // A stream may fail before its first frame is asked for, which must not end the process.
  (source as Partial<NodeJS.ReadableStream> | null)?.on?.('error', () => undefined);
  const closing = new AbortController();
  const frames = pull(source, readOptions, closing.signal);
  // A generator's own `return` would wait for the frame that has been asked for.
  const close = frames.return.bind(frames);
  frames.return = (value) => (closing.abort(), close(value));
  return frames;
}

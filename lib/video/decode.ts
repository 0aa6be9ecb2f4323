// One run of ffmpeg, from opening a source to its end.
import { onAbort, throwIfAborted } from '../base/abort';
import { HalfboxError } from '../base/errors';
import { scrub } from '../base/secrets';
import { checkPixelCount } from '../image/pixels';
import { type Ffmpeg, startFfmpeg } from './ffmpeg';
import type { FfmpegLog, FrameHeader } from './ffmpeg-log';
import { readRawFrames } from './raw-frames';
import { keepsSizes, readArguments, type Reading, slotOf } from './read-arguments';
import { canBeLost, type Source } from './source';

export interface RawFrame extends FrameHeader {
  data: Uint8Array;
  /** In the whole video, or NaN. */
  expectedFrames: number;
}

export interface Run {
  version: number;
  signal: AbortSignal;
  onStart: (ffmpeg: Ffmpeg) => void;
}

/** ffmpeg makes up 25 frames a second for these. */
const WITHOUT_TIMES = /^(mjpeg|mpjpeg|h264|hevc|\w+_pipe)$/;
const USUAL_RATE = 25;

export const lost = ({ name }: Source, reason: string): HalfboxError =>
  new HalfboxError('VIDEO_UNAVAILABLE', `Cannot read the video ${name}: ${reason}`);

function failureOf(source: Source, log: FfmpegLog, count: number): HalfboxError {
  const { kind, name, location } = source;
  const reason = canBeLost(source) ? scrub(log.firstError ?? '', location) : log.firstError;
  const isInvalid = (fault: string): HalfboxError =>
    new HalfboxError('INVALID_VIDEO', `The video ${name} ${fault}`);
  if (reason?.includes('not on whitelist'))
    return isInvalid('is a playlist, or in another format that is not read. Name a video itself.');
  if (canBeLost(source) && !log.format && (kind !== 'http' || !reason?.includes('Invalid data')))
    return lost(source, reason || 'it does not answer.');
  const fault =
    count > 0
      ? `is cut short or damaged, and gave ${count} frames`
      : 'has no frames that ffmpeg can read';
  const mayNeedSeeking = kind === 'stream' && count === 0 && log.format?.startsWith('mov');
  const hint = mayNeedSeeking ? ' An MP4 whose index is at its end must be given by its path.' : '';
  return isInvalid(`${fault}${reason ? `: ${reason.replace(/\.$/, '')}` : ''}.${hint}`);
}

/** Every frame once, upright and at its own size. A damaged file gives its frames, then an error. */
export async function* decode(
  reading: Reading,
  { version, signal, onStart }: Run,
): AsyncGenerator<RawFrame, void> {
  const { source, live, fps, timeoutSeconds, maxPixels } = reading;
  throwIfAborted(signal);
  const ffmpeg = startFfmpeg(readArguments(reading, version));
  const { child, log, succeeded } = ffmpeg;
  const kill = (): void => void child.kill('SIGKILL');
  const stopListening = onAbort(signal, kill);
  onStart(ffmpeg);

  let first: FrameHeader | undefined;
  async function nextHeader(): Promise<FrameHeader | undefined> {
    const header = await log.nextFrame();
    if (!header) return undefined;
    checkPixelCount(source.name, header, maxPixels);
    first ??= header;
    if (keepsSizes(version) || (header.width === first.width && header.height === first.height))
      return header;
    const message = `The video ${source.name} changes its size, which needs ffmpeg 4.4 or later.`;
    throw new HalfboxError('FFMPEG_UNAVAILABLE', `${message} Upgrade it.`);
  }

  let [isWaiting, isSilent] = [true, false];
  const watchdog = setTimeout(
    () => {
      if (!isWaiting || !canBeLost(source)) return;
      isSilent = true;
      kill();
    },
    1000 * (timeoutSeconds + (fps ? 1 / fps : 0)),
  );

  let [count, time, slot] = [0, NaN, NaN];
  try {
    for await (const frame of readRawFrames(child.stdout, nextHeader)) {
      if (live && source.kind !== 'file' && WITHOUT_TIMES.test(log.format ?? ''))
        time = performance.now() / 1000;
      else if (!Number.isNaN(frame.time)) time = frame.time;
      else time = count > 0 ? time + 1 / (log.rate || USUAL_RATE) : 0;
      // A live source is joined between key frames, and recovers from what it loses.
      if (live) log.firstError = undefined;
      if (fps && slot === (slot = slotOf(time, fps))) continue;
      isWaiting = false;
      const expectedFrames = Math.round(log.seconds * Math.min(log.rate, fps ?? Infinity));
      yield { ...frame, time, expectedFrames };
      count++;
      isWaiting = true;
      watchdog.refresh();
    }
    if ((await succeeded) && (live || log.firstError === undefined) && count > 0) return;
  } finally {
    clearTimeout(watchdog);
    stopListening();
    kill();
    await succeeded;
  }
  throwIfAborted(signal);
  if (isSilent) throw lost(source, `it gave no frame for ${timeoutSeconds} s.`);
  throw failureOf(source, log, count);
}

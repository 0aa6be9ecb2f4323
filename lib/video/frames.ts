import { execFile, spawn } from 'node:child_process';
import { access } from 'node:fs/promises';
import { promisify } from 'node:util';
import { codeOf, HalfboxError, messageOf } from '../base/errors';
import { readError, toPath } from '../base/files';
import type { RawImage } from '../base/types';
import { checkPixelCount } from '../image/pixels';
import { FfmpegLog, type FrameHeader } from './ffmpeg-log';
import { readRawFrames } from './raw-frames';

export interface VideoFrame extends RawImage {
  /** In seconds. */
  time: number;
  /** In the whole video, or NaN. */
  expectedFrames: number;
}

/** As in 501 for 5.1. A build from the development branch has no number, and counts as new. */
async function ffmpegVersion(path: string): Promise<number> {
  try {
    const { stdout } = await promisify(execFile)('ffmpeg', ['-version']);
    const [, major, minor] = /^ffmpeg version n?(\d+)\.(\d+)/.exec(stdout) ?? [];
    return major ? 100 * Number(major) + Number(minor) : Infinity;
  } catch (cause) {
    const reason = codeOf(cause) === 'ENOENT' ? 'there is none on the PATH' : messageOf(cause);
    const message = `Reading the video ${path} needs ffmpeg, but ${reason}. Install it.`;
    throw new HalfboxError('FFMPEG_UNAVAILABLE', message, { cause });
  }
}

/** Every frame once, upright and at its own size. A damaged file gives its frames, then an error. */
export async function* readVideo(
  file: string,
  maxPixels: number,
  signal: AbortSignal,
): AsyncGenerator<VideoFrame> {
  const path = toPath('the video', file);
  await access(path).catch((cause: unknown) => {
    throw readError('video', path, cause);
  });
  const version = await ffmpegVersion(path);
  const keepsSizes = version >= 404;
  const args = [
    ['-nostdin', '-hide_banner', '-nostats', '-loglevel', 'repeat+level+info'],
    // A playlist in disguise must not reach the network.
    ['-protocol_whitelist', 'file', '-i', `file:${path}`],
    // Times are logged in microseconds, as the log's seconds have only six digits.
    ['-map', '0:V:0', '-vf', 'settb=AVTB,showinfo=checksum=0'],
    // No frame is repeated, dropped or stretched to the size of the first.
    [version >= 501 ? '-fps_mode' : '-vsync', 'passthrough'],
    keepsSizes ? ['-noautoscale'] : [],
    // Copied titles would be logged again, among the frames.
    ['-map_metadata', '-1', '-map_chapters', '-1'],
    // Every other encoder keeps to the first frame's size.
    ['-f', 'rawvideo', '-c:v', 'rawvideo', '-pix_fmt', 'rgb24', '-'],
  ].flat();
  const env = { ...process.env, AV_LOG_FORCE_NOCOLOR: '1' };
  const ffmpeg = spawn('ffmpeg', args, {
    env,
    signal,
    killSignal: 'SIGKILL',
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const log = new FfmpegLog(ffmpeg.stderr);
  ffmpeg.on('error', (error) => (log.firstError ??= error.message));
  const status = new Promise((resolve) => ffmpeg.on('close', resolve));
  let first: FrameHeader | undefined;
  async function nextHeader(): Promise<FrameHeader | undefined> {
    const header = await log.nextFrame();
    if (!header) return undefined;
    checkPixelCount(path, header, maxPixels);
    first ??= header;
    if (keepsSizes || (header.width === first.width && header.height === first.height))
      return header;
    const message = `The video ${path} changes its size, which needs ffmpeg 4.4 or later. Upgrade it.`;
    throw new HalfboxError('FFMPEG_UNAVAILABLE', message);
  }
  let count = 0;
  try {
    for await (const frame of readRawFrames(ffmpeg.stdout, nextHeader)) {
      yield { ...frame, expectedFrames: log.expectedFrames };
      count++;
    }
    if ((await status) === 0 && log.firstError === undefined && count > 0) return;
  } finally {
    ffmpeg.kill('SIGKILL');
  }
  const fault =
    count > 0
      ? `is cut short or damaged, and gave ${count} frames`
      : 'has no frames that ffmpeg can read';
  throw new HalfboxError(
    'INVALID_VIDEO',
    `The video ${path} ${fault}${log.firstError ? `: ${log.firstError}` : '.'}`,
  );
}

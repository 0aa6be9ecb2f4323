import { execFile, spawn } from 'node:child_process';
import { access } from 'node:fs/promises';
import { promisify } from 'node:util';
import { codeOf, HalfboxError, messageOf } from '../base/errors';
import { readError, toPath } from '../base/files';
import type { RawImage } from '../base/types';
import { FfmpegLog } from './ffmpeg-log';
import { readPpm } from './ppm';

export interface VideoFrame extends RawImage {
  /** In seconds. */
  time: number;
  /** In the whole video, or NaN. */
  expectedFrames: number;
}

/** The flag that keeps ffmpeg from repeating or dropping frames was renamed in version 5.1. */
async function frameRateFlag(path: string): Promise<string> {
  try {
    const { stdout } = await promisify(execFile)('ffmpeg', ['-version']);
    return /^ffmpeg version n?([0-4]\.|5\.0)/.test(stdout) ? '-vsync' : '-fps_mode';
  } catch (cause) {
    const reason = codeOf(cause) === 'ENOENT' ? 'there is none on the PATH' : messageOf(cause);
    const message = `Reading the video ${path} needs ffmpeg, but ${reason}. Install it.`;
    throw new HalfboxError('FFMPEG_UNAVAILABLE', message, { cause });
  }
}

/** Every frame once, upright. A damaged file gives the frames that it has, and then an error. */
export async function* readVideo(
  file: string,
  maxPixels: number,
  signal: AbortSignal,
): AsyncGenerator<VideoFrame> {
  const path = toPath('the video', file);
  await access(path).catch((cause: unknown) => {
    throw readError('video', path, cause);
  });
  const args = [
    ['-nostdin', '-hide_banner', '-nostats', '-loglevel', 'level+info'],
    // A playlist in disguise must not reach the network.
    ['-protocol_whitelist', 'file', '-i', `file:${path}`],
    // Once their times are logged, frames are renumbered, or the muxer objects to two on one tick.
    [
      '-map',
      '0:V:0',
      '-vf',
      'showinfo=checksum=0,setpts=N/TB',
      await frameRateFlag(path),
      'passthrough',
    ],
    ['-f', 'image2pipe', '-c:v', 'ppm', '-pix_fmt', 'rgb24', '-'],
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
  let count = 0;
  try {
    for await (const frame of readPpm(ffmpeg.stdout, path, maxPixels)) {
      yield { ...frame, time: await log.nextTime(), expectedFrames: log.expectedFrames };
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

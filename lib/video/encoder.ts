// Encodes frames into a file that is playable all the while.
import { chmod, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { HalfboxError } from '../base/errors';
import { writing } from '../base/files';
import { draftIn } from '../base/replace-file';
import type { Size } from '../base/types';
import type { Canvas } from '../image/canvas';
import { type Container, containerOf, VIDEO_SIGNATURE } from './containers';
import { type Ffmpeg, ffmpegVersion, keepTimes, send, startFfmpeg, wasInterrupted } from './ffmpeg';
import { frameStart, READ_AS, streamStart } from './matroska';

/** Fast settings, since the encoder shares the cores with a network. */
const CODECS: Record<Container['codec'], string> = {
  // Without B-frames, the times in the file are those of the frames, however uneven.
  h264: '-c:v libx264 -preset veryfast -crf 21 -bf 0',
  vp9: '-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -row-mt 1 -crf 30 -b:v 0',
};

const COLOURS = '-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv';

/** The usual rates, such as 29.97, have a whole number of these in a frame. */
const TICKS_PER_SECOND = 90_000;

const isMp4 = ({ muxer }: Container): boolean => muxer === 'mp4' || muxer === 'mov';

/** Browsers play only 4:2:0, whose sides are even. A frame of another size is fitted into the first's. */
function filtersFor({ width, height }: Size): string {
  const even = (side: number): number => side + (side % 2);
  return [
    `scale=${width}:${height}:force_original_aspect_ratio=decrease,format=rgb24`,
    `pad=${even(width)}:${even(height)}:floor((${width}-iw)/2):floor((${height}-ih)/2)`,
    'scale=out_color_matrix=bt709:out_range=tv:flags=bilinear,format=yuv420p,setsar=1',
  ].join();
}

function encodeArguments(path: string, size: Size, version: number): string[] {
  const container = containerOf(path);
  const fragments = ['-movflags', 'empty_moov+default_base_moof', '-frag_duration', '1000000'];
  return [
    [...READ_AS, '-probesize', '32', '-fpsprobesize', '0', '-threads', '1', '-i', 'pipe:0'],
    ['-vf', filtersFor(size), ...keepTimes(version), '-enc_time_base', `1:${TICKS_PER_SECOND}`],
    `${CODECS[container.codec]} ${COLOURS}`.split(' '),
    // An ordinary MP4 is unreadable until its index is written, at the very end.
    isMp4(container) ? fragments : [],
    ['-metadata', `comment=${VIDEO_SIGNATURE}`, '-flush_packets', '1'],
    ['-f', container.muxer, '-y', `file:${path}`],
  ].flat();
}

/** Players seek better with one index at the start. If this fails, the fragments still play. */
async function joinFragments(path: string, { muxer }: Container): Promise<void> {
  const target = await realpath(path);
  const found = await stat(target);
  if (!found.isFile()) return;
  const draft = draftIn(dirname(target));
  const copy = ['-c', 'copy', '-movflags', 'faststart', '-f', muxer, `file:${draft}`];
  try {
    const { succeeded, log } = startFfmpeg(['-f', 'mov', '-i', `file:${target}`, ...copy]);
    if (!(await succeeded) || log.firstError) return;
    await chmod(draft, found.mode);
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}

export class Encoder {
  private constructor(
    private readonly path: string,
    private readonly ffmpeg: Ffmpeg,
  ) {}

  /** Writes the first frame. `step` is the usual time from one frame to the next. */
  static async open(path: string, first: Canvas, step: number): Promise<Encoder> {
    const version = await ffmpegVersion(`Writing the video ${path}`);
    await writing(path, writeFile(path, '', { flag: 'a' }));
    for (let mayRetry = true; ; mayRetry = false) {
      const encoder = new Encoder(path, startFfmpeg(encodeArguments(path, first, version)));
      try {
        await encoder.#send(streamStart(first, step));
        await encoder.write(first, 0);
        return encoder;
      } catch (error) {
        if (!mayRetry || !(await wasInterrupted(encoder.ffmpeg))) throw error;
      }
    }
  }

  async #failure(): Promise<HalfboxError> {
    await this.ffmpeg.succeeded;
    const reason = this.ffmpeg.log.firstError ?? 'ffmpeg was stopped.';
    const message = `Cannot write ${this.path}: ${reason}`;
    return reason.startsWith('Unknown encoder') || reason.startsWith('Unrecognized option')
      ? new HalfboxError(
          'FFMPEG_UNAVAILABLE',
          `${message} Install an ffmpeg with libx264 and libvpx.`,
        )
      : new HalfboxError('FILE_UNWRITABLE', message);
  }

  async #send(bytes: Uint8Array): Promise<void> {
    if (!(await send(this.ffmpeg, bytes))) throw await this.#failure();
  }

  async write(frame: Canvas, time: number): Promise<void> {
    await this.#send(frameStart(frame, time));
    await this.#send(frame.data);
  }

  async close(): Promise<void> {
    const { child, log, succeeded } = this.ffmpeg;
    child.stdin.end();
    if (!(await succeeded) || log.firstError) throw await this.#failure();
    const container = containerOf(this.path);
    if (isMp4(container)) await joinFragments(this.path, container).catch(() => undefined);
  }
}

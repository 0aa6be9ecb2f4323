// ffmpeg's arguments for decoding a source into raw frames.
import { availableParallelism } from 'node:os';
import { keepTimes } from './ffmpeg';
import type { Source } from './source';

export interface Reading {
  source: Source;
  live: boolean;
  fps?: number;
  timeoutSeconds: number;
  maxPixels: number;
}

/**
 * The formats that hold their own frames. ffmpeg goes by a file's contents, and would follow a
 * playlist in disguise to other files and URLs.
 */
const SELF_CONTAINED = `apng asf av1 avi dhav dirac dnxhd dv flv gif gxf h261 h263 h264 hevc ivf
  jpeg_pipe live_flv m4v matroska mjpeg mov mpeg mpegts mpegvideo mpjpeg mxf nut obu ogg png_pipe
  rm swf vc1 vvc wtv yuv4mpegpipe`.split(/\s+/);

/** Each thread of a decoder holds a frame back. */
const MOST_LIVE_THREADS = 4;

/** Many containers round times to milliseconds. */
const ROUNDING = 0.001;

/** With `fps`, the first frame in each slot is kept. */
export const slotOf = (time: number, fps: number): number => Math.floor((time + ROUNDING) * fps);

function selectFilter(fps: number): string {
  const slot = (time: string): string => `floor((${time}+${ROUNDING})*${fps})`;
  return `select='not(eq(${slot('t')},${slot('prev_selected_t')}))'`;
}

export function cameraArguments(device: string, platform: string): string[] {
  if (platform === 'win32') return ['-f', 'dshow', '-i', `video=${device}`];
  if (platform !== 'darwin') return ['-f', 'v4l2', '-i', device];
  // Few cameras have the default rate of 29.97.
  return ['-f', 'avfoundation', '-framerate', '30', '-i', `${device}:none`];
}

function inputArguments({ source, live, timeoutSeconds }: Reading, version: number): string[] {
  const { kind, location } = source;
  const through = (protocols: string): string[] => ['-protocol_whitelist', protocols];
  const formats = ['-format_whitelist', SELF_CONTAINED.join()];
  // Later than our own limit. It ends an ffmpeg that has outlived its parent.
  const timeout = String(Math.ceil(2e6 * timeoutSeconds));
  switch (kind) {
    case 'file':
      return [...(live ? ['-re'] : []), ...formats, ...through('file'), '-i', `file:${location}`];
    case 'stream':
      return [...formats, ...through('pipe'), '-i', 'pipe:0'];
    case 'camera':
      return cameraArguments(location, process.platform);
    case 'http':
      return [
        ...[...formats, ...through('http,https,httpproxy,tcp,tls')],
        ...['-rw_timeout', timeout, '-i', location],
      ];
    case 'rtsp':
      // UDP loses packets, which smears the picture.
      return [
        ...['-f', 'rtsp', '-rtsp_flags', 'prefer_tcp', '-allowed_media_types', 'video'],
        ...through('tcp,tls,rtp,udp'),
        ...[version >= 500 ? '-timeout' : '-stimeout', timeout, '-i', location],
      ];
  }
}

export const keepsSizes = (version: number): boolean => version >= 404;

export function readArguments(reading: Reading, version: number): string[] {
  const { source, live, fps } = reading;
  // These may turn out to have no times of their own, and ffmpeg would choose by made-up ones.
  const mayLackTimes = live && (source.kind === 'http' || source.kind === 'stream');
  const thinning = fps && !mayLackTimes ? [selectFilter(fps)] : [];
  const threads = String(Math.min(MOST_LIVE_THREADS, availableParallelism()));
  return [
    // By default it studies up to five seconds before it gives a frame.
    live ? ['-fpsprobesize', '0', '-analyzeduration', '500000', '-threads', threads] : [],
    inputArguments(reading, version),
    // Times are logged in microseconds, as the log's seconds have only six digits.
    ['-map', '0:V:0', '-vf', ['settb=AVTB', ...thinning, 'showinfo=checksum=0'].join()],
    keepTimes(version),
    keepsSizes(version) ? ['-noautoscale'] : [],
    // Copied titles would be logged again, among the frames.
    ['-map_metadata', '-1', '-map_chapters', '-1'],
    // Every other encoder keeps to the first frame's size.
    ['-f', 'rawvideo', '-c:v', 'rawvideo', '-pix_fmt', 'rgb24', '-threads', '1'],
    // A frame goes out in one write.
    ['-avioflags', 'direct', 'pipe:1'],
  ].flat();
}

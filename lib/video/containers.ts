// The kinds of file that can be written, by their extensions.
import { extname } from 'node:path';
import { invalid } from '../base/invalid';

export interface Container {
  muxer: 'mp4' | 'mov' | 'matroska' | 'webm';
  codec: 'h264' | 'vp9';
}

const CONTAINERS: Record<string, Container> = {
  '.mp4': { muxer: 'mp4', codec: 'h264' },
  '.m4v': { muxer: 'mp4', codec: 'h264' },
  '.mov': { muxer: 'mov', codec: 'h264' },
  '.mkv': { muxer: 'matroska', codec: 'h264' },
  '.webm': { muxer: 'webm', codec: 'vp9' },
};

/** By this the command line knows the videos that it may replace. */
export const VIDEO_SIGNATURE = 'halfbox drawing';

export function containerOf(path: string): Container {
  const container = CONTAINERS[extname(path).toLowerCase()];
  if (container) return container;
  throw invalid("the video's extension", `one of ${Object.keys(CONTAINERS).join(', ')}`, path);
}

import * as v from 'valibot';
import {
  abortSignal,
  boolean,
  callback,
  checkOptions,
  number,
  optionFields,
} from '../base/schemas';
import type { Frame, ReadVideoOptions, VideoSource } from '../base/types';
import { readFrames } from '../video/frames';
import { MAX_PIXELS_FIELD } from './options';

export const FPS_FIELD = v.optional(number(0.001, 1000));

export const READ_VIDEO_OPTIONS = optionFields({
  live: v.optional(boolean),
  fps: FPS_FIELD,
  signal: v.optional(abortSignal),
  reconnect: v.optional(boolean),
  onReconnect: v.optional(callback<NonNullable<ReadVideoOptions['onReconnect']>>()),
  timeoutSeconds: v.optional(number(0.1, 1000)),
  maxPixels: MAX_PIXELS_FIELD,
});

/** Gives upright RGB frames, through ffmpeg. Leaving the loop, or the signal, ends the reading. */
export function readVideo(
  source: VideoSource,
  options: ReadVideoOptions = {},
): AsyncGenerator<Frame, void> {
  return readFrames(source, () => checkOptions(READ_VIDEO_OPTIONS, options));
}

// What `readVideo` and `VideoWriter` take.
import type { HalfboxError } from './errors';
import type { DrawOptions } from './picture-options';

/**
 * A path, a file URL, a camera, an RTSP or HTTP URL, or the bytes of a video as they come. Node's
 * streams are typed as giving strings too, but one that does is refused.
 */
export type VideoSource = string | URL | AsyncIterable<Uint8Array | string>;

export interface ReadVideoOptions {
  /** Drops the frames that the loop is too slow for. It is the default for cameras and RTSP. */
  live?: boolean;
  /** Gives at most this many frames for each second of video, each with its own time. */
  fps?: number;
  signal?: AbortSignal;
  /** Whether a live camera or URL is opened again once it is lost. True by default. */
  reconnect?: boolean;
  /** Called when it is lost, and after each failed attempt, with the seconds until the next. */
  onReconnect?: (attempt: { error: HalfboxError; seconds: number }) => void;
  /** A camera or URL that gives no frame for this long counts as lost. 15 by default. */
  timeoutSeconds?: number;
  /** A frame with more pixels gives IMAGE_TOO_LARGE. 250 million by default. */
  maxPixels?: number;
}

export interface VideoWriterOptions extends Omit<DrawOptions, 'format'> {
  /** Spaces the frames evenly. Without it they keep their own times, or come 30 to a second. */
  fps?: number;
  /** Whether a line follows each detection that has a `trackId`. True unless `blur` is set. */
  trails?: boolean;
}

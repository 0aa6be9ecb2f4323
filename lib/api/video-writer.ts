import * as v from 'valibot';
import { HalfboxError } from '../base/errors';
import { toPath } from '../base/files';
import { invalid } from '../base/invalid';
import { boolean, check, checkOptions, number, optionFields } from '../base/schemas';
import type { Detection, DrawOptions, Frame, RawImage, VideoWriterOptions } from '../base/types';
import type { Style } from '../image/marks';
import { isRawImage, type Pixels } from '../image/pixels';
import { containerOf } from '../video/containers';
import { VideoThread } from '../video/thread';
import type { Page, Writer, WriterSetup } from '../video/write-worker';
import { checkSkeletonFits, STYLE_FIELDS } from './draw-style';
import { takeMarkedImage } from './marked-image';
import { MAX_PIXELS_FIELD } from './options';
import { FPS_FIELD } from './read-video';

const WRITER_OPTIONS = optionFields({
  fps: FPS_FIELD,
  trails: v.optional(boolean),
  maxPixels: MAX_PIXELS_FIELD,
  ...STYLE_FIELDS,
});
const FRAME_STYLE = optionFields(STYLE_FIELDS);
const TIME = v.optional(number(-1e12, 1e12));

/** Writes frames, with their detections drawn, to a file that browsers play. */
export class VideoWriter implements AsyncDisposable {
  readonly #setup: WriterSetup;
  readonly #style: Style;
  readonly #maxPixels: number;
  #thread: VideoThread<Writer> | undefined;
  /** Settles when every frame so far is with ffmpeg. Once it has failed, so does each later call. */
  #written: Promise<void> = Promise.resolve();
  #closing: Promise<void> | undefined;

  /** The extension chooses the format. The file is made, or replaced, once there are frames. */
  constructor(path: string | URL, options: VideoWriterOptions = {}) {
    if (typeof path !== 'string' && !(path instanceof URL))
      throw invalid("the video's path", 'a string or a file URL', path);
    const { fps, trails, maxPixels, ...style } = checkOptions(WRITER_OPTIONS, options);
    this.#setup = { path: toPath("the video's path", path), fps, trails: trails ?? !style.blur };
    containerOf(this.#setup.path);
    this.#style = style;
    this.#maxPixels = maxPixels;
  }

  /**
   * Draws the detections, if given, on a copy of the frame. `style` overrides the writer's own.
   * Settles when there is room for the next frame, and the frame's memory can be reused.
   */
  async write(
    frame: RawImage | Frame,
    detections: readonly Detection[] = [],
    style: Omit<DrawOptions, 'format' | 'maxPixels'> = {},
  ): Promise<void> {
    if (this.#closing)
      throw new HalfboxError('CLOSED', 'The video writer is closed. Create a new one.');
    const page = this.#take(frame, detections, style);
    const earlier = this.#written;
    // A frame that is refused fails its own call, and leaves the file as it was.
    const accepted = page.catch(() => undefined);
    this.#written = earlier.then(async () => {
      const ready = await accepted;
      if (!ready) return;
      this.#thread ??= new VideoThread('write-worker.js', this.#setup);
      await this.#thread.call('write', ready);
    });
    this.#written.catch(() => undefined);
    await Promise.all([page, earlier]);
  }

  async #take(frame: RawImage | Frame, detections: unknown, given: unknown): Promise<Page> {
    if (!isRawImage(frame)) throw invalid('the frame', 'raw pixels, as readVideo gives', frame);
    const time = check('frame.time', TIME, (frame as Partial<Frame>).time);
    const style = { ...this.#style, ...checkOptions(FRAME_STYLE, given) };
    const { input, marks } = await takeMarkedImage(frame, detections, this.#maxPixels);
    checkSkeletonFits(style, marks);
    return { ...((await input) as Pixels), time, marks, style };
  }

  /** Writes the frames already given, and finishes the file. It can be called again. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #close(): Promise<void> {
    try {
      await this.#written;
      await this.#thread?.call('close');
    } finally {
      await this.#thread?.terminate();
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

// The thread that paints and writes one video. It gets one call at a time.
import { workerData } from 'node:worker_threads';
import { type Canvas, toCanvas } from '../image/canvas';
import { layOut } from '../image/layout';
import type { Mark, Style } from '../image/marks';
import { paint } from '../image/paint/paint';
import type { Pixels } from '../image/pixels';
import { Encoder } from './encoder';
import { serve } from './thread';
import { Timeline } from './timeline';
import { Trails } from './trails';

export interface WriterSetup {
  path: string;
  fps?: number;
  trails: boolean;
}

export interface Page extends Pixels {
  time?: number;
  marks: Mark[];
  style: Style;
}

/** A first step that is shorter says nothing of the rate, by which the encoder picks its level. */
const LEAST_USUAL_STEP = 1 / 120;

const setup = workerData as WriterSetup;
const timeline = new Timeline(setup.fps);
const trails = setup.trails ? new Trails() : undefined;
/** It waits for the second frame, which tells the rate. */
let first: Canvas | undefined;
let encoder: Encoder | undefined;

async function start(canvas: Canvas): Promise<Encoder> {
  const step = setup.fps ? timeline.step : Math.max(timeline.step, LEAST_USUAL_STEP);
  const opened = await Encoder.open(setup.path, canvas, step);
  first = undefined;
  return opened;
}

const methods = {
  async write({ time, marks, style, ...pixels }: Page): Promise<void> {
    const placed = timeline.place(time);
    const canvas = toCanvas(pixels);
    await paint(canvas, layOut(trails?.follow(marks, placed) ?? marks, canvas, style));
    if (first) encoder = await start(first);
    if (encoder) await encoder.write(canvas, placed);
    else first = canvas;
  },

  async close(): Promise<void> {
    if (first) encoder = await start(first);
    await encoder?.close();
  },
};

export type Writer = typeof methods;

serve(methods);

import type { FailOnOptions, Sharp } from 'sharp';
import type { Size } from '../base/types';
import { callNative } from '../runtime/addon';
import type { Budget } from './budget';
import { loadSharp } from './load-sharp';
import { checkFileSize, type Decoded, toPixels } from './pixels';

export interface Limits {
  /** For messages. */
  name: string;
  maxPixels: number;
  budget: Budget;
  /** The factor by which a JPEG of this size may be scaled. */
  leastScale(size: Size): number;
}

interface Decoding {
  failOn: FailOnOptions;
  unlimited?: boolean;
  /** Roughly what the format takes for one channel of one pixel. */
  nanosecondsPerSample: number;
}

/** Below this, sharp decodes in full and then resizes, which saves nothing. */
const LEAST_SHRINKING = 3;
const LARGE_PIXELS = 16e6;
const NANOSECONDS_PER_ROW = 2000;
/** Bytes that the pixels do not account for are further frames, or data that inflates for nothing. */
const NANOSECONDS_PER_SURPLUS_BYTE = 200;

/** OpenCV's arithmetic, which uses no profile. The fourth byte stays, and is ignored as alpha is. */
function inksToLight(data: Uint8Array): void {
  for (let pixel = 0; pixel < data.length; pixel += 4) {
    const light = 255 - data[pixel + 3]!;
    for (let i = pixel; i < pixel + 3; i++) data[i] = light - ((data[i]! * light) >> 8);
  }
}

/** Only a copy of libvips' memory can cross threads, and sharp's would hold a large image twice. */
async function readPixels(
  decoder: Sharp,
  { width, height }: Size,
): Promise<{ data: Uint8Array; info: Size }> {
  if (width * height < LARGE_PIXELS) return decoder.toUint8Array();
  const { data, info } = await decoder.toBuffer({ resolveWithObject: true });
  return {
    data: callNative((native) => native.copyToFresh(new Uint8Array(data.length), data, true)),
    info,
  };
}

export async function decodeWithSharp(
  bytes: Uint8Array,
  limits: Limits,
  { failOn, unlimited = false, nanosecondsPerSample }: Decoding,
): Promise<Decoded> {
  // OpenCV ignores colour profiles.
  const decoder = loadSharp()(bytes, {
    autoOrient: true,
    ignoreIcc: true,
    failOn,
    unlimited,
    limitInputPixels: false,
  });
  const { format, space, channels, depth, autoOrient: original } = await decoder.metadata();
  checkFileSize(limits.name, original, limits.maxPixels);
  const { width, height } = original;
  const samples = width * height * Math.max(3, channels) * (depth === 'uchar' ? 1 : 3);
  limits.budget.expect(
    samples * nanosecondsPerSample + Math.max(width, height) * NANOSECONDS_PER_ROW,
  );
  limits.budget.expect(Math.max(0, bytes.length - samples) * NANOSECONDS_PER_SURPLUS_BYTE);
  const isCmyk = space === 'cmyk' && channels === 4;
  if (isCmyk) decoder.pipelineColourspace('cmyk').toColourspace('cmyk');
  const scale = limits.leastScale(original);
  if (format === 'jpeg' && scale * LEAST_SHRINKING <= 1) {
    decoder.resize(Math.ceil(width * scale), Math.ceil(height * scale), {
      fit: 'fill',
      kernel: 'linear',
    });
  }
  const { data, info } = await limits.budget.limit(decoder.raw(), (raw) =>
    readPixels(raw, original),
  );
  if (isCmyk) inksToLight(data);
  return { ...toPixels({ data, width: info.width, height: info.height }), original };
}

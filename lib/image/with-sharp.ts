import type { FailOnOptions, Sharp } from 'sharp';
import { HalfboxError, messageOf } from '../base/errors';
import type { Size } from '../base/types';
import { callNative } from '../runtime/addon';
import { loadSharp } from './load-sharp';
import { checkPixelCount, type Decoded, toPixels } from './pixels';
import { alone, together } from './turns';

export interface Limits {
  /** For messages. */
  name: string;
  maxPixels: number;
  /** The factor by which a JPEG of this size may be scaled. */
  leastScale(size: Size): number;
}

/** Below this, sharp decodes in full and then resizes, which saves nothing. */
const LEAST_SHRINKING = 3;
const LARGE_PIXELS = 16e6;
const END_OF_JPEG = Uint8Array.of(0xff, 0xd9);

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

async function decodeOnce(
  bytes: Uint8Array,
  limits: Limits,
  failOn: FailOnOptions,
): Promise<Decoded> {
  // OpenCV ignores colour profiles.
  const decoder = loadSharp()(bytes, {
    autoOrient: true,
    ignoreIcc: true,
    failOn,
    limitInputPixels: false,
  });
  const { format, space, channels, autoOrient: original } = await decoder.metadata();
  checkPixelCount(limits.name, original, limits.maxPixels);
  const isCmyk = space === 'cmyk' && channels === 4;
  if (isCmyk) decoder.pipelineColourspace('cmyk').toColourspace('cmyk');
  const scale = limits.leastScale(original);
  if (format === 'jpeg' && scale * LEAST_SHRINKING <= 1) {
    const [width, height] = [original.width, original.height].map((side) =>
      Math.ceil(side * scale),
    );
    decoder.resize(width, height, { fit: 'fill', kernel: 'linear' });
  }
  const { data, info } = await readPixels(decoder.raw(), original);
  if (isCmyk) inksToLight(data);
  return { ...toPixels({ data, width: info.width, height: info.height }), original };
}

/** libjpeg only warns, both of harmless faults and of missing rows, which it fills with grey. */
async function decodeFaultyJpeg(bytes: Uint8Array, limits: Limits): Promise<Decoded> {
  try {
    return await decodeOnce(bytes, limits, 'warning');
  } catch (error) {
    if (/premature end of data/.test(messageOf(error))) throw error;
  }
  // With only its end marker missing, it now gives no warning. With stray bytes, it gives no error.
  return decodeOnce(Buffer.concat([bytes, END_OF_JPEG]), limits, 'warning').catch(() =>
    decodeOnce(bytes, limits, 'error'),
  );
}

export function decodeJpeg(bytes: Uint8Array, limits: Limits): Promise<Decoded> {
  return together(() => decodeOnce(bytes, limits, 'warning')).catch((error: unknown) => {
    if (error instanceof HalfboxError) throw error;
    return alone(() => decodeFaultyJpeg(bytes, limits));
  });
}

export const decodeWithSharp = (bytes: Uint8Array, limits: Limits): Promise<Decoded> =>
  together(() => decodeOnce(bytes, limits, 'error'));

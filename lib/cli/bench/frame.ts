import type { Pixels } from '../../image/pixels';
import { seededRandom } from '../../base/random';

/** A 1080p frame of gradients and grain, for when no image is given. It shows no objects. */
export function generatedFrame(): Pixels {
  const [width, height] = [1920, 1080];
  const random = seededRandom(4);
  const data = new Uint8Array(width * height * 3).map(
    (_, i) => (i % (3 * width)) / 64 + i / (24 * width) + random() * 16,
  );
  return { data, width, height, channels: 3, stride: 3 * width, order: 'rgb' };
}

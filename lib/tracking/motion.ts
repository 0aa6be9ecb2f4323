// A Kalman filter in continuous time. The centre has a velocity, and the width and height drift.
// Both axes have the same noise, so they share their variances, and no direction is favoured.
import type { Point } from '../base/types';
import { type Shape, type Sighting, sizeOf } from './sighting';

// Standard deviations after one second, in sizes.
const POSITION_DRIFT = 0.08;
const VELOCITY_DRIFT = 0.3;
const SIZE_DRIFT = 0.15;
/** The same for the velocity, as a share of the speed: fast objects turn and brake harder. */
const AGILITY = 0.5;
/** The standard deviation of a new object's velocity, in sizes a second. */
const START_SPEED = 2.5;

/** The degrees of freedom of the errors' t distribution. Occlusion makes large errors common. */
export const TAIL = 4;

/** The change of a length, such that halving it counts as much as doubling it. */
const growth = (from: number, to: number): number => from && (2 * from * (to - from)) / (to + from);

export class Motion implements Shape {
  x: number;
  y: number;
  width: number;
  height: number;
  size: number;
  positionVariance: number;
  #vx = 0;
  #vy = 0;
  #covariance = 0;
  #velocityVariance: number;
  #sizeVariance: number;

  constructor(seen: Sighting) {
    this.x = seen.x;
    this.y = seen.y;
    this.width = seen.width;
    this.height = seen.height;
    this.size = sizeOf(seen);
    this.positionVariance = this.#centreNoise(seen);
    this.#sizeVariance = this.#sizeNoise(seen);
    this.#velocityVariance = (START_SPEED * this.size) ** 2;
  }

  /** Starts from two sightings alone, whatever the speed between them. */
  static between(earlier: Sighting, seen: Sighting, seconds: number): Motion {
    const motion = new Motion(seen);
    motion.#vx = (seen.x - earlier.x) / seconds;
    motion.#vy = (seen.y - earlier.y) / seconds;
    motion.#covariance = motion.positionVariance / seconds;
    motion.#velocityVariance = (2 * motion.positionVariance) / seconds ** 2;
    return motion;
  }

  /** In sizes a second. */
  get speed(): number {
    return Math.hypot(this.#vx, this.#vy) / this.size;
  }

  predict(seconds: number): void {
    const area = this.size ** 2;
    const squaredSpeed = this.#vx ** 2 + this.#vy ** 2;
    const drift = (VELOCITY_DRIFT ** 2 * area + AGILITY ** 2 * squaredSpeed) * seconds;
    this.x += this.#vx * seconds;
    this.y += this.#vy * seconds;
    this.positionVariance +=
      seconds * (2 * this.#covariance + POSITION_DRIFT ** 2 * area) +
      seconds ** 2 * (this.#velocityVariance + drift / 3);
    this.#covariance += seconds * (this.#velocityVariance + drift / 2);
    this.#velocityVariance += drift;
    this.#sizeVariance += SIZE_DRIFT ** 2 * area * seconds;
  }

  /** Moves with the camera. `rate` is the change of velocity for each pixel moved. */
  shift({ x, y }: Point, rate: number): void {
    this.x += x;
    this.y += y;
    this.#vx += x * rate;
    this.#vy += y * rate;
  }

  correct(seen: Sighting): void {
    const spread = this.centreSpread(seen);
    const gain = this.positionVariance / spread;
    const velocityGain = this.#covariance / spread;
    const sizeGain = this.#sizeVariance / this.#sizeSpread(seen);
    const dx = seen.x - this.x;
    const dy = seen.y - this.y;
    this.x += gain * dx;
    this.y += gain * dy;
    this.#vx += velocityGain * dx;
    this.#vy += velocityGain * dy;
    this.width += sizeGain * (seen.width - this.width);
    this.height += sizeGain * (seen.height - this.height);
    this.size = sizeOf(this);
    this.#velocityVariance -= velocityGain * this.#covariance;
    this.#covariance *= 1 - gain;
    this.positionVariance *= 1 - gain;
    this.#sizeVariance *= 1 - sizeGain;
  }

  /** The variance of the sighting's centre about the prediction. */
  centreSpread(seen: Sighting): number {
    return this.positionVariance + this.#centreNoise(seen);
  }

  /**
   * The sighting's negative log likelihood, but for a constant. `shake` is the variance of any
   * movement of the camera that the prediction lacks.
   */
  surprise(seen: Sighting, shake: number): number {
    const centreSpread = this.centreSpread(seen) + shake;
    const sizeSpread = this.#sizeSpread(seen);
    const error =
      ((seen.x - this.x) ** 2 + (seen.y - this.y) ** 2) / centreSpread +
      (growth(this.width, seen.width) ** 2 + growth(this.height, seen.height) ** 2) / sizeSpread;
    const area = this.size ** 2;
    const vagueness = Math.log((centreSpread / area) * (sizeSpread / area));
    return ((TAIL + 4) / 2) * Math.log(1 + error / TAIL) + vagueness;
  }

  #sizeSpread(seen: Sighting): number {
    return this.#sizeVariance + this.#sizeNoise(seen);
  }

  /** A centre is the mean of two edges. */
  #centreNoise({ noise }: Sighting): number {
    return (noise * this.size ** 2) / 2;
  }

  /** A width or a height is the difference of two edges. */
  #sizeNoise({ noise }: Sighting): number {
    return noise * this.size ** 2 * 2;
  }
}

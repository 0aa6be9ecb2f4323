// What single values of a proposal are, by how they answer to the logits that they read.
import type { Size } from '../../base/types';
import { type Extras, valuesPerKeypoint } from '../../onnx/detect-node';
import { type BoxReading, liesOnCell } from './decoded-boxes';
import type { HeadProbe } from './head-probe';

/** Small enough to keep a box near its cell, and changed by any arithmetic. */
export const NEUTRAL = 0.9;
export const SLACK = 0.01;
const SATURATING = 1e6;
const SAMPLES = 4;

export type Element = ReturnType<HeadProbe['at']>;

/** Both ends, and indices between them at uneven steps, which no grid's width divides. */
export function spreadOver(count: number, samples: number): number[] {
  const between = Array.from({ length: samples }, (_, i) => ((i * 0.618034) % 1) * count);
  const indices = [1, count - 2, count - 1, ...between].map(Math.floor);
  return [...new Set(indices)].filter((i) => i >= 0 && i < count).sort((a, b) => a - b);
}

/** A class may be weighted, so it need not reach 1. */
export function isScore(at: (logit: number) => Element): boolean {
  const isUpTo = (most: number, logit: number): boolean => {
    const { value } = at(logit);
    return value > -SLACK && value < most + SLACK;
  };
  // A masked class stays 0, and a softmax of equal logits gives each class the same share.
  if (Math.abs(at(NEUTRAL).value - at(0).value) < 1e-9) return isUpTo(1 / 2, 0);
  return isUpTo(0, -SATURATING) && isUpTo(1, SATURATING);
}

/** A tensor of proposals whose boxes have been read. */
export interface ReadProposals {
  at(row: number, value: number, logit: number): Element;
  rows: number;
  firstExtra: number;
  boxes: BoxReading;
  /** Of the network input. */
  size: Size;
}

type Test = (proposals: ReadProposals, row: number, extras: Extras) => boolean;

const areCoefficients: Test = (proposals, row, { count }) =>
  spreadOver(count, SAMPLES).every((i) =>
    [NEUTRAL, -2].every(
      (logit) => Math.abs(proposals.at(row, proposals.firstExtra + i, logit).value - logit) < SLACK,
    ),
  );

const areKeypoints: Test = (proposals, row, extras) => {
  const each = valuesPerKeypoint(extras);
  return spreadOver(extras.count / each, SAMPLES).every((keypoint) => {
    const first = proposals.firstExtra + keypoint * each;
    const [x, y] = [0, 1].map((axis) => proposals.at(row, first + axis, 0));
    const [cell] = x!.reads;
    return (
      !!cell &&
      liesOnCell([x!.value, y!.value], cell, proposals.boxes, proposals.size) &&
      (!extras.hasScores || isScore((logit) => proposals.at(row, first + 2, logit)))
    );
  });
};

/** An oriented box's centre is an offset from its cell, turned by the angle. */
const isAngle: Test = (proposals, row) => {
  const [angle, ...more] = proposals.at(row, proposals.firstExtra, NEUTRAL).reads;
  const { reads } = proposals.at(row, 0, NEUTRAL);
  return (
    proposals.boxes.boxFormat === 'centres' &&
    more.length === 0 &&
    reads.some(({ map, channel }) => map === angle?.map && channel === angle.channel)
  );
};

const TESTS = { coefficients: areCoefficients, keypoints: areKeypoints, angle: isAngle };

export const endsIn = (proposals: ReadProposals, extras: Extras): boolean =>
  spreadOver(proposals.rows, SAMPLES).every((row) => TESTS[extras.kind](proposals, row, extras));

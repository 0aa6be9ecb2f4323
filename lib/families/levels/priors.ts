// The square prior boxes of the small SSDs for faces.
import type { LevelsHead } from '../../base/types';
import type { Level } from '../../graph/analysis/raw-outputs';

/** Their sides, by the strides of the levels. */
// prettier-ignore
const SIDES: Record<string, number[][]> = {
  '8,16,32': [[16, 32], [64, 128], [256, 512]],
  '8,16,32,64': [[10, 16, 24], [32, 48], [64, 96], [128, 192, 256]],
};

export interface Priors {
  anchors: NonNullable<LevelsHead['anchors']>;
  /** Each level's channels, for this many values to a prior. */
  channels: (values: number) => number[];
}

export function priorsFor(levels: readonly Level[]): Priors | undefined {
  const sides = SIDES[levels.map(({ stride }) => stride).join()];
  return (
    sides && {
      anchors: sides.map((level) => level.map((side) => [side, side])),
      channels: (values) => sides.map(({ length }) => length * values),
    }
  );
}

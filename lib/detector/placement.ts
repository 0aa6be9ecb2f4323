// Where a picture goes on the network's canvas, and how boxes come back.
import type { Mapping } from '../graph/yolort/scale-back';
import type { Size } from '../types';
import type { DetectorPlan } from './plan';

export interface Placement extends Size {
  canvas: Size;
  top: number;
  left: number;
  /** From what the graph gives to the picture. */
  mapping: Mapping;
}

/** As Python's round(), which the upstream letterboxes use. */
function roundHalfToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

function chain([left, top, xScale, yScale]: Mapping, then: Mapping): Mapping {
  return [left + then[0] * xScale, top + then[1] * yScale, xScale * then[2], yScale * then[3]];
}

export function place(picture: Size, plan: DetectorPlan): Placement {
  const canvas = plan.resizesItself ? picture : plan.inputSize;
  const scale = Math.min(canvas.height / picture.height, canvas.width / picture.width);
  const [x, y] = (['width', 'height'] as const).map((side) => {
    const length = Math.max(1, roundHalfToEven(picture[side] * scale));
    const start = Math.floor((canvas[side] - length) / 2);
    const unrounded = (canvas[side] - picture[side] * scale) / 2;
    return { length, start, undone: plan.recipe.undoPadding === 'rounded' ? start : unrounded };
  });
  return {
    canvas,
    top: y!.start,
    left: x!.start,
    width: x!.length,
    height: y!.length,
    mapping: chain(plan.graphMapping, [x!.undone, y!.undone, scale, scale]),
  };
}

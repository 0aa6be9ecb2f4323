// What is known at load of a feature map's batch, height and width.
import { keepsExtent, spanOf, type Window } from '../analysis/window';

export interface Extent {
  /** The value that these features derive from. Those with one source have one batch. */
  source: string;
  /** What has changed the sides since. The same steps give the same sides, whatever those are. */
  steps: string;
  batch?: number;
  sides?: readonly number[];
}

export const unknownExtent = (source: string): Extent => ({ source, steps: '' });

export const areSame = (a: Extent, b: Extent): boolean =>
  a.source === b.source &&
  (a.sides && b.sides ? a.sides.join() === b.sides.join() : a.steps === b.steps);

export function extentAfter(window: Window, extent: Extent): Extent {
  if (keepsExtent(window)) return extent;
  const added = window.padding + window.endPadding - spanOf(window);
  const sides = extent.sides?.map((length) => Math.floor((length + added) / window.stride) + 1);
  return {
    ...extent,
    steps: `${extent.steps} ${added}/${window.stride}`,
    sides: sides?.every((length) => length > 0) ? sides : undefined,
  };
}

export const doubled = (extent: Extent): Extent => ({
  ...extent,
  steps: `${extent.steps} doubled`,
  sides: extent.sides?.map((length) => 2 * length),
});

export const onePixel = (extent: Extent): Extent => ({ ...extent, steps: 'pixel', sides: [1, 1] });

/** Of a sum or a product, which repeats any axis of length 1 to fit the other operand. */
export function broadcastExtent(a: Extent, b: Extent, result: string): Extent {
  if (a.source !== b.source) return unknownExtent(result);
  if (areSame(a, b) || b.sides?.join() === '1,1') return a;
  return a.sides?.join() === '1,1' ? b : { source: a.source, steps: result, batch: a.batch };
}

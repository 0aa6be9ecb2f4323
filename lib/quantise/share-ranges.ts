// Gives a quantisation to each value that is rounded. A Concat is free where its inputs share one,
// and otherwise they are rounded a second time.
import type { Quantisation } from '../graph/nchwc/features';
import type { Layer } from './layers';
import { hullOf, type Range, toQuantisation } from './ranges';

/** Rounding twice adds about as much error as steps that are this much coarser. */
const MOST_COARSENING = 1.4;

interface Group {
  names: string[];
  range: Range;
  /** The narrowest range that any of its values would have by itself. */
  narrowest: number;
}

const widthOf = ({ low, high }: Range): number => high - low;

export function shareRanges(
  layers: readonly Layer[],
  ownRange: (name: string) => Range,
): Map<string, Quantisation> {
  const groups = new Map<string, Group>();
  const groupOf = (name: string): Group => {
    const range = ownRange(name);
    if (!groups.has(name)) groups.set(name, { names: [name], range, narrowest: widthOf(range) });
    return groups.get(name)!;
  };
  const join = (group: Group, names: readonly string[]): void => {
    group.names.push(...names);
    for (const name of names) groups.set(name, group);
  };

  const inputs = new Map(layers.map(({ input, sources }) => [input, sources]));
  const allSources = [...inputs.values()].flat();
  for (const [input, sources] of inputs) {
    if (sources.length === 1) {
      join(groupOf(sources[0]!), [input]);
      continue;
    }
    const joined = groupOf(input);
    for (const source of sources) {
      if (allSources.indexOf(source) === allSources.lastIndexOf(source)) {
        join(joined, [source]);
        continue;
      }
      const own = groupOf(source);
      const range = hullOf(own.range, joined.range);
      const narrowest = Math.min(own.narrowest, joined.narrowest);
      if (own !== joined && widthOf(range) <= MOST_COARSENING * narrowest)
        join(Object.assign(joined, { range, narrowest }), own.names);
    }
  }
  return new Map([...groups].map(([name, { range }]) => [name, toQuantisation(range)]));
}

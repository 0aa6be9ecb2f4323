// From the user's selection options to the values that the graph is fed.
import { HalfboxError } from '../base/errors';
import { describe, invalid } from '../base/invalid';
import type { SelectionOptions } from '../base/types';
import type { DetectorPlan } from '../compile/plan';
import type { Selection } from '../tasks/selection';

export interface ResolvedSelection extends Selection {
  /** Absent keeps every class. */
  classIds?: number[];
}

function idsOf(wanted: number | string, labels: readonly string[]): number[] {
  const count = labels.length || 2 ** 31;
  if (typeof wanted === 'number' && Number.isInteger(wanted) && wanted >= 0 && wanted < count) {
    return [wanted];
  }
  const ids = labels.flatMap((label, id) => (label === wanted ? [id] : []));
  if (ids.length > 0) return ids;
  throw invalid('a class', `an id below ${count} or one of the labels ${describe(labels)}`, wanted);
}

export function resolveSelection(
  plan: DetectorPlan,
  base: ResolvedSelection,
  { classes, ...given }: SelectionOptions,
): ResolvedSelection {
  for (const name of plan.unchangeable) {
    if (given[name] === undefined || given[name] === plan.defaults[name]) continue;
    throw new HalfboxError(
      'UNSUPPORTED_OPTION',
      `${name} cannot be ${describe(given[name])}: this model's own nodes decide it. Leave it out.`,
    );
  }
  const { mostDetections = Infinity } = plan;
  const { maxDetections = 0 } = given;
  if (maxDetections > mostDetections && maxDetections !== plan.defaults.maxDetections) {
    throw new HalfboxError(
      'UNSUPPORTED_OPTION',
      `maxDetections cannot be ${maxDetections}: this model's own nodes may stop at ${mostDetections}. Lower it, or leave it out.`,
    );
  }
  const classIds = classes?.flatMap((wanted) => idsOf(wanted, plan.labels)) ?? base.classIds;
  return { ...base, ...given, classIds };
}

// From the user's selection options to the values that the graph is fed.
import { definedOnly } from '../base/defined';
import { HalfboxError } from '../base/errors';
import type { SelectionOptions } from '../base/types';
import {
  checkBoolean,
  checkLimit,
  checkNumber,
  describe,
  invalid,
  optional,
} from '../base/validate';
import type { DetectorPlan } from '../compile/plan';
import type { Selection } from '../tasks/selection';

export interface ResolvedSelection extends Selection {
  /** Absent keeps every class. */
  classIds?: number[];
}

/** Returns a copy with only the options that are given. */
export function checkSelection(options: SelectionOptions): SelectionOptions {
  const classes: unknown = options.classes;
  if (classes !== undefined && !Array.isArray(classes)) {
    throw invalid('classes', 'an array of ids or labels', classes);
  }
  return definedOnly({
    scoreThreshold: optional(checkNumber, 'scoreThreshold', options.scoreThreshold, 0, 1),
    iouThreshold: optional(checkNumber, 'iouThreshold', options.iouThreshold, 0, 1),
    maxDetections: optional(checkLimit, 'maxDetections', options.maxDetections),
    classAgnostic: optional(checkBoolean, 'classAgnostic', options.classAgnostic),
    multiLabel: optional(checkBoolean, 'multiLabel', options.multiLabel),
    classes: options.classes?.slice(),
  });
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
  const classIds = classes?.flatMap((wanted) => idsOf(wanted, plan.labels)) ?? base.classIds;
  return { ...base, ...given, classIds };
}

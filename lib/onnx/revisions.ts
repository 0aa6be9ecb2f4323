// What the opsets that are newer than some supported runtime's changed.
//
// revisions.json has, for each operator and each such opset that revised it, the element types and
// attributes that were added. It has null where the operator is new, or its meaning changed.
import revisions from './revisions.json';

export interface Additions {
  types: number[];
  attributes: string[];
}

export const NEWEST_KNOWN_OPSET = revisions.newestOpset;

const OPERATORS = new Map<string, Record<string, Additions | null>>(
  Object.entries(revisions.operators),
);

/** The revisions of a standard operator after one opset, up to and with another. */
export function revisionsBetween(op: string, from: number, to: number): (Additions | null)[] {
  return Object.entries(OPERATORS.get(op) ?? {})
    .filter(([since]) => Number(since) > from && Number(since) <= to)
    .map(([, additions]) => additions);
}

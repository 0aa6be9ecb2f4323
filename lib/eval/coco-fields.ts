// What the readers of a COCO file's entries share.
export type Entry = Record<string, unknown>;

/** Refuses the entry, with its place and the field's value, unless the condition holds. */
export type Need = (field: string, holds: boolean, expected: string) => void;

/** Some tools write numbers in quotes. */
export const toNumber = (value: unknown): number =>
  typeof value === 'number' || (typeof value === 'string' && value.trim()) ? Number(value) : NaN;

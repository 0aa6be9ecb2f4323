// The parts of the valibot schemas that check options. Each message says what was expected.
import * as v from 'valibot';
import { definedOnly } from './defined';
import { describe, invalid } from './invalid';
import { warnerOfUnknown } from './unknown-options';

export const MAX_INPUT_SIDE = 16384;

type Schema<T> = v.GenericSchema<unknown, T>;

export function number(min = -Infinity, max = Infinity): Schema<number> {
  const expected = min === -Infinity ? 'a number' : `a number from ${min} to ${max}`;
  return v.pipe(v.number(expected), v.minValue(min, expected), v.maxValue(max, expected));
}

export function integer(min: number, max = 2 ** 31 - 1): Schema<number> {
  const expected = `a whole number from ${min} to ${max}`;
  return v.pipe(
    v.number(expected),
    v.integer(expected),
    v.minValue(min, expected),
    v.maxValue(max, expected),
  );
}

const COUNT = 'a whole number from 0 up, or Infinity';

/** A count where Infinity means no limit. */
export const countLimit: Schema<number> = v.pipe(
  v.number(COUNT),
  v.check((value) => value >= 0 && Math.floor(value) === value, COUNT),
  v.toMaxValue<number, number>(Number.MAX_SAFE_INTEGER),
);

export const oneOf = (choices: readonly unknown[]): string =>
  `one of ${choices.map(describe).join(', ')}`;

export const choice = <const T extends string | number>(choices: readonly T[]): Schema<T> =>
  v.picklist(choices, oneOf(choices));

export const boolean = v.boolean('true or false');
export const string = v.string('a string');
export const list = <T>(item: Schema<T>): Schema<T[]> => v.array(item, 'an array');

export const callback = <T extends (...args: never[]) => unknown>(): Schema<T> =>
  v.custom<T>((value) => typeof value === 'function', 'a function');

/** By shape and not by class, as a signal may come from another realm. */
export const abortSignal = v.custom<AbortSignal>(
  (value) => typeof (value as Partial<AbortSignal> | null)?.addEventListener === 'function',
  'an AbortSignal',
);

/** valibot's own objects would let an array pass. */
export const object = v.custom<Record<string, unknown>>(
  (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
  'an object',
);

type Fields<Entries extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Entries, undefined>>;

/** Gives a copy with the known fields, and without those that are undefined. */
export function fields<Entries extends v.ObjectEntries>(entries: Entries): Schema<Fields<Entries>> {
  const keys = Object.keys(entries);
  return v.pipe(
    object,
    // With every key present, a missing field gets its own message, and a getter is read once.
    v.transform((given) => Object.fromEntries(keys.map((key) => [key, given[key]]))),
    v.object(entries) as v.GenericSchema<Record<string, unknown>, Fields<Entries>>,
    v.transform((checked) => definedOnly(checked) as Fields<Entries>),
  );
}

/** The same, where an unknown field gives a warning. `others` are known, and checked elsewhere. */
export function optionFields<Entries extends v.ObjectEntries>(
  entries: Entries,
  others: readonly string[] = [],
): Schema<Fields<Entries>> {
  const warn = warnerOfUnknown([...Object.keys(entries), ...others]);
  return v.pipe(
    object,
    v.transform((given) => (warn(given), given)),
    fields(entries) as v.GenericSchema<Record<string, unknown>, Fields<Entries>>,
  );
}

/** The same, where a misspelt field must be an error. */
export function strictFields<Entries extends v.ObjectEntries>(
  entries: Entries,
): Schema<Fields<Entries>> {
  return v.pipe(
    object,
    v.transform(definedOnly<Record<string, unknown>>),
    v.record(choice(Object.keys(entries)) as v.GenericSchema<string>, v.unknown()),
    fields(entries) as v.GenericSchema<Record<string, unknown>, Fields<Entries>>,
  );
}

export const inputSide = integer(1, MAX_INPUT_SIDE);
export const inputSizeSchema = fields({ width: inputSide, height: inputSide });

/** One number for each colour. */
export const triple = v.pipe(
  v.array(v.pipe(v.number('a number'), v.finite('a finite number')), 'three numbers'),
  v.length(3, 'three numbers'),
);

function parse<T>(schema: Schema<T>, value: unknown, nameOf: (keys: unknown[]) => string): T {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const [{ path = [], message, input }] = result.issues;
  const last = path.at(-1);
  const keys = path.map(({ key }) => key);
  const isKey = last?.origin === 'key';
  const received = last && !isKey ? last.value : input;
  throw invalid(
    isKey ? `a field of ${nameOf(keys.slice(0, -1))}` : nameOf(keys),
    message,
    received,
  );
}

/** Throws INVALID_ARGUMENT for the first fault. */
export const check = <T>(name: string, schema: Schema<T>, value: unknown): T =>
  parse(schema, value, (keys) => [name, ...keys].join('.'));

/** The same for an argument of options, whose fields go by their own names. */
export const checkOptions = <T>(schema: Schema<T>, options: unknown): T =>
  parse(schema, options, (keys) => keys.join('.') || 'options');

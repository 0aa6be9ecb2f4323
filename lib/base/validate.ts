import { inspect } from 'node:util';
import { HalfboxError } from './errors';
import type { Size } from './types';

const MAX_INPUT_SIDE = 16384;

export function describe(value: unknown): string {
  return inspect(value, {
    depth: 0,
    maxArrayLength: 6,
    maxStringLength: 80,
    breakLength: Infinity,
  });
}

export function invalid(name: string, expected: string, received: unknown): HalfboxError {
  const message = `${name} must be ${expected}; received ${describe(received)}`;
  return new HalfboxError('INVALID_ARGUMENT', message);
}

export function checkObject(name: string, value: unknown): void {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw invalid(name, 'an object', value);
  }
}

export function checkNumber(name: string, value: unknown, min = -Infinity, max = Infinity): number {
  if (typeof value === 'number' && value >= min && value <= max) return value;
  throw invalid(name, min === -Infinity ? 'a number' : `a number from ${min} to ${max}`, value);
}

export function checkInteger(name: string, value: unknown, min: number, max = 2 ** 31 - 1): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) {
    return value;
  }
  throw invalid(name, `a whole number from ${min} to ${max}`, value);
}

/** A count where Infinity means no limit. */
export function checkLimit(name: string, value: unknown): number {
  if (typeof value === 'number' && value >= 0 && Math.floor(value) === value) {
    return Math.min(value, Number.MAX_SAFE_INTEGER);
  }
  throw invalid(name, 'a whole number from 0 up, or Infinity', value);
}

export function checkChoice<const T>(name: string, value: unknown, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  throw invalid(name, `one of ${choices.map(describe).join(', ')}`, value);
}

export function checkBoolean(name: string, value: unknown): boolean {
  return checkChoice(name, value, [true, false]);
}

export function checkString(name: string, value: unknown): string {
  if (typeof value === 'string') return value;
  throw invalid(name, 'a string', value);
}

export function checkSize(name: string, size: unknown): Size {
  checkObject(name, size);
  const { width, height } = size as Size;
  return {
    width: checkInteger(`${name}.width`, width, 1, MAX_INPUT_SIDE),
    height: checkInteger(`${name}.height`, height, 1, MAX_INPUT_SIDE),
  };
}

/** One number for each colour. */
export function checkTriple(name: string, value: unknown): number[] {
  const isTriple = Array.isArray(value) && value.length === 3;
  if (isTriple && Array.from(value).every(Number.isFinite)) return Array.from(value as number[]);
  throw invalid(name, 'three numbers', value);
}

/** Checks an option that may be left out. */
export function optional<Rest extends unknown[], T>(
  check: (name: string, value: unknown, ...rest: Rest) => T,
  name: string,
  value: unknown,
  ...rest: Rest
): T | undefined {
  return value === undefined ? undefined : check(name, value, ...rest);
}

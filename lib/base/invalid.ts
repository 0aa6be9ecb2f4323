import { inspect } from 'node:util';
import { HalfboxError } from './errors';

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

// What a model's file and its configuration say meets the limits that the options meet.
import { HalfboxError } from '../base/errors';
import { MAX_INPUT_SIDE } from '../base/schemas';
import type { Size } from '../base/types';

export const MAX_CLASSES = 100_000;

export const isInputSide = (side: number): boolean =>
  Number.isInteger(side) && side >= 1 && side <= MAX_INPUT_SIDE;

/** `subject` says where the size comes from. A side that is left out is dynamic. */
export function checkInputSize(subject: string, size: Partial<Size>, remedy: string): void {
  const { width, height } = size;
  if (isInputSide(width ?? 1) && isInputSide(height ?? 1)) return;
  const found = `${subject} is ${width ?? '?'} × ${height ?? '?'}`;
  const limit = `a side must be from 1 to ${MAX_INPUT_SIDE} pixels`;
  throw new HalfboxError('UNSUPPORTED_MODEL', `${found}, and ${limit}. ${remedy}`);
}

export function checkClassCount(classes: number | undefined): void {
  if (classes === undefined || !(classes > MAX_CLASSES)) return;
  const message = `The model's head has ${classes} classes, and the limit is ${MAX_CLASSES}.`;
  throw new HalfboxError('UNSUPPORTED_MODEL', `${message} Check its family and its shapes.`);
}

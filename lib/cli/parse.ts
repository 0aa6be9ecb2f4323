// Parsers for the values of flags. Ranges are checked by the options that they set.
import { InvalidArgumentError } from 'commander';
import type { Size } from '../base/types';

export function parseNumber(text: string): number {
  const value = text.trim() === '' ? NaN : Number(text);
  if (Number.isNaN(value)) throw new InvalidArgumentError('Give a number, such as 0.5 or 10.');
  return value;
}

export function parseClasses(text: string): (number | string)[] {
  return text.split(',').map((item) => (/^\s*\d+\s*$/.test(item) ? Number(item) : item.trim()));
}

export function parseSize(text: string): Size {
  const [, width, height = width] = /^(\d+)(?:x(\d+))?$/.exec(text) ?? [];
  if (!width) throw new InvalidArgumentError('Give a side or width x height, such as 640x384.');
  return { width: Number(width), height: Number(height) };
}

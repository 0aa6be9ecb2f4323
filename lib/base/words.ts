import { printable } from './printable';

export const counted = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;

/** The first few, for a person. */
export function abridged(items: readonly string[], shown: number): string {
  const rest = items.length > shown ? `, and ${items.length - shown} more` : '';
  return items.slice(0, shown).map(printable).join(', ') + rest;
}

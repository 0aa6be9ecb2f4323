import type * as Levenshtein from 'fastest-levenshtein';
import { describe } from './invalid';

/** A program that makes up its keys must not fill the log or the memory. */
const MOST_WARNINGS = 100;

/** Returns a check that warns once of each other key. It cannot throw, as released programs pass some. */
export function warnerOfUnknown(known: readonly string[]): (options: object) => void {
  const seen = new Set(known);
  return (options) => {
    for (const key of Object.keys(options)) {
      const isNew = !seen.has(key) && seen.size < known.length + MOST_WARNINGS;
      if (!isNew || (options as Record<string, unknown>)[key] === undefined) continue;
      seen.add(key);
      // eslint-disable-next-line @typescript-eslint/no-require-imports -- only a mistake needs it
      const { closest } = require('fastest-levenshtein') as typeof Levenshtein;
      const nearest = describe(closest(key.slice(0, 64), known));
      process.emitWarning(
        `halfbox ignores the unknown option ${describe(key)}. The nearest valid one is ${nearest}.`,
        {
          code: 'HALFBOX_UNKNOWN_OPTION',
        },
      );
    }
  };
}

// Exporters store class names as Python's text for a dict or a list: {0: 'person', 1: "it's"}.
// That is neither JSON nor YAML, whose escapes differ. JSON is accepted too.
import { MAX_CLASSES } from './limits';

// Without a bound, a long enough name overflows the stack of the regular expression.
const STRING = String.raw`'(?:[^'\\]|\\.){0,65536}'|"(?:[^"\\]|\\.){0,65536}"`;
const ENTRY = String.raw`\s*(?:(\d+|'\d+'|"\d+")\s*:\s*)?(${STRING}|-?\d+)\s*(?:,\s*|$)`;
const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|.)/gs;
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };

function unquote(literal: string): string {
  if (!/^['"]/.test(literal)) return literal;
  return literal.slice(1, -1).replace(ESCAPE, (_, code: string) => {
    if (code.length > 1) return String.fromCodePoint(parseInt(code.slice(1), 16));
    return CONTROLS[code] ?? code;
  });
}

/** Returns the names by id, with a number for any id left out; or nothing for any other text. */
export function parseNames(text: string | undefined): string[] | undefined {
  const literal = text?.trim() ?? '';
  const isDict = literal.startsWith('{') && literal.endsWith('}');
  if (!isDict && !(literal.startsWith('[') && literal.endsWith(']'))) return undefined;

  const body = literal.slice(1, -1);
  const entry = new RegExp(ENTRY, 'sy');
  const names: (string | undefined)[] = [];
  while (entry.lastIndex < body.length) {
    const [, key, value] = entry.exec(body) ?? [];
    const id = key === undefined ? names.length : Number(unquote(key));
    if (value === undefined || isDict !== (key !== undefined) || id >= MAX_CLASSES)
      return undefined;
    names[id] = unquote(value);
  }
  return names.length > 0 ? Array.from(names, (name, id) => name ?? String(id)) : undefined;
}

/** For "{0: ['nose', 'tail']}". A class whose list cannot be read has none. */
export function parseNameLists(text = ''): (string[] | undefined)[] {
  const entry = new RegExp(
    String.raw`['"]?(\d{1,4})['"]?\s*:\s*(\[(?:\s*(?:${STRING})\s*,?){0,4096}\s*\])\s*,?\s*`,
    'sy',
  );
  const lists: (string[] | undefined)[] = [];
  entry.lastIndex = text.indexOf('{') + 1;
  for (let found; (found = entry.exec(text));) lists[Number(found[1])] = parseNames(found[2]);
  return Array.from(lists);
}

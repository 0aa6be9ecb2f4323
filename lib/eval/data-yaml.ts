// Ultralytics' description of a data set. Its `download` field holds a script or a URL, and is never read.
import { Lexer, parse, Parser, YAMLParseError } from 'yaml';
import { messageOf } from '../base/errors';
import { readTextFile } from '../base/files';
import { describe } from '../base/invalid';
import type { Split } from './layout';
import { badAnnotations } from './truth';

const MOST_CHARACTERS = 2_000_000;
const MOST_DEPTH = 64;
const MOST_CLASSES = 100_000;

export interface DataYaml {
  file: string;
  /** Its `path`, as written. */
  root?: string;
  /** Folders of images, or text files that list them, as written. */
  splits: Record<Split, string[]>;
  /** By class id, with '' for an id that has none. */
  names?: string[];
  /** How many numbers follow the box in a line of pose labels. */
  keypointValues?: number;
  /** 2, or 3 where each keypoint has a flag. */
  valuesPerKeypoint?: number;
  /** Unchecked, as most models have no use for them. */
  keypointSigmas?: number[];
  warnings: string[];
}

export const isYaml = (path: string): boolean => /\.ya?ml$/i.test(path);

const isText = (value: unknown): value is string => typeof value === 'string';
const isCount = (value: unknown): boolean =>
  isText(value) && /^\d+$/.test(value) && Number(value) <= MOST_CLASSES;

/** The library recurses, and V8 ends the process if the stack runs out while it compiles a pattern. */
function isTooDeep(text: string): boolean {
  const parser = new Parser();
  for (const token of new Lexer().lex(text)) {
    Array.from(parser.next(token));
    if (parser.stack.length > MOST_DEPTH) return true;
  }
  return false;
}

function toFields(file: string, saved: string): Map<unknown, unknown> {
  if (saved.length > MOST_CHARACTERS)
    throw badAnnotations(file, 'it is over 2 MB, which is too long for a data.yaml.');
  // The library knows no lone CR, and text from a web page has no-break spaces.
  const text = saved.replace(/\r(?!\n)/g, '\n').replaceAll('\u00a0', ' ');
  if (isTooDeep(text)) throw badAnnotations(file, `it is nested over ${MOST_DEPTH} levels deep.`);
  let fields: unknown;
  try {
    // Every value stays text, so classes named "no" and "007" keep their names. As in Python, a key may repeat.
    fields = parse(text, {
      schema: 'failsafe',
      merge: true,
      uniqueKeys: false,
      mapAsMap: true,
      logLevel: 'error',
    });
  } catch (error) {
    const line = error instanceof YAMLParseError ? error.linePos?.[0].line : undefined;
    const reason = messageOf(error).split(/ at line |\n/)[0]!;
    throw badAnnotations(
      line ? `${file}, line ${line}` : file,
      `it is not YAML (${reason.slice(0, 200)}).`,
    );
  }
  if (fields instanceof Map) return fields;
  throw badAnnotations(file, 'it has no fields. A data.yaml has "val" and "names".');
}

export function parseDataYaml(file: string, text: string): DataYaml {
  const fields = toFields(file, text);
  function field<T>(
    key: string,
    expected: string,
    read: (value: unknown) => T | false,
  ): T | undefined {
    const value = fields.get(key) ?? '';
    if (isText(value) && /^(|~|null|none)$/i.test(value)) return undefined;
    const result = read(value);
    if (result !== false) return result;
    throw badAnnotations(file, `${key} must be ${expected}; received ${describe(value)}`);
  }
  const paths = (key: string): string[] | undefined =>
    field(key, 'a path or a list of paths', (value) => {
      const list = [value].flat();
      return list.every(isText) && list;
    });

  const names = field('names', 'a list of names, or ids from 0 with a name each', (value) => {
    if (Array.isArray(value)) return value.length > 0 && value.every(isText) && value;
    if (!(value instanceof Map) || value.size === 0) return false;
    const byId: string[] = [];
    for (const [id, name] of value as Map<unknown, unknown>) {
      if (!isCount(id) || !isText(name)) return false;
      byId[Number(id)] = name;
    }
    return Array.from(byId, (name: string | undefined) => name ?? '');
  });
  const count = field('nc', 'a whole number', (value) => isCount(value) && Number(value));
  const splits = {
    train: paths('train') ?? [],
    val: paths('val') ?? paths('valid') ?? paths('validation') ?? [],
    test: paths('test') ?? [],
  };
  const shape = field('kpt_shape', 'the number of keypoints, and 2 or 3', (value) => {
    const isShape = Array.isArray(value) && value.length === 2 && value.every(isCount);
    return isShape && [2, 3].includes(Number(value[1])) && value.map(Number);
  });
  const [keypointValues, valuesPerKeypoint] = [shape && shape[0]! * shape[1]!, shape?.[1]];
  const keypointSigmas = field('kpt_oks_sigmas', 'numbers', (value) =>
    [value].flat(2).map((each) => (isText(each) ? Number(each) : NaN)),
  );
  if ((names ?? count ?? keypointValues) === undefined && splits.val.length === 0)
    throw badAnnotations(file, 'it has neither "val" nor "names", so it describes no data set.');
  const warnings: string[] = [];
  if (names && count !== undefined && count !== names.length)
    warnings.push(`${file} says nc: ${count}, but has ${names.length} in names, which were used.`);
  if (!names) warnings.push(`${file} has no names, so it says nothing of what the classes are.`);
  const root = field('path', 'a path', (value) => isText(value) && value);
  return { file, root, splits, names, keypointValues, valuesPerKeypoint, keypointSigmas, warnings };
}

export async function readDataYaml(file: string): Promise<DataYaml> {
  return parseDataYaml(file, await readTextFile('data set file', file));
}

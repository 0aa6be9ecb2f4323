// The config.json and preprocessor_config.json that Hugging Face's transformers saves with a model.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { HalfboxError, messageOf } from '../base/errors';
import { decodeText, readError } from '../base/files';
import { invalid } from '../base/invalid';
import {
  check,
  inputSide,
  inputSizeSchema,
  integer,
  number,
  object,
  string,
  triple,
} from '../base/schemas';
import type { Preprocessing } from '../geometry/preprocessing';

const MODEL_CONFIG = 'config.json';
const PREPROCESSOR_CONFIG = 'preprocessor_config.json';
export const CONFIG_FILES = [MODEL_CONFIG, PREPROCESSOR_CONFIG];

type Fields = Record<string, unknown>;

export interface TransformersConfig {
  modelType?: string;
  labels?: string[];
  queries?: number;
}

/** Returns nothing if the file is not there. The Hub keeps ONNX files one folder further down. */
function readConfig<T>(
  folder: string | undefined,
  name: string,
  read: (fields: Fields) => T,
): T | undefined {
  if (folder === undefined) return undefined;
  const folders = basename(folder) === 'onnx' ? [folder, dirname(folder)] : [folder];
  const path = folders.map((each) => join(each, name)).find((each) => existsSync(each));
  if (!path) return undefined;
  let bytes: Uint8Array;
  try {
    bytes = readFileSync(path);
  } catch (cause) {
    throw readError('configuration', path, cause);
  }
  const text = decodeText('configuration', path, bytes);
  try {
    return read(check('it', object, JSON.parse(text)));
  } catch (cause) {
    const message = `Cannot use ${path} as the model's JSON configuration: ${messageOf(cause)}`;
    throw new HalfboxError('INVALID_MODEL', message, { cause });
  }
}

function readLabels(byId: unknown): string[] {
  const labels: (string | undefined)[] = [];
  for (const [id, label] of Object.entries(check('id2label', object, byId))) {
    labels[check('an id of id2label', integer(0, 100_000), Number(id))] = check(
      'a label',
      string,
      label,
    );
  }
  return Array.from(labels, (label, id) => label ?? String(id));
}

export function readModelConfig(folder: string | undefined): TransformersConfig | undefined {
  return readConfig(folder, MODEL_CONFIG, ({ model_type, id2label, num_queries }) => ({
    modelType: typeof model_type === 'string' ? model_type : undefined,
    labels: id2label ? readLabels(id2label) : undefined,
    queries: num_queries ? check('num_queries', integer(1), num_queries) : undefined,
  }));
}

function readSize(
  { size, max_size, do_pad, pad_size }: Fields,
  isNormalised: boolean,
): Partial<Preprocessing> {
  const side = (name: string, value: unknown): number => check(name, inputSide, value);
  // Older files have a number, for the shorter side.
  const given = (typeof size === 'number' ? { shortest_edge: size } : (size ?? {})) as Fields;
  if (given.height) {
    const exact = {
      width: side('size.width', given.width),
      height: side('size.height', given.height),
    };
    return { fit: 'stretch', size: exact };
  }
  if (given.shortest_edge) {
    const longer = side('the longest edge', given.longest_edge ?? max_size ?? 1333);
    return {
      fit: 'shorter-side',
      size: { width: longer, height: side('size', given.shortest_edge) },
    };
  }
  // The padding is zero after normalising, which is one pixel value only where nothing is subtracted.
  const { height, width } = (pad_size ?? {}) as Fields;
  if (
    do_pad &&
    height &&
    height === given.max_height &&
    width === given.max_width &&
    !isNormalised
  ) {
    return { fit: 'top-left', padding: 0, size: check('pad_size', inputSizeSchema, pad_size) };
  }
  const supported =
    'a height and a width, a shortest_edge, or a maximum that is padded to without normalising';
  if (size) throw invalid('size', `one that halfbox supports: ${supported}`, size);
  return {};
}

/** `normalises` is the default of the family's image processor. */
export function readPreprocessor(
  folder: string | undefined,
  normalises: boolean,
  usual: Pick<Preprocessing, 'mean' | 'std'>,
): Partial<Preprocessing> | undefined {
  return readConfig(folder, PREPROCESSOR_CONFIG, (fields) => {
    const factor = check('rescale_factor', number(1e-9, 1e9), fields.rescale_factor ?? 1 / 255);
    const range = fields.do_rescale === false ? 1 : 1 / factor;
    const statistic = (name: string, fallback: readonly number[]): number[] => {
      const given = fields[name] ?? fallback.map((pixelValue) => pixelValue / 255);
      const values = check(name, triple, typeof given === 'number' ? [given, given, given] : given);
      return values.map((value) => value * range);
    };
    const isNormalised = !!(fields.do_normalize ?? normalises);
    const colours = isNormalised
      ? { mean: statistic('image_mean', usual.mean), std: statistic('image_std', usual.std) }
      : { mean: [0, 0, 0], std: [range, range, range] };
    return {
      ...colours,
      ...(fields.do_resize === false ? { fit: 'own' } : readSize(fields, isNormalised)),
    };
  });
}

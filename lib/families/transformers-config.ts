// The config.json and preprocessor_config.json that Hugging Face's transformers saves with a model.
import { statSync } from 'node:fs';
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
import { readSideFile, sideFileExists } from '../base/side-files';
import type { Size } from '../base/types';
import { isUsableNormalisation, type Preprocessing } from '../geometry/preprocessing';
import type { Evidence } from './family';
import { MAX_CLASSES } from './limits';

const MODEL_CONFIG = 'config.json';
const PREPROCESSOR_CONFIG = 'preprocessor_config.json';
export const CONFIG_FILES = [MODEL_CONFIG, PREPROCESSOR_CONFIG];

/** Several times what the most classes take, with their names both ways. */
const MAX_CONFIG_BYTES = 64 * 2 ** 20;

type Fields = Record<string, unknown>;

export interface TransformersConfig {
  modelType?: string;
  labels?: string[];
  queries?: number;
}

function readBytes(path: string): Uint8Array {
  try {
    const stats = statSync(path);
    // Reading a pipe or a device may never end. A folder fails by itself, with the usual error.
    if (stats.isDirectory() || (stats.isFile() && stats.size <= MAX_CONFIG_BYTES))
      return readSideFile(path);
  } catch (cause) {
    throw readError('configuration', path, cause);
  }
  const message = `Cannot use ${path} as the model's JSON configuration`;
  throw new HalfboxError('INVALID_MODEL', `${message}: it is not a file of up to 64 MiB.`);
}

/** Returns nothing if the file is not there. The Hub keeps ONNX files one folder further down. */
function readConfig<T>(
  folder: string | undefined,
  name: string,
  read: (fields: Fields) => T,
): T | undefined {
  if (folder === undefined) return undefined;
  const folders = basename(folder) === 'onnx' ? [folder, dirname(folder)] : [folder];
  const path = folders.map((each) => join(each, name)).find(sideFileExists);
  if (!path) return undefined;
  const text = decodeText('configuration', path, readBytes(path));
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
    labels[check('an id of id2label', integer(0, MAX_CLASSES - 1), Number(id))] = check(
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

/** What a family's image processor does where its configuration does not say. */
export interface Processor extends Pick<Preprocessing, 'mean' | 'std'> {
  normalises: boolean;
  pads: boolean;
}

const side = (name: string, value: unknown): number => check(name, inputSide, value);

/** The image keeps its shape within a maximum, and is padded to just that, or not at all. */
function readMaximum({ max_height, max_width }: Fields, padSize: unknown): Size {
  const width = side('size.max_width', max_width);
  const height = side('size.max_height', max_height);
  const padded = padSize ? check('pad_size', inputSizeSchema, padSize) : { width, height };
  if (padded.width === width && padded.height === height) return padded;
  throw invalid('pad_size', `the maximum size, ${width} × ${height}, for halfbox`, padSize);
}

/** With `sizeIsGiven`, only the way of fitting is read. */
function readSize(
  { size, max_size, do_pad, pad_size }: Fields,
  { pads }: Processor,
  sizeIsGiven: boolean,
): Partial<Preprocessing> {
  const sized = (read: () => Size): { size?: Size } => (sizeIsGiven ? {} : { size: read() });
  // Older files have a number, for the shorter side.
  const given = (typeof size === 'number' ? { shortest_edge: size } : (size ?? {})) as Fields;
  if (given.height) {
    const exact = (): Size => ({
      width: side('size.width', given.width),
      height: side('size.height', given.height),
    });
    return { fit: 'stretch', ...sized(exact) };
  }
  if (given.shortest_edge) {
    const edges = (): Size => ({
      width: side('the longest edge', given.longest_edge ?? max_size ?? 1333),
      height: side('size', given.shortest_edge),
    });
    return { fit: 'shorter-side', ...sized(edges) };
  }
  if (given.max_height) {
    const padSize = (do_pad ?? pads) && pad_size;
    return {
      fit: 'top-left',
      scaleBack: 'each-axis',
      padding: 0,
      masksPadding: true,
      ...(!padSize && { rect: 'unpadded' }),
      ...sized(() => readMaximum(given, padSize)),
    };
  }
  if (!size || sizeIsGiven) return {};
  const supported = 'a height and a width, a shortest_edge, or a max_height and a max_width';
  throw invalid('size', `one that halfbox supports: ${supported}`, size);
}

function readColours(fields: Fields, usual: Processor): Pick<Preprocessing, 'mean' | 'std'> {
  const factor = check('rescale_factor', number(1e-9, 1e9), fields.rescale_factor ?? 1 / 255);
  const range = fields.do_rescale === false ? 1 : 1 / factor;
  if (!(fields.do_normalize ?? usual.normalises))
    return { mean: [0, 0, 0], std: [range, range, range] };
  const statistic = (name: string, fallback: readonly number[]): number[] => {
    const given = fields[name] ?? fallback.map((pixelValue) => pixelValue / 255);
    const values = check(name, triple, typeof given === 'number' ? [given, given, given] : given);
    return values.map((value) => value * range);
  };
  const [mean, std] = [statistic('image_mean', usual.mean), statistic('image_std', usual.std)];
  if (isUsableNormalisation(mean, std)) return { mean, std };
  const expected =
    'three numbers other than 0, which with image_mean keep pixel values finite and apart';
  throw invalid('image_std', expected, fields.image_std);
}

export function readPreprocessor(
  { folder, sizeIsGiven = false }: Pick<Evidence, 'folder' | 'sizeIsGiven'>,
  usual: Processor,
): Partial<Preprocessing> | undefined {
  return readConfig(folder, PREPROCESSOR_CONFIG, (fields) => {
    const colours = readColours(fields, usual);
    if (fields.do_resize === false) return { ...colours, fit: 'own', unresized: true };
    const sizing = readSize(fields, usual, sizeIsGiven);
    // The padding is zero after normalising, which is black only where nothing is subtracted.
    const padsAfterNormalising = sizing.masksPadding && colours.mean.some((mean) => mean !== 0);
    return { ...colours, ...sizing, ...(padsAfterNormalising && { padding: 'mean' }) };
  });
}

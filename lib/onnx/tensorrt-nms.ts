// What the attributes of TensorRT's NMS plugins mean, in one form for all of them.
import { HalfboxError } from '../base/errors';
import { describe } from '../base/invalid';
import { type Attribute, nameOf, type Node } from './ir';
import { numbersOf } from './stored-tensor';

/** The plugins differ in their outputs, and in how they compare and count. */
export type PluginKind = 'efficient' | 'indices' | 'batched' | 'mmdeploy';

export interface NmsPlugin {
  kind: PluginKind;
  scoreThreshold: number;
  iouThreshold: number;
  /** The length of the outputs, for each image. */
  limit: number;
  /** How many take part: of each image in the efficient plugins, and else of each class. */
  candidates: number;
  /** Negative if there is none. */
  background: number;
  classes?: number;
  centres?: boolean;
  logits?: boolean;
  classAgnostic?: boolean;
  /** Whether the node says that all classes have the same boxes. */
  sharesBoxes?: boolean;
  normalised?: boolean;
  /** To the range from 0 to 1. */
  clips?: boolean;
  /** Which sizes count the pixels of both edges. */
  inclusiveEdges?: 'all' | 'areas';
}

export type Settings = Record<string, number>;
type Read = (name: string, fallback?: number) => number;

/** The efficient plugins fix this in their code. On Jetson TX1 and TX2 it is 2000. */
const EFFICIENT_CANDIDATES = 5000;
const MAX_LIMIT = 2 ** 20;

type Thresholds = Pick<NmsPlugin, 'scoreThreshold' | 'iouThreshold' | 'candidates'>;

const efficientThresholds = (read: Read): Thresholds => ({
  scoreThreshold: read('score_threshold', 0.5),
  iouThreshold: read('iou_threshold', 0.5),
  candidates: EFFICIENT_CANDIDATES,
});

function batched(read: Read): NmsPlugin {
  const normalised = !!read('isNormalized', 1);
  return {
    kind: 'batched',
    scoreThreshold: read('scoreThreshold'),
    iouThreshold: read('iouThreshold'),
    limit: read('keepTopK'),
    candidates: read('topK'),
    background: read('backgroundLabelId'),
    classes: read('numClasses'),
    sharesBoxes: !!read('shareLocation'),
    normalised,
    clips: !!read('clipBoxes', 1),
    ...(!normalised && { inclusiveEdges: read('caffeSemantics', 1) ? 'all' : 'areas' }),
  };
}

const PLUGINS = new Map<string, (read: Read) => NmsPlugin>(
  Object.entries({
    EfficientNMS_TRT: (read: Read): NmsPlugin => ({
      kind: 'efficient',
      ...efficientThresholds(read),
      limit: read('max_output_boxes', 100),
      background: read('background_class', -1),
      centres: !!read('box_coding', 0),
      logits: !!read('score_activation', 0),
      classAgnostic: !!read('class_agnostic', 0),
    }),
    EfficientNMS_ONNX_TRT: (read: Read): NmsPlugin => ({
      kind: 'indices',
      ...efficientThresholds(read),
      // Despite its name, the plugin makes this the limit across the classes too.
      limit: read('max_output_boxes_per_class'),
      background: -1,
      centres: !!read('center_point_box', 0),
    }),
    BatchedNMS_TRT: batched,
    BatchedNMSDynamic_TRT: batched,
    TRTBatchedNMS: (read: Read): NmsPlugin => ({
      kind: 'mmdeploy',
      scoreThreshold: read('score_threshold', 0),
      iouThreshold: read('iou_threshold', 0),
      limit: read('keep_topk'),
      candidates: read('topk', 0) > 0 ? read('topk') : 2 ** 31 - 1,
      background: read('background_label_id', 0),
      classes: read('num_classes'),
      normalised: !!read('is_normalized', 0),
      clips: !!read('clip_boxes', 1),
    }),
  }),
);

/** Exporters put these in the domain TRT, in mmdeploy, or in none. */
export const isNmsPlugin = ({ op }: Node): boolean => PLUGINS.has(op);

export const isEfficient = ({ kind }: NmsPlugin): boolean =>
  kind === 'efficient' || kind === 'indices';

export const cannotReplace = (node: Node, problem: string): HalfboxError =>
  new HalfboxError(
    'UNSUPPORTED_MODEL',
    `halfbox cannot run TensorRT's ${node.op} node ${describe(nameOf(node))}: ${problem}. ` +
      'Export the model again with other settings, or without NMS.',
  );

/** YOLOv7's exporter, and those copied from it, write some numbers as lists of one. */
function toNumber({ kind, value }: Attribute): number {
  if (kind === 'graph' || kind === 'other') return NaN;
  if (kind === 'string') return value ? Number(value) : NaN;
  const values = kind === 'tensor' ? Array.from(numbersOf(value) ?? []) : [value].flat();
  return values.length === 1 ? values[0]! : NaN;
}

export const settingsOf = ({ attributes }: Node): Settings =>
  Object.fromEntries([...attributes].map(([name, each]) => [name, toNumber(each)]));

/** `node` gives the plugin's name, and is named in errors. */
export function readPlugin(node: Node, settings: Settings): NmsPlugin {
  const read: Read = (name, fallback) => {
    const value = Object.hasOwn(settings, name) ? settings[name] : fallback;
    if (Number.isFinite(value)) return value!;
    const fault = value === undefined ? 'missing' : 'not one number';
    throw cannotReplace(node, `its attribute ${name} is ${fault}`);
  };
  const plugin = PLUGINS.get(node.op)!(read);
  const { limit, candidates, background, iouThreshold } = plugin;
  const checks: [boolean, string][] = [
    [read('plugin_version', 1) === 1, 'its plugin_version is not 1'],
    [[0, 1].includes(read('box_coding', 0)), 'its box_coding is neither 0 nor 1'],
    [[limit, candidates, background].every(Number.isInteger), 'a count or a class is not whole'],
    [limit >= 1 && limit <= MAX_LIMIT, `it keeps ${limit} boxes, and not 1 to ${MAX_LIMIT}`],
    [candidates >= 1, `its topK is ${candidates}`],
    [
      isEfficient(plugin) ? iouThreshold > 0 : iouThreshold >= 0,
      `its IoU threshold of ${iouThreshold} suppresses boxes that do not overlap`,
    ],
  ];
  const failed = checks.find(([holds]) => !holds);
  if (failed) throw cannotReplace(node, failed[1]);
  return plugin;
}

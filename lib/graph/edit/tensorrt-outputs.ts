// The outputs of each of TensorRT's NMS plugins, padded as that plugin pads them.
import { int } from '../../onnx/build';
import type { Expressions } from '../../onnx/expressions';
import { DataType } from '../../onnx/ir';
import type { NmsPlugin, PluginKind } from '../../onnx/tensorrt-nms';
import type { Selected } from './tensorrt-selection';

const { float32 } = DataType;

/** A `'float'` has the type of the plugin's inputs. The others are int32 in TensorRT. */
export interface PluginOutput {
  value: string;
  holds: 'count' | 'float' | 'index';
}

type Outputs = (e: Expressions, plugin: NmsPlugin, selected: Selected) => PluginOutput[];

const as = (holds: PluginOutput['holds'], value: string): PluginOutput => ({ holds, value });

function counts(e: Expressions, { limit }: NmsPlugin, { isValid }: Selected): string {
  return e.op('MatMul', e.builder.cast(isValid, float32), e.filled(e.shape(limit, 1), 1));
}

function paddedBoxes(e: Expressions, { clips }: NmsPlugin, selected: Selected): string {
  const { corners, isValid } = selected;
  const boxes = clips ? e.op('Clip', corners, e.float(0), e.float(1)) : corners;
  return e.op('Where', e.reshape(isValid, 0, 0, 1), boxes, e.float(0));
}

const paddedScores = (e: Expressions, { isValid, scores }: Selected): string =>
  e.op('Where', isValid, scores, e.float(0));

const paddedIds = (e: Expressions, { isValid }: Selected, ids: string, padding: number): string =>
  e.op('Where', isValid, ids, e.integer(padding));

/** Rows of image, class and proposal for the whole batch. The last is repeated, or else all are -1. */
const indices: Outputs = (e, _, { isValid, classIds, proposals }) => {
  const images = e.reshape(e.range(e.length(isValid, 0)), -1, 1);
  const columns = [e.op('Expand', images, e.op('Shape', isValid)), classIds, proposals];
  const rows = e.concat(1, ...columns.map((column) => e.reshape(column, -1, 1)));
  const valid = e.builder.value('Compress', [rows, e.reshape(isValid, -1)], { axis: int(0) });
  const afterNone = e.concat(0, e.reshape(e.shape(-1, -1, -1), 1, 3), valid);
  const wanted = e.op('Add', e.range(e.length(rows, 0)), e.integer(1));
  return [as('index', e.op('Gather', afterNone, e.lesser(wanted, e.length(valid, 0))))];
};

export const OUTPUTS: Record<PluginKind, Outputs> = {
  efficient: (e, plugin, selected) => [
    as('count', counts(e, plugin, selected)),
    as('float', paddedBoxes(e, plugin, selected)),
    as('float', paddedScores(e, selected)),
    as('index', paddedIds(e, selected, selected.classIds, 0)),
  ],
  batched: (e, plugin, selected) => [
    as('count', counts(e, plugin, selected)),
    as('float', paddedBoxes(e, plugin, selected)),
    as('float', paddedScores(e, selected)),
    as('float', paddedIds(e, selected, selected.classIds, -1)),
  ],
  mmdeploy: (e, plugin, selected) => {
    const scores = e.reshape(paddedScores(e, selected), 0, 0, 1);
    return [
      as('float', e.concat(2, paddedBoxes(e, plugin, selected), scores)),
      as('index', paddedIds(e, selected, selected.classIds, -1)),
      as('index', paddedIds(e, selected, selected.proposals, -1)),
    ];
  },
  indices,
};

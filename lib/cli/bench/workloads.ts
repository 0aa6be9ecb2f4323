import { type Attributes, float, text } from '../../onnx/build';
import { DataType, elementCount, type StoredTensor } from '../../onnx/ir';
import { storedTensor } from '../../onnx/stored-tensor';
import { crowdScene, detectorScene, type Scene } from './boxes';
import { seededRandom } from '../../base/random';

const { float32, int64 } = DataType;

/** One standard ONNX node, with its inputs. */
export interface Workload {
  name: string;
  op: string;
  attributes: Attributes;
  /** The inputs that are fp16 in an fp16 run. They come first. */
  makeData(): { dims: number[]; values: Float32Array }[];
  /** How much of the last of those the work has to read, if not all. */
  shareRead?: number;
  /** The other inputs, with undefined for one that is left out. */
  constants: (StoredTensor | undefined)[];
}

export function nmsWorkload(
  name: string,
  makeScene: () => Scene,
  scoreThreshold: number,
): Workload {
  return {
    name: `NMS, ${name}`,
    op: 'NonMaxSuppression',
    attributes: {},
    makeData() {
      const { boxes, scores } = makeScene();
      const count = boxes.length / 4;
      return [
        { dims: [1, count, 4], values: boxes },
        { dims: [1, scores.length / count, count], values: scores },
      ];
    },
    constants: [
      storedTensor(int64, [1], [Number.MAX_SAFE_INTEGER]),
      storedTensor(float32, [1], [0.45]),
      storedTensor(float32, [1], [scoreThreshold]),
    ],
  };
}

function noise(dims: number[]): Workload['makeData'] {
  return () => {
    const random = seededRandom(3);
    const values = Float32Array.from({ length: elementCount(dims) }, () => random() * 8 - 4);
    return [{ dims, values }];
  };
}

function resize(mode: 'linear' | 'nearest', from: number[], to: number[]): Workload {
  const pytorchNearest = {
    coordinate_transformation_mode: text('asymmetric'),
    nearest_mode: text('floor'),
  };
  return {
    name: `Resize, ${mode === 'linear' ? 'bilinear' : mode} ${from.join('×')} to ${to.join('×')}`,
    op: 'Resize',
    attributes: { mode: text(mode), ...(mode === 'nearest' && pytorchNearest) },
    makeData: noise([1, ...from]),
    constants: [undefined, undefined, storedTensor(int64, [4], [1, from[0]!, ...to])],
  };
}

export const WORKLOADS: readonly Workload[] = [
  nmsWorkload('serving: 25,200 boxes × 80 classes, score 0.25', detectorScene, 0.25),
  nmsWorkload('validation: the same at score 0.001', detectorScene, 0.001),
  nmsWorkload('crowd: 20,000 boxes, one class', crowdScene, 0),
  resize('linear', [128, 40, 40], [80, 80]),
  resize('linear', [21, 65, 65], [513, 513]),
  // Every sample falls on a whole row.
  { ...resize('linear', [3, 1080, 1920], [360, 640]), shareRead: 1 / 3 },
  resize('nearest', [128, 40, 40], [80, 80]),
  {
    name: 'HardSigmoid, 64×160×160',
    op: 'HardSigmoid',
    attributes: { alpha: float(1 / 6) },
    makeData: noise([1, 64, 160, 160]),
    constants: [],
  },
];

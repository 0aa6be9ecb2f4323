// Oriented boxes, such as those of ships and vehicles seen from above.
import { intersection } from '../geometry/boxes';
import { boxAround, cornersOf, probIou, rotatedBoxAround } from '../geometry/rotated';
import { DataType } from '../onnx/ir';
import { detectTask } from './detect';
import type { Task } from './task';

export const obbTask: Task<keyof typeof detectTask.outputs | 'extras'> = {
  ...detectTask,
  outputs: { ...detectTask.outputs, extras: { type: DataType.float32, dims: [undefined, 5] } },

  read(outputs, legend) {
    const values = new Float32Array(outputs.extras);
    return detectTask.read(outputs, legend).map((detection, i) => {
      const [cx = 0, cy = 0, width = 0, height = 0, angle = 0] = values.subarray(5 * i, 5 * i + 5);
      return { ...detection, rotated: { cx, cy, width, height, angle } };
    });
  },

  shift({ rotated, ...detection }, x, y) {
    const moved = rotated && { ...rotated, cx: rotated.cx + x, cy: rotated.cy + y };
    return { ...detectTask.shift(detection, x, y), rotated: moved };
  },

  overlap: (a, b) => probIou(a.rotated!, b.rotated!),
  hasLooseBoxes: true,

  /** The largest piece shows the direction best. */
  join(pieces, image) {
    const boxes = pieces.map(({ rotated }) => rotated!);
    const { angle } = boxes.reduce((a, b) => (b.width * b.height > a.width * a.height ? b : a));
    const rotated = rotatedBoxAround(boxes.flatMap(cornersOf), angle);
    return { rotated, box: intersection(boxAround(cornersOf(rotated)), image) };
  },
};

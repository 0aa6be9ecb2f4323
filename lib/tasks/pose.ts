// Boxes with keypoints, such as the joints of a body or the landmarks of a face.
import type { Keypoint } from '../base/types';
import { DataType } from '../onnx/ir';
import { detectTask } from './detect';
import type { Task } from './task';

export const poseTask: Task<keyof typeof detectTask.outputs | 'keypoints'> = {
  ...detectTask,
  outputs: {
    ...detectTask.outputs,
    keypoints: { type: DataType.float32, dims: [undefined, undefined, 3] },
  },

  read(outputs, legend) {
    const { count, hasScores, names } = legend.keypoints!;
    const values = new Float32Array(outputs.keypoints);
    return detectTask.read(outputs, legend).map((detection, i) => ({
      ...detection,
      keypoints: Array.from({ length: count }, (_, index): Keypoint => {
        const [x = 0, y = 0, score] = values.subarray(3 * (i * count + index));
        return { x, y, ...(hasScores && { score }), ...(names && { name: names[index] }) };
      }),
    }));
  },

  shift: (detection, x, y) => ({
    ...detectTask.shift(detection, x, y),
    keypoints: detection.keypoints?.map((point) => ({ ...point, x: point.x + x, y: point.y + y })),
  }),
};

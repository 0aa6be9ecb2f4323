// Boxes with keypoints, such as the joints of a body or the landmarks of a face.
import type { Keypoint } from '../base/types';
import { DataType } from '../onnx/ir';
import { detectTask } from './detect';
import type { Task } from './task';

export const poseTask: Task<keyof typeof detectTask.outputs | 'extras'> = {
  ...detectTask,
  outputs: {
    ...detectTask.outputs,
    extras: { type: DataType.float32, dims: [undefined, undefined] },
  },

  read(outputs, legend) {
    const { count, hasScores, names: usual, namesByClass } = legend.keypoints!;
    const values = new Float32Array(outputs.extras);
    return detectTask.read(outputs, legend).map((detection, i) => {
      const names = namesByClass?.[detection.classId] ?? usual;
      const keypoints = Array.from({ length: count }, (_, index) => {
        const at = 3 * (i * count + index);
        const point: Keypoint = { x: values[at]!, y: values[at + 1]! };
        if (hasScores) point.score = values[at + 2];
        if (names) point.name = names[index];
        return point;
      });
      return { ...detection, keypoints };
    });
  },

  shift: (detection, x, y) => ({
    ...detectTask.shift(detection, x, y),
    keypoints: detection.keypoints?.map((point) => ({ ...point, x: point.x + x, y: point.y + y })),
  }),

  join: (pieces) => ({
    keypoints: pieces[0]!.keypoints!.map((_, i) =>
      pieces
        .map(({ keypoints }) => keypoints![i]!)
        .reduce((best, point) => ((point.score ?? 0) > (best.score ?? 0) ? point : best)),
    ),
  }),
};

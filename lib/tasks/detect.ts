// Upright boxes, each with a class and a score.
import { iou, shifted } from '../geometry/boxes';
import { addDetect } from '../onnx/detect-node';
import { DataType } from '../onnx/ir';
import type { Task } from './task';

const { float32, int64 } = DataType;

export const detectTask: Task<'classIds' | 'scores' | 'boxes'> = {
  outputs: {
    classIds: { type: int64, dims: [undefined] },
    scores: { type: float32, dims: [undefined] },
    boxes: { type: float32, dims: [undefined, 4] },
  },

  attach(builder, { op, inputs, heads, attributes }, names) {
    addDetect(builder, inputs, heads, names, attributes, op);
  },

  read(outputs, { labels }) {
    const scores = new Float32Array(outputs.scores);
    const boxes = new Float32Array(outputs.boxes);
    return Array.from(new BigInt64Array(outputs.classIds), (id, i) => {
      const classId = Number(id);
      const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = boxes.subarray(4 * i, 4 * i + 4);
      const label = labels[classId] ?? String(classId);
      return { label, classId, score: scores[i]!, box: { x1, y1, x2, y2 } };
    });
  },

  shift: (detection, x, y) => ({ ...detection, box: shifted(detection.box, x, y) }),
  overlap: (a, b) => iou(a.box, b.box),
};

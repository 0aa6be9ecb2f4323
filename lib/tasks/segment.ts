// Boxes with a mask of the object's pixels, at the image's resolution.
import { checkMaskBytes, isEmpty, MOST_MASK_BYTES, unite, windowOf } from '../geometry/masks';
import { int } from '../onnx/build';
import { addDetect } from '../onnx/detect-node';
import { DataType, DOMAIN } from '../onnx/ir';
import { detectTask } from './detect';
import type { Task } from './task';

export const segmentTask: Task<keyof typeof detectTask.outputs | 'masks'> = {
  ...detectTask,
  outputs: { ...detectTask.outputs, masks: { type: DataType.uint8, dims: [undefined] } },

  attach(builder, { op, inputs, heads, attributes, placement, prototypes }, names) {
    const extras = builder.name('coefficients');
    addDetect(builder, inputs, heads, { ...names, extras }, attributes, op);
    builder.node(
      'Masks',
      [placement, inputs.clip!, names.boxes, extras, prototypes!],
      [names.masks],
      { batch_index: attributes.batch_index ?? int(0), most_bytes: int(MOST_MASK_BYTES) },
      DOMAIN,
    );
  },

  read(outputs, legend) {
    const detections = detectTask.read(outputs, legend);
    const windows = detections.map(({ box }) => windowOf(box));
    checkMaskBytes(windows.reduce((sum, { width, height }) => sum + width * height, 0));
    let end = 0;
    // As in Ultralytics, a box with nothing of an object in it is no detection.
    return windows.flatMap((window, i) => {
      const data = new Uint8Array(outputs.masks, end, window.width * window.height);
      end += data.length;
      const mask = { ...window, data };
      return isEmpty(mask) ? [] : { ...detections[i]!, mask };
    });
  },

  shift({ mask, ...detection }, x, y) {
    const moved = mask && { ...mask, x: mask.x + x, y: mask.y + y };
    return { ...detectTask.shift(detection, x, y), mask: moved };
  },

  join: (pieces) => ({ mask: unite(pieces.map(({ mask }) => mask!)) }),
};

// How TensorRT's NMS plugins read a box. Everything here is in fp32, with a last axis of 4.
import type { Expressions } from '../../onnx/expressions';
import type { NmsPlugin } from '../../onnx/tensorrt-nms';

function sortCorners(e: Expressions, boxes: string): string {
  const halves = e.halves(boxes);
  return e.concat(-1, e.op('Min', ...halves), e.op('Max', ...halves));
}

/** Gives [batch, proposals, 1 or classes, 4]. Anchors and results are in the format of the boxes. */
export function decodeBoxes(
  e: Expressions,
  { centres }: NmsPlugin,
  offsets: string,
  anchors: string,
): string {
  const [boxes = '', priors = ''] = [offsets, anchors].map((each) => e.reshape(each, 0, 0, -1, 4));
  if (!centres) return e.op('Add', sortCorners(e, boxes), sortCorners(e, priors));
  const [[shift, growth], [centre, size]] = [e.halves(boxes), e.halves(priors)];
  return e.concat(
    -1,
    e.op('Add', e.op('Mul', shift, size), centre),
    e.op('Mul', size, e.op('Exp', growth)),
  );
}

export function toCorners(e: Expressions, { centres }: NmsPlugin, boxes: string): string {
  if (!centres) return boxes;
  const [centre, size] = e.halves(boxes);
  const half = e.op('Mul', size, e.float(0.5));
  return e.concat(-1, e.op('Sub', centre, half), e.op('Add', centre, half));
}

/** Corners that overlap in ONNX's NMS as the given ones do in the plugin. */
export function forOverlap(e: Expressions, plugin: NmsPlugin, corners: string): string {
  if (plugin.kind === 'mmdeploy') {
    // A box with flipped corners overlaps nothing there, where ONNX would sort them.
    const [low, high] = e.halves(corners);
    return e.concat(-1, low, e.op('Max', low, high));
  }
  if (!plugin.inclusiveEdges) return corners;
  const [low, high] = e.halves(sortCorners(e, corners));
  return e.concat(-1, low, e.op('Add', high, e.float(1)));
}

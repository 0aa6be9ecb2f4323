// The parts of a model that want different precision: layers, sizes and box coordinates.
import { elementCount, isFloat, isStandard, type Node } from '../../onnx/ir';
import { carriesContents, type Edge, type Flow } from './flow';

/** A node with learnt weights. YOLOv7 turns centres into corners by a 4 × 4 matrix, which is not. */
export function isLayer(flow: Flow, node: Node | undefined): boolean {
  if (!node || !isStandard(node, 'MatMul')) {
    return isStandard(node, 'Conv', 'ConvTranspose', 'Gemm', 'LSTM', 'GRU', 'RNN', 'Einsum');
  }
  const scope = flow.scopeOf(node);
  const matrix = scope.constant(scope.beforeCasts(node.inputs[1]));
  return !matrix || elementCount(matrix.dims) !== 16;
}

/** The values that some layer's contents depend on, and the layers' own outputs. */
export function beforeLayers(flow: Flow, test = isLayer): Set<string> {
  return flow.backward(
    flow.outputsOf((node) => test(flow, node)),
    carriesContents,
  );
}

/** Whether the edge carries float contents through something other than a layer. */
export function carriesCoordinates(flow: Flow, edge: Edge): boolean {
  const { from, to, node } = edge;
  const floats = isFloat(flow.type(from)) && isFloat(flow.type(to));
  return floats && !isLayer(flow, node) && !isStandard(node, 'RoiAlign');
}

export const isNms = (node: Node): boolean => node.op === 'NonMaxSuppression';

/** The values between the last layers and a node that reads them as boxes. */
export function boxCoordinates(flow: Flow): Set<string> {
  const boxes = flow.nodes.flatMap((node) => {
    if (isNms(node)) return node.inputs.slice(0, 1);
    return isStandard(node, 'RoiAlign') ? node.inputs.slice(1, 2) : [];
  });
  return flow.backward(boxes, (edge) => carriesCoordinates(flow, edge));
}

/** The runtime finds quantised layers by the exact nodes around them. */
export function quantisedNodes(flow: Flow): Node[] {
  return flow.nodes.filter(({ op }) => /quantize|^QLinear|^QGemm$|Integer|NBits$/i.test(op));
}

/** Behind a Conv, the runtime keeps tensors in a blocked layout that a custom node would undo. */
export function behindConvs(flow: Flow): Set<string> {
  return flow.dependents(flow.outputsOf((node) => isStandard(node, 'Conv')));
}

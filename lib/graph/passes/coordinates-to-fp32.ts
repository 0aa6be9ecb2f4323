// Before: sizes, grids and class offsets computed in fp16, as model.half() leaves them
// After:  the same arithmetic in fp32, with Casts where it meets the network
//
// fp16 steps by 2 above 2048. An image's side is then off by a pixel, and boxes that are shifted
// apart by class collapse. This follows the data, so it covers every way to write such a shift.
import type { Change } from '../../base/types';
import { DataType, isFloat, isStandard, type Model, type Node } from '../../onnx/ir';
import { chunksOf } from '../../onnx/stored-tensor';
import { type Edge, type Flow, flowOf } from '../analysis/flow';
import {
  beforeLayers,
  boxCoordinates,
  carriesCoordinates,
  isLayer,
  isNms,
} from '../analysis/regions';
import { report } from '../edit/change';
import { retype } from '../edit/retype';

const { float16, float32 } = DataType;

const ARITHMETIC = `Add Sub Mul Div Pow Exp Sqrt Reciprocal MatMul Sum Floor Ceil Round
  Min Max Clip`.split(/\s+/);
/** A constant this large is in pixels: a stride, an anchor, a grid or a side. */
const PIXELS = 32;

const outputOf = (node: Node): string => node.outputs[0] ?? '';

function isArithmetic(flow: Flow, node: Node): boolean {
  return isStandard(node, ...ARITHMETIC) && !isLayer(flow, node);
}

function castsInteger(flow: Flow, node: Node): boolean {
  const source = flow.type(node.inputs[0]);
  const isCount = source === DataType.int64 || source === DataType.int32;
  return isStandard(node, 'Cast') && isCount && isFloat(flow.type(outputOf(node)));
}

function holdsPixels(flow: Flow, node: Node): boolean {
  const scope = flow.scopeOf(node);
  const constant = node.op === 'Constant' ? scope.constant(outputOf(node)) : undefined;
  return [constant, ...node.inputs.map((name) => scope.constant(name))].some((tensor) => {
    const [start = []] = (tensor && chunksOf(tensor)) ?? [];
    return Array.from(start).some((value) => Math.abs(value) >= PIXELS);
  });
}

/** The values that hold sizes or coordinates, from where they are first computed. */
function findCoordinates(flow: Flow): Set<string> {
  const signal = flow.signal();
  const network = beforeLayers(flow);
  const behindLayers = flow.dependents(flow.outputsOf((node) => isLayer(flow, node)));
  const boxes = boxCoordinates(flow);
  const isOutsideNetwork = (name: string): boolean =>
    !signal.has(name) || !network.has(name) || boxes.has(name);

  const seeds = flow.outputsOf((node) => {
    const output = outputOf(node);
    if (castsInteger(flow, node)) return !signal.has(output) || boxes.has(output);
    if (!isArithmetic(flow, node)) return false;
    const isPostprocessing = behindLayers.has(output) && !network.has(output);
    return boxes.has(output) || (isPostprocessing && holdsPixels(flow, node));
  });
  return flow.forward(seeds, (edge) => carriesCoordinates(flow, edge) && isOutsideNetwork(edge.to));
}

/** Nodes whose result is more exact when their input is. */
function needsPrecision(flow: Flow, node: Node): boolean {
  const leavesHalf = isStandard(node, 'Cast') && flow.type(outputOf(node)) !== float16;
  const compares = isStandard(node, 'Greater', 'GreaterOrEqual', 'Less', 'LessOrEqual');
  return isArithmetic(flow, node) || leavesHalf || compares || isNms(node);
}

export function coordinatesToFp32(model: Model): Change[] {
  const flow = flowOf(model);
  const isHalf = (name: string): boolean => flow.type(name) === float16;
  const coordinates = findCoordinates(flow);
  const isHalfCoordinate = (name: string): boolean => coordinates.has(name) && isHalf(name);

  // A value that is only moved on to an fp16 output, or into the network, is rounded either way.
  const readers = flow.nodes.filter((node) => {
    const staysOutside = coordinates.has(outputOf(node)) || !isFloat(flow.type(outputOf(node)));
    return staysOutside && needsPrecision(flow, node) && node.inputs.some(isHalfCoordinate);
  });
  const exact = flow.backward(
    readers.flatMap(({ inputs }) => inputs.filter(isHalfCoordinate)),
    (edge: Edge) => isHalfCoordinate(edge.from) && carriesCoordinates(flow, edge),
  );
  const converted = new Set([
    ...flow.nodes.filter(({ outputs }) => outputs.some((name) => exact.has(name))),
    ...readers,
  ]);
  if (converted.size === 0) return [];
  retype(flow.root, (node) => (converted.has(node) ? float32 : undefined));
  const message = 'Sizes and coordinates are computed in fp32. In fp16 they are off by pixels.';
  return report('WIDEN_COORDINATES', message, [...converted]);
}

// Follows a model's outputs back to the convolutions that they are rearranged from. It gives up at
// any arithmetic but an activation, so a head that decodes its boxes is never taken for a raw one.
import type { AxisOrder } from '../../base/types';
import { attribute, isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { beforeQuantisation, convBehind, convChannels } from './convs';
import { strideFinder } from './feature-sizes';

/** `'gated'` is a sigmoid times another, perhaps under a root. */
type Activation = 'none' | 'sigmoid' | 'softmax' | 'gated';

interface Traced {
  conv: Node;
  channels: number;
  activation: Activation;
  order: AxisOrder | 'nwhc';
}

/** Some channels of one convolution, as they lie in one output. */
export interface Piece extends Traced {
  order: AxisOrder;
  output: string;
  /** How many channels of its level come before it in that output. */
  start: number;
}

export interface Level {
  stride: number;
  /** In the order of the outputs. */
  pieces: Piece[];
}

const MOST_STEPS = 1000;
const KEEPS_ORDER = ['Reshape', 'Flatten', 'Squeeze', 'Unsqueeze'];

/** What each permutation makes of an order. Any other has no known meaning. */
const TRANSPOSES: Record<string, Partial<Record<Traced['order'], Traced['order']>>> = {
  '1,0': { nchw: 'nhwc', nhwc: 'nchw' },
  '0,2,1': { nchw: 'nhwc', nhwc: 'nchw' },
  '1,2,0': { nchw: 'nhwc' },
  '0,2,3,1': { nchw: 'nhwc' },
  '2,3,0,1': { nchw: 'nhwc' },
  '0,3,1,2': { nhwc: 'nchw' },
  '0,3,2,1': { nchw: 'nwhc', nwhc: 'nchw' },
  '0,1,3,4,2': { nchw: 'nahwc' },
  '0,3,4,1,2': { nchw: 'nhwc' },
  '0,3,1,2,4': { nhwc: 'nahwc' },
};

class Tracer {
  #steps = 0;

  constructor(readonly scope: Scope) {}

  trace(name: string | undefined): Traced[] | undefined {
    const { scope } = this;
    const value = beforeQuantisation(scope, name);
    const node = scope.producer(value);
    if (!node || ++this.#steps > MOST_STEPS) return undefined;
    const conv = convBehind(scope, value);
    const channels = convChannels(scope, value);
    if (conv && channels) return [{ conv, channels, activation: 'none', order: 'nchw' }];
    const [input] = node.inputs;
    if (isStandard(node, ...KEEPS_ORDER)) return this.trace(input);
    if (isStandard(node, 'Concat')) return all(node.inputs.map((each) => this.trace(each)))?.flat();
    if (isStandard(node, 'Transpose')) {
      const orders = TRANSPOSES[attribute(node, 'perm', 'ints')?.join() ?? ''];
      return this.#change(input, ({ order }) => orders?.[order] && { order: orders[order] });
    }
    if (isStandard(node, 'Sigmoid', 'Softmax')) {
      const activation = node.op === 'Sigmoid' ? 'sigmoid' : 'softmax';
      return this.#change(input, (each) => each.activation === 'none' && { activation });
    }
    if (isStandard(node, 'Sqrt'))
      return this.#change(input, ({ activation }) => activation === 'gated' && {});
    if (isStandard(node, 'Mul')) return this.#product(node);
    return isStandard(node, 'Split', 'Slice') ? this.#someChannels(node, value!) : undefined;
  }

  #change(
    name: string | undefined,
    change: (traced: Traced) => Partial<Traced> | false | undefined,
  ): Traced[] | undefined {
    const changed = this.trace(name)?.map((each) => {
      const changes = change(each);
      return changes ? { ...each, ...changes } : undefined;
    });
    return changed && all(changed);
  }

  #product({ inputs }: Node): Traced[] | undefined {
    // MMDetection learns a factor for each level's distances, which is near 1.
    const factor = this.scope.scalar(inputs[1]) ?? 0;
    if (factor > 0.1 && factor < 3)
      return this.#change(inputs[0], ({ activation }) => activation === 'none' && {});
    const factors = all(inputs.map((each) => this.trace(each)))?.flat() ?? [];
    if (factors.length !== 2 || factors.some(({ activation }) => activation !== 'sigmoid'))
      return undefined;
    return [{ ...factors.sort((a, b) => b.channels - a.channels)[0]!, activation: 'gated' }];
  }

  #someChannels(node: Node, value: string): Traced[] | undefined {
    const { scope } = this;
    const [whole, ...more] = this.trace(node.inputs[0]) ?? [];
    if (whole?.order !== 'nchw' || more.length > 0) return undefined;
    const numbers = (name: string, input: number): readonly number[] | undefined =>
      attribute(node, name, 'ints') ?? scope.numbers(node.inputs[input]);
    let channels: number | undefined;
    if (node.op === 'Split') {
      if (attribute(node, 'axis', 'int') === 1)
        channels = numbers('split', 1)?.[node.outputs.indexOf(value)];
    } else if (numbers('axes', 3)?.join() === '1' && (numbers('steps', 4)?.[0] ?? 1) === 1) {
      const [start = NaN, end = NaN] = [numbers('starts', 1)?.[0], numbers('ends', 2)?.[0]];
      channels = start >= 0 ? Math.min(end, whole.channels) - start : undefined;
    }
    return channels && channels > 0 ? [{ ...whole, channels }] : undefined;
  }
}

function all<T>(values: (T | undefined)[]): T[] | undefined {
  return values.includes(undefined) ? undefined : (values as T[]);
}

/** Rockchip's exports add the sum of each cell's scores, so that the caller can skip cells. */
function isScoreSum(scope: Scope, name: string): boolean {
  const clip = scope.producerOfType(scope.beforeCasts(name), 'Clip');
  return !!scope.producerOfType(scope.beforeCasts(clip?.inputs[0] ?? name), 'ReduceSum');
}

function traceLevels(scope: Scope): Level[] | undefined {
  const tracer = new Tracer(scope);
  const outputs = scope.graph.outputs.filter(({ name }) => !isScoreSum(scope, name));
  const traced = all(outputs.map(({ name }) => tracer.trace(name)));
  if (!traced?.length) return undefined;
  const strideOf = strideFinder(scope);
  const levels = new Map<number, Piece[]>();
  for (const [i, { name: output }] of outputs.entries()) {
    const starts = new Map<number, number>();
    for (const { order, ...piece } of traced[i]!) {
      const stride = strideOf(piece.conv.outputs[0]);
      if (!stride || order === 'nwhc') return undefined;
      const start = starts.get(stride) ?? 0;
      // An output must join its levels from the finest on.
      if (start === 0 && [...starts.keys()].some((earlier) => earlier > stride)) return undefined;
      starts.set(stride, start + piece.channels);
      levels.set(stride, [...(levels.get(stride) ?? []), { ...piece, order, output, start }]);
    }
  }
  return Array.from(levels, ([stride, pieces]) => ({ stride, pieces })).sort(
    (a, b) => a.stride - b.stride,
  );
}

const known = new WeakMap<Scope, Level[] | undefined>();

/** The finest comes first. There are none unless every output is raw. */
export function findRawLevels(scope: Scope): Level[] | undefined {
  if (!known.has(scope)) known.set(scope, traceLevels(scope));
  return known.get(scope);
}

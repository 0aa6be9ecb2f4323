// Translates a graph's nodes, in order, to the blocked kernels. Every translated value also gets a
// ToPlanes node under its old name, which is pruned unless a standard node reads it.
import { type Attributes, Builder, int } from '../../onnx/build';
import {
  attribute,
  DataType,
  DOMAIN,
  isHalfOrSingle,
  isOurs,
  isStandard,
  type Node,
} from '../../onnx/ir';
import type { Flow } from '../analysis/flow';
import { keepsExtent, readWindow } from '../analysis/window';
import { Evaluator } from '../symbolic/evaluator';
import { attempt, shapeOnly, valuesOf } from '../symbolic/lazy-tensor';
import {
  BLOCK,
  channelsOf,
  type Extent,
  type Features,
  isPacked,
  segmentsOf,
  sliceChannels,
  tensorsOf,
  wholeTensor,
} from './features';
import {
  doubles,
  extentAfter,
  type Layer,
  readActivation,
  readConv,
  windowAttributes,
} from './layers';

/** With more input channels than this, converting to NCHWc first is faster. */
const MOST_NCHW_CHANNELS = 4;
const MOST_SEGMENTS = 64;

export class Translator {
  /** The standard nodes that were replaced. */
  readonly replaced = new Set<Node>();
  winogradLayers = 0;
  readonly #features = new Map<string | undefined, Features>();
  readonly #builder: Builder;

  constructor(readonly flow: Flow) {
    this.#builder = new Builder(flow.root.model);
  }

  translate(node: Node): Node[] {
    if (this.replaced.has(node)) return [];
    const layer = readConv(this.flow.root, node);
    const results = layer ? this.#conv(node, layer) : this.#between(node);
    if (!results) return [node];
    this.replaced.add(node);
    for (const [name, features] of results) {
      this.#features.set(name, features);
      const outputs = this.flow.type(name) === DataType.float16 ? ['', name] : [name];
      this.#builder.node(
        'ToPlanes',
        tensorsOf(features),
        outputs,
        { segments: segmentsOf(features) },
        DOMAIN,
      );
    }
    return this.#builder.take();
  }

  #add(op: string, inputs: string[], attributes: Attributes = {}, domain = DOMAIN): string {
    const output = this.#builder.name('blocks');
    this.#builder.node(op, inputs, [output], attributes, domain);
    return output;
  }

  /** Only the network input's is to be trusted, since other declarations may be stale. */
  #declaredExtent(name: string): Extent {
    const { root } = this.flow;
    const producer = root.producer(name);
    const isNetworkInput =
      isOurs(producer, 'Preprocess') ||
      (isOurs(producer, 'Letterbox') && !producer?.attributes.has('unrounded'));
    const declared = isNetworkInput
      ? root.graph.valueInfo.findLast((value) => value.name === name)
      : undefined;
    const [height, width] = declared?.dims?.slice(2) ?? [];
    return height && width ? { sides: [height, width] } : {};
  }

  #blocked(name: string, layer: Layer): Features {
    const known = this.#features.get(name);
    if (known && (!layer.depthwise || isPacked(known))) return known;
    const made = wholeTensor(this.#add('ToBlocks', [name]), layer.inputs, known?.extent);
    this.#features.set(name, made);
    return made;
  }

  /** An Add of earlier features of the same size, which is all that reads the value. */
  #residual(name: string, channels: number, extent: Extent): [Node, Features] | undefined {
    const [add] = this.flow.readers(name);
    if (
      !add ||
      !isStandard(add, 'Add') ||
      !this.flow.isReadOnce(name) ||
      this.flow.scopeOf(add) !== this.flow.root
    )
      return undefined;
    const other = this.#features.get(add.inputs.find((input) => input !== name));
    return other?.extent === extent && isPacked(other) && channelsOf(other) === channels
      ? [add, other]
      : undefined;
  }

  #conv(node: Node, layer: Layer): [string, Features][] | undefined {
    const [input = ''] = node.inputs;
    if (!isHalfOrSingle(this.flow.type(input)) || !node.outputs[0]) return undefined;
    const isFirst =
      layer.inputs <= MOST_NCHW_CHANNELS &&
      !layer.depthwise &&
      !this.#features.has(input) &&
      this.flow.type(input) === layer.type;
    const features = isFirst ? undefined : this.#blocked(input, layer);
    const extent = extentAfter(layer.window, features?.extent ?? this.#declaredExtent(input));
    const isDense = !layer.depthwise && layer.inputs * layer.outputs >= BLOCK ** 2 / 2;
    if (isDense && layer.window.kernelSize === 3 && layer.window.stride === 1)
      this.winogradLayers++;

    const activation = readActivation(this.flow, node.outputs[0]);
    const fused = [node, ...(activation?.nodes ?? [])];
    const [add, residual] =
      this.#residual(fused.at(-1)!.outputs[0] ?? '', layer.outputs, extent) ?? [];
    if (add) fused.push(add);
    for (const each of fused) this.replaced.add(each);

    const inputs = [
      layer.weights,
      layer.bias,
      ...(features ? tensorsOf(features) : [input]),
      ...(residual ? tensorsOf(residual) : []),
    ];
    const output = this.#add(features ? 'BlockedConv' : 'FirstConv', inputs, {
      ...windowAttributes(layer.window),
      ...activation?.attributes,
      ...(layer.depthwise && { depthwise: int(1) }),
      ...(features && { segments: segmentsOf(features) }),
      ...(residual && { residual_segments: segmentsOf(residual) }),
    });
    return [[fused.at(-1)!.outputs[0] ?? '', wholeTensor(output, layer.outputs, extent)]];
  }

  /** A node between convolutions, if its input is blocked already. */
  #between(node: Node): [string, Features][] | undefined {
    const input = this.#features.get(node.inputs[0]);
    if (!input || !node.outputs.every((name) => isHalfOrSingle(this.flow.type(name))))
      return undefined;
    const parts = isStandard(node, 'Split', 'Slice')
      ? this.#split(node, input)
      : [this.#transform(node, input)];
    if (parts?.length !== node.outputs.length || !parts.every((part) => part !== undefined))
      return undefined;
    return parts.map((part, i) => [node.outputs[i]!, part]);
  }

  #transform(node: Node, input: Features): Features | undefined {
    if (isStandard(node, 'Identity', 'Cast')) return input;
    const all = node.inputs.flatMap((name) => this.#features.get(name) ?? []);
    const areAllBlocked = all.length === node.inputs.length;
    if (isStandard(node, 'Concat')) {
      const segments = all.flatMap((features) => features.segments);
      const fits =
        areAllBlocked && attribute(node, 'axis', 'int') === 1 && segments.length <= MOST_SEGMENTS;
      return fits ? { ...input, segments } : undefined;
    }
    const channels = channelsOf(input);
    if (isStandard(node, 'Add', 'Relu')) {
      const isWhole = ({ segments: [only, ...more] }: Features): boolean =>
        !!only?.whole && only.channels === channels && more.length === 0;
      if (!areAllBlocked || !all.every(isWhole)) return undefined;
      const extent = all.every((features) => features.extent === input.extent) ? input.extent : {};
      return wholeTensor(this.#add(node.op, all.flatMap(tensorsOf), {}, ''), channels, extent);
    }
    // The rest keep each block as it is, which must not leave a gap between channels.
    if (!isPacked(input)) return undefined;
    const segments = segmentsOf(input);
    if (doubles(this.flow.root, node, input.extent)) {
      const sides = input.extent.sides?.map((length) => 2 * length);
      return wholeTensor(this.#add('BlockedDouble', tensorsOf(input), { segments }), channels, {
        sides,
      });
    }
    const window =
      isStandard(node, 'MaxPool') && readWindow(node, attribute(node, 'kernel_shape', 'ints'));
    if (!window || !keepsExtent(window)) return undefined;
    const pooled = this.#add('BlockedMaxPool', tensorsOf(input), {
      segments,
      ...windowAttributes(window),
    });
    return wholeTensor(pooled, channels, input.extent);
  }

  #split(node: Node, input: Features): (Features | undefined)[] | undefined {
    const channels = channelsOf(input);
    // PyTorch computes a chunk's bounds from the input's shape.
    const evaluator = new Evaluator(
      new Map([[node.inputs[0]!, shapeOnly([NaN, channels, NaN, NaN])]]),
    );
    const settings = node.inputs
      .slice(1)
      .map((name) => attempt(() => valuesOf(evaluator.value(this.flow.root, name))));
    if (settings.includes(undefined)) return undefined;
    if (node.op === 'Slice') {
      const [[start = -1, ...more] = [], [end = -1] = [], [axis] = [], [step = 1] = []] = settings;
      const fits = axis === 1 && step === 1 && more.length === 0 && start >= 0 && end >= 0;
      return fits ? [sliceChannels(input, start, end)] : undefined;
    }
    const equal = node.outputs.map(() => channels / node.outputs.length);
    const sizes = attribute(node, 'split', 'ints') ?? settings[0] ?? equal;
    if (attribute(node, 'axis', 'int') !== 1 || sizes.slice(0, -1).some((size) => size % BLOCK))
      return undefined;
    let end = 0;
    return sizes.map((size) => sliceChannels(input, end, (end += size)));
  }
}

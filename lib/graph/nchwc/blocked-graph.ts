// The graph under translation: which of its values exist in blocks, and the nodes made so far.
import { type Attributes, Builder, float, int, ints, tensor } from '../../onnx/build';
import { DOMAIN, fedInputs, isOurs, isStandard, type Node, type StoredTensor } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import type { Flow } from '../analysis/flow';
import type { Window } from '../analysis/window';
import { Evaluator } from '../symbolic/evaluator';
import { attempt, type LazyTensor, shapeOnly } from '../symbolic/lazy-tensor';
import { type Extent, unknownExtent } from './extent';
import {
  channelsOf,
  type Features,
  isPacked,
  positionsOf,
  type Quantisation,
  range,
  segmentsOf,
  tensorsOf,
  wholeTensor,
} from './features';
import type { Weights } from './layer';

export function windowAttributes(window: Window): Attributes {
  return {
    side: int(window.kernelSize),
    stride: int(window.stride),
    dilation: int(window.dilation),
    padding: int(window.padding),
    end_padding: int(window.endPadding),
  };
}

export const quantisationAttributes = (
  name: string,
  given: Quantisation | undefined,
): Attributes =>
  given ? { [`${name}_scale`]: float(given.scale), [`${name}_zero`]: int(given.zero) } : {};

/** As NCHW. */
export function dimsOf(features: Features): (number | undefined)[] {
  const { batch, sides: [height, width] = [] } = features.extent;
  return [batch, channelsOf(features), height, width];
}

/** A tensor whose last one or two axes hold a whole channel of `source`. */
export interface Shuffled {
  source: Features;
  dims: readonly number[];
  /** In the order of the other axes. */
  channels: readonly number[];
}

/** A value whose every element follows from the same element of some bytes. */
export interface ByteFunction {
  source: Features;
  /** From the number that a byte stands for. */
  apply: (value: number) => number;
}

export class BlockedGraph {
  readonly scope: Scope;
  readonly builder: Builder;
  /** The values in blocks, as floats. Those that are quantised are in `bytes` too. */
  readonly features = new Map<string | undefined, Features>();
  readonly bytes = new Map<string | undefined, Features>();
  readonly functions = new Map<string | undefined, ByteFunction>();
  /** The values on the way through a channel shuffle. */
  readonly shuffled = new Map<string | undefined, Shuffled>();
  /** The standard nodes that were replaced. */
  readonly replaced = new Set<Node>();
  readonly #added = new Map<StoredTensor, string>();
  readonly #signal: ReadonlySet<string>;
  readonly #constants = new Evaluator(new Map());

  constructor(
    readonly flow: Flow,
    readonly hasFastInt16: boolean,
  ) {
    this.scope = flow.root;
    this.builder = new Builder(flow.root.model);
    this.#signal = flow.signal();
  }

  /** Adds one of halfbox's nodes, and returns its output. */
  add(op: string, inputs: string[], attributes: Attributes = {}): string {
    const output = this.builder.name('blocks');
    this.builder.node(op, inputs, [output], attributes, DOMAIN);
    return output;
  }

  /** The same for a node that has an output for bytes, and one for fp32. */
  addRounding(
    op: string,
    inputs: string[],
    attributes: Attributes,
    to: Quantisation | undefined,
  ): string {
    const output = this.builder.name('blocks');
    const all = { ...attributes, ...quantisationAttributes('output', to) };
    this.builder.node(op, inputs, to ? [output] : ['', output], all, DOMAIN);
    return output;
  }

  nameOf(weights: Weights): string {
    const name =
      weights.name ??
      this.#added.get(weights.tensor) ??
      this.builder.value('Constant', [], { value: tensor(weights.tensor) });
    this.#added.set(weights.tensor, name);
    return name;
  }

  /** A value that is the same in every run, however the graph computes it. */
  constant(name: string | undefined): LazyTensor | undefined {
    if (!name || this.#signal.has(name)) return undefined;
    return attempt(() => this.#constants.value(this.scope, name));
  }

  /** Stand-ins for the blocked values, with NaN for each length that is not known. */
  shapes(): Map<string, LazyTensor> {
    const entries = [...this.features].map(([name = '', features]): [string, LazyTensor] => [
      name,
      shapeOnly(dimsOf(features).map((length) => length ?? NaN)),
    ]);
    return new Map(entries);
  }

  /** All the nodes that read a value, if nothing else does and they are in the main graph. */
  readers(name: string | undefined): readonly Node[] {
    const { flow } = this;
    const nodes = name && !flow.isReturned(name) ? flow.readers(name) : [];
    return nodes.every((node) => flow.scopeOf(node) === flow.root) ? nodes : [];
  }

  soleReader(name: string | undefined): Node | undefined {
    const [only, ...more] = this.readers(name);
    return more.length === 0 ? only : undefined;
  }

  /** Only the network input's declaration is to be trusted, since others may be stale. */
  extentOf(name: string): Extent {
    const known = this.features.get(name);
    if (known) return known.extent;
    const { graph } = this.scope;
    const source = this.#beforeNormalising(name);
    const producer = this.scope.producer(source);
    const isLetterboxed =
      isOurs(producer, 'Preprocess') ||
      (isOurs(producer, 'Letterbox') && !producer?.attributes.has('unrounded'));
    const { dims } =
      (isLetterboxed ? graph.valueInfo : fedInputs(graph)).findLast(
        (value) => value.name === source,
      ) ?? {};
    const [batch, , height, width] = dims?.length === 4 ? dims : [];
    const sides = height && width ? [height, width] : undefined;
    return { ...unknownExtent(source), batch: batch || undefined, sides };
  }

  #beforeNormalising(name: string): string {
    for (;;) {
      name = this.scope.beforeCasts(name)!;
      const node = this.scope.producer(name);
      const { dims } =
        (isStandard(node, 'Add', 'Sub', 'Mul', 'Div') && this.constant(node?.inputs[1])) || {};
      const keepsExtent =
        dims &&
        dims.length <= 4 &&
        dims.every((length, i) => length === 1 || i === dims.length - 3);
      if (!keepsExtent) return name;
      name = node!.inputs[0]!;
    }
  }

  /** A copy of the given channels, in that order. */
  gather(features: Features, channels: readonly number[]): Features {
    const positions = positionsOf(features);
    const made = this.add('BlockedGather', tensorsOf(features), {
      segments: segmentsOf(features),
      positions: ints(channels.map((channel) => positions[channel]!)),
    });
    return wholeTensor(made, channels.length, features.extent);
  }

  /** The value in blocks, converted if need be. `packed` asks for no gap between channels. */
  blocked(name: string, channels: number, packed: boolean): Features {
    const known = this.features.get(name);
    if (known) return packed && !isPacked(known) ? this.gather(known, range(0, channels)) : known;
    const made = this.add('ToBlocks', [name], { channels: int(channels) });
    this.features.set(name, wholeTensor(made, channels, this.extentOf(name)));
    return this.features.get(name)!;
  }
}

// What a graph does to the colours of its image before its first layer. It is learnt by evaluating
// those nodes on images of one colour, which resizing, pooling and cropping leave as they are.
import { attribute, elementCount, isStandard, type Node, type Value } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { isConv } from '../analysis/convs';
import { realValues } from '../analysis/real-values';
import { ARITHMETIC } from '../symbolic/arithmetic';
import { Evaluator, type StandIn } from '../symbolic/evaluator';
import { attempt, expect, type LazyTensor, valuesOf, variable } from '../symbolic/lazy-tensor';
import { STAND_INS, unchanged } from '../symbolic/stand-ins';

const CHANNELS = [0, 1, 2];
const TEST_SIDE = 64;
const MAX_CHANNELS = 64;

/** A fed channel `c` reaches the first layer as `value * scale[c] + offset[c]`. */
export interface OwnNormalisation {
  layer: Node;
  scale: number[];
  offset: number[];
  /** For each channel that the layer reads, the fed one that it holds. Grey counts as the first. */
  sources: number[];
  /** If the layer reads grey: how much of each fed channel, of one or three, is in it. */
  greyMix: number[] | undefined;
  /** A BatchNormalization takes part, whose constants may come from training. */
  isLearnt: boolean;
}

/** Each channel of an image of one colour, at another size. */
function withSides(input: LazyTensor, sides: readonly number[], repeats = 1): LazyTensor {
  const [before, after] = [elementCount(input.dims.slice(-2)), elementCount(sides)];
  const channels = input.dims.at(-3) ?? 1;
  const dims = [...input.dims.slice(0, -3), channels * repeats, ...sides];
  return { ...input, dims, at: (i) => input.at((Math.floor(i / after) % channels) * before) };
}

/** The sides matter only to a later Reshape, so they stay as they are where they cannot be read. */
const resize: StandIn = (node, read) => {
  const input = read(0);
  const last = attempt(() => read(node.inputs.length - 1));
  const sizes = last?.integer ? attempt(() => valuesOf(last)) : undefined;
  const isPlanar = sizes?.length === input.dims.length && sizes.at(-3) === input.dims.at(-3);
  return isPlanar ? withSides(input, sizes.slice(-2)) : input;
};

const spaceToDepth: StandIn = (node, read) => {
  const [input, block] = [read(0), attribute(node, 'blocksize', 'int') ?? 1];
  const sides = input.dims.slice(-2).map((side) => Math.ceil(side / block));
  return withSides(input, sides, block ** 2);
};

const cast: StandIn = (node, read) => (read(0).varies ? read(0) : ARITHMETIC.Cast!(node, read(0)));

const ON_ONE_COLOUR = new Map<string, StandIn>([
  ...STAND_INS,
  ...['Pad', 'AveragePool', 'MaxPool', 'Upsample', 'Clip', 'Round'].map(
    (op) => [op, unchanged] as const,
  ),
  ['Resize', resize],
  ['SpaceToDepth', spaceToDepth],
  ['Cast', cast],
]);

/** A 1 × 1 Conv that only scales or swaps the channels, or mixes them to grey. */
function onlyRecolours(scope: Scope, conv: Node): boolean {
  const weights = isStandard(conv, 'Conv') ? realValues(scope, conv.inputs[1]) : undefined;
  const [filters = 0, depth = 0, ...window] = weights?.dims ?? [];
  if (!weights || elementCount(window) !== 1 || filters > 3 || depth > 3) return false;
  const { values } = weights;
  if (filters === 1 && depth === 3) return Math.abs(values.reduce((a, b) => a + b) - 1) < 0.01;
  const used = (filter: number): number =>
    values.subarray(filter * depth, (filter + 1) * depth).filter(Boolean).length;
  return CHANNELS.slice(0, filters).every((filter) => used(filter) === 1);
}

/** What each of the layer's channels holds, for an image of a colour. */
function probe(scope: Scope, images: readonly Value[], layer: Node): (fed: number[]) => number[] {
  let colour: number[] = [];
  const dims = images[0]!.dims!.map(
    (length, axis, { length: rank }) => length ?? [TEST_SIDE, TEST_SIDE, 3, 1][rank - 1 - axis]!,
  );
  const area = elementCount(dims.slice(-2));
  const image = variable(dims, (index) => colour[Math.floor(index / area) % dims.at(-3)!]!);
  const bindings = new Map(images.map(({ name }) => [name, image]));
  const taken = new Evaluator(bindings, undefined, ON_ONE_COLOUR).value(scope, layer.inputs[0]);
  const [, channels = 0, ...grid] = taken.dims;
  expect(grid.length === 2 && channels > 0 && channels <= MAX_CHANNELS);
  return (fed) => {
    colour = fed;
    return Array.from({ length: channels }, (_, i) => taken.at(i * elementCount(grid)));
  };
}

function read(scope: Scope, images: readonly Value[], layer: Node): OwnNormalisation {
  const at = probe(scope, images, layer);
  const black = at([0, 0, 0]);
  const units = CHANNELS.slice(0, images[0]!.dims!.at(-3)).map((fed) =>
    at(CHANNELS.map((each) => Number(each === fed))),
  );
  const mixes = black.map((base, i) => units.map((unit) => unit[i]! - base));
  const gains = mixes.map((mix) => mix.reduce((a, b) => a + b));
  at([200, 200, 200]).forEach((value, i) => {
    const rise = 200 * gains[i]!;
    expect(rise > 0 && Math.abs(value - black[i]! - rise) <= 1e-6 * rise);
  });

  const isGrey = mixes.every((mix) => mix.every((share) => share > 0));
  expect(isGrey || mixes.every((mix) => mix.filter(Boolean).length === 1));
  const sources = mixes.map((mix) => mix.findIndex(Boolean));
  const readers = CHANNELS.map((fed) => (isGrey ? 0 : sources.indexOf(fed)));
  expect(!readers.includes(-1));
  const nodes = [...scope.upstream([layer.inputs[0]])];
  return {
    layer,
    scale: readers.map((i) => gains[i]!),
    offset: readers.map((i) => black[i]!),
    sources,
    greyMix: isGrey ? mixes[0] : undefined,
    isLearnt: nodes.some((node) => isStandard(node, 'BatchNormalization')),
  };
}

/**
 * `images` are the inputs of [batch, channels, height, width], with or without the batch. Returns nothing
 * if there is no convolution, or if the nodes before it do more than scale, shift and swap.
 */
export function readOwnNormalisation(
  scope: Scope,
  images: readonly Value[],
): OwnNormalisation | undefined {
  const layer = scope.graph.nodes.find((node) => isConv(node) && !onlyRecolours(scope, node));
  return layer && attempt(() => read(scope, images, layer));
}

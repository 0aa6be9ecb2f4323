// Turns a float model and its statistics into a quantised one.
import { HalfboxError } from '../base/errors';
import type { Change } from '../base/types';
import { report } from '../graph/edit/change';
import type { Quantisation } from '../graph/nchwc/features';
import type { Model } from '../onnx/ir';
import { type Channels, describeChannels } from './channels';
import { kernelOf, noiseShare } from './kernel';
import { convsOf, findLayers, type Layer } from './layers';
import { bestRange, imageRange, type Range } from './ranges';
import { roundWeights } from './round-weights';
import { shareRanges } from './share-ranges';
import type { Statistics } from './statistics';
import { writeQdq } from './write-qdq';

/** A layer stays in floats if rounding its input would add this share to its output's variance. */
const MOST_NOISE = 0.0015;

/** A layer on a single pixel, as in a gate, takes no time, and its errors reach every pixel. */
function isCalibrated({ input, sources }: Layer, statistics: Statistics): boolean {
  const isFinite = (name: string): boolean =>
    !!statistics.get(name)?.distribution.values.every(Number.isFinite);
  return (statistics.get(input)?.sample?.area ?? 0) > 1 && [input, ...sources].every(isFinite);
}

function ownRanges(layers: readonly Layer[], statistics: Statistics): Map<string, Range> {
  const ranges = new Map<string, Range>();
  for (const { input, sources, isFirst } of layers) {
    for (const name of [input, ...sources]) {
      if (ranges.has(name)) continue;
      const { distribution } = statistics.get(name)!;
      ranges.set(name, isFirst ? imageRange(distribution) : bestRange(distribution));
    }
  }
  return ranges;
}

/** Rewrites the model in place. */
export function quantiseModel(model: Model, statistics: Statistics): Change[] {
  const calibrated = findLayers(model).filter((layer) => isCalibrated(layer, statistics));
  const ranges = ownRanges(calibrated, statistics);
  const roundingsFor = (layers: Layer[]): Map<string, Quantisation> =>
    shareRanges(layers, (name) => ranges.get(name)!);
  const channelsOf = ({ input }: Layer, roundings: Map<string, Quantisation>): Channels =>
    describeChannels(statistics.get(input)!.sample!, roundings.get(input)!);

  const forAll = roundingsFor(calibrated);
  const layers = calibrated.filter(
    (layer) => noiseShare(kernelOf(layer, channelsOf(layer, forAll))) <= MOST_NOISE,
  );
  if (layers.length === 0) {
    throw new HalfboxError(
      'UNSUPPORTED_MODEL',
      'None of the convolutions keeps its accuracy in 8 bits on these images. Check the images, or use the model as it is.',
    );
  }

  const roundings = roundingsFor(layers);
  const quantised = new Map(
    layers.map((layer) => {
      const { scale } = roundings.get(layer.input)!;
      const rounded = roundWeights(layer, channelsOf(layer, roundings), scale);
      return [layer.node, { ...rounded, dims: layer.weights.dims }];
    }),
  );
  writeQdq(model, quantised, roundings);
  const convs = convsOf(model);
  const left = convs.filter((node) => !quantised.has(node));
  const done = `Quantised ${layers.length} of the ${convs.length} convolutions to int8.`;
  const kept = 'Left these convolutions in fp32, where int8 would lose accuracy or gain no speed.';
  return [...report('QUANTISE', done, [...quantised.keys()]), ...report('KEEP_FP32', kept, left)];
}

// What a graph shows of the pixel values that it takes, by its own nodes and by its first weights.
import type { Preprocessing } from '../geometry/preprocessing';
import { readFirstLayer } from '../graph/match/first-layer';
import { estimateResponse, type LayerResponse } from '../graph/match/layer-response';
import { type OwnNormalisation, readOwnNormalisation } from '../graph/match/own-normalisation';
import type { Value } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import { IMAGENET } from './imagenet';

export type Scaling = Pick<Preprocessing, 'mean' | 'std'>;
type Order = Preprocessing['order'];

const uniform = (mean: number, std: number): Scaling => ({
  mean: [mean, mean, mean],
  std: [std, std, std],
});
export const ZERO_TO_ONE = uniform(0, 255);
export const ZERO_TO_255 = uniform(0, 1);
export const MINUS_ONE_TO_ONE = uniform(127.5, 127.5);

/**
 * Fed rightly, published detectors' first layers have a spread of 0.1 to 10, which is 0.4 to 6 times
 * their bias. A wrong range moves both by a factor of 57 to 255. Both must be past a bound.
 */
const RULED_OUT = { spread: [0.05, 12], overBias: [0.06, 30] } as const;
const DOUBTFUL = { spread: [0.08, 8], overBias: [0.15, 15] } as const;
const TYPICAL_OVER_BIAS = [0.3, 7] as const;
/** The means that projects use for photographs are all this near ImageNet's, in pixel values. */
const MEAN_TOLERANCE = 5;

/** The network input, as far as it matters here. */
export interface ImageInput {
  value: Value;
  twins?: readonly Value[];
  takesIntegers?: boolean;
  isGrey?: boolean;
}

export interface InputEvidence {
  /** Absent if the nodes before the first layer could not be read. */
  own: OwnNormalisation | undefined;
  /** Absent unless the first layer's weights are trained ones. */
  response: LayerResponse | undefined;
  /** The range that the input's type, or the graph's own normalisation, is made for. */
  scaling: Scaling | undefined;
  /** The order that the graph's own mean, or its grey, is made for. */
  order: Order | undefined;
  /** The graph subtracts a mean. */
  centres: boolean;
  /** The graph turns RGB into BGR, or the reverse. */
  reverses: boolean;
  /** The first layer reads grey. */
  isGrey: boolean;
}

export const average = (values: readonly number[]): number =>
  values.reduce((a, b) => a + b) / values.length;

/** The fed values that the graph turns into zero. */
export const ownMean = ({ scale, offset }: OwnNormalisation): number[] =>
  offset.map((each, channel) => -each / scale[channel]!);

function scalingFor(own: OwnNormalisation): Scaling | undefined {
  const [mean, scale] = [average(ownMean(own)), average(own.scale)];
  if (mean > 2 && mean < 255) return ZERO_TO_255;
  if (mean > 0.02 && mean < 1) return own.isLearnt && mean < 0.25 ? undefined : ZERO_TO_ONE;
  if (Math.abs(mean + 1) < 0.01) return MINUS_ONE_TO_ONE;
  if (scale < 1 / 16) return ZERO_TO_255;
  return scale > 16 ? ZERO_TO_ONE : undefined;
}

function orderFor(own: OwnNormalisation, scaling: Scaling | undefined): Order | undefined {
  // Red counts for more than blue in any grey that tells them apart.
  const [first = 0, , last = first] = own.greyMix ?? [];
  if (Math.abs(first - last) > 0.1 * first) return first > last ? 'rgb' : 'bgr';
  const mean = ownMean(own).map((each) => each * (scaling?.std[0] ?? NaN));
  const isNear = (known: number[]): boolean =>
    known.every((each, channel) => Math.abs(each - mean[channel]!) < MEAN_TOLERANCE);
  if (isNear(IMAGENET.mean)) return 'rgb';
  return isNear(IMAGENET.mean.toReversed()) ? 'bgr' : undefined;
}

export function readInputEvidence(scope: Scope, input: ImageInput): InputEvidence {
  const own = readOwnNormalisation(scope, [input.value, ...(input.twins ?? [])]);
  const layer = own && readFirstLayer(scope, own.layer);
  const scaling = input.takesIntegers ? ZERO_TO_255 : own && scalingFor(own);
  return {
    own,
    response: layer && estimateResponse(layer, own.sources),
    scaling,
    order: own && orderFor(own, scaling),
    centres: !!own?.offset.some(Boolean),
    reverses: [...new Set(own?.sources)].join() === '2,1,0',
    isGrey: !!(input.isGrey || own?.greyMix),
  };
}

/** The spread of the first layer's output on a photograph that is fed so, and that over its bias. */
export function responseTo(
  { own, response }: InputEvidence,
  { std }: Scaling,
): { spread: number; overBias: number } | undefined {
  if (!own || !response) return undefined;
  const range = average(std.map((each, channel) => Math.abs((255 * own.scale[channel]!) / each)));
  return { spread: response.gain * range, overBias: (response.gain * range) / response.bias };
}

/** What the first layer's weights say of feeding the graph so. Without evidence, anything fits. */
export function judge(evidence: InputEvidence, fed: Scaling): 'fits' | 'doubtful' | 'ruled out' {
  const found = responseTo(evidence, fed);
  const isPast = ({ spread, overBias }: typeof RULED_OUT | typeof DOUBTFUL): boolean =>
    !!found &&
    ((found.spread < spread[0] && found.overBias < overBias[0]) ||
      (found.spread > spread[1] && found.overBias > overBias[1]));
  if (isPast(RULED_OUT)) return 'ruled out';
  return isPast(DOUBTFUL) ? 'doubtful' : 'fits';
}

/** Whether the first layer would answer as those of published detectors do. */
export function isTypical(evidence: InputEvidence, fed: Scaling): boolean {
  const overBias = responseTo(evidence, fed)?.overBias ?? NaN;
  return overBias > TYPICAL_OVER_BIAS[0] && overBias < TYPICAL_OVER_BIAS[1];
}

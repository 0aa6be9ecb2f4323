// Starts a graph with a Letterbox node, and computes all of the model's own inputs from it.
import { HalfboxError } from '../base/errors';
import type { Preprocessing } from '../geometry/preprocessing';
import { type Attributes, type Builder, float, floats, int, text } from '../onnx/build';
import { DataType, DOMAIN } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { NetworkInput } from './network-input';
import { addOnes, addPaddingMask } from './other-inputs';
import type { BatchItem } from './plan';

const { float16 } = DataType;

const pads = ({ fit }: Preprocessing): boolean => fit === 'centre' || fit === 'top-left';

/** The released Letterbox would ignore these, so they take the private Preprocess. */
function privateAttributes(preprocessing: Preprocessing, { isGrey }: NetworkInput): Attributes {
  const { fit, interpolation, antialias, padding, order } = preprocessing;
  if (interpolation !== 'linear' && (antialias || fit === 'own')) {
    const reason = antialias
      ? "Pillow's resizing is only bilinear here. Set family.input.antialias to false"
      : 'the model resizes the image itself. Leave it out';
    const message = `family.input.interpolation cannot be '${interpolation}': ${reason}.`;
    throw new HalfboxError('UNSUPPORTED_OPTION', message);
  }
  return {
    ...(interpolation !== 'linear' && { interpolation: text(interpolation) }),
    ...(padding === 'mean' && pads(preprocessing) && { zero_padding: int(1) }),
    ...(isGrey && { grey_of: text(order) }),
  };
}

export function attachInput(
  scope: Scope,
  builder: Builder,
  batchItems: readonly BatchItem[],
  input: NetworkInput,
  preprocessing: Preprocessing,
): void {
  const { value, batch, twins, others } = input;
  const extra = privateAttributes(preprocessing, input);
  const op = Object.keys(extra).length > 0 ? 'Preprocess' : 'Letterbox';
  const isUnrounded = op === 'Letterbox' && preprocessing.resizesFloats && !preprocessing.antialias;
  const attributes = {
    mean: floats(preprocessing.mean),
    std: floats(preprocessing.std),
    padding: float(preprocessing.padding === 'mean' ? 0 : preprocessing.padding),
    antialias: int(Number(preprocessing.antialias)),
    batch_axis: int(Number(batch !== undefined)),
    ...(isUnrounded && { unrounded: int(1) }),
    ...extra,
  };
  const isBatch = (batch ?? 1) > 1;
  const letterboxed = batchItems.map(({ feeds }) => {
    const networkInput = isBatch ? builder.name('networkInput') : value.name;
    const outputs = value.type === float16 ? ['', networkInput] : [networkInput];
    const inputs = [feeds.pixels, feeds.format, feeds.placement];
    builder.node(op, inputs, outputs, attributes, DOMAIN);
    return networkInput;
  });

  // The rest of a fixed batch repeats the first image, and is never read.
  const fillBatch = (names: string[]): string[] =>
    Array.from({ length: batch ?? 1 }, (_, i) => names[i] ?? names[0]!);
  if (isBatch) builder.node('Concat', fillBatch(letterboxed), [value.name], { axis: int(0) });
  for (const { name, type } of twins)
    builder.node('Cast', [letterboxed[0]!], [name], { to: int(type!) });

  const placements = fillBatch(batchItems.map(({ feeds }) => feeds.placement));
  for (const other of others) {
    const isMask = preprocessing.masksPadding && pads(preprocessing) && other.dims?.length === 3;
    if (isMask) addPaddingMask(scope, builder, other, placements);
    else addOnes(builder, other, input);
  }
}

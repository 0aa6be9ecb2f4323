// Starts a graph with a Letterbox node, and computes all of the model's own inputs from it.
import type { Preprocessing } from '../geometry/preprocessing';
import { type Builder, float, floats, int } from '../onnx/build';
import { DataType, DOMAIN, type Value } from '../onnx/ir';
import type { NetworkInput } from './network-input';
import type { BatchItem } from './plan';

const { float16, float32, int64 } = DataType;

/** A dynamic axis is the batch's if it comes first, and else the network input's height or width. */
function addOnes(builder: Builder, { name, type, dims = [] }: Value, image: Value): void {
  const rank = image.dims!.length;
  const lengths = dims.map((length, axis) => {
    if (length !== undefined || dims.length - axis > 2 || axis === 0) {
      const batch = axis === 0 && rank === 4 ? image.dims![0] : undefined;
      return builder.constant(int64, [1], [length ?? batch ?? 1]);
    }
    const side = builder.constant(int64, [1], [rank - dims.length + axis]);
    return builder.value('Gather', [builder.value('Shape', [image.name]), side]);
  });
  const shape =
    dims.length > 0
      ? builder.value('Concat', lengths, { axis: int(0) })
      : builder.constant(int64, [0], []);
  const ones = builder.value('Expand', [builder.constant(float32, [], [1]), shape]);
  builder.node('Cast', [ones], [name], { to: int(type ?? float32) });
}

export function attachInput(
  builder: Builder,
  batchItems: readonly BatchItem[],
  { value, batch, twins, others }: NetworkInput,
  preprocessing: Preprocessing,
): void {
  const attributes = {
    mean: floats(preprocessing.mean),
    std: floats(preprocessing.std),
    padding: float(preprocessing.padding),
    antialias: int(Number(preprocessing.antialias)),
    batch_axis: int(Number(batch !== undefined)),
  };
  const isBatch = (batch ?? 1) > 1;
  const letterboxed = batchItems.map(({ feeds }) => {
    const networkInput = isBatch ? builder.name('networkInput') : value.name;
    const outputs = value.type === float16 ? ['', networkInput] : [networkInput];
    const inputs = [feeds.pixels, feeds.format, feeds.placement];
    builder.node('Letterbox', inputs, outputs, attributes, DOMAIN);
    return networkInput;
  });

  // The rest of a fixed batch repeats the first image, and is never read.
  const first = letterboxed[0]!;
  if (isBatch) {
    const places = Array.from({ length: batch! }, (_, i) => letterboxed[i] ?? first);
    builder.node('Concat', places, [value.name], { axis: int(0) });
  }
  for (const { name, type } of twins) builder.node('Cast', [first], [name], { to: int(type!) });
  for (const other of others) addOnes(builder, other, value);
}

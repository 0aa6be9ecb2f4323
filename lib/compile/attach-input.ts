// Starts a graph with a Letterbox node, and computes all of the model's own inputs from it.
import type { Recipe } from '../geometry/preprocessing';
import { type Builder, float, floats, int } from '../onnx/build';
import { DataType, DOMAIN, type Value } from '../onnx/ir';
import type { NetworkInput } from './network-input';
import type { Slot } from './plan';

const { float16, float32, int64 } = DataType;

/** An open axis is the batch's if it comes first, and else the canvas's height or width. */
function addOnes(builder: Builder, { name, type, dims = [] }: Value, picture: Value): void {
  const rank = picture.dims!.length;
  const lengths = dims.map((length, axis) => {
    if (length !== undefined || dims.length - axis > 2 || axis === 0) {
      const batch = axis === 0 && rank === 4 ? picture.dims![0] : undefined;
      return builder.constant(int64, [1], [length ?? batch ?? 1]);
    }
    const side = builder.constant(int64, [1], [rank - dims.length + axis]);
    return builder.value('Gather', [builder.value('Shape', [picture.name]), side]);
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
  slots: readonly Slot[],
  { value, batch, twins, others }: NetworkInput,
  recipe: Recipe,
): void {
  const attributes = {
    mean: floats(recipe.mean),
    std: floats(recipe.std),
    padding: float(recipe.padding),
    antialias: int(Number(recipe.antialias)),
    batch_axis: int(Number(batch !== undefined)),
  };
  const isBatch = (batch ?? 1) > 1;
  const canvases = slots.map(({ feeds }) => {
    const canvas = isBatch ? builder.name('canvas') : value.name;
    const outputs = value.type === float16 ? ['', canvas] : [canvas];
    const inputs = [feeds.pixels, feeds.format, feeds.placement];
    builder.node('Letterbox', inputs, outputs, attributes, DOMAIN);
    return canvas;
  });

  // Places that have no slot repeat the first picture, and are never read.
  const first = canvases[0]!;
  if (isBatch) {
    const places = Array.from({ length: batch! }, (_, i) => canvases[i] ?? first);
    builder.node('Concat', places, [value.name], { axis: int(0) });
  }
  for (const { name, type } of twins) builder.node('Cast', [first], [name], { to: int(type!) });
  for (const other of others) addOnes(builder, other, value);
}

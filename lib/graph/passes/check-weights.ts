// One NaN in a layer spreads to every score, and a detector then finds nothing, with no error.
import { HalfboxError } from '../../base/errors';
import { describe } from '../../base/invalid';
import { DataType, type Model, nameOf, type StoredTensor } from '../../onnx/ir';
import { Scope } from '../../onnx/scope';

const { float16, float32 } = DataType;

const LAYERS =
  /^(Conv|ConvTranspose|FusedConv|QLinearConv|Gemm|MatMul|PRelu|DequantizeLinear|\w+Normalization)$/;

/** Compares bits, as that reads the file's bytes in place. Above an infinity's are only NaNs. */
function isDamaged({ type, bytes }: StoredTensor, allowsInfinity: boolean): boolean {
  if (!bytes || (type !== float16 && type !== float32)) return false;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const [size, infinity] = type === float16 ? [2, 0x7c00] : [4, 0x7f800000];
  const least = infinity + Number(allowsInfinity);
  for (let i = 0; i + size <= bytes.length; i += size) {
    const magnitude =
      size === 2 ? view.getUint16(i, true) & 0x7fff : view.getInt32(i, true) & 0x7fffffff;
    if (magnitude >= least) return true;
  }
  return false;
}

export function checkWeights(model: Model): void {
  const root = new Scope(model);
  const live = root.upstream(model.graph.outputs.map(({ name }) => name));
  for (const { scope, node } of [...live].flatMap((each) =>
    root.within(each, ({ op }) => LAYERS.test(op)),
  )) {
    node.inputs.forEach((name, position) => {
      const constant = scope.constant(scope.beforeCasts(name));
      // A bias of minus infinity is a way to turn a class off.
      if (!constant || !isDamaged(constant, position !== 1)) return;
      const message = `The weights ${describe(name)} of the node ${describe(nameOf(node))} hold NaN or infinity.`;
      throw new HalfboxError(
        'INVALID_MODEL',
        `${message} The file is damaged, or its training diverged. Export or download it again.`,
      );
    });
  }
}

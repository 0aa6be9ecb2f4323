import type * as Runtime from '@bufbuild/protobuf' with { 'resolution-mode': 'import' };
import type * as Onnx from 'onnx-buf';

/** The values of ONNX's AttributeProto.AttributeType. */
export const AttributeType = {
  float: 1,
  int: 2,
  string: 3,
  tensor: 4,
  graph: 5,
  floats: 6,
  ints: 7,
} as const;

export interface Protobuf {
  onnx: typeof Onnx;
  protobuf: Pick<typeof Runtime, 'create' | 'fromBinary' | 'toBinary'>;
}

/** onnx-buf is an ES module, which `require` cannot load before Node 20.19. */
export async function loadProtobuf(): Promise<Protobuf> {
  const [onnx, protobuf] = await Promise.all([import('onnx-buf'), import('@bufbuild/protobuf')]);
  return { onnx, protobuf };
}

/** Entries of `external_data` count only where `data_location` is EXTERNAL. */
export const isExternal = ({ dataLocation }: Onnx.TensorProto): boolean =>
  (dataLocation as number) === 1;

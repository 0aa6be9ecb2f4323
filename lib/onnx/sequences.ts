// A sequence's type is its elements' type plus an offset, so nothing mistakes it for a tensor.
import type * as Proto from 'onnx-buf';
import { attribute, DataType, type Node } from './ir';

const SEQUENCE = 1000;

export const elementOf = (type: number | undefined): number | undefined =>
  type !== undefined && type > SEQUENCE ? type - SEQUENCE : undefined;

/** The output of an operator that makes or opens a sequence. `first` is its first input's type. */
export function sequenceOutput(node: Node, first: number | undefined): number | undefined {
  switch (node.op) {
    case 'SequenceEmpty':
      return SEQUENCE + (attribute(node, 'dtype', 'int') ?? DataType.float32);
    case 'SequenceConstruct':
    case 'SplitToSequence':
      return first && SEQUENCE + first;
    case 'SequenceInsert':
    case 'SequenceErase':
      return first;
    case 'SequenceAt':
    case 'ConcatFromSequence':
      return elementOf(first);
    default:
      return undefined;
  }
}

/** The declared tensor inside a sequence or an optional value, for which the IR has no field. */
export function declaredContents(
  type: Proto.TypeProto | undefined,
): Proto.TypeProto_Tensor | undefined {
  const held = type?.value;
  if (held?.case === 'tensorType') return held.value;
  const isContainer = held?.case === 'sequenceType' || held?.case === 'optionalType';
  return isContainer ? declaredContents(held.value.elemType) : undefined;
}

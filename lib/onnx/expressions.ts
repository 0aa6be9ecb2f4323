import { type Builder, int, tensor } from './build';
import { DataType } from './ir';
import { storedTensor } from './stored-tensor';

const { float32, int64 } = DataType;

/** A length: a number, or the name of an int64 value of shape [1]. */
export type Length = number | string;

/** Short ways to write standard nodes that mean the same from opset 11 on. */
export class Expressions {
  constructor(readonly builder: Builder) {}

  op(op: string, ...inputs: string[]): string {
    return this.builder.value(op, inputs);
  }

  float(value: number): string {
    return this.builder.constant(float32, [], [value]);
  }

  integer(value: number): string {
    return this.builder.constant(int64, [], [value]);
  }

  concat(axis: number, ...parts: string[]): string {
    return this.builder.value('Concat', parts, { axis: int(axis) });
  }

  shape(...lengths: Length[]): string {
    if (lengths.every((length) => typeof length === 'number'))
      return this.builder.constant(int64, [lengths.length], lengths);
    return this.concat(
      0,
      ...lengths.map((each) => (typeof each === 'number' ? this.shape(each) : each)),
    );
  }

  /** As in ONNX, a length of 0 stays as it is, and -1 takes the rest. */
  reshape(value: string, ...lengths: Length[]): string {
    return this.op('Reshape', value, this.shape(...lengths));
  }

  slice(value: string, axis: number, start: number, end: number): string {
    return this.op('Slice', value, this.shape(start), this.shape(end), this.shape(axis));
  }

  length(value: string, axis: number): string {
    return this.op('Gather', this.op('Shape', value), this.shape(axis));
  }

  /** 0, 1, 2 and so on. */
  range(length: string): string {
    const end = this.op('Gather', length, this.integer(0));
    return this.op('Range', this.integer(0), end, this.integer(1));
  }

  filled(shape: string, value: number): string {
    const filler = tensor(storedTensor(float32, [1], [value]));
    return this.builder.value('ConstantOfShape', [shape], { value: filler });
  }

  /** For integers, which Min takes only from opset 12. */
  lesser(a: string, b: string): string {
    return this.op('Where', this.op('Less', a, b), a, b);
  }

  /** The largest along the last axis, in order, and their positions. */
  best(values: string, count: string): [values: string, positions: string] {
    const outputs: [string, string] = [this.builder.name('best'), this.builder.name('positions')];
    this.builder.node('TopK', [values, count], outputs);
    return outputs;
  }

  /** From [batch, n], by positions of [batch, m]. */
  pick(values: string, positions: string): string {
    return this.builder.value('GatherElements', [values, positions], { axis: int(1) });
  }

  /** From [batch, n, 4], by positions of [batch, m]. */
  pickBoxes(boxes: string, positions: string): string {
    return this.pick(
      boxes,
      this.op('Expand', this.reshape(positions, 0, 0, 1), this.shape(1, 1, 4)),
    );
  }

  /** The first two and the last two values of each box. */
  halves(boxes: string): [string, string] {
    return [this.slice(boxes, -1, 0, 2), this.slice(boxes, -1, 2, 4)];
  }
}

import { type Builder, int, ints } from '../onnx/build';
import { DataType } from '../onnx/ir';
import type { Scope } from '../onnx/scope';

const { float16, float32, int64 } = DataType;
const END = 2 ** 31 - 1;

/** Joins a model's [batch, proposals, values] tensors into the one that Detect reads. */
export class HeadNodes {
  readonly #types = new Map<string, number | undefined>();

  constructor(
    readonly scope: Scope,
    readonly builder: Builder,
  ) {}

  #typeOf(name: string): number | undefined {
    return this.#types.get(name) ?? this.scope.type(name);
  }

  #add(...[op, inputs, attributes]: Parameters<Builder['value']>): string {
    const output = this.builder.value(op, inputs, attributes);
    this.#types.set(output, this.#typeOf(inputs[0]!));
    return output;
  }

  #toFp32(name: string): string {
    if (this.#typeOf(name) === float32) return name;
    const wide = this.builder.cast(name, float32);
    this.#types.set(wide, float32);
    return wide;
  }

  concat(parts: string[], axis: number): string {
    if (parts.length === 1) return parts[0]!;
    return this.#add('Concat', this.inOneType(parts), { axis: int(axis) });
  }

  /** Some of each proposal's values. */
  slice(name: string, start: number, end = END): string {
    const bounds = { starts: [start], ends: [end], axes: [2] };
    if ((this.scope.model.opsets.get('') ?? 0) < 10) {
      const entries = Object.entries(bounds).map(([key, value]) => [key, ints(value)] as const);
      return this.#add('Slice', [name], Object.fromEntries(entries));
    }
    const inputs = Object.values(bounds).map((value) => this.builder.constant(int64, [1], value));
    return this.#add('Slice', [name, ...inputs]);
  }

  transpose(name: string): string {
    return this.#add('Transpose', [name], { perm: ints([0, 2, 1]) });
  }

  activate(logits: string, activation: 'sigmoid' | 'softmax'): string {
    if (activation === 'sigmoid') return this.#add('Sigmoid', [logits]);
    return this.#add('Softmax', [logits], { axis: int(2) });
  }

  /** For a tensor of any shape, each of whose runs of `values` is one distribution. */
  softmaxOfRuns(logits: string, values: number): string {
    const rows = this.#add('Reshape', [logits, this.builder.constant(int64, [2], [-1, values])]);
    return this.#add('Softmax', [rows], { axis: int(1) });
  }

  /** They stay in fp16 only if all are. */
  inOneType(names: string[]): string[] {
    const isHalf = names.every((name) => this.#typeOf(name) === float16);
    return isHalf ? names : names.map((name) => this.#toFp32(name));
  }

  /** In fp32, where the product of two small scores does not vanish. */
  geometricMean(first: string, second: string): string {
    return this.#add('Sqrt', [this.#add('Mul', [this.#toFp32(first), this.#toFp32(second)])]);
  }

  /** Takes away the scores of the class that means "no object". Other classes keep their ids. */
  withoutBackground(scores: string, place: 'first' | 'last'): string {
    if (place === 'last') return this.slice(scores, 0, -1);
    const background = this.slice(scores, 0, 1);
    return this.concat([this.#add('Sub', [background, background]), this.slice(scores, 1)], 2);
  }

  /** Gives a [batch, proposals] tensor its axis of values. */
  column(name: string): string {
    return this.#add('Reshape', [name, this.builder.constant(int64, [3], [0, -1, 1])]);
  }
}

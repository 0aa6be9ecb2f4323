// An output can be written in place only if its memory exists before the run, so its shape must be
// foreseen. A wrong guess costs a second run, and so no output is guessed wrongly twice.
import { elementCount } from '../onnx/ir';
import type { Feed, Output, Ports, Target } from './addon';
import { LEAST_LENT_BYTES } from './lending';
import { bytesPerElement } from './tensors';

const MOST_REMEMBERED = 64;
/** More is not set aside on the word of a file. */
const MOST_DECLARED_BYTES = 2 ** 28;

type Form = Pick<Output, 'type' | 'dims'>;

const sizeOf = ({ type, dims }: Form): number => bytesPerElement(type) * elementCount(dims);

export const keyOf = (feeds: readonly Feed[]): string => feeds.map(({ dims }) => dims).join(';');

export class OutputShapes {
  readonly #declared = new Map<string, Form>();
  /** By the feeds' shapes, with the most recent last. */
  readonly #seen = new Map<string, Map<string, Form>>();
  readonly #unforeseeable = new Set<string>();

  constructor({ outputs }: Ports) {
    for (const { name, type = 0, shape } of outputs) {
      const form = { type, dims: shape.filter((length) => typeof length === 'number') };
      if (form.dims.length === shape.length && sizeOf(form) <= MOST_DECLARED_BYTES)
        this.#declared.set(name, form);
    }
  }

  /** New memory for an output that is large, and whose shape is expected. */
  allocate(key: string, name: string): Target | undefined {
    const form = this.#seen.get(key)?.get(name) ?? this.#declared.get(name);
    if (!form || sizeOf(form) < LEAST_LENT_BYTES || this.#unforeseeable.has(name)) return undefined;
    try {
      // Not zeroed, since the caller sees it only once the run has written all of it.
      return { ...form, data: Buffer.allocUnsafeSlow(sizeOf(form)) };
    } catch {
      // If the output really needs more than can be had, the run says so, with a code.
      return undefined;
    }
  }

  remember(key: string, name: string, { type, dims }: Form): void {
    const forms = this.#seen.get(key) ?? new Map<string, Form>();
    const earlier = forms.get(name);
    if (earlier && earlier.dims.join() !== dims.join()) this.#unforeseeable.add(name);
    this.#seen.delete(key);
    this.#seen.set(key, forms.set(name, { type, dims: [...dims] }));
    if (this.#seen.size > MOST_REMEMBERED) this.#seen.delete(this.#seen.keys().next().value!);
  }

  giveUp(name: string): void {
    this.#unforeseeable.add(name);
  }
}

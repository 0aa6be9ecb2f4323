import type { Tensor } from 'onnxruntime-common';
import type { Feed, Output, RunSettings, Target } from './addon';
import { canLend } from './lending';
import { keyOf, OutputShapes } from './output-shapes';
import type { Session } from './session';
import { checkFetch, copyInto, toFeed, toTensor } from './tensors';

/** The outputs to compute, each with the tensor to fill if the caller gave one. */
export type Fetches = Map<string, Tensor | null>;

/** Runs a session for tensors, and has it write as many of them in place as it can. */
export class TensorRunner {
  readonly #shapes: OutputShapes;
  readonly #writable: Set<string>;
  #pending = 0;

  /** `onHost` says that the outputs are computed in the host's memory. */
  constructor(
    readonly session: Session,
    onHost: boolean,
  ) {
    const { inputs, outputs } = session.ports;
    this.#shapes = new OutputShapes(session.ports);
    // For an output that is an input, the runtime succeeds and leaves the target as it was.
    const computed = outputs.filter(({ name }) => !inputs.some((input) => input.name === name));
    this.#writable = new Set(onHost ? computed.map(({ name }) => name) : []);
  }

  async run(
    feeds: Feed[],
    fetches: Fetches,
    settings: RunSettings,
  ): Promise<Record<string, Tensor>> {
    const key = keyOf(feeds);
    const wanted = [...fetches].map(([name, given]) => ({
      name,
      given,
      target: this.#targetFor(key, name, given),
    }));
    const targets = wanted.map(({ target }) => target);
    this.#pending++;
    const { outputs } = await this.session
      .run(feeds, [...fetches.keys()], { ...settings, targets })
      .finally(() => this.#pending--);

    const missed = wanted.filter(({ target }, i) => target && !outputs[i]!.inPlace);
    const misfits = wanted.filter(({ target }, i) => target && !fits(target, outputs[i]!));
    // Where every shape was right, the runtime holds the targets to a stale declaration.
    for (const { name, given } of misfits.length > 0 ? misfits : missed)
      if (!given) this.#shapes.giveUp(name);

    return Object.fromEntries(
      wanted.map(({ name, given, target }, i) => {
        const output = outputs[i]!;
        this.#shapes.remember(key, name, output);
        if (given && output.inPlace) return [name, checkFetch(name, given)];
        const data = output.inPlace ? (target!.data.buffer as ArrayBuffer) : output.data;
        const result = toTensor({ ...output, data });
        return [name, given ? copyInto(name, given, result) : result];
      }),
    );
  }

  #targetFor(key: string, name: string, given: Tensor | null): Target | undefined {
    if (!this.#writable.has(name)) return undefined;
    if (!given) return this.#shapes.allocate(key, name);
    const { type, dims, data } = toFeed(name, given);
    // An earlier run may fill the same tensor, and its caller has yet to read that.
    const isFree = this.#pending === 0 && data instanceof Uint8Array && canLend(data);
    return isFree ? { type, dims, data } : undefined;
  }
}

const fits = (target: Target, { type, dims }: Output): boolean =>
  target.type === type && target.dims.join() === dims.join();

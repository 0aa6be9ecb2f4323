// Runs plausible descriptions of a model on one image, and ranks them.
import { isDeepStrictEqual } from 'node:util';
import { Detector } from '../../api/detector';
import { HalfboxError } from '../../base/errors';
import type { Description, Detection, DetectorOptions, InputRecipe } from '../../base/types';
import type { Drafts } from '../../compile/drafts';
import type { Pixels } from '../../image/pixels';
import { moved, type MovedImage, steadiness } from './steadiness';

/** Enough to judge by, and few enough to draw. */
const MOST_DETECTIONS = 50;
/** How many of the best heads go on to be tried with every input. */
const FINALISTS = 2;
/** The first copy keeps small objects large enough to find, and the second moves them down too. */
const MARGINS = [0, 0.25];
const FITS = ['centre', 'top-left', 'stretch'] as const;

export interface Trial {
  description: Description;
  /** From 0 to 1. */
  steadiness: number;
  detections: Detection[];
}

export const withInput = (draft: Description, input: InputRecipe): Description => ({
  ...draft,
  input: { ...draft.input, ...input },
});

const tidy = (values: readonly number[]): number[] =>
  values.map((value) => Number(value.toPrecision(7)));

/** Every scaling, in each order of channels that it allows. */
export const coloursOf = ({ scalings }: Drafts): InputRecipe[] =>
  scalings.flatMap(({ mean, std, order }) =>
    (order ? [order] : (['rgb', 'bgr'] as const)).map((each) => ({
      order: each,
      mean: tidy(mean),
      std: tidy(std),
    })),
  );

class Trials {
  readonly #done = new Map<string, Trial | undefined>();
  readonly #copies: MovedImage[];
  #firstError: HalfboxError | undefined;

  constructor(
    readonly model: string,
    readonly image: Pixels,
    readonly options: DetectorOptions,
    readonly onProgress: (done: number, expected: number) => void,
  ) {
    this.#copies = MARGINS.map((margin) => moved(image, margin));
  }

  async #run(description: Description): Promise<Trial | undefined> {
    const detector = new Detector(this.model, { ...this.options, family: description });
    try {
      const find = async (image: Pixels): Promise<Detection[]> =>
        (await detector.detect(image)).detections.slice(0, MOST_DETECTIONS);
      const detections = await find(this.image);
      let sum = 0;
      for (const { pixels, back } of this.#copies) {
        const again = (await find(pixels)).map((each) => ({ ...each, box: back(each.box) }));
        sum += steadiness(detections, again, this.image);
      }
      return { description, steadiness: sum / MARGINS.length, detections };
    } catch (error) {
      // A guess may ask for what the model cannot do.
      if (!(error instanceof HalfboxError)) throw error;
      this.#firstError ??= error;
      return undefined;
    } finally {
      await detector.close();
    }
  }

  /** Returns these descriptions' trials, the best first. */
  async add(descriptions: readonly Description[]): Promise<Trial[]> {
    const keys = descriptions.map((description) => JSON.stringify(description));
    const expected = new Set([...this.#done.keys(), ...keys]).size;
    for (const [i, key] of keys.entries()) {
      this.onProgress(this.#done.size, expected);
      if (!this.#done.has(key)) this.#done.set(key, await this.#run(descriptions[i]!));
    }
    return this.ranked(keys);
  }

  ranked(keys = [...this.#done.keys()]): Trial[] {
    if (this.#firstError && ![...this.#done.values()].some(Boolean)) throw this.#firstError;
    return keys
      .flatMap((key) => this.#done.get(key) ?? [])
      .sort((a, b) => b.steadiness - a.steadiness);
  }
}

/** Every combination would take minutes, so this settles the head, then the colours, then the fit. */
export async function tryDrafts(
  drafts: Drafts,
  ...settings: ConstructorParameters<typeof Trials>
): Promise<Trial[]> {
  const trials = new Trials(...settings);
  const colours = coloursOf(drafts);
  const vary = (bases: readonly Trial[], inputs: readonly InputRecipe[]): Description[] =>
    bases.flatMap(({ description }) => inputs.map((input) => withInput(description, input)));
  // A family and a user's description know their colours, which a guess does not.
  const inColours = (input: InputRecipe): Description[] =>
    drafts.descriptions.map((each) =>
      'extends' in each || each.input ? each : withInput(each, input),
    );

  const heads = await trials.add(inColours(colours[0]!));
  await trials.add(vary(heads.slice(0, FINALISTS), colours));
  // In the wrong colours, the right head may have found nothing.
  const { order, mean, std } = trials.ranked()[0]?.description.input ?? {};
  if (mean) await trials.add(inColours({ order, mean, std }));
  await trials.add(
    vary(
      trials.ranked().slice(0, 1),
      FITS.map((fit) => ({ fit })),
    ),
  );
  // A description that spells out a default gives nothing new to look at.
  return trials.ranked().filter((trial, i, all) => {
    const before = all[i - 1];
    return !(trial.steadiness > 0 && isDeepStrictEqual(trial.detections, before?.detections));
  });
}

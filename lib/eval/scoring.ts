// One measure's way through a data set.
import { counted } from '../base/words';
import { Analyst } from './analysis/analyst';
import { Scorer } from './average-precision';
import { inSlices } from './in-slices';
import type { Measure, Scene } from './measures/measure';
import type { Accuracy, Analysis, Matched } from './types';

export class Scoring {
  readonly #scorer: Scorer;
  readonly #analyst: Analyst | undefined;
  readonly #objects = { all: 0, withoutShape: 0 };

  constructor(
    readonly measure: Measure,
    analyses = false,
  ) {
    this.#scorer = new Scorer(measure);
    this.#analyst = analyses ? new Analyst() : undefined;
  }

  add(scene: Scene): void {
    const targets = this.measure.targetsOf(scene);
    this.#scorer.add(scene.guesses, targets);
    this.#analyst?.add(scene, targets);
    for (const { shape } of scene.objects.filter(({ isCrowd }) => !isCrowd)) {
      this.#objects.all++;
      if (!shape) this.#objects.withoutShape++;
    }
  }

  /** Whether the annotations have what the measure needs, and what the user should know of that. */
  review(format: Matched['format']): { isSound: boolean; warnings: string[] } {
    if (!this.measure.needs) return { isSound: true, warnings: [] };
    const { words, forms, isOptional } = this.measure.needs;
    const { all, withoutShape } = this.#objects;
    const findings = this.measure.findings?.() ?? { warnings: [] };
    const lack = `no object in the annotations has ${words.shape}. ${forms[format]}`;
    const fault = all > 0 && withoutShape === all ? lack : findings.fault;
    if (fault) {
      const warning = `Only boxes were scored. There is no ${words.figure}, as ${fault}`;
      return { isSound: false, warnings: [warning] };
    }
    const leftOut = `The ${words.figure} leaves out ${withoutShape} of ${counted(all, 'object')}, for lack of ${words.shape}. ${forms[format]}`;
    const isAllThere = isOptional || withoutShape === 0;
    return { isSound: true, warnings: [...findings.warnings, ...(isAllThere ? [] : [leftOut])] };
  }

  async result(
    labelOf: (category: number) => string,
    signal?: AbortSignal,
  ): Promise<{ accuracy: Accuracy; analysis?: Analysis }> {
    const { accuracy, scores } = await inSlices(this.#scorer.result(labelOf), signal);
    const analysing = this.#analyst?.analysis(this.measure.name, scores, labelOf);
    return { accuracy, analysis: analysing && (await inSlices(analysing, signal)) };
  }
}

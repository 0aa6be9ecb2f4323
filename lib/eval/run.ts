// One detector's way through a data set.
import type { Detector } from '../api/detector';
import { percentiles } from '../base/percentiles';
import type { DetectOptions, DetectResult, ModelInfo } from '../base/types';
import { abridged, counted } from '../base/words';
import { toRectangle } from '../geometry/boxes';
import { Scorer } from './average-precision';
import { categoryFinder } from './categories';
import type { LabelledImage, Truth } from './truth';
import type { Evaluation } from './types';

export class EvaluationRun {
  readonly #scorer = new Scorer();
  readonly #inference: number[] = [];
  readonly #failed: Evaluation['failed'] = [];
  readonly #resized: string[] = [];
  readonly #find: ReturnType<typeof categoryFinder> | undefined;
  #detections = 0;
  #milliseconds = 0;

  constructor(
    private readonly detector: Detector,
    private readonly info: ModelInfo,
    private readonly truth: Truth,
    private readonly options: DetectOptions,
  ) {
    this.#find = truth.categories && categoryFinder(truth.categories);
  }

  #labelOf(classId: number): string {
    return this.info.labels[classId] ?? String(classId);
  }

  #categoryOf(classId: number): number | undefined {
    return this.#find ? this.#find(this.#labelOf(classId)) : classId;
  }

  async score(images: readonly LabelledImage[], onImage: () => void): Promise<void> {
    const start = performance.now();
    const files = images.map(({ file }) => file);
    for await (const outcome of this.detector.detectMany(files, this.options)) {
      const { error, image: file, index } = outcome;
      if (error) this.#failed.push({ file, error: { code: error.code, message: error.message } });
      else this.#add(images[index]!, outcome);
      onImage();
    }
    this.#milliseconds += performance.now() - start;
  }

  #add(image: LabelledImage, result: DetectResult): void {
    const { detections, width, height, timings } = result;
    if (image.size && (image.size.width !== width || image.size.height !== height))
      this.#resized.push(image.file);
    const guesses = detections.flatMap(({ classId, score, box }) => {
      const category = this.#categoryOf(classId);
      return category === undefined ? [] : { category, score, rectangle: toRectangle(box) };
    });
    const kept = this.options.classes?.map((id) =>
      this.#categoryOf(typeof id === 'number' ? id : this.info.labels.indexOf(id)),
    );
    this.#scorer.add(
      guesses,
      image.objectsAt(result).filter(({ category }) => kept?.includes(category) ?? true),
    );
    this.#detections += detections.length;
    this.#inference.push(timings.inference);
  }

  result(): Evaluation {
    const { categories } = this.truth;
    const accuracy = this.#scorer.accuracy(
      (category) => categories?.[category] ?? this.#labelOf(category),
    );
    const known = new Set(
      this.info.labels.map((_, id) => categories?.[this.#categoryOf(id) ?? -1]),
    );
    const unknown = categories
      ? accuracy.byClass.map(({ label }) => label).filter((label) => !known.has(label))
      : [];
    const warnings = [...this.truth.warnings];
    if (unknown.length > 0 && this.info.labels.length > 0) {
      warnings.push(
        `These categories score 0, as no label of the model has their name: ${abridged(unknown, 10)}`,
      );
    }
    if (this.#resized.length > 0) {
      const count = counted(this.#resized.length, 'image');
      warnings.push(
        `The annotations give another size, so their boxes may not fit, for ${count}: ${abridged(this.#resized, 3)}`,
      );
    }
    const scored = this.#inference.length;
    return {
      ...accuracy,
      pictures: scored,
      detections: this.#detections,
      precision: this.info.precision,
      scoreThreshold: this.options.scoreThreshold ?? null,
      inferenceMs: percentiles(this.#inference).p50,
      picturesPerSecond: (1000 * scored) / this.#milliseconds,
      warnings,
      failed: this.#failed,
    };
  }
}

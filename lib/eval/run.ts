// One detector's way through a data set.
import type { Detector } from '../api/detector';
import { percentiles } from '../base/percentiles';
import type { DetectOptions, DetectResult, ModelInfo, Size } from '../base/types';
import { abridged, counted } from '../base/words';
import { type Rectangle, toRectangle } from '../geometry/boxes';
import { Scorer } from './average-precision';
import { Diagnosis } from './diagnosis';
import { type PackedImages, unpackImage } from './packed-images';
import type { LabelledImage, TrueObject, Truth } from './truth';
import type { Evaluation, Matched } from './types';

function inPixels(object: TrueObject, { width, height }: Size): TrueObject {
  const rectangle = object.rectangle.map((share, i) => share * (i % 2 ? height : width));
  return { ...object, rectangle: rectangle as Rectangle, area: rectangle[2]! * rectangle[3]! };
}

export class EvaluationRun {
  readonly #scorer = new Scorer();
  readonly #diagnosis: Diagnosis;
  readonly #inference: number[] = [];
  readonly #failed: Evaluation['failed'] = [];
  readonly #resized: string[] = [];
  readonly #objects = { scored: 0, crowds: 0, inOtherClasses: 0, inFailedImages: 0 };
  /** The objects that were scored, by category. */
  readonly #counts = new Map<number, number>();
  /** The categories of the `classes` option. */
  readonly #kept: Set<number | undefined> | undefined;
  #detections = 0;
  #milliseconds = 0;

  constructor(
    private readonly detector: Detector,
    private readonly info: ModelInfo,
    private readonly truth: Truth<PackedImages>,
    private readonly options: DetectOptions,
  ) {
    this.#diagnosis = new Diagnosis(truth.format === 'coco', this.#categoryOf);
    const ids = options.classes?.flatMap((wanted) =>
      typeof wanted === 'number'
        ? wanted
        : info.labels.flatMap((label, id) => (label === wanted ? id : [])),
    );
    this.#kept = ids && new Set(ids.map(this.#categoryOf));
  }

  readonly #labelOf = (classId: number): string => this.info.labels[classId] ?? String(classId);

  readonly #nameOf = (category: number): string =>
    this.truth.categories[category] ?? this.#labelOf(category);

  readonly #categoryOf = (classId: number): number | undefined =>
    this.truth.categoryOf ? this.truth.categoryOf.get(classId) : classId;

  /** Scores the images from `start` up to `end`. */
  async score(start: number, end: number, onImage: () => void): Promise<void> {
    const began = performance.now();
    const files = this.truth.images.files.slice(start, end);
    for await (const outcome of this.detector.detectMany(files, this.options)) {
      const { error, image: file, index } = outcome;
      const image = unpackImage(this.truth.images, start + index);
      if (error) {
        this.#failed.push({ file, error: { code: error.code, message: error.message } });
        this.#objects.inFailedImages += image.objects.length;
      } else this.#add(image, outcome);
      onImage();
    }
    this.#milliseconds += performance.now() - began;
  }

  #add(image: LabelledImage, result: DetectResult): void {
    const { detections, width, height, timings } = result;
    if (image.size && (image.size.width !== width || image.size.height !== height))
      this.#resized.push(image.file);
    const guesses = detections.flatMap(({ classId, score, box }) => {
      const category = this.#categoryOf(classId);
      return category === undefined ? [] : { category, score, rectangle: toRectangle(box) };
    });
    const objects = image.objects
      .filter(({ category }) => this.#kept?.has(category) ?? true)
      .map((object) => (this.truth.format === 'yolo' ? inPixels(object, result) : object));
    this.#scorer.add(guesses, objects);
    this.#diagnosis.add(detections, objects, result);
    this.#objects.inOtherClasses += image.objects.length - objects.length;
    for (const { category, isCrowd } of objects) {
      this.#objects[isCrowd ? 'crowds' : 'scored']++;
      if (!isCrowd) this.#counts.set(category, (this.#counts.get(category) ?? 0) + 1);
    }
    this.#detections += detections.length;
    this.#inference.push(timings.inference);
  }

  #matched(): Matched {
    const { format, annotations, namesFrom, counts, categoryOf, repeated } = this.truth;
    const idsOf = new Map<number, number[]>();
    categoryOf?.forEach((category, id) =>
      idsOf.set(category, [...(idsOf.get(category) ?? []), id]),
    );
    const classes = [...this.#counts]
      .sort(([a], [b]) => a - b)
      .map(([category, objects]) => ({
        label: this.#nameOf(category),
        classIds: categoryOf ? (idsOf.get(category) ?? []) : [category],
        objects,
      }));
    return {
      ...{ format, annotations, namesFrom },
      images: { ...counts },
      classesBy: categoryOf ? 'name' : 'number',
      classes,
      objects: { ...this.#objects, repeated },
    };
  }

  async result(): Promise<Evaluation> {
    const accuracy = await this.#scorer.accuracy(this.#nameOf, this.options.signal);
    const matched = this.#matched();
    const unknown = matched.classes.flatMap(({ label, classIds }) =>
      classIds.length ? [] : label,
    );
    const warnings = [...this.truth.warnings];
    if (unknown.length > 0) {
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
    warnings.push(
      ...this.#diagnosis.warnings(accuracy, this.#detections, this.#nameOf, this.#labelOf),
    );
    const scored = this.#inference.length;
    return {
      ...accuracy,
      pictures: scored,
      detections: this.#detections,
      precision: this.info.precision,
      scoreThreshold: this.options.scoreThreshold ?? null,
      inferenceMs: percentiles(this.#inference).p50,
      picturesPerSecond: (1000 * scored) / this.#milliseconds,
      matched,
      warnings,
      failed: this.#failed,
    };
  }
}

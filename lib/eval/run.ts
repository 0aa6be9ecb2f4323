// One detector's way through a data set.
import type { Detector } from '../api/detector';
import { percentiles } from '../base/percentiles';
import type { DetectOptions, DetectResult, ModelInfo, Size } from '../base/types';
import { abridged, counted } from '../base/words';
import { type Rectangle, toRectangle } from '../geometry/boxes';
import { diagnoseShapes, Diagnosis } from './diagnosis';
import { boxes } from './measures/boxes';
import { MEASURES, SHAPE_OF_TASK } from './measures/table';
import { type PackedImages, unpackImage } from './packed-images';
import { Scoring } from './scoring';
import { scalePoints, scaleShape } from './shapes';
import type { LabelledImage, TrueObject, Truth } from './truth';
import type { Accuracy, EvaluateOptions, Evaluation, Matched, ShapeName } from './types';

function inPixels(object: TrueObject, size: Size): TrueObject {
  const rectangle = scalePoints(object.rectangle, size) as Rectangle;
  const shape = object.shape && scaleShape(object.shape, size);
  return { ...object, rectangle, area: rectangle[2] * rectangle[3], shape };
}

export class EvaluationRun {
  readonly #boxes: Scoring;
  /** For a model whose detections carry more than boxes. */
  readonly #shapes: Scoring | undefined;
  readonly #diagnosis: Diagnosis;
  readonly #inference: number[] = [];
  readonly #failed: Evaluation['failed'] = [];
  readonly #resized: string[] = [];
  readonly #objects = { scored: 0, crowds: 0, inOtherClasses: 0, inFailedImages: 0 };
  /** The objects that were scored, by category. */
  readonly #counts = new Map<number, number>();
  /** The categories of the `classes` option. */
  readonly #kept: Set<number | undefined> | undefined;
  #difficult = 0;
  #detections = 0;
  #milliseconds = 0;

  constructor(
    private readonly detector: Detector,
    private readonly info: ModelInfo,
    private readonly truth: Truth<PackedImages>,
    private readonly options: DetectOptions,
    { analysis, keypointSigmas }: Pick<EvaluateOptions, 'analysis' | 'keypointSigmas'>,
  ) {
    const [shapes, sigmas] = [SHAPE_OF_TASK[info.task], keypointSigmas ?? truth.keypointSigmas];
    // Only the run shows whether the shapes can be scored, so the boxes are analysed as well.
    this.#boxes = new Scoring(boxes, analysis);
    this.#shapes = shapes && new Scoring(MEASURES[shapes](sigmas), analysis);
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
    const guesses = detections.flatMap(({ classId, score, box, mask, keypoints, rotated }) => {
      const category = this.#categoryOf(classId);
      if (category === undefined) return [];
      return { category, score, rectangle: toRectangle(box), mask, keypoints, rotated };
    });
    const objects = image.objects
      .filter(({ category }) => this.#kept?.has(category) ?? true)
      .map((object) => (this.truth.format === 'yolo' ? inPixels(object, result) : object));
    const scene = { file: image.file, size: { width, height }, guesses, objects };
    this.#boxes.add(scene);
    this.#shapes?.add(scene);
    this.#diagnosis.add(detections, objects, result);
    this.#objects.inOtherClasses += image.objects.length - objects.length;
    for (const { category, isCrowd, isDifficult } of objects) {
      if (isCrowd) this.#objects.crowds++;
      else if (isDifficult) this.#difficult++;
      else {
        this.#objects.scored++;
        this.#counts.set(category, (this.#counts.get(category) ?? 0) + 1);
      }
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
      objects: {
        ...this.#objects,
        repeated,
        ...(format === 'dota' && { difficult: this.#difficult }),
      },
    };
  }

  async #shapeResult(
    ofBoxes: Accuracy,
  ): Promise<
    Pick<Evaluation, 'analysis' | 'warnings'> & { figures?: Pick<Evaluation, ShapeName> }
  > {
    if (!this.#shapes) return { warnings: [] };
    const { measure } = this.#shapes;
    const { isSound, warnings } = this.#shapes.review(this.truth.format);
    if (!isSound) return { figures: { [measure.name]: null }, warnings };
    const { accuracy, analysis } = await this.#shapes.result(this.#nameOf, this.options.signal);
    warnings.push(...diagnoseShapes(ofBoxes, accuracy, measure));
    return { figures: { [measure.name]: accuracy }, analysis, warnings };
  }

  async result(): Promise<Evaluation> {
    const ofBoxes = await this.#boxes.result(this.#nameOf, this.options.signal);
    const { accuracy } = ofBoxes;
    const ofShapes = await this.#shapeResult(accuracy);
    const analysis = ofShapes.analysis ?? ofBoxes.analysis;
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
      ...ofShapes.warnings,
    );
    const scored = this.#inference.length;
    return {
      ...accuracy,
      ...ofShapes.figures,
      pictures: scored,
      detections: this.#detections,
      precision: this.info.precision,
      scoreThreshold: this.options.scoreThreshold ?? null,
      inferenceMs: percentiles(this.#inference).p50,
      picturesPerSecond: (1000 * scored) / this.#milliseconds,
      matched,
      warnings,
      failed: this.#failed,
      ...(analysis && { analysis }),
    };
  }
}

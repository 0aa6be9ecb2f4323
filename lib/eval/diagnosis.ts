// Looks for signs that a low score comes from the annotations, and not from the model.
import type { Detection, Size } from '../base/types';
import { abridged, counted } from '../base/words';
import { type Rectangle, toRectangle } from '../geometry/boxes';
import { overlap } from './measures/boxes';
import type { Measure } from './measures/measure';
import type { TrueObject } from './truth';
import type { Accuracy } from './types';

const NEAR_ZERO = 0.05;
/** Only the detections that a user would see are evidence. */
const CONFIDENT = { score: 0.25, count: 100 };
/** How far a box may run over the edge, as a share of the image. */
const OVERHANG = 0.1;
const COCO_FORM = "COCO's bbox is [x, y, width, height] in pixels, from the top left corner.";

const OTHER_FORMS: [name: string, read: (numbers: Rectangle) => Rectangle][] = [
  ['two corners', ([x1, y1, x2, y2]) => [x1, y1, x2 - x1, y2 - y1]],
  ['a centre and a size', ([x, y, w, h]) => [x - w / 2, y - h / 2, w, h]],
  ['[y, x, height, width]', ([y, x, h, w]) => [x, y, w, h]],
];

function isFarOutside([x, y, w, h]: Rectangle, { width, height }: Size): boolean {
  const overhangs = [-x / width, -y / height, (x + w) / width - 1, (y + h) / height - 1];
  return Math.max(...overhangs) > OVERHANG;
}

/** A model whose boxes fit well seldom has shapes that do not fit at all. */
export function diagnoseShapes(boxes: Accuracy, shapes: Accuracy, { needs }: Measure): string[] {
  const isOdd = (boxes.mAP ?? 0) >= 4 * NEAR_ZERO && (shapes.mAP ?? 1) < NEAR_ZERO;
  return isOdd && needs
    ? [`The ${needs.words.figure} is near zero, though the boxes fit. ${needs.advice}`]
    : [];
}

export class Diagnosis {
  readonly #boxes = { all: 0, inOnePixel: 0, farOutside: 0, found: 0 };
  readonly #foundInForm = OTHER_FORMS.map(() => 0);
  /** For each category, its objects, and how many of them only another class of the model found. */
  readonly #takenFor = new Map<number, { objects: number; classes: Map<number, number> }>();

  constructor(
    private readonly isCoco: boolean,
    private readonly categoryOf: (classId: number) => number | undefined,
  ) {}

  add(detections: readonly Detection[], objects: readonly TrueObject[], size: Size): void {
    const confident = detections
      .slice(0, CONFIDENT.count)
      .filter(({ score }) => score >= CONFIDENT.score)
      .map(({ classId, box }) => ({ classId, rectangle: toRectangle(box) }));
    const classesAt = (rectangle: Rectangle): number[] =>
      confident
        .filter((each) => overlap(each.rectangle, { rectangle, isCrowd: false }) >= 0.5)
        .map(({ classId }) => classId);
    for (const { category, rectangle, isCrowd } of objects) {
      if (isCrowd) continue;
      const classes = classesAt(rectangle);
      const tally = this.#takenFor.get(category) ?? {
        objects: 0,
        classes: new Map<number, number>(),
      };
      this.#takenFor.set(category, tally);
      tally.objects++;
      if (classes.length > 0 && !classes.some((id) => this.categoryOf(id) === category))
        tally.classes.set(classes[0]!, (tally.classes.get(classes[0]!) ?? 0) + 1);

      this.#boxes.all++;
      if (!this.isCoco) continue;
      if (classes.length > 0) this.#boxes.found++;
      if (rectangle.every((value) => value <= 1.05)) this.#boxes.inOnePixel++;
      if (isFarOutside(rectangle, size)) this.#boxes.farOutside++;
      for (const [i, [, read]] of OTHER_FORMS.entries())
        if (classesAt(read(rectangle)).length > 0) this.#foundInForm[i]!++;
    }
  }

  #ofBoxes(): string[] {
    const { all, inOnePixel, farOutside, found } = this.#boxes;
    const isMany = (count: number): boolean => count > all / 10;
    const signs: string[] = [];
    if (isMany(inOnePixel))
      signs.push(`${inOnePixel} of ${all} lie within one pixel, as shares of the image would`);
    if (isMany(farOutside)) signs.push(`${farOutside} of ${all} run far outside their image`);
    const most = Math.max(...this.#foundInForm);
    if (isMany(most) && most > 1.5 * found) {
      const [form] = OTHER_FORMS[this.#foundInForm.indexOf(most)]!;
      signs.push(`read as ${form}, ${most} would fit a detection, where ${found} do now`);
    }
    const warning = `The annotations' boxes may be in another form: ${signs.join('; ')}. ${COCO_FORM}`;
    return signs.length > 0 ? [warning] : [];
  }

  #ofClasses(nameOf: (category: number) => string, labelOf: (id: number) => string): string[] {
    const mistaken = [...this.#takenFor].flatMap(([category, { objects, classes }]) => {
      const [id = 0, count = 0] = [...classes].sort((a, b) => b[1] - a[1])[0] ?? [];
      // Any model mistakes the odd object of a rare class.
      const isEnough = count >= 5 || count >= this.#boxes.all / 5;
      return isEnough && count > objects / 2
        ? `${nameOf(category)} as ${labelOf(id)} (${count} of ${counted(objects, 'object')})`
        : [];
    });
    const warning = `Classes may be matched wrongly, as the model finds ${abridged(mistaken, 5)}. Check the names and their order, in the annotations and in labels.`;
    return mistaken.length > 0 ? [warning] : [];
  }

  warnings(
    { mAP }: Accuracy,
    detections: number,
    nameOf: (category: number) => string,
    labelOf: (classId: number) => string,
  ): string[] {
    if (mAP === null) return ['There is no mAP, as the images that were scored have no objects.'];
    const signs = [...this.#ofBoxes(), ...this.#ofClasses(nameOf, labelOf)];
    if (mAP >= NEAR_ZERO) return signs;
    const advice =
      detections === 0
        ? 'The model detected nothing. Check scoreThreshold, classes and family.'
        : 'Unless the model is that poor, the annotations do not fit it. Check that they are for ' +
          'these images and classes, and look at what `halfbox detect --draw` finds.';
    return [...signs, `The mAP is near zero. ${advice}`];
  }
}

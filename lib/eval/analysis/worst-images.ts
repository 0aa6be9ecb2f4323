// The best threshold is known only at the end, so each threshold keeps its own few worst images.
import type { Rectangle } from '../../geometry/boxes';
import { cornersOf } from '../../geometry/rotated';
import type { Scene, Target } from '../measures/measure';
import type { Mark, WorstImage } from '../types';
import type { Verdict } from './judge';
import { levelOf, THRESHOLDS } from './thresholds';

const KEPT = 12;

/** What is drawn of an object or a detection. It holds on to no mask. */
interface Outline {
  category: number;
  rectangle: Rectangle;
  corners?: number[];
}

interface Sheet extends Pick<Scene, 'file' | 'size'> {
  /** With the number of thresholds at which each is found. Null for one that is excused. */
  objects: ((Outline & { level: number }) | null)[];
  detections: (Outline & Omit<Verdict, 'guess'> & { score: number })[];
}

function toSheet({ file, size }: Scene, targets: readonly Target[], verdicts: Verdict[]): Sheet {
  const objects = targets.map(({ category, rectangle, corners, isExcused }) =>
    isExcused ? null : { category, rectangle, corners, level: 0 },
  );
  const detections = verdicts.map(({ guess, outcome, found, takenFor }) => {
    const { category, rectangle, score, rotated } = guess;
    if (found !== undefined) objects[found]!.level = levelOf(score);
    const corners = rotated && cornersOf(rotated).flatMap(({ x, y }) => [x, y]);
    return { category, rectangle, corners, score, outcome, takenFor };
  });
  return { file, size, objects, detections };
}

const toTenths = (value: number): number => Math.round(10 * value) / 10;

function toImage(sheet: Sheet, at: number, labelOf: (category: number) => string): WorstImage {
  const toMark = ({ category, rectangle: [x, y, width, height], corners }: Outline): Mark => ({
    label: labelOf(category),
    box: { x1: toTenths(x), y1: toTenths(y), x2: toTenths(x + width), y2: toTenths(y + height) },
    ...(corners && { corners: corners.map(toTenths) }),
  });
  const image: WorstImage = { file: sheet.file, ...sheet.size, found: [], missed: [], false: [] };
  for (const object of sheet.objects)
    if (object && object.level <= at) image.missed.push(toMark(object));
  for (const each of sheet.detections.filter(({ score }) => levelOf(score) > at)) {
    const { score, outcome, takenFor } = each;
    const isWrongClass = takenFor !== undefined && sheet.objects[takenFor]!.level <= at;
    if (outcome === 'found') image.found.push({ ...toMark(each), score });
    else image.false.push({ ...toMark(each), score, cause: isWrongClass ? 'wrongClass' : outcome });
  }
  return image;
}

export class WorstImages {
  readonly #lists = THRESHOLDS.map((): { mistakes: number; sheet: Sheet }[] => []);

  /** `mistakes` has the missed objects plus the false detections, for each threshold. */
  add(scene: Scene, targets: readonly Target[], verdicts: Verdict[], mistakes: number[]): void {
    let sheet: Sheet | undefined;
    for (const [i, list] of this.#lists.entries()) {
      if (mistakes[i]! <= (list[KEPT - 1]?.mistakes ?? 0)) continue;
      sheet ??= toSheet(scene, targets, verdicts);
      list.push({ mistakes: mistakes[i]!, sheet });
      list.sort((a, b) => b.mistakes - a.mistakes).splice(KEPT);
    }
  }

  /** `at` is the index of a threshold. */
  list(at: number, labelOf: (category: number) => string): WorstImage[] {
    return this.#lists[at]!.map(({ sheet }) => toImage(sheet, at, labelOf));
  }
}

// COCO's object keypoint similarity (OKS), which takes the place of IoU.
import type { Keypoint } from '../../base/types';
import { counted } from '../../base/words';
import type { Rectangle } from '../../geometry/boxes';
import type { TrueObject } from '../truth';
import { boxTarget } from './boxes';
import type { Measure, Target } from './measure';

/** How much people differ when they place each of COCO's keypoints, against the object's size. */
const COCO_SIGMAS = [
  0.26, 0.25, 0.25, 0.35, 0.35, 0.79, 0.79, 0.72, 0.72, 0.62, 0.62, 1.07, 1.07, 0.87, 0.87, 0.89,
  0.89,
].map((tenths) => tenths / 10);
/** How much of its box an object covers, as Ultralytics assumes where no area is given. */
const SHARE_OF_BOX = 0.53;
const SIGMA_REMEDY = 'keypointSigmas, or kpt_oks_sigmas in data.yaml';

/** With no keypoint to go by, any place within one box's size around the box is right. */
function squareOutside({ x, y }: Keypoint, [left, top, width, height]: Rectangle): number {
  const across = Math.max(0, left - width - x, x - (left + 2 * width));
  const down = Math.max(0, top - height - y, y - (top + 2 * height));
  return across ** 2 + down ** 2;
}

function toTarget(object: TrueObject, sigmas: readonly number[]): Target {
  const { rectangle, shape } = object;
  const truth = shape?.kind === 'keypoints' ? shape : undefined;
  const boxArea = rectangle[2] * rectangle[3];
  const area = truth ? (truth.area ?? SHARE_OF_BOX * boxArea) : object.area;
  const target = boxTarget(object);
  return {
    ...target,
    area,
    isExcused: target.isExcused || !truth,
    overlap({ keypoints = [] }) {
      let [sum, count] = [0, 0];
      for (const [i, point] of keypoints.entries()) {
        if (truth && !truth.labelled[i]) continue;
        const square = truth
          ? (point.x - truth.points[2 * i]!) ** 2 + (point.y - truth.points[2 * i + 1]!) ** 2
          : squareOutside(point, rectangle);
        sum += Math.exp(-square / (2 * sigmas[i]!) ** 2 / (area + Number.EPSILON) / 2);
        count++;
      }
      return sum / count || 0;
    },
  };
}

export function keypoints(given: readonly number[] | undefined): Measure {
  /** How many keypoints the model gives, which its first detection shows. */
  let count: number | undefined;
  const labelledCounts = new Set<number>();
  const sigmasFor = (length: number): readonly number[] =>
    given ?? (length === COCO_SIGMAS.length ? COCO_SIGMAS : Array<number>(length).fill(1 / length));
  return {
    name: 'keypoints',
    mostDetections: 20,
    targetsOf({ objects, guesses }) {
      count ??= guesses[0]?.keypoints?.length;
      for (const { shape } of objects)
        if (shape?.kind === 'keypoints') labelledCounts.add(shape.labelled.length);
      const sigmas = sigmasFor(count ?? 0);
      return objects.map((object) => toTarget(object, sigmas));
    },
    needs: {
      words: { shape: 'keypoints', figure: 'keypoint mAP' },
      forms: {
        coco: 'In COCO JSON they are "keypoints", with x, y and a flag above 0.',
        yolo: 'In YOLO labels they follow the box, and kpt_shape in data.yaml gives their number.',
        dota: "DOTA's labels have none.",
      },
      isOptional: true,
      advice: "Check that the keypoints are in the model's order.",
    },
    findings() {
      if (count === undefined) return { warnings: [] };
      const other = [...labelledCounts].find((each) => each !== count);
      const gives = `the model gives ${counted(count, 'keypoint')}`;
      if (other) return { fault: `${gives}, and the annotations have ${other}.`, warnings: [] };
      if (given && (given.length !== count || !given.every((sigma) => sigma > 0)))
        return {
          fault: `${gives}. Give as many positive numbers as ${SIGMA_REMEDY}.`,
          warnings: [],
        };
      const warning = `COCO's tolerances are for 17 keypoints, so each of these ${count} got a sigma of 1/${count}, as in Ultralytics. Set ${SIGMA_REMEDY}.`;
      return { warnings: given || count === COCO_SIGMAS.length ? [] : [warning] };
    },
  };
}

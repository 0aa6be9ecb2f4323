import { HalfboxError } from '../base/errors';
import type { FamilyDescription } from '../base/types';
import { describe, invalid } from '../base/validate';
import type { Value } from '../onnx/ir';
import type { Head } from '../tasks/head';
import { describedFamily } from './described';
import { detr } from './detr';
import type { Evidence, Family } from './family';
import { detectsMoreThanBoxes } from './other-tasks';
import { picodet } from './picodet';
import { rtDetr } from './rt-detr';
import { torchvision } from './torchvision';
import { ultraface } from './ultraface';
import { ultralyticsRtDetr } from './ultralytics-rt-detr';
import { yolort } from './yolort';
import { yolov10 } from './yolov10';
import { yolov5 } from './yolov5';
import { yolov8 } from './yolov8';
import { yolov8Nms } from './yolov8-nms';
import { yolox } from './yolox';
import { yunet } from './yunet';

// prettier-ignore
const FAMILIES = [
  yolort, yolov5, yolov8, yolov8Nms, yolov10, yolox, picodet, torchvision, ultraface, yunet,
  detr, rtDetr, ultralyticsRtDetr,
];

export interface Recognised {
  family: Family;
  head: Head;
}

const listNames = (families: Family[]): string =>
  families.map(({ name }) => `'${name}'`).join(', ');

function listShapes(values: readonly Value[]): string {
  const shape = ({ dims }: Value): string => dims?.map((length) => length ?? '?').join(', ') ?? '?';
  return values.map((value) => `[${shape(value)}]`).join(', ');
}

export function unknownFamily(
  reason: string,
  remedy = 'No value of the family option fits it.',
): HalfboxError {
  const message = `${reason} ${remedy} InferenceSession runs any ONNX model.`;
  return new HalfboxError('UNKNOWN_FAMILY', message);
}

function match(families: Family[], evidence: Evidence): Recognised[] {
  return families.flatMap((family) => {
    const head = family.findHead(evidence);
    return head ? [{ family, head }] : [];
  });
}

function refuseOtherTasks({ scope }: Omit<Evidence, 'trusted'>): void {
  const task = scope.model.metadata.get('task') ?? 'detect';
  const named = task === 'detect' ? '' : ` Its task is ${describe(task)}.`;
  if (detectsMoreThanBoxes(scope)) {
    const reason = 'The model has a segmentation, pose or oriented-box head.';
    throw unknownFamily(`${reason}${named} Detector only detects upright boxes.`);
  }
  if (named) throw unknownFamily(`The model is not a detector.${named}`);
}

/** `chosen` is the user's family option. */
export function recognise(
  found: Omit<Evidence, 'trusted'>,
  chosen: string | FamilyDescription | undefined,
): Recognised {
  const trusting = { ...found, trusted: true };
  if (typeof chosen === 'object') {
    if (!chosen.head.scores && chosen.head.layout !== 'boxes') refuseOtherTasks(found);
    return match([describedFamily(chosen)], trusting)[0]!;
  }
  const candidates = FAMILIES.filter(({ name }) => chosen === undefined || name === chosen);
  if (candidates.length === 0) throw invalid('family', `one of ${listNames(FAMILIES)}`, chosen);

  refuseOtherTasks(found);
  const matches = match(candidates, { ...found, trusted: chosen !== undefined });
  if (matches.length === 1) return matches[0]!;

  const possible = (matches.length > 0 ? matches : match(FAMILIES, trusting)).map((m) => m.family);
  const problem = chosen ? `does not have ${chosen}'s head` : 'does not show which family it is';
  const choices = possible.length > 0 ? `Its shapes allow ${listNames(possible)}. ` : '';
  const needsConfig = possible.includes(detr) ? ', or keep its config.json beside it' : '';
  throw unknownFamily(
    `The model, with outputs ${listShapes(found.scope.graph.outputs)}, ${problem}.`,
    `${choices}Set the family option (--family) to a name or to a description${needsConfig}.`,
  );
}

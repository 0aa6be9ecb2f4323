import { HalfboxError } from '../errors';
import type { Value } from '../graph/ir';
import { describe, invalid } from '../validate';
import type { Evidence, Family, Head } from './family';
import { yolort } from './yolort';
import { yolov5 } from './yolov5';
import { yolov8 } from './yolov8';

const FAMILIES = [yolort, yolov5, yolov8];
const NAMES = FAMILIES.map(({ name }) => `'${name}'`).join(', ');

function listShapes(values: readonly Value[]): string {
  const shape = ({ dims }: Value): string => dims?.map((length) => length ?? '?').join(', ') ?? '?';
  return values.map((value) => `[${shape(value)}]`).join(', ');
}

export function unknownFamily(reason: string): HalfboxError {
  return new HalfboxError(
    'UNKNOWN_FAMILY',
    `${reason} If it has the plain output of one of ${NAMES} (only yolort may contain NMS), ` +
      'set the family option (--family). InferenceSession runs any other ONNX model.',
  );
}

/** `name` is the family that the user chose, if any. */
export function recognise(
  found: Omit<Evidence, 'trusted'>,
  name: string | undefined,
): { family: Family; head: Head } {
  const candidates = FAMILIES.filter((family) => name === undefined || family.name === name);
  if (candidates.length === 0) throw invalid('family', `one of ${NAMES}`, name);

  const { model, graph } = found.scope;
  const task = model.metadata.get('task') ?? 'detect';
  if (task !== 'detect') {
    throw unknownFamily(`The model's task is ${describe(task)}, and Detector only detects boxes.`);
  }
  const matches = candidates.flatMap((family) => {
    const head = family.findHead({ ...found, trusted: name !== undefined });
    return head ? [{ family, head }] : [];
  });
  if (matches.length === 1) return matches[0]!;
  const problem = name
    ? `does not have ${name}'s head`
    : 'is not a detector that halfbox recognises';
  throw unknownFamily(`The model, with outputs ${listShapes(graph.outputs)}, ${problem}.`);
}

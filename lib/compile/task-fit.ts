import { HalfboxError } from '../base/errors';
import type { TaskName } from '../base/types';
import type { Preprocessing } from '../geometry/preprocessing';

/** Refuses a way of resizing that the task's results cannot be taken back through. */
export function checkFitsTask(task: TaskName | undefined, { fit }: Preprocessing): void {
  const remedy = "Set family.input.fit to 'centre' or 'top-left'.";
  if (task === 'obb' && fit === 'stretch') {
    const problem = 'An oriented box in a stretched image is no rectangle in the image itself.';
    throw new HalfboxError('UNSUPPORTED_OPTION', `${problem} ${remedy}`);
  }
  if (task === 'segment' && fit === 'own') {
    const problem = 'Masks cannot be placed where the model resizes the image itself.';
    throw new HalfboxError('UNSUPPORTED_OPTION', `${problem} ${remedy}`);
  }
}

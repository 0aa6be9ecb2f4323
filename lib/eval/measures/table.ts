import type { TaskName } from '../../base/types';
import type { ShapeName } from '../types';
import { keypoints } from './keypoints';
import { masks } from './masks';
import type { Measure } from './measure';
import { rotated } from './rotated';

/** What is scored beside the boxes, by the model's task. */
export const SHAPE_OF_TASK: Partial<Record<TaskName, ShapeName>> = {
  segment: 'masks',
  pose: 'keypoints',
  obb: 'rotated',
};

export const MEASURES: Record<ShapeName, (sigmas?: readonly number[]) => Measure> = {
  masks: () => masks,
  keypoints,
  rotated: () => rotated,
};

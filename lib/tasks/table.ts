import type { TaskName } from '../base/types';
import { detectTask } from './detect';
import { obbTask } from './obb';
import { poseTask } from './pose';
import { segmentTask } from './segment';
import type { Task } from './task';

export const TASKS: Record<TaskName, Task> = {
  detect: detectTask,
  segment: segmentTask,
  pose: poseTask,
  obb: obbTask,
};

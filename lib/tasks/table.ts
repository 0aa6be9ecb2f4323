import type { TaskName } from '../base/types';
import { detectTask } from './detect';
import { poseTask } from './pose';
import type { Task } from './task';

export const TASKS: Record<TaskName, Task> = {
  detect: detectTask,
  pose: poseTask,
};

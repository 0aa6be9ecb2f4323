import { Follower, type TrackingPlan } from './follower';
import type { Step, SummaryStep } from './sweep';

/** Tracks each video by itself, and sums it up however it ends, since a live one ends by Ctrl-C. */
export async function* trackSteps(
  steps: AsyncIterable<Step>,
  plan: TrackingPlan,
): AsyncGenerator<Step | SummaryStep> {
  let current: { input: number; follower: Follower } | undefined;
  try {
    for await (const step of steps) {
      if (current && current.input !== step.input) {
        yield { summary: current.follower.summary() };
        current = undefined;
      }
      if ('error' in step.entry) {
        yield step;
        continue;
      }
      current ??= { input: step.input, follower: new Follower(plan, step.entry.file) };
      const { follower } = current;
      const entry = follower.follow(step.entry);
      const scene = follower.sceneOf(entry);
      yield {
        ...step,
        entry,
        scene: plan.blur ? { ...scene, detections: step.entry.detections } : scene,
        summarySoFar: () => follower.summary(),
      };
    }
  } catch (error) {
    if (current) yield { summary: current.follower.summary() };
    throw error;
  }
  if (current) yield { summary: current.follower.summary() };
}

// A declared batch axis is no proof: some graphs answer for the first image only, or mix them.
import type { Detection } from '../base/types';
import { toPixels } from '../image/pixels';
import type { Job } from './feeds';
import type { Runner } from './runner';

const SIDE = 64;
const SELECTION = { scoreThreshold: 0, iouThreshold: 1, maxDetections: 20 };

function patternJob({ plan }: Runner, step: number, range: number): Job {
  const original = { width: SIDE, height: SIDE };
  const data = Uint8Array.from(
    { length: SIDE * SIDE * 3 },
    (_, i) => ((i * i * step) >>> 7) % range,
  );
  return {
    pixels: { ...toPixels({ data, ...original }), original },
    selection: { ...plan.defaults, ...SELECTION },
  };
}

/** By score, as rounding may differ between the places of a batch and swap boxes that are nearly tied. */
function agree(a: readonly Detection[], b: readonly Detection[]): boolean {
  return (
    a.length === b.length &&
    a.every(({ score }, i) => Math.abs(score - b[i]!.score) <= 2e-3 * score)
  );
}

/** Whether each batch item answers for its own image, whatever its place and its partners. */
export async function answersForEach(runner: Runner): Promise<boolean> {
  const [bright, dim] = [patternJob(runner, 3, 256), patternJob(runner, 101, 100)];
  const run = async (first: Job, rest: Job): Promise<Detection[][]> => {
    const runs = runner.plan.batchItems.map((_, item) => runner.run(item === 0 ? first : rest));
    return (await Promise.all(runs)).map(({ detections }) => detections);
  };
  const [brightAlone = []] = await run(bright, bright);
  const [dimAlone = []] = await run(dim, dim);
  const together = await run(bright, dim);
  return together.every((detections, item) =>
    agree(detections, item === 0 ? brightAlone : dimAlone),
  );
}

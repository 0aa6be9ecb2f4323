import type { Change } from '../../base/types';
import { allGraphs, DOMAIN, type Model, OPSET } from '../../onnx/ir';
import { prune } from '../../onnx/prune';
import type { PassOptions } from './pass';
import { PASSES } from './table';

function importOurOpset(model: Model): void {
  const used = allGraphs(model.graph).some(({ nodes }) => nodes.some((n) => n.domain === DOMAIN));
  if (used) model.opsets.set(DOMAIN, OPSET);
}

/** Rewrites the model in place, and says what changed. With a pipeline, only that stage runs. */
export function runPasses(model: Model, options: PassOptions): Change[] {
  const changes: Change[] = [];
  for (const pass of PASSES) {
    const isDue =
      (pass.stage === 'pipeline') === !!options.pipeline && pass.targets.includes(options.target);
    if (!isDue || pass.when?.(options, changes) === false) continue;
    const made = pass.run(model, options) ?? [];
    if (made.length > 0 && pass.stage !== 'unsorted') prune(model);
    changes.push(...made);
  }
  importOurOpset(model);
  return changes;
}

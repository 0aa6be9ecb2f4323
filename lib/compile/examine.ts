// The first steps of compiling a detector, up to what its family is recognised by.
import type { Change } from '../base/types';
import type { Evidence } from '../families/family';
import { parseNames } from '../families/names';
import type { RewriteOptions } from '../graph/passes/pass';
import { runPasses } from '../graph/passes/run';
import { fedInputs, type Model } from '../onnx/ir';
import { adaptInput } from './adapt-input';
import type { NetworkInput } from './network-input';

export interface Examined {
  evidence: Omit<Evidence, 'trusted'>;
  input: NetworkInput;
  /** The classes that the model's metadata names. */
  names: string[] | undefined;
  changes: Change[];
}

/** Rewrites the model in place. */
export function examine(
  model: Model,
  options: RewriteOptions,
  folder: string | undefined,
): Examined {
  // Nobody can override a private graph's weights, so they need not be inputs.
  model.irVersion = Math.max(model.irVersion, 4);
  model.graph.inputs = fedInputs(model.graph);
  const changes = runPasses(model, { ...options, target: 'detector' });
  const { scope, input } = adaptInput(model);
  const names = parseNames(model.metadata.get('names'));
  const evidence = {
    scope,
    inputSize: input.fixedSize,
    otherInput: input.others[0]?.name,
    namedClasses: names?.length,
    folder,
  };
  return { evidence, input, names, changes };
}

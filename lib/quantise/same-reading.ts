// A family and its preprocessing are partly told from the weights, which quantisation changes.
import { isDeepStrictEqual } from 'node:util';
import { type CompileOptions, compileDetector } from '../compile/compile';
import type { DetectorPlan } from '../compile/plan';
import type { Model } from '../onnx/ir';

/** Throws unless the quantised model compiles, and warns if it is taken for another kind. */
export function compareReading(
  quantised: Model,
  original: DetectorPlan,
  options: CompileOptions,
  folder: string | undefined,
): string[] {
  const { plan } = compileDetector(quantised, options, folder);
  if (plan.family === original.family && isDeepStrictEqual(plan.geometry, original.geometry))
    return [];
  return [
    `The quantised model is not recognised as the original is. Load it with a family (--family) that extends '${original.family}' and states the input that 'halfbox inspect' shows for the original.`,
  ];
}

// A detector's graph that returns the values to be rounded, and no detections.
import { type CompileOptions, compileDetector } from '../compile/compile';
import type { DetectorPlan } from '../compile/plan';
import { Builder } from '../onnx/build';
import { DataType, type Model } from '../onnx/ir';
import { prune } from '../onnx/prune';
import { Scope } from '../onnx/scope';
import { findLayers } from './layers';

export interface Tap {
  /** The value's name in the float model. */
  name: string;
  /** The probe's output. */
  output: string;
  isLayerInput: boolean;
}

/** Rewrites the model in place. Layers that a detector does not run get no taps. */
export function toProbe(
  model: Model,
  options: CompileOptions,
  folder: string | undefined,
): { plan: DetectorPlan; taps: Tap[] } {
  const layers = findLayers(model);
  const { plan } = compileDetector(model, options, folder);
  const { graph } = model;
  const [scope, builder, kept] = [new Scope(model), new Builder(model), new Set(graph.nodes)];
  const running = layers.filter(({ node }) => kept.has(node));
  // Compiling may give the image another name.
  const inputs = new Map(running.map(({ input, node }) => [input, node.inputs[0]!]));
  const sources = running.flatMap(({ sources }) => sources).filter((name) => scope.producer(name));
  const taps = [...new Set([...inputs.keys(), ...sources])].map((name) => ({
    name,
    output: builder.value('Identity', [inputs.get(name) ?? name]),
    isLayerInput: inputs.has(name),
  }));
  graph.nodes.push(...builder.take());
  graph.outputs = taps.map(({ output }) => ({ name: output, type: DataType.float32 }));
  prune(model);
  return { plan, taps };
}

// The nodes after a convolution that its kernel can do on the way.
import { type Attributes, int } from '../../onnx/build';
import { isStandard, type Node } from '../../onnx/ir';
import { type Activation, activationOf } from './activations';
import { readAffine } from './affine';
import { type BlockedGraph, quantisationAttributes } from './blocked-graph';
import { areSame, type Extent } from './extent';
import { channelsOf, type Features, isPacked, quantisationOf, segmentsOf } from './features';
import { followedBy, type Layer } from './layer';
import type { Storage } from './rule';

export interface Fused {
  layer: Layer;
  /** In order. The last one's output is the result. */
  nodes: Node[];
  activation?: Activation;
  residual?: Features;
  /** Whether the residual is added before the activation. */
  residualFirst?: boolean;
}

export const resultOf = ({ nodes }: Fused): string => nodes.at(-1)?.outputs[0] ?? '';

function withAffines(graph: BlockedGraph, fused: Fused): Fused {
  for (;;) {
    const node = graph.soleReader(resultOf(fused));
    const affine = node && readAffine(graph, node, resultOf(fused), fused.layer.outputs);
    const layer = affine && followedBy(fused.layer, affine);
    if (!layer) return fused;
    fused = { layer, nodes: [...fused.nodes, node] };
  }
}

export function withActivation(graph: BlockedGraph, fused: Fused): Fused {
  const activation = fused.activation ? undefined : activationOf(graph, resultOf(fused));
  if (!activation) return fused;
  const nodes = [...fused.nodes, ...activation.nodes];
  return { ...fused, nodes, activation, residualFirst: !!fused.residual };
}

/** An Add of earlier features of the same size. */
function withResidual(graph: BlockedGraph, fused: Fused, extent: Extent, storage: Storage): Fused {
  const add = graph.soleReader(resultOf(fused));
  const residual = graph[storage].get(add?.inputs.find((input) => input !== resultOf(fused)));
  if (!add || !isStandard(add, 'Add') || !residual || fused.residual) return fused;
  const fits =
    areSame(residual.extent, extent) &&
    isPacked(residual) &&
    (storage === 'features' || quantisationOf(residual)) &&
    channelsOf(residual) === fused.layer.outputs;
  return fits ? { ...fused, nodes: [...fused.nodes, add], residual } : fused;
}

/** `extent` is the output's. */
export function fuseEpilogue(
  graph: BlockedGraph,
  start: Fused,
  extent: Extent,
  storage: Storage = 'features',
): Fused {
  const scaled = start.activation || start.residual ? start : withAffines(graph, start);
  return withActivation(graph, withResidual(graph, withActivation(graph, scaled), extent, storage));
}

/** Those of a kernel that applies the activation and the residual. */
export function epilogueAttributes({
  activation,
  residual,
  residualFirst,
}: Omit<Fused, 'layer'>): Attributes {
  if (!residual) return { ...activation?.attributes };
  return {
    ...activation?.attributes,
    ...quantisationAttributes('residual', quantisationOf(residual)),
    residual_segments: segmentsOf(residual),
    residual_first: int(+!!residualFirst),
  };
}

// Before: a Cast in the main graph that reads a value of an If's or a Loop's body
// After:  the Cast in that body
//
// fp16 converters append every Cast that they add to the main graph, wherever its input lives.
import type { Change } from '../../base/types';
import {
  allGraphs,
  type Graph,
  isStandard,
  type Model,
  namesDefinedIn,
  type Node,
} from '../../onnx/ir';
import { report } from '../edit/change';

export function sinkStrayCasts({ graph }: Model): Change[] {
  const homes = new Map<string, Graph>();
  for (const each of allGraphs(graph).toReversed()) {
    for (const name of namesDefinedIn(each)) homes.set(name, each);
  }
  const castsOf = new Map<string | undefined, Node[]>();
  for (const node of graph.nodes.filter((each) => isStandard(each, 'Cast'))) {
    if (!castsOf.get(node.inputs[0])?.push(node)) castsOf.set(node.inputs[0], [node]);
  }
  // One stray Cast may read another, so the walk takes in the outputs that it moves.
  const inner = new Map([...homes].filter(([, home]) => home !== graph));
  const moved = new Set<Node>();
  for (const [name, home] of inner) {
    for (const cast of castsOf.get(name) ?? []) {
      moved.add(cast);
      home.nodes.push(cast);
      inner.set(cast.outputs[0] ?? '', home);
    }
  }
  graph.nodes = graph.nodes.filter((node) => !moved.has(node));
  return report('SINK_CASTS', 'Moved Casts into the subgraphs whose values they read.', [...moved]);
}

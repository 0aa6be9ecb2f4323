import { allGraphs, type Graph, type Model } from './ir';

/** Every graph of a model, with the bodies of the functions that were not inlined. */
export function graphsAndBodies({ graph, functions }: Model): Graph[] {
  const bodies = functions.map((each) => ({ ...graph, nodes: each.newBody(0) }));
  return [graph, ...bodies].flatMap(allGraphs);
}

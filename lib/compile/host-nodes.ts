// The arithmetic on an image's size, in a graph that does its own resizing. A GPU may divide less
// exactly, and a side that is rounded down would then be a pixel short.
import { Builder } from '../onnx/build';
import { DOMAIN, type Model, valuesRead } from '../onnx/ir';

/** Names the standard nodes that depend on the feeds and not on pixels, and gives their names. */
export function nameHostNodes(model: Model): string[] {
  const { inputs, nodes } = model.graph;
  const builder = new Builder(model);
  const fromFeeds = new Set(inputs.map(({ name }) => name));
  const fromPixels = new Set<string>();
  const names: string[] = [];
  for (const node of nodes) {
    const read = valuesRead(node);
    if (node.domain === DOMAIN || read.some((name) => fromPixels.has(name))) {
      for (const name of node.outputs.filter(Boolean)) fromPixels.add(name);
    } else if (read.some((name) => fromFeeds.has(name))) {
      for (const name of node.outputs.filter(Boolean)) fromFeeds.add(name);
      names.push((node.name ||= builder.name(node.op)));
    }
  }
  return names;
}

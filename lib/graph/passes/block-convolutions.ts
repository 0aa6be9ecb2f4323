// Before: Conv ▸ Sigmoid ▸ Mul ▸ Add, with Split, Concat, pools and Resize between them
// After:  one halfbox.BlockedConv for each, which reads its input wherever the pieces lie
//
// Those operators are private, so a graph that is written to a file never gets them.
import type { Change } from '../../base/types';
import { attribute, isOurs, isStandard, type Model } from '../../onnx/ir';
import { prune } from '../../onnx/prune';
import { flowOf } from '../analysis/flow';
import { report } from '../edit/change';
import { BlockedGraph } from '../nchwc/blocked-graph';
import { fusePairs } from '../nchwc/fuse-pairs';
import { fuseLookUps } from '../nchwc/int8/fuse-look-ups';
import { translate } from '../nchwc/translator';
import type { PassOptions } from './pass';

export function blockConvolutions(model: Model, { provider }: PassOptions): Change[] {
  const { graph } = model;
  if (!graph.nodes.some((node) => isStandard(node, 'Conv'))) return [];
  const blocked = new BlockedGraph(flowOf(model), !!provider.fastInt16);
  const { nodes, declared } = translate(blocked);
  const convs = [...blocked.replaced].filter((node) => isStandard(node, 'Conv'));
  if (convs.length === 0) return [];
  graph.nodes = nodes;
  const named = new Set([...graph.valueInfo, ...graph.outputs].map(({ name }) => name));
  graph.valueInfo = graph.valueInfo.concat(declared.filter(({ name }) => !named.has(name)));
  const hasBytes = blocked.bytes.size > 0;
  const hasDepthwise = nodes.some(
    (node) => isOurs(node, 'BlockedConv') && attribute(node, 'depthwise', 'int'),
  );
  if (hasBytes || hasDepthwise) prune(model);
  if (hasBytes) fuseLookUps(model);
  if (hasDepthwise) fusePairs(model, blocked);
  const message = "Conv runs on halfbox's kernels, with its activation and residual fused.";
  return report('BLOCK_CONVOLUTIONS', message, convs);
}

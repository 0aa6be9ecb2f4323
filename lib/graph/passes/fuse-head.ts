// Before: head Convs ─▶ sigmoid ▸ decode every proposal ─▶ Detect
// After:  head Convs ─▶ Detect, which decodes only what passes the threshold
import type { Change } from '../../base/types';
import { isDetect, readDetect, readExtras } from '../../onnx/detect-node';
import { attribute, type Model, type Node } from '../../onnx/ir';
import { Scope } from '../../onnx/scope';
import { report } from '../edit/change';
import { matchAnchorHead } from '../match/anchor-head';
import { matchDistanceHead } from '../match/distance-head';
import type { LogitHead } from '../match/raw-head';
import { attempt } from '../symbolic/lazy-tensor';
import type { PassOptions, Pipeline } from './pass';

/** These describe the decoded tensor, which Detect no longer reads. */
const DECODED_FORMAT = ['objectness', 'inclusive_edges', 'max_candidates', 'box_format', 'strides'];

function matchLogits(
  scope: Scope,
  detect: Node,
  { batch, sizes }: Pipeline,
): LogitHead | undefined {
  const layout = attribute(detect, 'layout', 'string');
  const boxFormat = attribute(detect, 'box_format', 'string');
  const isSet = (name: string): boolean => !!attribute(detect, name, 'int');
  const isPlain = boxFormat !== 'cells' && !isSet('inclusive_edges') && !isSet('max_candidates');
  const [name, ...more] = readDetect(detect).heads;
  if ((layout !== 'rows' && layout !== 'columns') || !isPlain || !name || more.length > 0)
    return undefined;
  const [corners, extras] = [boxFormat === 'corners', readExtras(detect)];
  const raw = { scope, name, layout, corners, extras, batch, sizes } as const;
  return attempt(() => (isSet('objectness') ? matchAnchorHead : matchDistanceHead)(raw));
}

export function fuseHead(model: Model, { pipeline }: PassOptions): Change[] {
  const scope = new Scope(model);
  // There is one for each image of a batch, and all read the same head.
  const last = model.graph.nodes.findLast(isDetect);
  const found = last && matchLogits(scope, last, pipeline!);
  if (!found) return [];
  const [decoded] = readDetect(last).heads;
  for (const node of model.graph.nodes) {
    if (!isDetect(node) || readDetect(node).heads[0] !== decoded) continue;
    node.inputs = [...node.inputs.slice(0, -1), ...found.heads];
    for (const name of DECODED_FORMAT) node.attributes.delete(name);
    for (const entry of Object.entries(found.attributes)) node.attributes.set(...entry);
  }
  const message = 'Detect reads the last Convs, and decodes only what passes the threshold.';
  return report(
    'FUSE_HEAD',
    message,
    found.heads.map((output) => scope.producer(output)!),
  );
}

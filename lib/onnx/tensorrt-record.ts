// The nodes that replace a TensorRT plugin read its inputs through Identity nodes, whose notes say
// what the plugin was. Converted files keep these notes, so their form must stay as it is.
import * as v from 'valibot';
import type { Builder } from './build';
import { isStandard, type Node } from './ir';
import { isNmsPlugin, type NmsPlugin, readPlugin, settingsOf } from './tensorrt-nms';

const PREFIX = 'halfbox: TensorRT NMS input ';

/** The boxes are those that the anchors, if there are any, have decoded. */
type Role = 'boxes' | 'scores' | 'anchors';

const NOTE = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    role: v.string(),
    op: v.string(),
    settings: v.record(v.string(), v.fallback(v.number(), Infinity)),
  }),
);

export interface ReplacedPlugin {
  op: string;
  plugin: NmsPlugin;
  boxes: string;
  scores: string;
  anchors: string | undefined;
}

export function recordInput(builder: Builder, plugin: Node, role: Role, value: string): string {
  const output = builder.name(role);
  const note = JSON.stringify({ role, op: plugin.op, settings: settingsOf(plugin) });
  builder.node('Identity', [value], [output]).note = PREFIX + note;
  return output;
}

/** Returns nothing unless exactly one plugin was replaced among these nodes. */
export function findReplacedPlugin(nodes: readonly Node[]): ReplacedPlugin | undefined {
  const records = nodes.flatMap((node) => {
    if (!isStandard(node, 'Identity') || !node.note?.startsWith(PREFIX)) return [];
    const parsed = v.safeParse(NOTE, node.note.slice(PREFIX.length));
    return parsed.success ? [{ ...parsed.output, node }] : [];
  });
  const withRole = (role: Role): typeof records => records.filter((each) => each.role === role);
  const [[boxes], [scores, ...more], [anchors]] = [
    withRole('boxes'),
    withRole('scores'),
    withRole('anchors'),
  ];
  if (!boxes || !scores || more.length > 0) return undefined;
  const original = { ...scores.node, op: scores.op };
  if (!isNmsPlugin(original)) return undefined;
  return {
    op: scores.op,
    plugin: readPlugin(original, scores.settings),
    boxes: boxes.node.inputs[0] ?? '',
    scores: scores.node.inputs[0] ?? '',
    anchors: anchors?.node.inputs[0],
  };
}

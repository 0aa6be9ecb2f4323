// The ports of halfbox.Detect by name. docs/operators.md describes them. The private
// DetectLevels has the same, and alone has keypoints.
import type { Attributes, Builder } from './build';
import { DOMAIN, type Node } from './ir';

const INPUTS = [
  'scoreThreshold',
  'iouThreshold',
  'maxDetections',
  'modes',
  'classes',
  'imageShape',
  'inputShape',
  'mapping',
  'clip',
] as const;
const OUTPUTS = ['classIds', 'scores', 'boxes', 'halfScores', 'halfBoxes', 'keypoints'] as const;

export type DetectInputs = Partial<Record<(typeof INPUTS)[number], string>>;
export type DetectOutputs = Partial<Record<(typeof OUTPUTS)[number], string>>;

export function addDetect(
  builder: Builder,
  inputs: DetectInputs,
  heads: readonly string[],
  outputs: DetectOutputs,
  attributes: Attributes,
  op: 'Detect' | 'DetectLevels' = 'Detect',
): Node {
  const inputNames = [...INPUTS.map((port) => inputs[port] ?? ''), ...heads];
  const outputNames = OUTPUTS.map((port) => outputs[port] ?? '');
  while (outputNames.at(-1) === '') outputNames.pop();
  return builder.node(op, inputNames, outputNames, attributes, DOMAIN);
}

export function readDetect(node: Node): { inputs: DetectInputs; heads: string[] } {
  const inputs = Object.fromEntries(INPUTS.map((port, i) => [port, node.inputs[i]]));
  return { inputs, heads: node.inputs.slice(INPUTS.length) };
}

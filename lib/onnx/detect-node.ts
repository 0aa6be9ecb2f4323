// The ports of halfbox.Detect by name. docs/operators.md describes them.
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
const OUTPUTS = ['classIds', 'scores', 'boxes', 'halfScores', 'halfBoxes'] as const;

export type DetectInputs = Partial<Record<(typeof INPUTS)[number], string>>;
export type DetectOutputs = Partial<Record<(typeof OUTPUTS)[number], string>>;

export function addDetect(
  builder: Builder,
  inputs: DetectInputs,
  heads: readonly string[],
  outputs: DetectOutputs,
  attributes: Attributes,
): Node {
  const inputNames = [...INPUTS.map((port) => inputs[port] ?? ''), ...heads];
  const outputNames = OUTPUTS.map((port) => outputs[port] ?? '');
  while (outputNames.at(-1) === '') outputNames.pop();
  return builder.node('Detect', inputNames, outputNames, attributes, DOMAIN);
}

export function readDetect(node: Node): { inputs: DetectInputs; heads: string[] } {
  const inputs = Object.fromEntries(INPUTS.map((port, i) => [port, node.inputs[i]]));
  return { inputs, heads: node.inputs.slice(INPUTS.length) };
}

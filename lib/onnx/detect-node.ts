// The ports of halfbox.Detect by name. docs/operators.md describes them. The private
// DetectLevels and DetectExtras have the same, and alone have extras.
import { type Attributes, type Builder, int, text } from './build';
import { attribute, DOMAIN, isOurs, type Node } from './ir';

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
const OUTPUTS = ['classIds', 'scores', 'boxes', 'halfScores', 'halfBoxes', 'extras'] as const;

export type DetectInputs = Partial<Record<(typeof INPUTS)[number], string>>;
export type DetectOutputs = Partial<Record<(typeof OUTPUTS)[number], string>>;

export type DetectOp = 'Detect' | 'DetectLevels' | 'DetectExtras';

/** The values that follow a proposal's scores. */
export interface Extras {
  kind: 'coefficients' | 'keypoints' | 'angle';
  count: number;
  /** Whether each keypoint's x and y are followed by a score. */
  hasScores?: boolean;
}

export const valuesPerKeypoint = ({ hasScores }: Extras): number => (hasScores ? 3 : 2);

export const extrasAttributes = ({ kind, count, hasScores }: Extras): Attributes => ({
  extras: text(kind),
  extras_count: int(count),
  extras_have_scores: int(Number(!!hasScores)),
});

export function readExtras(node: Node): Extras | undefined {
  const kind = attribute(node, 'extras', 'string') as Extras['kind'] | undefined;
  const hasScores = !!attribute(node, 'extras_have_scores', 'int');
  return kind && { kind, count: attribute(node, 'extras_count', 'int')!, hasScores };
}

/** Whether it has one of the layouts of the released Detect. */
export const isDetect = (node: Node): boolean =>
  isOurs(node, 'Detect') || isOurs(node, 'DetectExtras');

export function addDetect(
  builder: Builder,
  inputs: DetectInputs,
  heads: readonly string[],
  outputs: DetectOutputs,
  attributes: Attributes,
  op: DetectOp = 'Detect',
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

// What the DETR line shares: logits for each query, and its centre and size from 0 to 1.
import { describe } from '../base/invalid';
import type { Node, Value } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { Head } from '../tasks/head';
import { hasAttention } from './attention';
import { type Evidence, ifTrusted, type Match, matchBy } from './family';
import { computedBy, mayBeRows } from './structure';
import { readModelConfig, type TransformersConfig } from './transformers-config';

export interface Queries {
  logits: Value;
  boxes: string;
  config: TransformersConfig | undefined;
  toMatch(head: Head): Match | undefined;
}

export const QUERY_HEAD = {
  kind: 'dense',
  layout: 'rows',
  boxFormat: 'centres',
  normalised: true,
} as const;

const multipliesMatrices = ({ op }: Node): boolean => /MatMul|Einsum|Attention/.test(op);

/** Any network may have outputs of these shapes. A DETR has attention, and boxes from a sigmoid. */
function isTransformer(scope: Scope, boxes: string): boolean {
  const isLayer = (node: Node): boolean => multipliesMatrices(node) || /Gemm|Conv/.test(node.op);
  const last = [...scope.upstream([boxes], isLayer)];
  return last.some(({ op }) => op.endsWith('Sigmoid')) && hasAttention(scope);
}

/** Whether the last step scales the boxes, or turns their centres into corners. */
function convertsBoxes(scope: Scope, boxes: string): boolean {
  const last = computedBy(scope, boxes);
  const scales = last.length > 0 && last.every((op) => op === 'Mul' || op === 'Div');
  return scales || (last.includes('Sub') && last.includes('Add'));
}

/**
 * These models differ in their activation and their pixels, which the graph does not show. So one
 * fits by its config.json, or else where `isUsual` knows the family's COCO model by its shape.
 */
export function findQueries(
  evidence: Evidence,
  modelTypes: string[],
  isUsual: (logits: number | undefined) => boolean,
): Queries | undefined {
  const { scope, folder, trusted } = evidence;
  const pair = scope.graph.outputs.slice(0, 2);
  const isReversed = mayBeRows(pair[0], 4) && !mayBeRows(pair[1], 4);
  const [logits, boxes] = isReversed ? pair.reverse() : pair;
  if (!mayBeRows(logits) || !mayBeRows(boxes, 4)) return undefined;
  const isActivated = computedBy(scope, logits.name).some((op) => /Softmax|Sigmoid/.test(op));
  if (isActivated || !(trusted || scope.graph.nodes.some(multipliesMatrices))) return undefined;
  if (!trusted && convertsBoxes(scope, boxes.name)) return undefined;
  const config = readModelConfig(folder);
  const fits = config?.modelType
    ? modelTypes.includes(config.modelType)
    : isUsual(logits.dims?.[2]) && isTransformer(scope, boxes.name);
  if (!fits && !trusted) return undefined;
  const vouchFor = (head: Head): Match | undefined => {
    if (!fits) return ifTrusted(evidence, head);
    return config?.modelType
      ? matchBy(
          'metadata',
          head,
          `Its config.json has the model_type ${describe(config.modelType)}.`,
        )
      : matchBy(
          'shape',
          head,
          "It has attention, and its logits and boxes have the shapes of the family's COCO model.",
        );
  };
  const toMatch = (head: Head): Match | undefined => {
    const match = vouchFor(head);
    return match && { ...match, statesInput: !!head.input?.mean };
  };
  return { logits, boxes: boxes.name, config, toMatch };
}

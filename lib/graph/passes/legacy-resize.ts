// Before: Upsample 7 or 9, or Resize 10, which know only asymmetric coordinates
// After:  halfbox.Resize, or Resize 11 in a standard graph, with the coordinates that were meant
import type { Change, GraphOptions } from '../../base/types';
import { type Attributes, type Builder, text } from '../../onnx/build';
import {
  attribute,
  DataType,
  DOMAIN,
  isHalfOrSingle,
  isStandard,
  type Model,
  nameOf,
  type Node,
} from '../../onnx/ir';
import { rewriteNodes } from '../../onnx/rewrite';
import type { Scope } from '../../onnx/scope';
import { flowOf } from '../analysis/flow';
import { behindConvs } from '../analysis/regions';
import { report } from '../edit/change';
import { forgetDeclaredShapes } from '../edit/declared-shapes';
import { raiseToOpset11 } from '../edit/raise-to-opset-11';
import type { PassOptions } from './pass';

type Meaning = NonNullable<GraphOptions['legacyResize']>;

const LINEAR_COORDINATES: Record<Meaning, string> = {
  onnx: 'asymmetric',
  pytorch: 'half_pixel',
  'pytorch-align-corners': 'align_corners',
};

interface Legacy {
  node: Node;
  isLinear: boolean;
  /** Whether PyTorch would have computed other numbers than the file says. */
  isAmbiguous: boolean;
  /** Whether ONNX Runtime refuses the node. */
  isInvalid: boolean;
  wholeFactors: boolean;
}

function read(scope: Scope, node: Node, opset: number): Legacy | undefined {
  const isUpsample = isStandard(node, 'Upsample') && opset >= 7;
  if (!isUpsample && !(isStandard(node, 'Resize') && opset === 10)) return undefined;
  const mode = attribute(node, 'mode', 'string') ?? 'nearest';
  if (!['nearest', 'linear', 'bilinear'].includes(mode)) return undefined;
  const scales = attribute(node, 'scales', 'floats') ?? scope.numbers(node.inputs[1]);
  const isLinear = mode !== 'nearest';
  const shrinks = scales?.some((scale) => scale < 1);
  return {
    node,
    isLinear,
    isAmbiguous: isLinear || (shrinks ?? !isUpsample),
    isInvalid: mode === 'bilinear' || (isUpsample && (opset >= 10 || !!shrinks)),
    wholeFactors: !!scales?.every(Number.isInteger),
  };
}

function scalesOf(node: Node, builder: Builder): string {
  const listed = attribute(node, 'scales', 'floats');
  return listed
    ? builder.constant(DataType.float32, [listed.length], [...listed])
    : node.inputs[1]!;
}

function attributesOf({ node, isLinear }: Legacy, meaning: Meaning): Attributes {
  return {
    mode: text(isLinear ? 'linear' : 'nearest'),
    coordinate_transformation_mode: text(isLinear ? LINEAR_COORDINATES[meaning] : 'asymmetric'),
    nearest_mode: text(meaning === 'onnx' && node.op === 'Resize' ? 'floor_or_ceil' : 'floor'),
  };
}

function toOurs(legacy: Legacy, meaning: Meaning, builder: Builder): void {
  const { node } = legacy;
  const arithmetic = meaning !== 'onnx' && { arithmetic: text('pytorch') };
  const attributes = new Map(Object.entries({ ...attributesOf(legacy, meaning), ...arithmetic }));
  const inputs = [node.inputs[0]!, scalesOf(node, builder)];
  Object.assign(node, { op: 'Resize', domain: DOMAIN, inputs, attributes });
}

function toResize11(legacy: Legacy, meaning: Meaning, builder: Builder, scope: Scope): void {
  const { node } = legacy;
  const attributes = attributesOf(legacy, meaning);
  if (attributes.nearest_mode?.value === 'floor_or_ceil') {
    const shrinks = scope.numbers(node.inputs[1])?.some((scale) => scale < 1);
    attributes.nearest_mode = text(shrinks ? 'ceil' : 'floor');
  }
  const noRegion = builder.constant(DataType.float32, [0], []);
  const inputs = [node.inputs[0]!, noRegion, scalesOf(node, builder)];
  Object.assign(node, { op: 'Resize', inputs, attributes: new Map(Object.entries(attributes)) });
}

function describeMeaning(meaning: Meaning): string {
  return meaning === 'onnx'
    ? "Kept the file's meaning of Upsample and Resize 10. If PyTorch exported it, PyTorch computed " +
        "other numbers: set legacyResize to 'pytorch'."
    : `Upsample and Resize 10 give PyTorch's numbers, as legacyResize is '${meaning}'.`;
}

/** Brings a standard graph to opset 11, which has neither of the old forms. Returns the nodes' names. */
export function raiseWithResizes(model: Model, meaning: Meaning): string[] {
  const flow = flowOf(model);
  const opset = model.opsets.get('') ?? 0;
  const found = flow.nodes.flatMap((node) => read(flow.scopeOf(node), node, opset) ?? []);
  const raised = raiseToOpset11(model).flatMap(({ nodes }) => nodes);
  const updated = rewriteNodes(model, (node, scope, builder) => {
    const legacy = found.find((each) => each.node === node);
    if (legacy) toResize11(legacy, meaning, builder, scope);
    return !!legacy;
  });
  return [...raised, ...updated.map(nameOf)];
}

export function legacyResize(
  model: Model,
  { legacyResize: meaning, kernels, provider }: PassOptions,
): Change[] {
  const flow = flowOf(model);
  const opset = model.opsets.get('') ?? 0;
  const found = flow.nodes.flatMap((node) => read(flow.scopeOf(node), node, opset) ?? []);
  if (found.length === 0) return [];
  const ambiguous = found.filter(({ isAmbiguous }) => isAmbiguous).map(({ node }) => node);
  const note = report('LEGACY_RESIZE', describeMeaning(meaning), ambiguous);

  const convolved = behindConvs(flow);
  const mustChange = ({ isAmbiguous, isInvalid }: Legacy): boolean =>
    isInvalid || (isAmbiguous && meaning !== 'onnx');
  const goesToOurs = (legacy: Legacy): boolean => {
    const [input = ''] = legacy.node.inputs;
    if (kernels === 'none' || !isHalfOrSingle(flow.type(input))) return false;
    if (provider.takesPlainNetwork) return kernels === 'all';
    const staysBlocked = legacy.wholeFactors && convolved.has(input);
    return kernels === 'all' || mustChange(legacy) || !staysBlocked;
  };
  const ours = new Map(found.filter(goesToOurs).map((legacy) => [legacy.node, legacy]));
  const others = found.filter(({ node }) => !ours.has(node));
  const standard = new Map(others.some(mustChange) ? others.map((l) => [l.node, l]) : []);

  const raised = standard.size > 0 ? raiseToOpset11(model) : [];
  rewriteNodes(model, (node, scope, builder) => {
    if (ours.has(node)) toOurs(ours.get(node)!, meaning, builder);
    if (standard.has(node)) toResize11(standard.get(node)!, meaning, builder, scope);
    return false;
  });
  if (ours.size > 0) forgetDeclaredShapes(model);
  return [
    ...note,
    ...raised,
    ...report('UPDATE_RESIZE', 'Rewrote Upsample and Resize 10 as Resize 11.', [
      ...standard.keys(),
    ]),
    ...report('REPLACE_KERNEL', "Upsample and Resize 10 run on halfbox's Resize.", [
      ...ours.keys(),
    ]),
  ];
}

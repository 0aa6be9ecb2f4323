// Before: NonMaxSuppression, Resize, HardSigmoid, HardSwish
// After:  the operators of those names in the halfbox domain
import type { Change } from '../../base/types';
import {
  attribute,
  DataType,
  DOMAIN,
  isHalfOrSingle,
  isOurs,
  isStandard,
  type Model,
  type Node,
} from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { flowOf } from '../analysis/flow';
import { behindConvs, isNms, quantisedNodes } from '../analysis/regions';
import { report } from '../edit/change';
import { forgetDeclaredShapes } from '../edit/declared-shapes';
import type { PassOptions } from './pass';

const COORDINATES = ['asymmetric', 'half_pixel', 'pytorch_half_pixel', 'align_corners'];
const RESIZE_ATTRIBUTES = ['mode', 'coordinate_transformation_mode', 'nearest_mode', 'axes'];

function resizeMode(node: Node): string {
  return attribute(node, 'mode', 'string') ?? 'nearest';
}

function isSupportedResize(node: Node, opset: number): boolean {
  const coordinates = attribute(node, 'coordinate_transformation_mode', 'string') ?? 'half_pixel';
  return (
    opset >= 11 &&
    ['nearest', 'linear'].includes(resizeMode(node)) &&
    COORDINATES.includes(coordinates) &&
    !attribute(node, 'antialias', 'int') &&
    !attribute(node, 'exclude_outside', 'int') &&
    (attribute(node, 'keep_aspect_ratio_policy', 'string') ?? 'stretch') === 'stretch'
  );
}

function isSupported(scope: Scope, node: Node): boolean {
  if (isStandard(node, 'NonMaxSuppression')) return true;
  if (!isHalfOrSingle(scope.type(node.inputs[0]))) return false;
  if (isStandard(node, 'Resize')) return isSupportedResize(node, scope.model.opsets.get('') ?? 0);
  return isStandard(node, 'HardSigmoid', 'HardSwish');
}

/**
 * Behind a Conv, the runtime fuses HardSigmoid and keeps a Resize by whole factors in its blocked
 * layout, and a custom node would undo both. Elsewhere ours wins on linear Resize, and on fp16
 * activations, which ONNX Runtime wraps in Casts. docs/performance.md has the figures.
 */
function isFaster(scope: Scope, node: Node, behindConv: boolean): boolean {
  if (node.op !== 'Resize') return !behindConv && scope.type(node.inputs[0]) === DataType.float16;
  // Sizes may well come to whole factors too.
  const mayStayBlocked =
    behindConv && (scope.numbers(node.inputs[2]) ?? []).every(Number.isInteger);
  return resizeMode(node) === 'linear' && !mayStayBlocked;
}

function replace(node: Node): void {
  node.domain = DOMAIN;
  if (node.op !== 'Resize') return;
  // The second input, the region, only matters to the crop mode.
  node.inputs = node.inputs.toSpliced(1, 1);
  node.attributes = new Map([...node.attributes].filter(([n]) => RESIZE_ATTRIBUTES.includes(n)));
}

/** Exporters cast fp16 boxes and scores up because ONNX Runtime's kernel demands it. */
function skipCastsToFp32(scope: Scope, node: Node): void {
  for (const i of [0, 1]) {
    const source = scope.producerOfType(node.inputs[i], 'Cast')?.inputs[0];
    if (source && scope.type(source) === DataType.float16) node.inputs[i] = source;
  }
}

export function replaceKernels(model: Model, { kernels, provider }: PassOptions): Change[] {
  const replaced: Node[] = [];
  const flow = flowOf(model);
  const convolved = behindConvs(flow);
  const isQuantised = quantisedNodes(flow).length > 0;
  for (const node of flow.nodes) {
    const scope = flow.scopeOf(node);
    const isWanted = (): boolean =>
      kernels === 'all' ||
      isNms(node) ||
      (provider.replacesForSpeed &&
        !isQuantised &&
        isFaster(scope, node, convolved.has(node.inputs[0] ?? '')));
    if (isSupported(scope, node) && isWanted()) {
      replace(node);
      replaced.push(node);
    }
    if (isOurs(node, 'NonMaxSuppression')) skipCastsToFp32(scope, node);
  }
  // The runtime cannot infer the length of its own NMS's result either.
  if (replaced.some(({ op }) => op !== 'NonMaxSuppression')) forgetDeclaredShapes(model);
  return [...new Set(replaced.map(({ op }) => op))].flatMap((op) =>
    report(
      'REPLACE_KERNEL',
      `${op} runs on halfbox's kernel.`,
      replaced.filter((node) => node.op === op),
    ),
  );
}

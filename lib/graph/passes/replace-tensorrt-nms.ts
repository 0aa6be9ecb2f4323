// Before: EfficientNMS_TRT, BatchedNMS_TRT or one of their kin, which only TensorRT runs
// After:  TopK ─▶ NonMaxSuppression ─▶ TopK, and the same padded outputs
import type { Change } from '../../base/types';
import { Builder, int } from '../../onnx/build';
import { Expressions } from '../../onnx/expressions';
import { graphsAndBodies } from '../../onnx/function-bodies';
import { DataType, type Model, type Node } from '../../onnx/ir';
import { Scope } from '../../onnx/scope';
import {
  cannotReplace,
  isNmsPlugin,
  type NmsPlugin,
  readPlugin,
  settingsOf,
} from '../../onnx/tensorrt-nms';
import { recordInput } from '../../onnx/tensorrt-record';
import { report } from '../edit/change';
import { decodeBoxes } from '../edit/tensorrt-boxes';
import { OUTPUTS, type PluginOutput } from '../edit/tensorrt-outputs';
import { select } from '../edit/tensorrt-selection';
import type { PassOptions, Target } from './pass';

const { float32, int32, int64 } = DataType;
const OLDEST_OPSET = 11;

function checkNode(model: Model, node: Node, plugin: NmsPlugin, target: Target): void {
  const [boxes, scores, ...more] = node.inputs;
  if (!boxes || !scores || more.filter(Boolean).length > (plugin.kind === 'efficient' ? 1 : 0))
    throw cannotReplace(node, 'its inputs are not the boxes and scores that the plugin takes');
  if ((model.opsets.get('') ?? 0) < OLDEST_OPSET)
    throw cannotReplace(node, `its replacement needs opset ${OLDEST_OPSET} or later`);
  // A detector makes its own selection, and promises no plugin's arithmetic.
  if (plugin.inclusiveEdges === 'areas' && target !== 'detector') {
    const problem =
      'with caffeSemantics and isNormalized both 0, it adds a pixel to the sides of boxes ' +
      'but not to those of their overlap, which no standard NMS does';
    throw cannotReplace(node, problem);
  }
}

/** The nodes around a plugin are typed by what its exporter declared, which TensorRT ignores. */
function writeOutput(
  scope: Scope,
  e: Expressions,
  node: Node,
  plugin: NmsPlugin,
  name: string,
  { value, holds }: PluginOutput,
): void {
  const { outputs, valueInfo } = scope.graph;
  const returned = outputs.find((each) => each.name === name);
  const declared = returned ?? valueInfo.find((each) => each.name === name);
  const isTracedAsLong = !returned && ['indices', 'mmdeploy'].includes(plugin.kind);
  const integer = isTracedAsLong ? int64 : int32;
  const type =
    declared?.type ?? (holds === 'float' ? (scope.type(node.inputs[0]) ?? float32) : integer);
  if (returned) returned.type = type;
  const countRank = declared?.dims?.length ?? (node.op === 'BatchedNMS_TRT' ? 1 : 2);
  const shaped = holds === 'count' && countRank === 1 ? e.reshape(value, -1) : value;
  e.builder.node('Cast', [shaped], [name], { to: int(type) });
}

function replace(scope: Scope, e: Expressions, node: Node, target: Target): void {
  const plugin = readPlugin(node, settingsOf(node));
  checkNode(scope.model, node, plugin, target);
  const { builder } = e;
  const inFp32 = (name: string, original = name): string =>
    scope.type(original) === float32 ? name : builder.cast(name, float32);
  const recorded = (role: 'boxes' | 'scores' | 'anchors', name: string): string =>
    inFp32(recordInput(builder, node, role, name), name);

  const [given = '', scores = '', anchors] = node.inputs;
  const boxes = anchors
    ? recordInput(
        builder,
        node,
        'boxes',
        decodeBoxes(e, plugin, inFp32(given), recorded('anchors', anchors)),
      )
    : recorded('boxes', given);
  const results = OUTPUTS[plugin.kind](
    e,
    plugin,
    select(e, plugin, boxes, recorded('scores', scores)),
  );
  if (node.outputs.length > results.length)
    throw cannotReplace(node, `it has ${node.outputs.length} outputs, and not ${results.length}`);
  node.outputs.forEach((name, i) => {
    if (name) writeOutput(scope, e, node, plugin, name, results[i]!);
  });
}

export function replaceTensorRtNms(model: Model, { target }: PassOptions): Change[] {
  const allNodes = (): Node[] => graphsAndBodies(model).flatMap(({ nodes }) => nodes);
  if (!allNodes().some(isNmsPlugin)) return [];
  const e = new Expressions(new Builder(model));
  const replaced: Node[] = [];
  for (const scope of new Scope(model).all()) {
    scope.graph.nodes = scope.graph.nodes.flatMap((node) => {
      if (!isNmsPlugin(node)) return [node];
      replace(scope, e, node, target);
      replaced.push(node);
      return e.builder.take();
    });
  }
  const used = new Set(allNodes().map(({ domain }) => domain));
  for (const { domain } of replaced) if (!used.has(domain)) model.opsets.delete(domain);
  return report(
    'REPLACE_TENSORRT_NMS',
    "Replaced TensorRT's NMS with nodes that run anywhere.",
    replaced,
  );
}

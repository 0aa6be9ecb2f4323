// The outputs of TensorFlow's Object Detection API, whose NMS runs for each class inside a Loop.
import type { DetectionsFormat } from '../../base/detections-head';
import { type Edge, Flow } from '../../graph/analysis/flow';
import { isNms } from '../../graph/analysis/regions';
import { isActivation, nodesBehind } from '../../graph/analysis/selection-controls';
import { before, carriesValues, RESHAPES } from '../../graph/analysis/value-sources';
import { isStandard, type Node, type Value } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { hasOp } from '../structure';

/** The exporter numbers the classes from 1 as its last step. */
function addsOne(scope: Scope, { name }: Value): boolean {
  const sum = scope.producerOfType(before(scope, name, RESHAPES), 'Add');
  return !!sum?.inputs.some((term) => scope.scalar(term) === 1);
}

/** A name decides only among outputs that the dataflow allows. */
function theOne(outputs: Value[], name: RegExp): { output: string } | undefined {
  const [only, ...more] = outputs.length > 1 ? outputs.filter((v) => name.test(v.name)) : outputs;
  return only && more.length === 0 ? { output: only.name } : undefined;
}

export function findTensorflowOutputs(scope: Scope): DetectionsFormat | undefined {
  const { outputs } = scope.graph;
  const suppressions = outputs.length < 4 ? [] : scope.findNodes(isNms);
  if (suppressions.length === 0) return undefined;
  const flow = new Flow(scope);
  const selected = flow.forward(
    suppressions.flatMap(({ node }) => node.outputs),
    () => true,
  );
  // tf2onnx writes zeros_like(x) as x * 0.
  const keepsValues = (edge: Edge): boolean =>
    carriesValues(edge) &&
    !(
      isStandard(edge.node, 'Mul') &&
      edge.node!.inputs.some((n) => flow.scopeOf(edge.node!).scalar(n) === 0)
    );
  const sources = ({ name }: Value): Node[] => nodesBehind(flow, [name], keepsValues);
  const ofRank = (rank: number): Value[] =>
    outputs.filter(({ name, dims }) => selected.has(name) && dims?.length === rank);

  const decoded = ofRank(3).filter((v) => (v.dims![2] ?? 4) === 4 && hasOp(sources(v), 'Exp'));
  const numbered = ofRank(2).filter((output) => addsOne(scope, output));
  const scored = ofRank(2).filter((v) => !numbered.includes(v) && sources(v).some(isActivation));
  const boxes = theOne(decoded, /^detection_boxes/);
  const classIds = theOne(numbered, /^detection_classes/);
  const scores = theOne(scored, /^detection_scores/);
  const count = theOne(ofRank(1), /^num_detections/);
  const hasMore = outputs.some(({ name, dims = [] }) => dims.length > 3 || /keypoint/.test(name));
  if (!boxes || !classIds || !scores || !count || hasMore) return undefined;
  return {
    layout: 'detections',
    boxes,
    scores,
    classIds,
    count,
    corners: 'yxyx',
    normalised: true,
  };
}

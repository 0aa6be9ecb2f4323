// The head inside a model whose exporter has added postprocessing, found from its class scores.
import { convChannels, isConv } from '../graph/analysis/convs';
import { targetShape } from '../graph/analysis/likely-shapes';
import { attribute, isStandard, type Node } from '../onnx/ir';
import { Scope } from '../onnx/scope';
import type { Head } from '../tasks/head';
import type { Evidence, Family } from './family';
import { postprocessingOf, producer } from './structure';
import { countAnchorClasses } from './yolo';
import { yolov5 } from './yolov5';
import { yolov8 } from './yolov8';
import { yolox } from './yolox';

const RAW_FAMILIES = [yolov5, yolov8, yolox];
/** A raw head ends in one of these, and only a few nodes lie between it and NMS. */
const ENDINGS = ['Concat', 'Transpose', 'ScatterND'];
const MAX_TRIES = 4;

/** Asks the families about the model as it would be if it ended earlier. */
export function findInnerHead(
  evidence: Evidence,
  scores: string,
): { family: Family; head: Head } | undefined {
  const { model } = evidence.scope;
  const ends = postprocessingOf(evidence.scope, scores).filter((n) => isStandard(n, ...ENDINGS));
  for (const { outputs } of ends.slice(0, MAX_TRIES)) {
    const graph = { ...model.graph, outputs: outputs.map((name) => ({ name })) };
    const shortened = { ...evidence, scope: new Scope({ ...model, graph }), trusted: false };
    for (const family of RAW_FAMILIES) {
      const match = family.match(shortened);
      if (match?.basis === 'structure') return { family, head: match.head };
    }
  }
  return undefined;
}

/** A level's channels may hold the classes of several anchors, which a Reshape then parts. */
function logitsPerProposal(scope: Scope, activation: Node): number | undefined {
  const behind = postprocessingOf(scope, activation.inputs[0]);
  const reshape = behind.findLast((node) => {
    const turn = producer(scope, node.inputs[0], 'Transpose');
    return (
      isStandard(node, 'Reshape') && turn && attribute(turn, 'perm', 'ints')?.join() === '0,2,3,1'
    );
  });
  // Where the box branch is joined in and split off again, the class branch comes last.
  const count = reshape
    ? targetShape(scope, reshape)?.at(-1)
    : convChannels(scope, behind.findLast(isConv)?.outputs[0]);
  return count && count > 0 ? count : undefined;
}

/** For a head of no known family. Of an objectness and the classes, the classes are the wider. */
export function countActivatedClasses(scope: Scope, scores: string): number | undefined {
  const scoring = postprocessingOf(scope, scores);
  const widest = (op: string): number =>
    scoring
      .filter((node) => isStandard(node, op))
      .reduce((most, node) => Math.max(most, logitsPerProposal(scope, node) ?? NaN), 0);
  return countAnchorClasses(scope, scores) ?? (widest('Sigmoid') || widest('Softmax') || undefined);
}

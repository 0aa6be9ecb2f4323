// The head inside a model whose exporter has added postprocessing, found from its class scores.
import { isStandard } from '../../onnx/ir';
import { Scope } from '../../onnx/scope';
import type { Head } from '../../tasks/head';
import type { Evidence, Family } from '../family';
import { postprocessingOf } from '../structure';
import { yolov5 } from '../yolov5';
import { yolov6 } from '../yolov6';
import { yolov8 } from '../yolov8';
import { yolox } from '../yolox';

const RAW_FAMILIES = [yolov5, yolov6, yolov8, yolox];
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

// YuNet: class scores, objectness, boxes and landmarks, each at three strides.
import { findRawLevels } from '../graph/analysis/raw-outputs';
import type { Value } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { DenseHead, Head } from '../tasks/head';
import type { HeadNodes } from '../tasks/head-nodes';
import { NO_LIMIT } from '../tasks/selection';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { FACE_LABELS, FIVE_LANDMARKS } from './levels/faces';
import { branchesOf, hasStrides, withChannels } from './levels/family';
import { mayBeRows, producer } from './structure';
import { YOLO_DEFAULTS, YOLO_INPUT } from './yolo';

const STRIDES = [8, 16, 32];
const VALUES = [1, 1, 4, 10].flatMap((count) => STRIDES.map(() => count));

/** Converters reorder the outputs. The two scores are multiplied, so either may come first. */
function sortOutputs(scope: Scope): Value[] {
  const { outputs } = scope.graph;
  const levels = findRawLevels(scope) ?? [];
  const branches = branchesOf(levels, ...[1, 1, 4, 10].map(withChannels));
  if (!branches || !hasStrides(levels, ...STRIDES)) return outputs;
  const order = branches.flat().map(({ output }) => output);
  return outputs.toSorted((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
}

/** The outputs' names, if they have YuNet's shapes. */
function findOutputs({ scope }: Evidence): string[] | undefined {
  const outputs = sortOutputs(scope);
  const fits =
    outputs.length === VALUES.length && outputs.every((output, i) => mayBeRows(output, VALUES[i]));
  return fits ? outputs.map(({ name }) => name) : undefined;
}

/** `scoring` gives the values between each box and its landmarks. */
function headOf(
  names: string[],
  scoring: (nodes: HeadNodes, objectness: string, score: string) => string[],
): DenseHead & Head {
  const joinLevel = (nodes: HeadNodes, level: number): string =>
    nodes.concat(
      [names[6 + level]!, ...scoring(nodes, names[3 + level]!, names[level]!), names[9 + level]!],
      2,
    );
  return {
    kind: 'dense',
    build: (nodes) =>
      nodes.concat(
        STRIDES.map((_, level) => joinLevel(nodes, level)),
        1,
      ),
    layout: 'rows',
    boxFormat: 'cells',
    strides: STRIDES,
    classes: 1,
    labels: FACE_LABELS,
    task: 'pose',
    extras: { kind: 'keypoints', count: 2 * FIVE_LANDMARKS.count },
    keypoints: FIVE_LANDMARKS,
  };
}

function match(evidence: Evidence): Match | undefined {
  const names = findOutputs(evidence);
  if (!names) return undefined;
  const isScore = (name: string): boolean => !!producer(evidence.scope, name, 'Sigmoid');
  const head = { ...headOf(names, (_, ...both) => both), objectness: true };
  if (!names.every((name, i) => isScore(name) === i < 6)) return ifTrusted(evidence, head);
  return matchBy(
    'structure',
    head,
    "It has YuNet's twelve outputs, of which the first six are sigmoid scores.",
  );
}

export const yunet: Family = {
  name: 'yunet',
  input: {
    ...YOLO_INPUT,
    fit: 'top-left',
    sidesFrom: 'aspect-ratio',
    scaleBack: 'by-height',
    order: 'bgr',
    std: [1, 1, 1],
    padding: 0,
  },
  defaults: { ...YOLO_DEFAULTS, scoreThreshold: 0.5, iouThreshold: 0.5, maxDetections: NO_LIMIT },
  match,
};

/** OpenCV's FaceDetectorYN takes the root of the score. No file shows that, so it goes by name only. */
export const yunetOpenCv: Family = {
  name: 'yunet-opencv',
  input: yunet.input,
  defaults: { ...yunet.defaults, scoreThreshold: 0.9, iouThreshold: 0.3 },
  match(evidence) {
    const names = findOutputs(evidence);
    if (!names) return undefined;
    const head = headOf(names, (nodes, ...both) => [nodes.geometricMean(...both)]);
    return ifTrusted(evidence, { ...head, maxCandidates: 5000 });
  },
};

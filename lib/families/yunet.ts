// YuNet: class scores, objectness, boxes and landmarks, each at three strides. Landmarks are unused.
import type { Head } from '../tasks/head';
import { NO_LIMIT } from '../tasks/selection';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { mayBeRows, producer } from './structure';
import { YOLO_DEFAULTS, YOLO_INPUT } from './yolo';

const STRIDES = [8, 16, 32];
const VALUES = [1, 1, 4, 10].flatMap((count) => STRIDES.map(() => count));

function match(evidence: Evidence): Match | undefined {
  const { scope } = evidence;
  const { outputs } = scope.graph;
  if (outputs.length !== VALUES.length) return undefined;
  if (!outputs.every((output, i) => mayBeRows(output, VALUES[i]))) return undefined;
  const names = outputs.map(({ name }) => name);
  const isScore = (name: string): boolean => !!producer(scope, name, 'Sigmoid');
  const levelParts = (level: number): string[] => [6, 3, 0].map((first) => names[first + level]!);
  const head: Head = {
    kind: 'dense',
    build: (nodes) =>
      nodes.concat(
        STRIDES.map((_, level) => nodes.concat(levelParts(level), 2)),
        1,
      ),
    layout: 'rows',
    objectness: true,
    boxFormat: 'cells',
    strides: STRIDES,
    classes: 1,
    labels: ['face'],
  };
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
    undo: 'rounded',
    order: 'bgr',
    std: [1, 1, 1],
    padding: 0,
  },
  defaults: { ...YOLO_DEFAULTS, scoreThreshold: 0.5, iouThreshold: 0.5, maxDetections: NO_LIMIT },
  match,
};

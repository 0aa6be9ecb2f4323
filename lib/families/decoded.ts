// What evaluating a YOLO's decoded tensor shows, as the head that Detect then reads.
import type { Size } from '../base/types';
import { type DecodedHead, type HeadReading, readDecodedHead } from '../graph/match/decoded-head';
import { probeHead } from '../graph/match/head-probe';
import { attempt } from '../graph/symbolic/lazy-tensor';
import { valuesPerKeypoint } from '../onnx/detect-node';
import { DataType, fedInputs } from '../onnx/ir';
import type { Scope } from '../onnx/scope';
import type { DenseHead, Head } from '../tasks/head';
import { type Evidence, ifInsisted, type Match } from './family';
import { parseImageSize } from './metadata';
import { findRawOutput, YOLO_INPUT } from './yolo';

/** Not square, and no usual export size, so that a constant cannot pass for the input's size. */
const DYNAMIC_TEST_SIZE = { width: 896, height: 1152 };

type Known = Pick<Evidence, 'scope' | 'inputSize' | 'extras'>;

/** Several families ask about the same tensor. */
const readings = new WeakMap<Scope, Map<string, HeadReading>>();

function evaluate({ scope, inputSize, extras }: Known, name: string): HeadReading {
  const unread: HeadReading = extras?.isGuess
    ? { kind: 'refused', reason: 'Its head cannot be evaluated.' }
    : { kind: 'unreadable' };
  const image = fedInputs(scope.graph).find(({ dims }) => dims?.length === 4);
  if (!image) return unread;
  const [, , height, width] = image.dims!;
  const within = (size: Size): Size => ({
    width: width ?? size.width,
    height: height ?? size.height,
  });
  const exported = within(parseImageSize(scope.model.metadata.get('imgsz')) ?? YOLO_INPUT.size);
  // A graph may declare dynamic sides, and yet hold the grid of one size.
  for (const size of inputSize ? [inputSize] : [within(DYNAMIC_TEST_SIZE), exported]) {
    const probe = attempt(() => probeHead(scope, name, image, size));
    if (!probe) continue;
    const reading = readDecodedHead(probe, size, exported, extras);
    if (reading.kind === 'unreadable') return unread;
    if (reading.kind !== 'read' || reading.units !== 'shares' || extras?.kind !== 'angle')
      return reading;
    // Oriented boxes can be compared only in pixels.
    if (inputSize) return { ...reading, units: inputSize };
    return { kind: 'refused', reason: 'Its oriented boxes are shares of a dynamic size.' };
  }
  return unread;
}

export function readHead(evidence: Known, name: string): HeadReading {
  const known = readings.get(evidence.scope) ?? new Map<string, HeadReading>();
  readings.set(evidence.scope, known);
  const key = JSON.stringify([name, evidence.extras]);
  if (!known.has(key)) known.set(key, evaluate(evidence, name));
  return known.get(key)!;
}

/** Why a model's one output of proposals is that of no YOLO, as a sentence. */
export function objectionToHead(evidence: Known): string | undefined {
  const raw = findRawOutput(evidence.scope);
  const reading = raw && readHead(evidence, raw.output.name);
  return reading?.kind === 'refused' ? reading.reason : undefined;
}

export function headOf(name: string, reading: DecodedHead, objectness: boolean): Head & DenseHead {
  const { layout, boxFormat, units, values, strides, extras } = reading;
  const build: DenseHead['build'] = ({ builder }) => {
    if (typeof units === 'string') return name;
    const sides = [units.width, units.height];
    const ofExtra = (i: number): number | undefined =>
      extras?.kind === 'keypoints' ? sides[i % valuesPerKeypoint(extras)] : undefined;
    const factors = Array.from(
      { length: values + (extras?.count ?? 0) },
      (_, i) => (i < 4 ? sides[i % 2] : i >= values ? ofExtra(i - values) : 1) ?? 1,
    );
    const dims = layout === 'rows' ? [factors.length] : [factors.length, 1];
    const { float32 } = DataType;
    return builder.value('Mul', [
      builder.cast(name, float32),
      builder.constant(float32, dims, factors),
    ]);
  };
  return {
    kind: 'dense',
    build,
    layout,
    boxFormat,
    strides,
    objectness,
    normalised: units === 'shares',
    classes: values - 4 - Number(objectness),
  };
}

/** Which layers the scores come from is only a hint, which the user's word outranks. */
export function despiteScores(evidence: Evidence, head: Head & DenseHead): Match | undefined {
  const [seems, read] = head.objectness ? ['does not look', 'one'] : ['looks', 'a class'];
  const doubt =
    `The value after each box ${seems} like an objectness, but this family reads it as ${read}. ` +
    `If the classes or scores are wrong, describe the model with head: { objectness: ${!head.objectness} }.`;
  return ifInsisted(evidence, head, doubt);
}

export function doubtsAbout({ kind }: HeadReading): string[] {
  if (kind !== 'gridless') return [];
  return [
    'The graph does not show the units of its boxes, so they are read as pixels. ' +
      'If they run from 0 to 1, describe the model with head: { normalised: true }.',
  ];
}

// YOLOv5's export, and YOLOv7's with --grid: [batch, proposals, 5 + classes], with three anchors
// to a grid cell.
import type { DecodedHead } from '../graph/match/decoded-head';
import type { Head } from '../tasks/head';
import { despiteScores, headOf, readHead } from './decoded';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { hasOp, producer } from './structure';
import {
  countAnchorClasses,
  findRawOutput,
  mayDecode,
  type RawOutput,
  splitsAnchors,
  stridesFilledBy,
  YOLO_DEFAULTS,
  YOLO_INPUT,
} from './yolo';

const BY_STRUCTURE = 'Each level is split by anchor and decoded, as YOLOv5 does.';
const BY_SHAPE = 'Its output has three proposals for each grid cell.';

function matchRead(evidence: Evidence, raw: RawOutput, reading: DecodedHead): Match | undefined {
  const { firstScore, boxFormat, proposalsPerCell } = reading;
  const head = headOf(raw.output.name, reading, true);
  if (boxFormat === 'cells' || !head.classes) return undefined;
  if (firstScore === 'class' || firstScore === 'mixed')
    return reading.layout === 'rows' ? despiteScores(evidence, head) : undefined;
  if (firstScore === 'ones' || head.classes !== (evidence.namedClasses ?? head.classes))
    return ifTrusted(evidence, head);
  if (raw.postprocessing.some(splitsAnchors)) return matchBy('structure', head, BY_STRUCTURE);
  if (proposalsPerCell !== 3) return ifTrusted(evidence, head);
  // The YOLOs before it have as many anchors, and sizes that grow exponentially.
  return hasOp(raw.postprocessing, 'Exp')
    ? matchBy('shape', head, BY_SHAPE)
    : matchBy('structure', head, BY_STRUCTURE);
}

function matchUnread(evidence: Evidence, raw: RawOutput): Match | undefined {
  const { scope, namedClasses } = evidence;
  const { output, postprocessing } = raw;
  const [, proposals, values] = output.dims ?? [];
  const afterBox = values === undefined ? countAnchorClasses(scope, output.name) : values - 5;
  const classes = afterBox && afterBox - (evidence.extras?.count ?? 0);
  if (classes !== undefined && classes < 1) return undefined;
  const head: Head = {
    kind: 'dense',
    build: () => output.name,
    layout: 'rows',
    objectness: true,
    classes,
  };
  if (classes !== (namedClasses ?? classes)) return ifTrusted(evidence, head);

  // Anything after the levels are joined, or no decoding at all, means other boxes than we expect.
  const levels = producer(scope, output.name, 'Concat')?.inputs ?? [output.name];
  const isDecoded =
    levels.every((level) => producer(scope, level, 'Reshape')) &&
    hasOp(postprocessing, 'Sigmoid') &&
    hasOp(postprocessing, 'Mul');
  if (postprocessing.some(splitsAnchors)) {
    if (isDecoded) return matchBy('structure', head, BY_STRUCTURE);
  } else if (stridesFilledBy(evidence, proposals, 3) && mayDecode(scope, postprocessing)) {
    return matchBy('shape', head, BY_SHAPE);
  }
  return ifTrusted(evidence, head);
}

function match(evidence: Evidence): Match | undefined {
  const raw = findRawOutput(evidence.scope);
  if (!raw || evidence.extras?.kind === 'angle') return undefined;
  const reading = readHead(evidence, raw.output.name);
  if (reading.kind === 'read') return matchRead(evidence, raw, reading);
  return reading.kind === 'unreadable' ? matchUnread(evidence, raw) : undefined;
}

export const yolov5: Family = {
  name: 'yolov5',
  input: YOLO_INPUT,
  readsExtras: true,
  defaults: YOLO_DEFAULTS,
  match,
};

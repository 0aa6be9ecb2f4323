// Ultralytics' raw head, in YOLOv8, YOLOv9, YOLO11 and their kin: [batch, 4 + classes, proposals].
import { describe } from '../base/invalid';
import type { DecodedHead, HeadReading } from '../graph/match/decoded-head';
import type { Head } from '../tasks/head';
import { despiteScores, doubtsAbout, headOf, readHead } from './decoded';
import { type Evidence, type Family, ifTrusted, type Match, matchBy } from './family';
import { hasOp, producer } from './structure';
import {
  boxFormatOf,
  countClasses,
  innerJoin,
  scalesByStrides,
  startsWithDetections,
  ULTRALYTICS_INPUT,
} from './ultralytics';
import {
  confirmsClasses,
  findRawOutputs,
  mayDecode,
  type RawOutput,
  splitsAnchors,
  stridesFilledBy,
  YOLO_DEFAULTS,
} from './yolo';

const BY_STRUCTURE = 'Its output joins boxes that are scaled by their strides with sigmoid scores.';
/** Sixteen bins for each side. Other projects' distributions have 8 or 17. */
const BOX_CHANNELS = 64;

function matchRead(evidence: Evidence, raw: RawOutput, reading: DecodedHead): Match | undefined {
  const { scope, namedClasses } = evidence;
  const { firstScore, boxFormat, boxChannels, layout } = reading;
  const last = producer(scope, raw.output.name, 'Transpose')?.inputs[0] ?? raw.output.name;
  // There, one sigmoid gives all scores, so they are classes whichever layers they come from.
  const endsInJoin = startsWithDetections(scope, producer(scope, last, 'Concat'));
  const isObjectness = firstScore === 'objectness' && !endsInJoin;
  if (boxFormat === 'cells' || firstScore === 'ones') return undefined;
  const head = headOf(raw.output.name, reading, false);
  // Beside a layer for the boxes alone, an objectness has a layer of its own, which leaves no doubt.
  if (isObjectness) return boxChannels === 4 ? undefined : despiteScores(evidence, head);
  const showsHead =
    boxChannels === BOX_CHANNELS ||
    raw.postprocessing.some((node) => startsWithDetections(scope, node));
  const fits = endsInJoin || (showsHead && firstScore === 'class');
  if (fits && head.classes === (namedClasses ?? head.classes))
    return matchBy('structure', head, BY_STRUCTURE);
  const match = ifTrusted(evidence, head);
  // Such rows could as well start with an objectness.
  return match && { ...match, isUnlikely: !fits && firstScore === 'mixed' && layout === 'rows' };
}

function matchUnread(evidence: Evidence, raw: RawOutput, reading: HeadReading): Match | undefined {
  const { scope, namedClasses, trusted, extras } = evidence;
  const { output, postprocessing } = raw;
  const transpose = producer(scope, output.name, 'Transpose');
  const concat = producer(scope, transpose?.inputs[0] ?? output.name, 'Concat');
  const whole = startsWithDetections(scope, concat) ? concat : undefined;
  const join = extras ? innerJoin(scope, concat) : whole;

  const [, first, second] = output.dims ?? [];
  const turned = join ? !!transpose : trusted && (first ?? 0) > (second ?? Infinity);
  const [values, proposals] = turned ? [second, first] : [first, second];
  const classes =
    values === undefined ? countClasses(scope, join ?? concat) : values - 4 - (extras?.count ?? 0);
  if (classes !== undefined && classes < 1) return undefined;

  const head: Head = {
    kind: 'dense',
    build: () => output.name,
    layout: turned ? 'rows' : 'columns',
    boxFormat: join && boxFormatOf(scope, join),
    classes,
    warnings: doubtsAbout(reading),
  };
  // The shape alone decides only when the graph shows nothing of how the head is put together.
  if (hasOp(postprocessing, 'Concat') && hasOp(postprocessing, 'Sigmoid')) {
    if (join && scalesByStrides(scope, join) && classes === (namedClasses ?? classes))
      return matchBy('structure', head, BY_STRUCTURE);
  } else if (
    reading.kind === 'unreadable' &&
    stridesFilledBy(evidence, proposals) &&
    confirmsClasses(evidence, classes) &&
    mayDecode(scope, postprocessing)
  ) {
    return matchBy(
      'shape',
      head,
      'Its output has one proposal for each grid cell, with 4 values and the classes.',
    );
  }
  return ifTrusted(evidence, head);
}

function matchOutput(evidence: Evidence, raw: RawOutput): Match | undefined {
  if (raw.postprocessing.some(splitsAnchors)) return undefined;
  const reading = readHead(evidence, raw.output.name);
  if (reading.kind === 'read') return matchRead(evidence, raw, reading);
  return reading.kind === 'refused' ? undefined : matchUnread(evidence, raw, reading);
}

/** YOLOv9 keeps the auxiliary head of its training unless it is converted, and gives it first. */
function match(evidence: Evidence): Match | undefined {
  const outputs = findRawOutputs(evidence.scope, 2);
  const matches = outputs.map((raw) => matchOutput(evidence, raw));
  if (matches.length < 2) return matches[0];
  const [auxiliary, main] = matches;
  if (auxiliary?.basis !== 'structure' || main?.basis !== 'structure') return undefined;
  const warning =
    `The model has two heads. The second, ${describe(outputs[1]!.output.name)}, is read, as it ` +
    "is YOLOv9's main one. To read the other, describe the model with head: { output }.";
  return { ...main, head: { ...main.head, warnings: [...(main.head.warnings ?? []), warning] } };
}

export const yolov8: Family = {
  name: 'yolov8',
  input: ULTRALYTICS_INPUT,
  readsExtras: true,
  defaults: { ...YOLO_DEFAULTS, iouThreshold: 0.7 },
  match,
};

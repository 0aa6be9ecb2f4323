// Each format turns one entry at a time into text, so that nothing piles up.
import { stringify } from 'csv-stringify/sync';
import { printable } from '../../base/printable';
import type { TaskName } from '../../base/types';
import { counted } from '../../base/words';
import { toRectangle } from '../../geometry/boxes';
import { formatTable, toJson } from '../output';
import type { CocoIds } from './coco-ids';
import type { Entry, Found, Summary } from './entry';
import { cocoExtras, CSV_EXTRAS, forJson, rounded, yoloGeometry, type YoloOptions } from './extras';
import { eventLines, motRows } from './track-formats';

export interface Format {
  start?: string;
  /** `name` is unique to the image or frame. */
  text(entry: Entry, name: string, input: number): string;
  /** After each tracked video. */
  summary?(summary: Summary): string;
  end?: string;
}

export interface FormatOptions extends YoloOptions {
  task: TaskName;
  cocoIds: CocoIds;
  isTracking?: boolean;
}

/** Failures are on stderr in any case, and only JSON has room for them. */
const ofFound =
  (text: (found: Found, name: string, input: number) => string): Format['text'] =>
  (entry, ...rest) =>
    'error' in entry ? '' : text(entry, ...rest);

const lines = (all: readonly string[]): string => all.map((line) => `${line}\n`).join('');

function jsonArray(items: (...args: Parameters<Format['text']>) => string[]): Format {
  let count = 0;
  return {
    start: '[',
    text: (...args) =>
      items(...args)
        .map((item) => `${count++ > 0 ? ',' : ''}\n${item}`.replaceAll('\n', '\n  '))
        .join(''),
    end: '\n]\n',
  };
}

function toTable({ file, frame, time, width, height, detections }: Found): string {
  const rows = detections.map(({ label, score, box, trackId }) => [
    printable(label) + (trackId === undefined ? '' : ` #${trackId}`),
    score.toFixed(2),
    ...[box.x1, box.y1, box.x2, box.y2].map((edge) => edge.toFixed(0)),
  ]);
  const table = rows.length > 0 ? [['label', 'score', 'x1', 'y1', 'x2', 'y2'], ...rows] : [];
  const moment = frame === undefined ? '' : `, frame ${frame} at ${time?.toFixed(2)} s`;
  return lines([
    `${printable(file)}${moment} (${width} × ${height}): ${counted(detections.length, 'detection')}`,
    ...formatTable(table, 1).map((line) => `  ${line}`),
  ]);
}

function entryJson(entry: Entry, indent?: number): string {
  if ('error' in entry) return toJson(entry, indent);
  const detections = entry.detections.map((detection) => forJson(detection, entry));
  return toJson({ ...entry, detections }, indent);
}

const CSV_HEADER = 'file,label,classId,score,x1,y1,x2,y2,width,height,frame,time';

/** A spreadsheet may trim a cell before it looks for a formula. */
const toCell = (text: string): string => printable(text).replace(/^\s+[=+\-@]/, "'$&");

function toCsv(found: Found, task: TaskName): string {
  const { file, frame, time, width, height, detections } = found;
  const rows = detections.map((detection) => {
    const { label, classId, score, box } = detection;
    return [
      toCell(file),
      toCell(label),
      classId,
      rounded(score, 5),
      ...[box.x1, box.y1, box.x2, box.y2].map((edge) => rounded(edge, 2)),
      ...[width, height, frame, Number.isNaN(time) ? undefined : time],
      ...Object.values(CSV_EXTRAS[task]).map((column) => column(detection, found)),
      ...(detection.trackId === undefined ? [] : [detection.trackId]),
    ];
  });
  // Quotes keep a spreadsheet that splits at semicolons from finding a formula further on.
  return stringify(rows, { escape_formulas: true, quoted_string: true });
}

function toYolo(found: Found, options: YoloOptions): string {
  return lines(
    found.detections.flatMap((detection) => {
      const geometry = yoloGeometry(detection, found, options);
      const score = options.withScores ? [detection.score.toFixed(6)] : [];
      return geometry.length > 0 ? [detection.classId, ...geometry, ...score].join(' ') : [];
    }),
  );
}

function toCocoResults(found: Found, name: string, input: number, ids: CocoIds): string[] {
  const image_id = ids.image(name, input);
  return found.detections.flatMap((detection) => {
    const { score, box } = detection;
    const category_id = ids.category(detection);
    if (category_id === undefined) return [];
    const result = { image_id, category_id, bbox: toRectangle(box), score, file_name: found.file };
    return toJson({ ...result, track_id: detection.trackId, ...cocoExtras(detection, found) });
  });
}

export const FORMATS = {
  table: () => ({ text: ofFound(toTable) }),
  json: () => jsonArray((entry) => [entryJson(entry, 2)]),
  jsonl: () => ({ text: (entry) => `${entryJson(entry)}\n` }),
  csv: ({ task, isTracking }) => ({
    start: lines([
      [CSV_HEADER, ...Object.keys(CSV_EXTRAS[task]), ...(isTracking ? ['trackId'] : [])].join(),
    ]),
    text: ofFound((found) => toCsv(found, task)),
  }),
  coco: ({ cocoIds }) =>
    jsonArray((entry, name, input) =>
      'error' in entry ? [] : toCocoResults(entry, name, input, cocoIds),
    ),
  yolo: (options) => ({ text: ofFound((found) => toYolo(found, options)) }),
  mot: () => ({ text: ofFound((found) => lines(motRows(found))) }),
  events: () => ({
    text: ofFound((found) => lines(eventLines(found))),
    summary: (summary) => lines([toJson(summary)]),
  }),
} satisfies Record<string, (options: FormatOptions) => Format>;

export type FormatName = keyof typeof FORMATS;

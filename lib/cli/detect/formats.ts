// Each format turns one entry at a time into text, so that nothing piles up.
import { stringify } from 'csv-stringify/sync';
import { printable } from '../../base/printable';
import { counted } from '../../base/words';
import { toRectangle } from '../../geometry/boxes';
import { formatTable, toJson } from '../output';
import type { CocoIds } from './coco-ids';
import type { Entry, Found } from './entry';

export interface Format {
  start?: string;
  /** `name` is unique to the image or frame. */
  text(entry: Entry, name: string, input: number): string;
  end?: string;
}

export interface FormatOptions {
  cocoIds: CocoIds;
  withScores?: boolean;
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
  const rows = detections.map(({ label, score, box }) => [
    printable(label),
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

const CSV_HEADER = 'file,label,classId,score,x1,y1,x2,y2,width,height,frame,time\n';

/** A spreadsheet may trim a cell before it looks for a formula. */
const toCell = (text: string): string => printable(text).replace(/^\s+[=+\-@]/, "'$&");

function toCsv({ file, frame, time, width, height, detections }: Found): string {
  const rows = detections.map(({ label, classId, score, box }) => [
    toCell(file),
    toCell(label),
    classId,
    Number(score.toFixed(5)),
    ...[box.x1, box.y1, box.x2, box.y2].map((edge) => Number(edge.toFixed(2))),
    ...[width, height, frame, Number.isNaN(time) ? undefined : time],
  ]);
  // Quotes keep a spreadsheet that splits at semicolons from finding a formula further on.
  return stringify(rows, { escape_formulas: true, quoted_string: true });
}

function toYolo({ width, height, detections }: Found, withScores?: boolean): string {
  return lines(
    detections.map(({ classId, score, box }) => {
      const [x, y, across, down] = toRectangle(box);
      const shares = [
        (x + across / 2) / width,
        (y + down / 2) / height,
        across / width,
        down / height,
      ];
      return [
        classId,
        ...[...shares, ...(withScores ? [score] : [])].map((value) => value.toFixed(6)),
      ].join(' ');
    }),
  );
}

function toCocoResults(found: Found, name: string, input: number, ids: CocoIds): string[] {
  const image_id = ids.image(name, input);
  return found.detections.flatMap((detection) => {
    const { score, box } = detection;
    const category_id = ids.category(detection);
    return category_id === undefined
      ? []
      : toJson({ image_id, category_id, bbox: toRectangle(box), score, file_name: found.file });
  });
}

export const FORMATS = {
  table: () => ({ text: ofFound(toTable) }),
  json: () => jsonArray((entry) => [toJson(entry, 2)]),
  jsonl: () => ({ text: (entry) => `${toJson(entry)}\n` }),
  csv: () => ({ start: CSV_HEADER, text: ofFound(toCsv) }),
  coco: ({ cocoIds }) =>
    jsonArray((entry, name, input) =>
      'error' in entry ? [] : toCocoResults(entry, name, input, cocoIds),
    ),
  yolo: ({ withScores }) => ({ text: ofFound((found) => toYolo(found, withScores)) }),
} satisfies Record<string, (options: FormatOptions) => Format>;

export type FormatName = keyof typeof FORMATS;

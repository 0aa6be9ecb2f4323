// Tracks, events and summaries as text.
import { printable } from '../../base/printable';
import { counted } from '../../base/words';
import { toRectangle } from '../../geometry/boxes';
import { toJson } from '../output';
import type { Found, Summary } from './entry';

/** MOTChallenge counts frames from 1, and ends a row with a position in the world, or -1. */
export const motRows = ({ frame = 0, detections }: Found): string[] =>
  detections.map(({ trackId, box, score }) =>
    [
      frame + 1,
      trackId,
      ...toRectangle(box).map((value) => value.toFixed(2)),
      score.toFixed(4),
      -1,
      -1,
      -1,
    ].join(),
  );

export const eventLines = ({ file, frame, time, events = [] }: Found): string[] =>
  events.map((event) => toJson({ ...event, file, frame, time }));

/** For a person. */
export function summaryLines({ file, frames, dropped, tracks, lines, zones }: Summary): string[] {
  const drops = dropped > 0 ? `, ${dropped} dropped` : '';
  return [
    `${file}: ${counted(frames, 'frame')}${drops}, ${counted(tracks, 'track')}`,
    ...lines.flatMap(({ name, byLabel, ...total }) =>
      Object.entries({ '': total, ...(Object.keys(byLabel).length > 1 && byLabel) }).map(
        ([label, counts]) => `  ${label ? `  ${label}` : name}: ${counts.in} in, ${counts.out} out`,
      ),
    ),
    ...zones.map(({ name, enter, exit, occupancy, meanSeconds }) => {
      const stay = meanSeconds === undefined ? '' : ` after ${meanSeconds.toFixed(1)} s on average`;
      return `  ${name}: ${enter} entered, ${exit} left${stay}, ${occupancy} inside`;
    }),
  ].map(printable);
}

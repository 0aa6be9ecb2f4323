// These run on every frame, where a schema would cost more than the tracking.
import { invalid } from '../base/invalid';
import type { Box, Detection } from '../base/types';

export const MAX_COORDINATE = 1e9;

export type Tracked = Detection & { trackId: number };

const isSpan = (low: unknown, high: unknown): boolean =>
  typeof low === 'number' &&
  typeof high === 'number' &&
  -MAX_COORDINATE <= low &&
  low <= high &&
  high <= MAX_COORDINATE;

const isBox = (box: Box | undefined): boolean =>
  isSpan(box?.x1, box?.x2) && isSpan(box?.y1, box?.y2);

function checkBoxes(name: string, list: readonly Detection[]): void {
  // The type keeps the check from narrowing the items to `any`.
  const isArray: boolean = Array.isArray(list);
  if (!isArray) throw invalid(name, 'an array of detections', list);
  for (let i = 0; i < list.length; i++) {
    const item = list[i];
    if (typeof item !== 'object' || item === null)
      throw invalid(`${name}.${i}`, 'a detection', item);
    if (!isBox(item.box)) {
      const expected = `{ x1, y1, x2, y2 } within ±${MAX_COORDINATE}, with x1 <= x2 and y1 <= y2`;
      throw invalid(`${name}.${i}.box`, expected, item.box);
    }
  }
}

export function checkDetections(detections: readonly Detection[]): void {
  checkBoxes('detections', detections);
  detections.forEach(({ score, classId }, i) => {
    if (!Number.isFinite(score)) throw invalid(`detections.${i}.score`, 'a finite number', score);
    if (!Number.isInteger(classId))
      throw invalid(`detections.${i}.classId`, 'a whole number', classId);
  });
}

export function checkTracked(tracked: readonly Detection[]): asserts tracked is readonly Tracked[] {
  checkBoxes('tracked', tracked);
  const ids = new Set<unknown>();
  tracked.forEach(({ trackId, label }, i) => {
    if (!Number.isInteger(trackId))
      throw invalid(`tracked.${i}.trackId`, "a whole number, as a Tracker's update sets", trackId);
    if (ids.has(trackId)) throw invalid(`tracked.${i}.trackId`, 'unique in its frame', trackId);
    if (typeof label !== 'string') throw invalid(`tracked.${i}.label`, 'a string', label);
    ids.add(trackId);
  });
}

// The postprocessing of the baseline pipeline, in plain JavaScript.
import type { Tensor } from 'onnxruntime-common';
import { fromHalf } from '../../base/half';
import type { DetectorPlan } from '../../compile/plan';

export interface Candidate {
  classId: number;
  score: number;
  /** x1, y1, x2, y2, as the graph gives them. */
  box: number[];
}

let halves: Float32Array | undefined;

/** Converts only the values that are asked for. */
function reader({ type, data }: Tensor): (index: number) => number {
  if (type !== 'float16') return (index) => Number(data[index]);
  const { buffer, byteOffset, length } = data as Uint16Array;
  const bits = new Uint16Array(buffer, byteOffset, length);
  const table = (halves ??= Float32Array.from({ length: 2 ** 16 }, (_, i) => fromHalf(i)));
  return (index) => table[bits[index]!]!;
}

function floatsOf(tensor: Tensor): Float32Array {
  if (tensor.type === 'float32') return tensor.data as Float32Array;
  const [read, values] = [reader(tensor), new Float32Array(tensor.size)];
  for (let i = 0; i < values.length; i++) values[i] = read(i);
  return values;
}

function fromCentre(x: number, y: number, width: number, height: number): number[] {
  return [x - width / 2, y - height / 2, x + width / 2, y + height / 2];
}

export function iou(a: readonly number[], b: readonly number[]): number {
  const overlap = (i: number): number =>
    Math.max(0, Math.min(a[i + 2]!, b[i + 2]!) - Math.max(a[i]!, b[i]!));
  const area = (box: readonly number[]): number => (box[2]! - box[0]!) * (box[3]! - box[1]!);
  const shared = overlap(0) * overlap(1);
  return shared / (area(a) + area(b) - shared);
}

function suppress(candidates: Candidate[], { defaults }: DetectorPlan): Candidate[] {
  const kept: Candidate[] = [];
  for (const next of candidates.sort((a, b) => b.score - a.score)) {
    if (kept.length >= defaults.maxDetections) break;
    const overlaps = ({ classId, box }: Candidate): boolean =>
      classId === next.classId && iou(box, next.box) > defaults.iouThreshold;
    if (!kept.some(overlaps)) kept.push(next);
  }
  return kept;
}

function yolov5(head: Tensor, threshold: number): Candidate[] {
  const [, rows = 0, values = 0] = head.dims;
  const at = reader(head);
  const found: Candidate[] = [];
  for (let start = 0; start < rows * values; start += values) {
    if (at(start + 4) <= threshold) continue;
    let best = start + 5;
    for (let i = best; i < start + values; i++) if (at(i) > at(best)) best = i;
    const score = at(best) * at(start + 4);
    const box = fromCentre(at(start), at(start + 1), at(start + 2), at(start + 3));
    if (score > threshold) found.push({ classId: best - start - 5, score, box });
  }
  return found;
}

/** Class by class, so that memory is read in order. */
function yolov8(head: Tensor, threshold: number): Candidate[] {
  const [, values = 0, count = 0] = head.dims;
  const data = floatsOf(head);
  const best = new Map<number, Candidate>();
  const boxAt = (cell: number): number[] =>
    fromCentre(data[cell]!, data[count + cell]!, data[2 * count + cell]!, data[3 * count + cell]!);
  for (let i = 4 * count; i < values * count; i++) {
    const score = data[i]!;
    if (score <= threshold || score <= (best.get(i % count)?.score ?? 0)) continue;
    best.set(i % count, { classId: Math.floor(i / count) - 4, score, box: boxAt(i % count) });
  }
  return [...best.values()];
}

/** Returns nothing for a family whose postprocessing is not written here. */
export function baselineBoxes(outputs: Tensor[], plan: DetectorPlan): Candidate[] | undefined {
  if (plan.task !== 'detect') return undefined;
  const [first, ...rest] = outputs as [Tensor, ...Tensor[]];
  const threshold = plan.defaults.scoreThreshold;
  const [, rows = 0, columns = 0] = first.dims;
  if (plan.family === 'yolov5') return suppress(yolov5(first, threshold), plan);
  if (plan.family === 'yolov8' && rows === plan.labels.length + 4)
    return suppress(yolov8(first, threshold), plan);
  const at = reader(first);
  const edges = (read: typeof at, start: number): number[] =>
    [0, 1, 2, 3].map((i) => read(start + i));
  if (['yolov8-nms', 'yolov10'].includes(plan.family) && columns === 6) {
    const all = Array.from({ length: rows }, (_, i) => ({
      classId: at(6 * i + 5),
      score: at(6 * i + 4),
      box: edges(at, 6 * i),
    }));
    return all.filter(({ score }) => score > threshold);
  }
  if (plan.family !== 'yolort') return undefined;
  const [ids, boxes] = rest.map(reader);
  return Array.from({ length: first.size }, (_, i) => ({
    classId: ids!(i),
    score: at(i),
    box: edges(boxes!, 4 * i),
  }));
}

// Reads MOTChallenge sequences, and scores tracks on them as TrackEval does for MOT17.
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Tracker } = require('../../dist');
const { iou } = require('../../dist/geometry/boxes');
const { assign, NONE } = require('../../dist/tracking/assignment');

/**
 * @typedef {import('../../dist').Detection} Detection
 * @typedef {{ id: number, box: import('../../dist').Box, counts: boolean, distracts: boolean }} Truth
 * @typedef {{ truths: number, found: number, hits: number[], association: number[] }} Sums
 */

/** Riders, static people, look-alikes and reflections. A box on one is neither right nor wrong. */
const DISTRACTORS = [2, 7, 8, 12];
const THRESHOLDS = Array.from({ length: 19 }, (_, i) => (i + 1) / 20 - Number.EPSILON);

/** @param {string} path @param {number} length */
function readFrames(path, length) {
  const rows = readFileSync(path, 'utf8').trim().split('\n');
  /** @type {{ id: number, box: Truth['box'], score: number, kind: number }[][]} */
  const frames = Array.from({ length }, () => []);
  for (const row of rows) {
    const [frame = 0, id = 0, x1 = 0, y1 = 0, width = 0, height = 0, score = 0, kind = 0] = row
      .split(',')
      .map(Number);
    frames[frame - 1]?.push({ id, box: { x1, y1, x2: x1 + width, y2: y1 + height }, score, kind });
  }
  return frames;
}

/** @param {string} folder @param {string} detectionsFile */
function readSequence(folder, detectionsFile) {
  const info = readFileSync(join(folder, 'seqinfo.ini'), 'utf8');
  const [fps = NaN, length = NaN] = [/frameRate=(\d+)/, /seqLength=(\d+)/].map((field) =>
    Number(field.exec(info)?.[1]),
  );
  const truths = readFrames(join(folder, 'gt.txt'), length);
  return readFrames(join(folder, detectionsFile), length).map((rows, i) => ({
    time: i / fps,
    detections: rows.map(({ box, score }) => ({ label: 'person', classId: 0, score, box })),
    truths: (truths[i] ?? []).map(({ id, box, score, kind }) => ({
      id,
      box,
      counts: score !== 0 && kind === 1,
      distracts: DISTRACTORS.includes(kind),
    })),
  }));
}

/** @param {Detection[]} tracked @param {Truth[]} truths */
function withoutDistractors(tracked, truths) {
  const rows = tracked.map(({ box }) => {
    const options = [];
    for (const [column, truth] of truths.entries()) {
      const overlap = iou(box, truth.box);
      if (overlap >= 0.5) options.push({ column, cost: -overlap });
    }
    return options;
  });
  const columns = assign(rows, truths.length);
  return tracked.filter((_, i) => !truths[columns[i] ?? NONE]?.distracts);
}

/** @template K @param {Map<K, number>} sums @param {K} key */
const add = (sums, key, amount = 1) => sums.set(key, (sums.get(key) ?? 0) + amount);

/** @param {{ truths: Truth[], tracked: Detection[] }[]} frames @returns {Sums} */
function sumUp(frames) {
  const [truthLengths, trackLengths] = [new Map(), new Map()];
  /** @type {Map<number, { id: number, trackId: number, shared: number, hits: number[] }>} */
  const pairs = new Map();
  const overlaps = frames.map((frame) => {
    const tracked = withoutDistractors(frame.tracked, frame.truths);
    const truths = frame.truths.filter(({ counts }) => counts);
    const columnSums = new Map();
    for (const { trackId } of tracked) add(trackLengths, trackId);
    const rows = truths.map(({ id, box }) => {
      add(truthLengths, id);
      const row = [];
      for (const [column, { trackId = 0, box: other }] of tracked.entries()) {
        const overlap = iou(box, other);
        if (!overlap) continue;
        const key = id * 2 ** 20 + trackId;
        const pair = pairs.get(key) ?? { id, trackId, shared: 0, hits: THRESHOLDS.map(() => 0) };
        pairs.set(key, pair);
        add(columnSums, column, overlap);
        row.push({ column, overlap, pair });
      }
      return row;
    });
    for (const row of rows) {
      const rowSum = row.reduce((sum, { overlap }) => sum + overlap, 0);
      for (const { column, overlap, pair } of row)
        pair.shared += overlap / (rowSum + columnSums.get(column) - overlap);
    }
    return { rows, columns: tracked.length };
  });

  /** @param {{ id: number, trackId: number }} pair @param {number} shared */
  const alignment = ({ id, trackId }, shared) =>
    shared / (truthLengths.get(id) + trackLengths.get(trackId) - shared);
  for (const { rows, columns } of overlaps) {
    const options = rows.map((row) =>
      row.map(({ column, overlap, pair }) => ({
        column,
        cost: -overlap * alignment(pair, pair.shared),
      })),
    );
    assign(options, columns).forEach((chosen, i) => {
      const match = rows[i]?.find(({ column }) => column === chosen);
      match?.pair.hits.forEach(
        (count, t, hits) => (hits[t] = count + Number(match.overlap >= (THRESHOLDS[t] ?? 1))),
      );
    });
  }
  const all = [...pairs.values()];
  return {
    truths: total(truthLengths.values()),
    found: total(trackLengths.values()),
    hits: THRESHOLDS.map((_, t) => total(all.map(({ hits }) => hits[t]))),
    association: THRESHOLDS.map((_, t) =>
      total(all.map((pair) => (pair.hits[t] ?? 0) * alignment(pair, pair.hits[t] ?? 0))),
    ),
  };
}

/** @param {Iterable<number | undefined>} values */
const total = (values) => Array.from(values, Number).reduce((sum, value) => sum + value, 0);

/** HOTA of the sequences together, from 0 to 100. @param {Sums[]} sequences */
function hota(sequences) {
  const boxes = total(sequences.map(({ truths, found }) => truths + found));
  const each = THRESHOLDS.map((_, t) =>
    Math.sqrt(
      total(sequences.map(({ association }) => association[t])) /
        (boxes - total(sequences.map(({ hits }) => hits[t]))),
    ),
  );
  return (100 * total(each)) / each.length;
}

/** Runs a tracker with its defaults. @param {ReturnType<typeof readSequence>} frames */
function track(frames) {
  const tracker = new Tracker();
  return frames.map(({ detections, time, truths }) => ({
    truths,
    tracked: tracker.update(detections, time),
  }));
}

module.exports = { hota, readSequence, sumUp, track };

// usage: node bench/tracking.js [FOLDER]
// The time of a frame in the tracker and the counters. With a folder of MOTChallenge sequences and
// their reference.json, also the tracker's HOTA beside the best peer's.
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { LineCounter, Tracker, ZoneCounter } = require('../dist');
const { percentiles } = require('../dist/base/percentiles');
const { crowd } = require('../test/helpers/crowd');
const { hota, readSequence, sumUp, track } = require('../test/helpers/mot');

/** @param {number} objects */
function speed(objects) {
  const [from, to] = [
    { x: 200, y: 200 },
    { x: 1200, y: 1200 },
  ];
  const tracker = new Tracker();
  const line = new LineCounter(from, to);
  const zone = new ZoneCounter([from, { x: to.x, y: from.y }, to, { x: from.x, y: to.y }]);
  const next = crowd(objects);
  const frames = Math.max(300, 150_000 / objects);
  const times = Array.from({ length: frames }, () => {
    const detections = next();
    const start = performance.now();
    const tracked = tracker.update(detections);
    const middle = performance.now();
    line.update(tracked);
    zone.update(tracked);
    return { tracker: middle - start, counters: performance.now() - middle };
  }).slice(frames / 3);
  /** @param {'tracker' | 'counters'} part */
  const median = (part) => percentiles(times.map((each) => each[part])).p50.toFixed(3);
  console.log(
    `${objects} objects: tracker ${median('tracker')} ms, a line and a zone ${median('counters')} ms`,
  );
}

/** @param {string} folder */
function accuracy(folder) {
  /** @type {{ sequences: string[], detections: Record<string, { best: string, trackers: Record<string, { HOTA: number }> }> }} */
  const { sequences, detections } = JSON.parse(
    readFileSync(join(folder, 'reference.json'), 'utf8'),
  );
  for (const [file, { best, trackers }] of Object.entries(detections)) {
    const videos = sequences.map((name) => readSequence(join(folder, name), file));
    const [all, half, quarter] = [1, 2, 4].map((step) =>
      hota(videos.map((frames) => sumUp(track(frames.filter((_, i) => i % step === 0))))).toFixed(
        2,
      ),
    );
    console.log(`${file}: HOTA ${all}, against ${trackers[best]?.HOTA} for ${best}`);
    console.log(`  on every second frame ${half}, and on every fourth ${quarter}`);
  }
}

[30, 100, 300, 1000].forEach(speed);
if (process.argv[2]) accuracy(process.argv[2]);

// The tracker on MOT17, scored by TrackEval in the Python that HALFBOX_PYTHON names, and its memory.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { mkdirSync, readFileSync, writeFileSync } = require('node:fs');
const { setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');
const { LineCounter, Tracker, ZoneCounter } = require('../..');
const { toRectangle } = require('../../dist/geometry/boxes');
const { crowd } = require('../helpers/crowd');
const { corpus, scratchFolder } = require('../helpers/data');
const { hota, readSequence, sumUp, track } = require('../helpers/mot');

const mot = (...parts) => corpus('tasks/mot', ...parts);

const toRows = ({ tracked }, i) =>
  tracked.map(
    ({ trackId, box, score }) => `${[i + 1, trackId, ...toRectangle(box), score]},-1,-1,-1\n`,
  );

describe('the tracker on MOT17', () => {
  const scratch = scratchFolder();
  const { sequences, detections } = JSON.parse(readFileSync(mot('reference.json')));

  for (const [file, { trackers }] of Object.entries(detections)) {
    const best = Math.max(...Object.values(trackers).map(({ HOTA }) => HOTA));
    const videos = () => sequences.map((name) => readSequence(mot(name), file));

    it(`beats every peer on ${file}, by TrackEval, which the benchmark agrees with`, () => {
      const results = videos().map(track);
      mkdirSync(scratch(file));
      results.forEach((frames, i) =>
        writeFileSync(scratch(file, `${sequences[i]}.txt`), frames.flatMap(toRows).join('')),
      );
      const args = ['-B', mot('score.py'), scratch(file)];
      const { HOTA } = JSON.parse(
        execFileSync(process.env.HALFBOX_PYTHON, args, { stdio: 'pipe' }),
      );
      assert.ok(HOTA > best, `${HOTA} is not above ${best}`);
      const own = hota(results.map(sumUp));
      assert.ok(Math.abs(own - HOTA) < 0.01, `${own} is not ${HOTA}`);
    });

    it(`still does when the scores of ${file} are halved`, () => {
      const halved = videos();
      for (const detection of halved.flat().flatMap((frame) => frame.detections))
        detection.score /= 2;
      const own = hota(halved.map(track).map(sumUp));
      assert.ok(own > best, `${own} is not above ${best}`);
    });
  }
});

describe('the tracker and the counters', () => {
  it('keep their memory flat over a million frames', function () {
    this.timeout(600_000);
    setFlagsFromString('--expose-gc');
    const gc = runInNewContext('gc');
    const corners = [
      { x: 100, y: 100 },
      { x: 400, y: 100 },
      { x: 250, y: 400 },
    ];
    const [tracker, line, zone] = [
      new Tracker(),
      new LineCounter(corners[0], corners[2]),
      new ZoneCounter(corners),
    ];
    const next = crowd(4, 20);
    const heapAfter = (frames) => {
      for (let i = 0; i < frames; i++) {
        const tracked = tracker.update(next());
        line.update(tracked);
        zone.update(tracked);
      }
      gc();
      return process.memoryUsage().heapUsed;
    };
    const before = heapAfter(50_000);
    const growth = heapAfter(950_000) - before;
    // About 190,000 objects pass, so this is under 3 bytes for each.
    assert.ok(growth < 500_000, `the heap grew by ${growth} bytes`);
    assert.ok(line.counts.in > 1000 && zone.counts.exit > 1000);
  });
});

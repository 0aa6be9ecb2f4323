// usage: node --expose-gc --max-semi-space-size=2 test/slow/video-soak.js [MINUTES]
// Half an hour of stream, fed faster than real time, through reading, tracking, counting, drawing
// and writing. Some frames are also detected. Then the same as a live source. The second flag keeps
// V8 from widening its space for new objects by 30 MB along the way, which would look like a leak.
const assert = require('node:assert/strict');
const { mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { Detector, LineCounter, readVideo, Tracker, VideoWriter, ZoneCounter } = require('../..');
const { SAMPLE_MODEL } = require('../helpers/sample');

const [WIDTH, HEIGHT, FPS] = [128, 96, 25];
const FRAMES = Number(process.argv[2] ?? 30) * 60 * FPS;
/** Keeping each frame would take about 1,000 MB over the part that is measured. */
const MOST_GROWTH = { rss: 30, heapUsed: 2 };

async function* stream() {
  yield Buffer.from(`YUV4MPEG2 W${WIDTH} H${HEIGHT} F${FPS}:1 Cmono\n`);
  const frame = (shade) => [Buffer.from('FRAME\n'), Buffer.alloc(WIDTH * HEIGHT, shade)];
  for (let second = 0; second < FRAMES / FPS; second++)
    yield Buffer.concat(Array.from({ length: FPS }, (_, i) => frame(second + i)).flat());
}

/** Someone new walks across every four seconds. */
function walkerAt(index) {
  const x1 = index % 100;
  const box = { x1, y1: 30, x2: x1 + 24, y2: 80 };
  return { label: 'person', classId: Math.floor(index / 100) % 2, score: 0.9, box };
}

async function soak(live, path) {
  const [detector, tracker, writer] = [
    new Detector(SAMPLE_MODEL),
    new Tracker(),
    new VideoWriter(path),
  ];
  const line = new LineCounter({ x: 64, y: HEIGHT }, { x: 64, y: 0 });
  const zone = new ZoneCounter([
    { x: 40, y: 0 },
    { x: 90, y: 0 },
    { x: 64, y: 200 },
  ]);
  const samples = [];
  let [given, seen] = [0, 0];
  for await (const frame of readVideo(stream(), { live })) {
    if (given++ % 500 === 0) await detector.detect(frame);
    const tracked = tracker.update([walkerAt(frame.index)], frame.time);
    for (const counter of [line, zone]) counter.update(tracked, frame.time);
    await writer.write(frame, tracked);
    seen += 1 + frame.dropped;
    if (seen < ((samples.length + 1) * FRAMES) / 30) continue;
    globalThis.gc();
    samples.push(process.memoryUsage());
  }
  await Promise.all([writer.close(), detector.close()]);
  assert.equal(seen, FRAMES);
  if (!live) assert.deepEqual([given, line.counts.in], [FRAMES, FRAMES / 100]);
  for (const [kind, most] of Object.entries(MOST_GROWTH)) {
    // The other threads collect when they like, so the troughs are compared.
    const least = (from) =>
      Math.min(...samples.slice(from, from + 6).map((each) => each[kind])) / 2 ** 20;
    const [early, late] = [least(6), least(samples.length - 6)];
    console.log(
      `${live ? 'Live' : 'Every frame'}, ${kind}: ${early.toFixed(1)} MB, then ${late.toFixed(1)} MB`,
    );
    assert.ok(late - early < most);
  }
}

async function main() {
  const folder = mkdtempSync(join(tmpdir(), 'halfbox-'));
  try {
    for (const live of [false, true]) await soak(live, join(folder, 'out.mp4'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

main();

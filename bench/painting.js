// usage: node bench/painting.js
// The time to paint 20 objects on a 1080p frame, beside that of laying plain boxes over it as an SVG.
const sharp = require('sharp');
const { percentiles } = require('../dist/base/percentiles');
const { spansOfMask } = require('../dist/geometry/spans');
const { layOut } = require('../dist/image/layout');
const { paint } = require('../dist/image/paint/paint');
const { toPlainSvg } = require('../dist/image/paint/plain-svg');

const [OBJECTS, RUNS] = [20, 30];
const [WIDTH, HEIGHT] = [150, 350];
const frame = { data: new Uint8Array(1920 * 1080 * 3).fill(90), width: 1920, height: 1080 };
const oval = Uint8Array.from({ length: WIDTH * HEIGHT }, (_, i) =>
  Number(Math.hypot((i % WIDTH) / WIDTH - 0.5, i / WIDTH / HEIGHT - 0.5) < 0.5),
);

/** @typedef {(x: number, y: number) => object} Extras */

/** Places and scores change from frame to frame. @param {number} run @param {Extras} extras */
function marksOf(run, extras) {
  return Array.from({ length: OBJECTS }, (_, i) => {
    const [x, y] = [20 + 85 * i + run, 40 + ((i * 211) % 660)];
    const box = { x1: x, y1: y, x2: x + WIDTH, y2: y + HEIGHT };
    const score = ((i * 7 + run) % 100) / 100;
    return { label: `class ${'abcd'[i % 4]}`, classId: i % 4, score, box, ...extras(x, y) };
  });
}

/** @param {Extras} extras @param {import('../dist/image/marks').Style} style */
const painter = (extras, style) => (/** @type {number} */ run) =>
  paint(frame, layOut(marksOf(run, extras), frame, style));

/** @type {Extras} */
const withMask = (x, y) => ({
  spans: spansOfMask({ x, y, width: WIDTH, height: HEIGHT, data: oval }),
});
/** @type {Extras} */
const withKeypoints = (x, y) => ({
  keypoints: Array.from({ length: 17 }, (_, i) => ({ x: x + 30 + 90 * (i % 2), y: y + 20 * i })),
});
/** @type {Extras} */
const withRotation = (x, y) => ({
  rotated: { cx: x + WIDTH / 2, cy: y + HEIGHT / 2, width: WIDTH, height: HEIGHT, angle: y },
});

/** @type {Record<string, (run: number) => Promise<unknown>>} */
const CONTENDERS = {
  'boxes as an SVG': (run) =>
    sharp(frame.data, { raw: { width: frame.width, height: frame.height, channels: 3 } })
      .composite([
        {
          input: toPlainSvg(
            layOut(
              marksOf(run, () => ({})),
              frame,
              {},
            ),
            frame,
          ),
        },
      ])
      .removeAlpha()
      .raw()
      .toBuffer(),
  boxes: painter(() => ({}), {}),
  masks: painter(withMask, {}),
  skeletons: painter(withKeypoints, {}),
  'rotated boxes': painter(withRotation, {}),
  'blurred masks': painter(withMask, { blur: true }),
};

async function main() {
  const contenders = Object.entries(CONTENDERS).map(([name, work]) => ({
    name,
    work,
    times: /** @type {number[]} */ ([]),
  }));
  for (let run = 0; run < RUNS; run++) {
    for (const { work, times } of contenders) {
      const start = performance.now();
      await work(run);
      times.push(performance.now() - start);
    }
  }
  for (const { name, times } of contenders)
    console.log(`${name}: ${percentiles(times).p50.toFixed(1)} ms`);
}

main();

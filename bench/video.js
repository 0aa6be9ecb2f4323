// usage: HALFBOX_PYTHON=python node bench/video.js MODEL PHOTO [FRAMES] [ROUNDS]
// Frames a second through detection and tracking, on 1080p H.264 that pans across the photo. The
// contenders take turns, each in a new process, and are timed from their first result. That Python
// needs ultralytics, onnxruntime and lap. Without it, only halfbox is timed.
const { execFileSync } = require('node:child_process');
const { mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { monitorEventLoopDelay } = require('node:perf_hooks');
const { Detector, readVideo, Tracker, VideoWriter } = require('..');

const [model = '', source = '', frames = '300', rounds = '3'] = process.argv.slice(2);

/** @type {Record<string, { concurrency?: number, threads?: number, writes?: boolean }>} */
const CASES = {
  halfbox: {},
  'halfbox, two runs at once': { concurrency: 2, threads: 1 },
  'halfbox, and writing the drawn video': { writes: true },
};

/** @param {(typeof CASES)[string]} options */
async function track({ writes, ...options }) {
  const [detector, tracker] = [
    new Detector(model, { ...options, scoreThreshold: 0.1 }),
    new Tracker(),
  ];
  const writer = writes ? new VideoWriter(`${source}.out.mp4`) : undefined;
  await detector.ready;
  const stalls = monitorEventLoopDelay({ resolution: 1 });
  stalls.enable();
  let [start, count] = [NaN, -1];
  for await (const { image, detections, error } of detector.detectMany(readVideo(source))) {
    if (error) throw error;
    const tracked = tracker.update(detections, image.time);
    await writer?.write(image, tracked);
    if (++count === 0) start = performance.now();
  }
  await writer?.close();
  console.log((1000 * count) / (performance.now() - start), stalls.max / 1e6);
}

/** @param {string} clip */
function contenders(clip) {
  const python = process.env.HALFBOX_PYTHON;
  const script = [join(__dirname, 'video.py'), model, clip];
  const peers = python
    ? [
        { name: 'Ultralytics', program: python, args: script },
        { name: 'Ultralytics, ByteTrack', program: python, args: [...script, 'bytetrack.yaml'] },
      ]
    : [];
  const own = Object.keys(CASES).map((name) => ({
    name,
    program: process.execPath,
    args: [__filename, model, clip],
  }));
  return [...peers, ...own].map((each) => ({ ...each, runs: /** @type {number[][]} */ ([]) }));
}

function compare() {
  const folder = mkdtempSync(join(tmpdir(), 'halfbox-'));
  const clip = join(folder, 'clip.mp4');
  const pan = `scale=2400:-2,format=yuv420p,loop=-1:1,setpts=N/30/TB,crop=1920:1080:240+240*sin(t):(ih-1080)/2`;
  const encoding = `-r 30 -frames:v ${frames} -c:v libx264 -preset veryfast -b:v 6M`.split(' ');
  execFileSync('ffmpeg', ['-v', 'error', '-i', source, '-vf', pan, ...encoding, clip]);
  const all = contenders(clip);
  for (let round = 0; round < Number(rounds); round++) {
    for (const { name, program, args, runs } of all) {
      const env = { ...process.env, CASE: name, YOLO_OFFLINE: '1', YOLO_AUTOINSTALL: 'false' };
      const printed = execFileSync(program, args, { env, encoding: 'utf8' }).trim().split('\n');
      runs.push(String(printed.at(-1)).split(' ').map(Number));
    }
  }
  rmSync(folder, { recursive: true });
  const rates = all.map(({ runs }) => Math.max(...runs.map(([rate = 0]) => rate)));
  for (const [i, { name, runs }] of all.entries()) {
    const [rate = 0, first = 0] = [rates[i], rates[0]];
    const stalls = runs.flatMap(([, stall]) => stall?.toFixed(0) ?? []).join(', ');
    console.log(
      `${name}: ${rate.toFixed(1)} a second, ${(rate / first).toFixed(2)} times${stalls && `, longest stalls ${stalls} ms`}`,
    );
  }
}

const chosen = CASES[process.env.CASE ?? ''];
if (chosen) track(chosen);
else compare();

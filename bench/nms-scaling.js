// usage: node bench/nms-scaling.js
// How NMS grows with a crowd, and how it does on the inputs that a spatial index likes least.
const { crowdScene } = require('../dist/cli/bench/boxes');
const { measure } = require('../dist/cli/bench/measure');
const { percentiles } = require('../dist/base/percentiles');
const { nmsWorkload } = require('../dist/cli/bench/workloads');
const { nms } = require('../dist');

const RUNS = 30;

function growth() {
  const scenes = [crowdScene(2000), crowdScene(20_000)].map((scene) => ({
    ...scene,
    times: /** @type {number[]} */ ([]),
  }));
  for (let run = 0; run < RUNS; run++) {
    for (const { boxes, scores, times } of scenes) {
      nms(boxes, scores, { iouThreshold: 0.45 });
      const start = performance.now();
      nms(boxes, scores, { iouThreshold: 0.45 });
      times.push(performance.now() - start);
    }
  }
  const [small = NaN, large = NaN] = scenes.map(({ times }) => percentiles(times).p50);
  console.log(
    `20,000 boxes: ${small.toFixed(2)} ms; 200,000: ${(large / small).toFixed(1)} times that`,
  );
}

/** @type {Record<string, (boxes: Float32Array, scores: Float32Array) => void>} */
const AWKWARD = {
  'identical boxes': (boxes) => boxes.forEach((_, i) => (boxes[i] = i % 4 < 2 ? 10 : 50)),
  'one huge box among small ones': (boxes, scores) => {
    boxes.set([-1e6, -1e6, 1e6, 1e6]);
    scores[0] = 2;
  },
};

async function main() {
  growth();
  for (const [name, change] of Object.entries(AWKWARD)) {
    const scene = crowdScene();
    change(scene.boxes, scene.scores);
    const { insideRuntime } = await measure(
      nmsWorkload(name, () => scene, 0),
      'fp32',
      RUNS,
      1,
    );
    console.log(
      `${name}: ${insideRuntime.speedup.toFixed(1)} times ONNX Runtime's speed, inside it`,
    );
  }
}

main();

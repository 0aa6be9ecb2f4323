const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const sharp = require('sharp');
const { modelPath, photoPath } = require('./helpers/corpus');
const { compareWithUltralytics, FAIR, TASK_MODELS, taskModel } = require('./helpers/corpus-tasks');
const { corpus, needs } = require('./helpers/data');
const { withDetector } = require('./helpers/detect');
const { runOrt } = require('./helpers/graph');
const { tensor } = require('./helpers/tensors');

describe('trained models for the other tasks', function () {
  this.timeout(60_000);
  needs(corpus('tasks'));

  for (const [name, task, photos] of TASK_MODELS) {
    it(`${name} finds what Ultralytics does, with its head fused`, () =>
      withDetector(taskModel(name), { fullDecode: true }, async (detector) => {
        const info = await detector.ready;
        assert.deepEqual([info.task, info.warnings], [task, []]);
        assert.ok(info.changes.some(({ code }) => code === 'FUSE_HEAD'));
        await compareWithUltralytics(detector, name, FAIR, photos);
        if (task !== 'pose') return;
        const [{ keypoints }] = (await detector.detect(photoPath(photos[0]))).detections;
        assert.deepEqual(
          [0, 1, 16].map((i) => keypoints[i].name),
          ['nose', 'left_eye', 'right_ankle'],
        );
      }));
  }

  it("YuNet's landmarks are its outputs, in strides from the cell", async () => {
    const side = 640;
    const data = await sharp(photoPath('zidane.jpg')).resize(side, side).raw().toBuffer();
    const area = side * side;
    const planes = new Float32Array(data.length).map(
      (_, i) => data[(i % area) * 3 + 2 - Math.floor(i / area)],
    );
    const model = modelPath('yunet-n-640');
    const outputs = await runOrt(readFileSync(model), {
      input: tensor('float32', planes, [1, 3, side, side]),
    });
    const { detections } = await withDetector(model, {}, (detector) =>
      detector.detect({ data, width: side, height: side }),
    );
    assert.ok(detections.length > 0);
    for (const { score, keypoints } of detections) {
      const [expected] = [8, 16, 32].flatMap((stride) => {
        const [scores, gates, points] = ['cls', 'obj', 'kps'].map(
          (name) => outputs[`${name}_${stride}`].data,
        );
        const cell = scores.findIndex((each, i) => Math.abs(each * gates[i] - score) < 1e-5);
        const corner = [cell % (side / stride), Math.floor(cell / (side / stride))];
        return cell < 0
          ? []
          : [
              points
                .slice(10 * cell, 10 * cell + 10)
                .map((value, i) => Math.min(Math.max((value + corner[i % 2]) * stride, 0), side)),
            ];
      });
      keypoints
        .flatMap(({ x, y }) => [x, y])
        .forEach((value, i) =>
          assert.ok(Math.abs(value - expected[i]) < 0.01, `${value} is not ${expected[i]}`),
        );
      assert.equal(keypoints[2].name, 'nose');
    }
  });
});

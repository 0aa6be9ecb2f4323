const assert = require('node:assert/strict');
const sharp = require('sharp');
const { rotatedNms } = require('../..');
const { parseNameLists } = require('../../dist/families/names');
const { MOST_MASK_BYTES } = require('../../dist/geometry/masks');
const { merge } = require('../../dist/serve/merge-tiles');
const { TASKS } = require('../../dist/tasks/table');
const { edges } = require('../helpers/boxes');
const { infoOf, noisyImage, withDetector } = require('../helpers/detect');
const { runOrt } = require('../helpers/graph');
const {
  COEFFICIENTS,
  KEYPOINTS,
  obb,
  pose,
  segment,
  yolov5Segment,
} = require('../helpers/task-heads');
const { numbers, tensor } = require('../helpers/tensors');
const { CLASSES, HEIGHT, WIDTH } = require('../helpers/yolo-heads');

const IMAGE = noisyImage(WIDTH, HEIGHT);
const BEST = { scoreThreshold: 0.01, iouThreshold: 1, maxDetections: 25 };

/** What the file's own nodes give for IMAGE, with the best proposal first. */
async function plainRun(model, { byRow = false } = {}) {
  const area = WIDTH * HEIGHT;
  const planes = Array.from(
    IMAGE.data,
    (_, i) => IMAGE.data[(i % area) * 3 + Math.floor(i / area)] / 255,
  );
  const images = tensor('float32', planes, [1, 3, HEIGHT, WIDTH]);
  const { output0, output1 } = await runOrt(await model, { images });
  const all = numbers(output0);
  const [count, values] = byRow ? output0.dims.slice(1) : output0.dims.toReversed();
  const proposals = Array.from({ length: count }, (_, i) => {
    const row = Array.from(
      { length: values },
      (_, v) => all[byRow ? i * values + v : v * count + i],
    );
    const [objectness = 1] = byRow ? row.splice(4, 1) : [];
    const score = objectness * Math.max(...row.slice(4, 4 + CLASSES));
    return { centres: row.slice(0, 4), score, extras: row.slice(4 + CLASSES) };
  });
  return {
    proposals: proposals.sort((a, b) => b.score - a.score),
    prototypes: output1 && numbers(output1),
  };
}

/** Calls `check` with the detections of the fused graph, and of the file's own nodes. */
async function eitherWay(model, task, check, options = BEST) {
  for (const kernels of ['auto', 'none']) {
    await withDetector(model, { kernels }, async (detector) => {
      const info = await detector.ready;
      assert.deepEqual([info.task, info.labels.length], [task, CLASSES]);
      assert.equal(
        info.changes.some(({ code }) => code === 'FUSE_HEAD'),
        kernels === 'auto',
      );
      check((await detector.detect(IMAGE, options)).detections);
    });
  }
}

function assertNear(actual, expected, tolerance = 2e-3) {
  assert.equal(actual.length, expected.length);
  actual.forEach((value, i) =>
    assert.ok(Math.abs(value - expected[i]) <= tolerance, `${actual} is not ${expected}`),
  );
}

function logitAt(prototypes, coefficients, x, y) {
  const [columns, rows] = [WIDTH / 4, HEIGHT / 4];
  const taps = (pixel, cells) => {
    const at = Math.min(Math.max((pixel + 0.5) / 4 - 0.5, 0), cells - 1);
    return [
      [Math.floor(at), 1 - (at % 1)],
      [Math.ceil(at), at % 1],
    ];
  };
  let sum = 0;
  for (const [row, down] of taps(y, rows)) {
    for (const [column, across] of taps(x, columns)) {
      for (let i = 0; i < COEFFICIENTS; i++)
        sum += down * across * coefficients[i] * prototypes[(i * rows + row) * columns + column];
    }
  }
  return sum;
}

describe('masks', () => {
  for (const [name, make, byRow] of [
    ["Ultralytics'", segment, false],
    ["YOLOv5's", yolov5Segment, true],
  ]) {
    it(`of ${name} head are where its logits are positive, inside each box`, async () => {
      const model = await make();
      const { proposals, prototypes } = await plainRun(model, { byRow });
      const check = (detections) => {
        assert.ok(detections.length >= 5);
        for (const { score, box, mask } of detections) {
          const { extras } = proposals.find((each) => Math.abs(each.score - score) < 1e-6);
          const [x1, y1, x2, y2] = edges({ box }).map(Math.ceil);
          assert.deepEqual([mask.x, mask.y, mask.width, mask.height], [x1, y1, x2 - x1, y2 - y1]);
          assert.ok(mask.data.length === mask.width * mask.height && mask.data.includes(1));
          mask.data.forEach((byte, i) => {
            const logit = logitAt(
              prototypes,
              extras,
              x1 + (i % mask.width),
              y1 + Math.floor(i / mask.width),
            );
            assert.ok(byte === Number(logit > 0) || Math.abs(logit) < 1e-4);
          });
        }
      };
      await eitherWay(model, 'segment', check, { ...BEST, maxDetections: 12 });
    });
  }

  it('are of the upright image', async () => {
    const raw = { width: WIDTH, height: HEIGHT, channels: 3 };
    const turned = sharp(IMAGE.data, { raw }).rotate(-90).png();
    const file = await sharp(await turned.toBuffer())
      .withMetadata({ orientation: 6 })
      .png()
      .toBuffer();
    await withDetector(segment(), BEST, async (detector) =>
      assert.deepEqual(
        (await detector.detect(file)).detections,
        (await detector.detect(IMAGE)).detections,
      ),
    );
  });

  it('have a limit on their memory, which spares the rest of a batch', async () => {
    const large = { data: new Uint8Array(3000 * 2000).fill(200), width: 3000, height: 2000 };
    await withDetector(yolov5Segment(), { ...BEST, batchSize: 2 }, async (detector) => {
      await detector.ready;
      const all = { scoreThreshold: 0, multiLabel: true, maxDetections: 2000 };
      const [refused, spared] = [detector.detect(large, all), detector.detect(IMAGE)];
      await assert.rejects(refused, {
        code: 'IMAGE_TOO_LARGE',
        message: new RegExp(`limit is ${MOST_MASK_BYTES / 2 ** 20} MiB.*maxDetections`),
      });
      assert.ok((await spared).detections.length > 0);
    });
  });

  it('are refused where the values after the scores are something else', async () => {
    for (const metadata of [{}, { task: 'segment' }]) {
      await assert.rejects(infoOf(segment({ activation: 'Neg', metadata })), {
        code: 'UNKNOWN_FAMILY',
        message: /segmentation.*Export such a model again/,
      });
    }
  });
});

describe('keypoints', () => {
  const expectedOf = (proposals, each, unit = [1, 1]) =>
    proposals.slice(0, BEST.maxDetections).flatMap(({ extras }) =>
      extras.map((value, i) => {
        const side = [WIDTH, HEIGHT][i % each];
        return side ? Math.min(Math.max(value * unit[i % each], 0), side) : value;
      }),
    );
  const valuesOf = (detections) =>
    detections.flatMap(({ keypoints }) => keypoints.flatMap((point) => Object.values(point)));

  for (const form of [{ each: 3 }, { each: 2 }, { each: 3, scale: 1, offset: 0.5 }]) {
    it(`are the graph's own, for ${JSON.stringify(form)}`, async () => {
      const model = await pose(form);
      const expected = expectedOf((await plainRun(model)).proposals, form.each);
      await eitherWay(model, 'pose', (detections) => assertNear(valuesOf(detections), expected));
    });
  }

  it('come back in pixels from a graph that gives shares', async () => {
    const model = await pose({ normalised: true });
    const expected = expectedOf((await plainRun(model)).proposals, 3, [WIDTH, HEIGHT]);
    const { detections } = await withDetector(model, BEST, (detector) => detector.detect(IMAGE));
    assertNear(valuesOf(detections), expected);
  });

  it("have their class's names, unless those are only numbers", async () => {
    const names = [
      ['a', 'b]', "c's", 'd'],
      ['0', '1', '2', '3'],
      ['e', 'f', 'g', 'h'],
    ];
    const kpt_names = `{${names.map((list, id) => `${id}: ${JSON.stringify(list)}`).join(', ')}}`;
    assert.deepEqual(parseNameLists(kpt_names), names);
    const metadata = { task: 'pose', kpt_shape: `[${KEYPOINTS}, 3]`, kpt_names };
    await withDetector(pose({ metadata }), { ...BEST, multiLabel: true }, async (detector) => {
      for (const id of [0, 1, 2]) {
        const [{ keypoints }] = (await detector.detect(IMAGE, { classes: [id] })).detections;
        assert.deepEqual(
          keypoints.map(({ name }) => name),
          id === 1 ? Array(4).fill() : names[id],
        );
      }
    });
  });

  it('are refused where the metadata has another shape than the graph', () =>
    assert.rejects(infoOf(pose({ metadata: { task: 'pose', kpt_shape: '[6, 2]' } })), {
      code: 'UNKNOWN_FAMILY',
    }));
});

describe('oriented boxes', () => {
  for (const raw of [false, true]) {
    it(`are the graph's own, after rotated NMS, with ${raw ? 'a raw' : 'a sigmoid'} angle`, async () => {
      const model = await obb({ raw });
      const { proposals } = await plainRun(model);
      const boxes = proposals.map(({ centres, extras }) => [...centres, ...extras]);
      const scores = Float32Array.from(proposals, ({ score }) => score);
      const options = { scoreThreshold: 0.01, iouThreshold: 0.8 };
      const kept = [...rotatedNms(Float32Array.from(boxes.flat()), scores, options)];
      assert.ok(kept.length > 5 && kept.length < proposals.length - 5);
      const check = (detections) => {
        assertNear(
          detections.flatMap(({ rotated }) => Object.values(rotated)),
          kept.flatMap((i) => boxes[i]),
        );
        for (const { rotated, box } of detections) {
          const { cx, width, height, angle } = rotated;
          const half = (Math.abs(width * Math.cos(angle)) + Math.abs(height * Math.sin(angle))) / 2;
          assertNear([box.x1, box.x2], [Math.max(cx - half, 0), Math.min(cx + half, WIDTH)]);
        }
      };
      await eitherWay(model, 'obb', check, { ...options, classAgnostic: true });
    });
  }

  it('cannot be stretched', () =>
    assert.rejects(infoOf(obb(), { family: { extends: 'yolov8', input: { fit: 'stretch' } } }), {
      code: 'UNSUPPORTED_OPTION',
      message: /no rectangle/,
    }));
});

describe('a batch', () => {
  for (const make of [segment, pose, obb]) {
    it(`gives each image its own results, for ${make.name}`, async () => {
      const images = [IMAGE, noisyImage(150, 41)];
      const [alone, together] = await Promise.all(
        [1, 2].map((batchSize) =>
          withDetector(make(), { ...BEST, batchSize }, async (detector) => {
            assert.ok((await detector.ready).changes.some(({ code }) => code === 'FUSE_HEAD'));
            const results = await Promise.all(images.map((image) => detector.detect(image)));
            return results.map(({ detections }) => detections);
          }),
        ),
      );
      assert.ok(alone.every(({ length }) => length > 0));
      assert.deepEqual(together, alone);
    });
  }
});

describe('an object that tiles cut', () => {
  const region = (x1, x2) => ({ x1, y1: 0, x2, y2: 100 });
  const seen = (x1, x2, score, extras) => ({
    classId: 0,
    score,
    box: { x1, y1: 40, x2, y2: 42 },
    ...extras,
  });
  const merged = (task, left, right) =>
    merge(
      [
        { region: region(0, 100), detections: left },
        { region: region(96, 196), detections: right },
      ],
      { region: region(0, 196), detections: [] },
      { task: TASKS[task], scoreThreshold: 0.1, iouThreshold: 0.6, wholeScale: 0.1 },
    );
  const joined = async (task, left, right) => {
    const found = await merged(task, [seen(94, 100, 0.9, left)], [seen(96, 103, 0.8, right)]);
    assert.equal(found.length, 1);
    return found[0];
  };

  it('has the pixels of all its masks', async () => {
    const mask = (x, ...row) => ({
      x,
      y: 40,
      width: row.length,
      height: 1,
      data: Uint8Array.from(row),
    });
    const found = await joined(
      'segment',
      { mask: mask(94, 1, 0, 1, 0, 0, 0) },
      { mask: mask(96, 0, 0, 1, 0, 1, 0, 1) },
    );
    assert.deepEqual(found.mask, mask(94, 1, 0, 1, 0, 1, 0, 1, 0, 1));
  });

  it('has the surest of each keypoint', async () => {
    const points = (...pairs) => ({ keypoints: pairs.map(([x, score]) => ({ x, y: 41, score })) });
    const found = await joined(
      'pose',
      points([95, 0.9], [100, 0.1]),
      points([96, 0.2], [102, 0.7]),
    );
    assert.deepEqual(found.keypoints, points([95, 0.9], [102, 0.7]).keypoints);
  });

  it('has an oriented box around its pieces', async () => {
    const turned = (cx, height) => ({
      rotated: { cx, cy: 41, width: 2, height, angle: Math.PI / 2 },
    });
    const found = await joined('obb', turned(97, 6), turned(99.5, 7));
    assertNear(Object.values(found.rotated), Object.values(turned(98.5, 9).rotated));
    assertNear(edges(found), [94, 40, 103, 42]);
  });

  it('is not two whole boxes that cross', async () => {
    const crossing = (angle) => [
      seen(97.1, 98.9, 0.9, { rotated: { cx: 98, cy: 41, width: 2.4, height: 0.2, angle } }),
    ];
    assert.equal((await merged('obb', crossing(0.8), crossing(-0.8))).length, 2);
    assert.equal((await merged('obb', crossing(0.8), crossing(0.81))).length, 1);
  });
});

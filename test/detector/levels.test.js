// Heads that leave their decoding to the caller.
const assert = require('node:assert/strict');
const { edges } = require('../helpers/boxes');
const { infoOf, withDetector } = require('../helpers/detect');
const {
  byAnchor,
  centred,
  eachLevel,
  EXPORTS,
  runs,
  sigmoid,
  sketchOf,
} = require('../helpers/raw-families');
const { blank, constantModel } = require('../helpers/raw-heads');
const { AS_IT_IS, IMAGE, SIZE } = require('../helpers/raw-levels');

const EVERY_BOX = { iouThreshold: 1, maxDetections: Infinity, multiLabel: false };

/** Compares the better half of the proposals, so that the threshold has work to do. */
async function assertDecodes(g, decode, options) {
  const clip = (value, i) =>
    i > 1 ? value : Math.max(0, Math.min(value, i ? SIZE.height : SIZE.width));
  const proposals = g
    .cells()
    .flatMap(decode)
    .map(({ box, scores, keypoints = [] }) => {
      const score = Math.max(...scores);
      const points = [...runs(box, 2), ...keypoints].flatMap((point) => point.map(clip));
      return [score * 100, scores.indexOf(score), ...points];
    });
  proposals.sort((a, b) => b[0] - a[0]);
  const expected = proposals.slice(0, proposals.length >> 1);
  const scoreThreshold = (expected.at(-1)[0] + proposals[expected.length][0]) / 200;
  const { detections } = await withDetector(
    g.bytes(),
    { ...EVERY_BOX, scoreThreshold, ...options },
    (d) => d.detect(IMAGE),
  );
  const found = detections.map((each) => [
    each.score * 100,
    each.classId,
    ...edges(each),
    ...(each.keypoints ?? []).flatMap(({ x, y, score }) => [x, y, score ?? []].flat()),
  ]);
  assert.equal(found.length, expected.length);
  const isNear = (a, b) => a.length === b.length && a.every((n, i) => Math.abs(n - b[i]) < 0.01);
  for (const wanted of expected)
    assert.ok(
      found.some((each) => isNear(each, wanted)),
      `${wanted}`,
    );
}

describe('a family of raw levels', () => {
  for (const [name, each] of Object.entries(EXPORTS)) {
    it(`is recognised in ${name}, and decodes as its authors do`, async () => {
      const g = sketchOf(each);
      assert.equal((await infoOf(g.bytes())).family, each.family);
      await assertDecodes(g, each.decode, {
        family: { extends: each.family, input: AS_IT_IS, head: each.head },
      });
    });
  }

  const [yolov5] = Object.values(EXPORTS);
  const variant = (each, head) => ({ extends: each.family, input: AS_IT_IS, head });

  it('answers for each image of a batch', async () => {
    const model = sketchOf(EXPORTS.SCRFD, { batch: 2 }).bytes();
    await withDetector(
      model,
      { family: variant(EXPORTS.SCRFD), scoreThreshold: 0.3 },
      async (d) => {
        assert.equal((await d.ready).batchSize, 2);
        const alone = await d.detect(IMAGE);
        const [, second] = await Promise.all([d.detect(blank(192, 128)), d.detect(IMAGE)]);
        assert.ok(alone.detections.length > 0);
        assert.deepEqual(second.detections, alone.detections);
      },
    );
  });

  it('names the anchors that it assumed, until a variant gives them', async () => {
    const g = sketchOf(yolov5);
    const isAboutAnchors = (warning) => /extends: 'yolov5-levels', head: { anchors }/.test(warning);
    assert.ok((await infoOf(g.bytes())).warnings.some(isAboutAnchors));

    const family = variant(yolov5, { anchors: Array(3).fill(Array(3).fill([20, 40])) });
    assert.deepEqual((await infoOf(g.bytes(), { family })).warnings, []);
    const decode = (cell) =>
      yolov5.decode(cell).map((proposal, a) => {
        const [x1, y1, x2, y2] = proposal.box;
        const logits = cell.convs[0].slice(8 * a + 2, 8 * a + 4);
        const [w, h] = logits.map((logit) => (2 * sigmoid(logit)) ** 2);
        return { ...proposal, box: centred((x1 + x2) / 2, (y1 + y2) / 2, 20 * w, 40 * h) };
      });
    await assertDecodes(g, decode, { family });
  });

  it('moves keypoints with their tiles, and names them', async () => {
    const model = sketchOf(EXPORTS.SCRFD).bytes();
    const wide = {
      width: 2 * SIZE.width,
      height: SIZE.height,
      data: new Uint8Array(2 * IMAGE.data.length),
    };
    const options = { family: variant(EXPORTS.SCRFD), scoreThreshold: 0.3 };
    const { detections } = await withDetector(model, options, (d) =>
      d.detect(wide, { tile: true }),
    );
    assert.ok(detections.some(({ box }) => box.x1 > SIZE.width));
    for (const { box, keypoints } of detections) {
      assert.equal(keypoints[2].name, 'nose');
      assert.ok(Math.abs(keypoints[2].x - box.x1) < 64, `${keypoints[2].x} is far from ${box.x1}`);
    }
  });

  it('does not take keypoints for classes', async () => {
    const lone = (g, l) =>
      g.give(
        byAnchor(g, l, 21, (c) => (c % 21 === 5 ? 4.1 : 0)),
        3,
        l.rows,
        l.columns,
        21,
      );
    const withKeypoints = sketchOf({ ...yolov5, build: eachLevel(lone) });
    await assert.rejects(infoOf(withKeypoints.bytes()), { code: 'UNKNOWN_FAMILY' });
    const otherCount = sketchOf(yolov5, { metadata: { names: "['one']" } });
    await assert.rejects(infoOf(otherCount.bytes()), { code: 'UNKNOWN_FAMILY' });
  });

  it('refuses a head whose declared shape contradicts its convolutions', async () => {
    const unturned = (g, l) => g.give(g.reshape(g.conv(l, 24), 0, -1, 24), l.cells, 24);
    const g = sketchOf({ ...yolov5, build: eachLevel(unturned) });
    await assert.rejects(infoOf(g.bytes(), { family: 'yolov5-levels' }), {
      code: 'UNKNOWN_FAMILY',
    });
  });
});

describe('a description of levels', () => {
  const darknet = {
    strides: [16, 32],
    build: eachLevel((g, l) => g.give(g.conv(l, 14), 14, l.rows, l.columns)),
  };
  const activation = 'sigmoid';
  const head = {
    layout: 'levels',
    strides: [16, 32],
    order: 'nchw',
    output: ['out0', 'out1'],
    boxFormat: 'log-anchors',
    anchors: runs(runs([10, 20, 30, 15, 40, 60, 70, 50], 2), 2),
    boxes: { activation },
    objectness: { start: 4, activation },
    scores: { start: 5, activation },
  };

  it("reads Darknet's head, and counts its classes", async () => {
    const g = sketchOf(darknet);
    const decode = ({ level, x, y, stride, convs }) =>
      runs(convs[0], 7).map((v, a) => {
        const [width, height] = head.anchors[level][a];
        return {
          box: centred(
            (sigmoid(v[0]) + x) * stride,
            (sigmoid(v[1]) + y) * stride,
            Math.exp(v[2]) * width,
            Math.exp(v[3]) * height,
          ),
          scores: v.slice(5).map((logit) => sigmoid(logit) * sigmoid(v[4])),
        };
      });
    await assertDecodes(g, decode, { family: { head } });
    const info = await infoOf(g.bytes(), { family: { head, labels: ['a', 'b'] } });
    assert.deepEqual([info.labels, info.task], [['a', 'b'], 'detect']);
  });

  it('is refused at load where it cannot fit, with the field to mend', async () => {
    const model = await sketchOf(darknet).bytes();
    for (const [change, field] of [
      [{ strides: [8, 16] }, 'scores'],
      [{ order: 'nhwc' }, 'scores'],
      [{ output: ['out0', 'other'] }, 'scores.output'],
      [{ output: undefined }, 'scores.output'],
      [{ anchors: undefined }, 'anchors'],
      [{ anchors: [[[1, 1]]] }, 'anchors'],
      [{ anchors: [[[1]], [[1]]] }, 'anchors.0.0.1'],
      [{ scores: { start: 7 } }, 'classes'],
      [{ classes: 3 }, 'scores.start'],
      [{ bins: 8 }, 'bins'],
      [{ keypoints: { start: 6, count: 2 } }, 'keypoints.start'],
      [{ scores: { start: 5, activation: 'softmax' } }, 'scores.activation'],
    ]) {
      await assert.rejects(infoOf(model, { family: { head: { ...head, ...change } } }), {
        code: 'INVALID_ARGUMENT',
        message: new RegExp(`family\\.head\\.${field} `),
      });
    }
  });

  // The third box overlaps both others, and the best one suppresses it.
  for (const [blend, second] of [
    ['none', 20],
    ['suppressed', 20],
    ['overlapping', (0.6 * 20 + 0.3 * 10) / 0.9],
  ]) {
    it(`blends boxes and keypoints with ${blend}`, async () => {
      const rows = [
        [0, 0.9],
        [20, 0.6],
        [10, 0.3],
      ].flatMap(([x, score]) => [x, 0, x + 30, 30, score, x, 5]);
      const family = {
        head: {
          layout: 'levels',
          strides: [64],
          order: 'nhwc',
          anchorsPerCell: 3,
          boxFormat: 'corners',
          blend,
          boxes: {},
          scores: { start: 4 },
          keypoints: { start: 5, count: 1, unit: 'pixel' },
        },
      };
      const model = constantModel({ out: [[1, 3, 7], rows] }).bytes();
      const { detections } = await withDetector(model, { family }, (d) => d.detect(blank()));
      const first = blend === 'none' ? 0 : (0.3 * 10) / 1.2;
      const rounded = (values) => values.map((value) => value.toFixed(4));
      assert.deepEqual(
        detections.map(({ score, box, keypoints }) => rounded([score, box.x1, keypoints[0].x])),
        [rounded([0.9, first, first]), rounded([0.6, second, second])],
      );
    });
  }
});

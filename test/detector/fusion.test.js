// What Detector fuses must give the boxes of the file's own nodes.
const assert = require('node:assert/strict');
const { asExpected, assertMatches, EXACT } = require('../helpers/boxes');
const { infoOf, noisyImage, withDetector } = require('../helpers/detect');
const { Sketch } = require('../helpers/graph');
const { noise, numbers } = require('../helpers/tensors');
const { yolortSketch } = require('../helpers/yolort');

const SIZE = [32, 64];

function conv(g, input, [outputs, inputs], stride, seed) {
  const dims = [outputs, inputs, stride, stride];
  const reach = 4 / Math.sqrt(inputs) / stride;
  const weights = g.constant(
    'float32',
    numbers(noise('float32', dims, seed, [-reach, reach])),
    dims,
  );
  return g.op('Conv', [input, weights], { strides: [stride, stride] });
}

const same = (_, value) => value;

/** Ultralytics' head. `offset` is where a cell's centre lies in it. */
function distanceHead({
  bins = 4,
  offset = 0.5,
  batch = 1,
  alterBoxes = same,
  alterScores = same,
} = {}) {
  const g = new Sketch();
  const image = g.input('images', 'float32', [batch, 3, ...SIZE]);
  const cells = [8, 16].flatMap((stride) => {
    const width = SIZE[1] / stride;
    return Array.from({ length: (SIZE[0] / stride) * width }, (_, i) => [
      (i % width) + offset,
      Math.floor(i / width) + offset,
      stride,
    ]);
  });
  const column = (...indices) =>
    g.constant(
      'float32',
      indices.flatMap((i) => cells.map((cell) => cell[i])),
      [1, indices.length, cells.length],
    );
  const branch = (channels) =>
    g.op(
      'Concat',
      [8, 16].map((stride) =>
        g.op('Reshape', [
          conv(g, image, [channels, 3], stride, stride + channels),
          g.int64([batch, channels, -1]),
        ]),
      ),
      { axis: 2 },
    );
  const byBin = g.op(
    'Transpose',
    [g.op('Reshape', [branch(4 * bins), g.int64([batch, 4, bins, -1])])],
    { perm: [0, 2, 1, 3] },
  );
  const steps = g.constant('float32', [...Array(bins).keys()], [1, bins, 1, 1]);
  const distances = g.op('Reshape', [
    g.op('Conv', [g.op('Softmax', [byBin], { axis: 1 }), steps]),
    g.int64([batch, 4, -1]),
  ]);
  const corners = ['Sub', 'Add'].map((op, i) =>
    g.op(op, [column(0, 1), g.slice(distances, 2 * i, 2 * i + 2, 1)]),
  );
  const boxes = g.op('Mul', [g.op('Concat', corners, { axis: 1 }), column(2)]);
  return g.output(
    'y',
    'float32',
    g.op('Concat', [alterBoxes(g, boxes), alterScores(g, g.op('Sigmoid', [branch(3)]))], {
      axis: 1,
    }),
    [batch, 7, cells.length],
  );
}

/** YOLOv5's head is the start of yolort's postprocessing. */
function anchorHead(alter) {
  const g = yolortSketch({ fixed: SIZE, alter });
  const {
    outputs: [rows],
  } = g.graph.nodes.find(
    ({ op, attributes }) => op === 'Concat' && attributes.get('axis').value === 1,
  );
  g.graph.outputs = [{ name: rows, type: 1, dims: [1, 120, 9] }];
  return g;
}

async function fusedCodes(sketch, image = noisyImage(90, 50)) {
  const detect = (kernels) =>
    withDetector(sketch.bytes(), { kernels, scoreThreshold: 0.3 }, async (d) => ({
      ...(await d.ready),
      ...(await d.detect(image)),
    }));
  const [fused, plain] = [await detect('auto'), await detect('none')];
  assert.ok(plain.detections.length > 0);
  assertMatches(fused.detections, asExpected(plain.detections), 0.3, EXACT, 'fused');
  return fused.changes.map(({ code }) => code);
}

describe("Detector's fusions", () => {
  it('read a head from its last Convs', async () => {
    for (const sketch of [
      distanceHead(),
      distanceHead({ bins: 16 }),
      anchorHead(() => undefined),
    ]) {
      assert.ok((await fusedCodes(sketch)).includes('FUSE_HEAD'));
    }
  });

  it('leave a head that computes anything else', async () => {
    const shifted = (g, stage, value) =>
      stage === 'growth' ? g.op('Add', [value, g.constant('float32', 0.01)]) : undefined;
    for (const sketch of [distanceHead({ offset: 0.51 }), anchorHead(shifted)]) {
      assert.ok(!(await fusedCodes(sketch)).includes('FUSE_HEAD'));
    }
  });

  it('leave a head that differs in one score, or for one image of its batch', async () => {
    const weighted = (dims, index) => (g, value) => {
      const weights = Array(dims.reduce((a, b) => a * b))
        .fill(1)
        .with(index, 0.5);
      return g.op('Mul', [value, g.constant('float32', weights, dims)]);
    };
    const codesOf = async (sketch) =>
      (
        await infoOf(sketch.bytes(), {
          family: { head: { layout: 'columns', boxFormat: 'corners' } },
        })
      ).changes.map(({ code }) => code);
    assert.ok((await codesOf(distanceHead({ batch: 2 }))).includes('FUSE_HEAD'));
    for (const options of [
      { alterScores: weighted([3, 40], 2 * 40 + 1) },
      { batch: 2, alterBoxes: weighted([2, 4, 40], 201) },
    ]) {
      assert.ok(!(await codesOf(distanceHead(options))).includes('FUSE_HEAD'));
    }
  });

  it("take over a graph's own resizing, up and down", async () => {
    for (const image of [noisyImage(90, 50), noisyImage(9, 20)]) {
      assert.ok(
        (await fusedCodes(yolortSketch({ preprocess: 32 }), image)).includes('FUSE_RESIZING'),
      );
    }
  });
});

// The pixel values that a model gets follow from its own nodes and from its first weights.
const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { readInputEvidence } = require('../../dist/families/input-evidence');
const { plausibleScalings } = require('../../dist/families/plausible-scalings');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { Scope } = require('../../dist/onnx/scope');
const { numbersOf, storedTensor } = require('../../dist/onnx/stored-tensor');
const { assertFindsAll, EXACT } = require('../helpers/boxes');
const { modelPath, photoPath } = require('../helpers/corpus');
const { CORPUS, corpus, needs } = require('../helpers/data');
const { infoOf, withDetector } = require('../helpers/detect');
const { Sketch } = require('../helpers/graph');
const { rawHeadModel } = require('../helpers/raw-heads');
const { noise, numbers } = require('../helpers/tensors');
const { assertSameBoxes, byChannel, outcomeOf, wrapped } = require('../helpers/wrap');
const { yolov8 } = require('../helpers/yolo-heads');

const SAMPLE = require.resolve('../../sample/qr-codes.onnx');
const PARCELS = require.resolve('../../sample/parcels.jpg');
const MEAN = [0.485, 0.456, 0.406];
const STD = [0.229, 0.224, 0.225];
const inPixels = (values) => values.map((value) => value * 255);

const by = (op, value) => (g, x) => g.op(op, [x, g.constant('float32', value)]);
const swap = (g, x) => g.gather(x, [2, 1, 0], 1);
const normalise = (mean, std) => (g, x) =>
  g.op('Div', [g.op('Sub', [x, byChannel(g, mean)]), byChannel(g, std)]);
const behind = (before, options) => outcomeOf(wrapped(yolov8(), { before }), options);
const variant = (input) => ({ family: { extends: 'yolov8', input } });

async function evidenceOf(bytes, read = readInputEvidence) {
  const model = await decodeModel(await bytes);
  model.graph.inputs.length = 1;
  return read(new Scope(model), { value: model.graph.inputs[0] });
}

/** Changes the weights of the first convolution. */
const reweighted = (source, change) =>
  wrapped(source, {
    edit({ graph: { nodes, initializers } }) {
      const name = nodes.find(({ op }) => op === 'Conv').inputs[1];
      const { type, dims } = initializers.get(name);
      const values = change(Array.from(numbersOf(initializers.get(name))), dims);
      initializers.set(name, storedTensor(type, dims, values));
    },
  });
const times = (factor) => (weights) => weights.map((weight) => weight * factor);

describe("a graph's own normalisation", () => {
  it("leaves its first layer with the family's pixel values, however it is spelled", async () => {
    const plain = await outcomeOf(yolov8());
    const spellings = {
      divided: by('Div', 255),
      swapped: swap,
      sliced: (g, x) =>
        by('Mul', 1 / 255)(
          g,
          g.op(
            'Concat',
            [2, 1, 0].map((i) => g.slice(x, i, i + 1, 1)),
            { axis: 1 },
          ),
        ),
      channelsLast: (g, x) => {
        const last = g.gather(g.op('Transpose', [x], { perm: [0, 2, 3, 1] }), [2, 1, 0], 3);
        return g.op('Transpose', [by('Div', [255, 255, 255])(g, last)], { perm: [0, 3, 1, 2] });
      },
      depthwise: (g, x) =>
        g.op('Conv', [x, g.constant('float32', Array(3).fill(1 / 255), [3, 1, 1, 1])], {
          group: 3,
        }),
      quantised: (g, x) =>
        g.op('DequantizeLinear', [g.cast(x, 'uint8'), g.constant('float32', 1 / 255)]),
      fromSigned: (g, x) => by('Mul', 0.5)(g, by('Add', 1)(g, x)),
      unusual: by('Mul', 3),
    };
    for (const [name, before] of Object.entries(spellings))
      assertSameBoxes(await behind(before), plain, name);
  });

  it('shows the range and the channel order by its mean', async () => {
    const imagenet = variant({ mean: inPixels(MEAN), std: inPixels(STD) });
    const batchNorm = (g, x) => {
      const lists = [[1, 1, 1], [0, 0, 0], inPixels(MEAN), inPixels(STD).map((std) => std ** 2)];
      return g.op('BatchNormalization', [x, ...lists.map((list) => g.constant('float32', list))]);
    };
    const caffe = { mean: [104, 117, 123], std: [64, 64, 64] };
    for (const [before, options] of [
      [normalise(MEAN, STD), imagenet],
      [(g, x) => batchNorm(g, swap(g, x)), imagenet],
      [normalise(caffe.mean, caffe.std), variant({ ...caffe, order: 'bgr' })],
    ]) {
      const found = await behind(before);
      assertSameBoxes(found, await outcomeOf(yolov8(), options));
      assert.doesNotMatch(found.warnings.join(), /order|mean/);
    }
  });

  it('is read in fp16, and for one channel', async () => {
    const g = new Sketch();
    const scaled = g.op('Div', [g.input('x', 'float16', [1, 1, 8, 8]), g.constant('float16', 255)]);
    const layer = g.op('Conv', [scaled, g.constant('float16', Array(9).fill(1), [1, 1, 3, 3])]);
    const { scaling, isGrey } = await evidenceOf(g.output('y', 'float16', layer).bytes());
    assert.deepEqual([scaling.std, isGrey], [[1, 1, 1], true]);
  });

  it("gives way to the user's values, and to a description's defaults, with a warning", async () => {
    const twice = await outcomeOf(yolov8(), variant({ std: Array(3).fill(255 * 2) }));
    const overruled = await behind(by('Div', 255), variant({ std: [2, 2, 2] }));
    assertSameBoxes(overruled, twice);
    assert.match(overruled.warnings[0], /made for 0 to 255, but gets/);
    const described = await behind(by('Div', 255), { family: { head: { layout: 'columns' } } });
    assert.match(described.warnings.join(), /^The graph is made for 0 to 255, but gets 0 to 1/);
    assertSameBoxes(
      await behind(swap, variant({ order: 'rgb' })),
      await outcomeOf(yolov8(), variant({ order: 'bgr' })),
    );
  });
});

describe("the first layer's weights", () => {
  it('show that a division by 255 was folded into them', async () => {
    const folded = await outcomeOf(reweighted(SAMPLE, times(1 / 255)), {}, PARCELS);
    assertSameBoxes(folded, await outcomeOf(SAMPLE, {}, PARCELS));
    assert.match(folded.warnings.join(), /weights rule out.*0 to 255.*extends: 'yolov8-nms'/);
  });

  it('only warn where they are doubtful', async () => {
    const { warnings } = await infoOf(reweighted(SAMPLE, times(1 / 14)));
    assert.match(warnings.join(), /do not seem made for pixel values with 0 to 1/);
  });

  it('say nothing if they are random or made by hand', async () => {
    const random = (seed) => (_, dims) => numbers(noise('float32', dims, seed, [-1e-3, 1e-3]));
    for (const change of [...[1, 2, 3, 4].map(random), (weights) => weights.fill(1e-4)])
      assert.equal((await evidenceOf(reweighted(SAMPLE, change))).response, undefined);
  });

  it('rank the scalings to try', async () => {
    const names = async (bytes) =>
      (await evidenceOf(bytes, plausibleScalings)).map(({ name }) => name);
    const small = await names(readFileSync(SAMPLE));
    assert.ok(small[0] === '0 to 1' && !small.includes('0 to 255'));
    assert.equal((await names(reweighted(SAMPLE, times(1 / 255))))[0], '0 to 255');
    assert.deepEqual(await names(wrapped(yolov8(), { before: normalise(MEAN, STD) })), ['0 to 1']);
    const divided = await names(wrapped(SAMPLE, { before: by('Div', 255) }));
    assert.deepEqual(divided.slice(0, 2), [
      '0 to 255',
      'mean [123.675, 116.28, 103.53] and std [0.229, 0.224, 0.225]',
    ]);
  });
});

describe('warnings about the input', () => {
  it('name the option for each assumption, until it is set', async () => {
    const { warnings } = await infoOf(yolov8());
    assert.equal(warnings.length, 2);
    assert.match(warnings[0], /family: \{ extends: 'yolov8', input: \{ order: 'bgr', mean, std/);
    assert.match(warnings[1], /input: \{ fit: /);
    const input = { order: 'rgb', std: [255, 255, 255], fit: 'centre' };
    assert.deepEqual((await infoOf(yolov8(), variant(input))).warnings, []);
  });

  it('are absent where the exporter is known', async () => {
    const model = rawHeadModel('yolov8', [[0, 0, 0, 0, 0]], {
      metadata: { author: 'Ultralytics' },
    });
    assert.deepEqual((await infoOf(model, { family: 'yolov8' })).warnings, []);
    assert.deepEqual((await infoOf(SAMPLE)).warnings, []);
  });
});

describe('the input of published models', () => {
  needs(CORPUS);

  for (const name of ['yolox-nano-legacy', 'yolox-person-192']) {
    it(`is that of ${name}'s reference`, async () => {
      const { scoreThreshold, iouThreshold, images } = require(
        corpus('field', 'expected', `${name}.json`),
      );
      const options = { scoreThreshold, iouThreshold, fullDecode: true, threads: 1 };
      await withDetector(corpus('field', `${name}.onnx`), options, (detector) =>
        assertFindsAll(detector, images, photoPath, scoreThreshold, EXACT),
      );
    });
  }

  it('is 0 to 1 for a YOLOX whose weights are 255 times as large', async () => {
    const run = (model) => outcomeOf(model, {}, photoPath('dog.jpg'));
    const path = modelPath('yolox-nano');
    assertSameBoxes(await run(reweighted(path, times(255))), await run(path));
  });

  it('is read through a Resize and a swap, and from int8 weights', async () => {
    const path = corpus('field', 'yolov9-n-wholebody25-post.onnx');
    const { scaling, reverses } = await evidenceOf(readFileSync(path));
    assert.deepEqual([scaling.std, reverses], [[1, 1, 1], true]);
    const gainOf = async (name) => (await evidenceOf(readFileSync(modelPath(name)))).response.gain;
    const [exact, quantised] = [await gainOf('yolov8n'), await gainOf('yolov8n-int8-ort')];
    assert.ok(Math.abs(quantised / exact - 1) < 0.05);
  });
});

const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { checkDetectorOptions, toCompileOptions } = require('../../dist/api/options');
const { compileDetector } = require('../../dist/compile/compile');
const { int, ints, makeNode } = require('../../dist/onnx/build');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { encodeModel } = require('../../dist/onnx/io/encode');
const { DataType } = require('../../dist/onnx/ir');
const { storedTensor } = require('../../dist/onnx/stored-tensor');
const { CORPUS, corpus, needs } = require('../helpers/data');
const { infoOf, withDetector } = require('../helpers/detect');
const { Sketch } = require('../helpers/graph');

const INT8 = 3;
const HEAD = { layout: 'rows', boxFormat: 'corners' };
const ANY = undefined;

/**
 * One proposal, whose score is a weighted mean of the top right corner's channels. The graph brings
 * its input to floats from 0 to 1 in NCHW, with `dividesFirst` ahead of any Transpose.
 */
function probe({ type = 'float32', axes = 'nchw', channels = 3, dims, dividesFirst, resizes }) {
  const g = new Sketch();
  const lengths = { n: 1, c: channels, h: 32, w: 64 };
  let x = g.input('x', type, dims ?? Array.from(axes, (letter) => lengths[letter]));
  if (type === 'int8') g.graph.inputs[0].type = INT8;
  const divide = (value) =>
    type === 'float32' ? value : g.op('Div', [value, g.constant('float32', 255)]);
  if (type !== 'float32') x = g.cast(x, 'float32');
  if (type === 'int8') x = g.op('Add', [x, g.constant('float32', 128)]);
  if (dividesFirst) x = divide(x);
  if (axes.length === 3) x = g.withAxes('Unsqueeze', x, [0]);
  if (axes.endsWith('c')) x = g.op('Transpose', [x], { perm: [0, 3, 1, 2] });
  if (!dividesFirst) x = divide(x);
  if (resizes) x = g.op('Resize', [x, '', '', g.int64([1, channels, 32, 64])], { mode: 'linear' });
  const weights = channels === 1 ? [1] : [0.5, 0.125, 0.25];
  x = g.op('Conv', [x, g.constant('float32', weights, [1, channels, 1, 1])]);
  const corner = g.slice(g.slice(x, 0, 1, 2), -1, 2 ** 20, 3);
  const score = g.op('Reshape', [corner, g.int64([-1, 1, 1])]);
  const box = g.op('Add', [
    g.op('Mul', [score, g.constant('float32', 0)]),
    g.constant('float32', [0, 0, 2, 2]),
  ]);
  return g.output('y', 'float32', g.op('Concat', [box, score], { axis: 2 }), [ANY, 1, 5]);
}

/** Black, but for its top right quarter. */
function picture([red, green, blue]) {
  const isLit = (i) => i % 64 >= 32 && i < 16 * 64;
  const pixels = Array.from({ length: 32 * 64 }, (_, i) =>
    isLit(i) ? [red, green, blue] : [0, 0, 0],
  );
  return { data: Uint8Array.from(pixels.flat()), width: 64, height: 32 };
}

const ORANGE = picture([240, 160, 40]);
// OpenCV's grey for that colour is 170.
const SCORES = { 3: (240 / 2 + 160 / 8 + 40 / 4) / 255, 1: 170 / 255 };

function scoresOf(form, { input, ...options } = {}, images = [ORANGE]) {
  const family = { input: { fit: form.resizes ? ANY : 'stretch', ...input }, head: HEAD };
  return withDetector(probe(form).bytes(), { family, ...options }, (detector) =>
    Promise.all(images.map(async (image) => (await detector.detect(image)).detections[0].score)),
  );
}

async function assertReads(form, options, tolerance = 1e-6) {
  const [score] = await scoresOf(form, options);
  const error = Math.abs(score - SCORES[form.channels ?? 3]);
  assert.ok(error < tolerance, `${JSON.stringify(form)} gives ${score}`);
}

describe('The form of a network input', () => {
  it('may be of any type, layout and number of channels', async () => {
    for (const type of ['float32', 'uint8', 'int8', 'int32'])
      for (const axes of ['nchw', 'nhwc', 'chw', 'hwc'])
        for (const channels of [1, 3]) await assertReads({ type, axes, channels });
  });

  it('may be normalised ahead of its Transpose, and cast to fp16', async () => {
    for (const type of ['float32', 'uint8', 'int8'])
      for (const channels of [1, 3])
        for (const dividesFirst of [false, true])
          await assertReads(
            { type, axes: 'nhwc', channels, dividesFirst },
            { precision: 'fp16' },
            1e-3,
          );
  });

  it('is settled by the first convolution where its shape is ambiguous', async () => {
    for (const axes of ['nchw', 'nhwc']) {
      await assertReads({ axes, dims: [1, 3, 3, 3] });
      for (const channels of [1, 3])
        await assertReads({ axes, channels, dims: [ANY, ANY, ANY, ANY] });
    }
  });

  it('has dynamic sides without a batch axis, whether or not the graph resizes', async () => {
    for (const channels of [1, 3]) {
      const form = { type: 'uint8', axes: 'hwc', channels, dims: [ANY, ANY, channels] };
      for (const [resizes, width] of [
        [false, 640],
        [true, 64],
      ]) {
        await assertReads({ ...form, resizes });
        const { inputSize } = await infoOf(probe({ ...form, resizes }).bytes(), {
          family: { head: HEAD },
        });
        assert.equal(inputSize.width, width);
      }
    }
  });

  it('keeps the images of a batch apart', async () => {
    const form = { type: 'uint8', axes: 'nhwc', channels: 1, dims: [ANY, 32, 64, 1] };
    const scores = await scoresOf(form, { batchSize: 2 }, [ORANGE, picture([102, 102, 102])]);
    assert.deepEqual(
      scores.map((score) => Math.round(score * 255)),
      [170, 102],
    );
  });

  it('gets the same grey under either order of channels', () =>
    assertReads({ channels: 1 }, { input: { order: 'bgr' } }));

  it('is fed behind its Cast and Transpose', () => {
    const { model } = probe({ type: 'uint8', axes: 'hwc' });
    const options = toCompileOptions(checkDetectorOptions({ family: { head: HEAD } }));
    compileDetector(model, options);
    assert.deepEqual(
      model.graph.nodes.slice(0, 3).map(({ op }) => op),
      ['Letterbox', 'Div', 'Conv'],
    );
  });

  it('refuses colours that it cannot take', async () => {
    await assertReads({ type: 'uint8' }, { input: { mean: [0, 0, 0], std: [1, 1, 1] } });
    for (const [form, input, message] of [
      [{ type: 'uint8' }, { std: [255, 255, 255] }, /std.*integers/],
      [{ type: 'uint8' }, { mean: [1, 2, 3] }, /mean.*integers/],
      [{ type: 'int32' }, { padding: 'mean' }, /padding.*integers/],
      [{ channels: 1 }, { mean: [1, 2, 3] }, /mean.*grey/],
    ])
      await assert.rejects(scoresOf(form, { input }), { code: 'UNSUPPORTED_OPTION', message });
  });

  it('is refused if it is no image', async () => {
    for (const form of [{ channels: 4, dims: [1, 4, 32, 64] }, { type: 'int64' }]) {
      const sketch = probe({ ...form, channels: 3 });
      await assert.rejects(infoOf(sketch.bytes(), { family: { head: HEAD } }), {
        code: 'UNKNOWN_FAMILY',
        message: /does not take an image/,
      });
    }
  });

  describe('around a real network', () => {
    needs(CORPUS);

    it('leaves its family, its fusions and its boxes as they are', async () => {
      const path = corpus('models', 'yolov8n-dynamic.onnx');
      const model = await decodeModel(readFileSync(path));
      const { graph } = model;
      graph.initializers.set('white', storedTensor(DataType.float32, [], [255]));
      graph.nodes.unshift(
        makeNode('Transpose', ['bytes'], ['planes'], { perm: ints([0, 3, 1, 2]) }),
        makeNode('Cast', ['planes'], ['levels'], { to: int(DataType.float32) }),
        makeNode('Div', ['levels', 'white'], [graph.inputs[0].name]),
      );
      graph.inputs = [{ name: 'bytes', type: DataType.uint8, dims: [ANY, ANY, ANY, 3] }];
      const outcome = (source) =>
        withDetector(source, { inputSize: { width: 160, height: 160 } }, async (detector) => {
          const { family, changes } = await detector.ready;
          const { detections } = await detector.detect(corpus('images', 'bus.jpg'), {
            tile: { size: 700 },
          });
          return { family, codes: changes.map(({ code }) => code), detections };
        });
      const expected = await outcome(path);
      assert.ok(expected.codes.includes('FUSE_HEAD') && expected.detections.length > 0);
      assert.deepEqual(await outcome(await encodeModel(model)), expected);
    });
  });
});

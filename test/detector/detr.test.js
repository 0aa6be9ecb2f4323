// test/slow/exports.js has the real models.
const assert = require('node:assert/strict');
const { mkdirSync, writeFileSync } = require('node:fs');
const { place } = require('../../dist/geometry/placement');
const { detr } = require('../../dist/families/detr');
const { readPreprocessor } = require('../../dist/families/transformers-config');
const { scratchFolder } = require('../helpers/data');
const { infoOf, withDetector } = require('../helpers/detect');
const { Sketch } = require('../helpers/graph');
const { blank, brief, constantModel } = require('../helpers/raw-heads');

const DYNAMIC = [undefined, 3, undefined, undefined];
const BOX = [
  [1, 1, 4],
  [0.5, 0.5, 0.5, 0.25],
];
const identity = (size) =>
  Array.from({ length: size ** 2 }, (_, i) => Number(i % (size + 1) === 0));
const linear = (size) => (g, value) =>
  g.op('MatMul', [value, g.constant('float32', identity(size), [size, size])]);

const queries = () =>
  constantModel(
    {
      logits: [
        [1, 1, 3],
        [Math.log(6), Math.log(3), 0],
      ],
      boxes: BOX,
    },
    {
      input: DYNAMIC,
      finish: (g, value, name) => (name === 'logits' ? linear(3)(g, value) : value),
    },
  );

/** Its two scores are the share of the mask that is set, and a tenth of the input's mean. */
function measuring(maskSides = [undefined, undefined]) {
  const g = new Sketch();
  const image = g.input('pixel_values', 'float32', DYNAMIC);
  const mask = g.cast(g.input('pixel_mask', 'int64', [undefined, ...maskSides]), 'float32');
  const meanOf = (value, axes) =>
    g.op('Reshape', [g.op('ReduceMean', [value], { axes }), g.int64([-1, 1, 1])]);
  const tenth = g.op('Div', [meanOf(image, [1, 2, 3]), g.constant('float32', 10)]);
  const scores = g.op('Concat', [meanOf(mask, [1, 2]), tenth], { axis: 1 });
  const rest = g.op('Sub', [g.constant('float32', 1.000001), scores]);
  const logits = g.op('Log', [linear(2)(g, g.op('Concat', [scores, rest], { axis: 2 }))]);
  const zeros = g.op('Mul', [scores, g.constant('float32', 0)]);
  const boxes = g.op('Add', [zeros, g.constant('float32', [0.5, 0.25, 0.5, 0.25])]);
  g.output('logits', 'float32', logits, [undefined, 2, 2]);
  return g.output('boxes', 'float32', boxes, [undefined, 2, 4]);
}

/** `mix` gives features of [1, 1, 3], from which two linear layers give COCO's logits and a box. */
function cocoShaped(mix, boxActivation = 'Sigmoid') {
  const g = new Sketch(23);
  const pooled = g.op('GlobalAveragePool', [g.input('image', 'float32', [1, 3, 64, 64])]);
  const features = mix(g, g.op('Reshape', [pooled, g.int64([1, 1, 3])]));
  const layer = (size) =>
    g.op('MatMul', [features, g.constant('float32', Array(3 * size).fill(0), [3, size])]);
  g.output('logits', 'float32', layer(92), [1, 1, 92]);
  return g.output('boxes', 'float32', g.op(boxActivation, [layer(4)]), [1, 1, 4]).bytes();
}

const found = (model, options = {}) =>
  withDetector(model, options, async (d) =>
    (await d.detect(blank(200, 100))).detections.map(brief),
  );

describe('the DETR line', () => {
  const scratch = scratchFolder();
  let folders = 0;
  async function save(files, place = '.', sketch = queries()) {
    const folder = String(folders++);
    mkdirSync(scratch(folder, place), { recursive: true });
    writeFileSync(scratch(folder, place, 'model.onnx'), await sketch.bytes());
    for (const [name, contents] of Object.entries(files)) {
      const isText = typeof contents === 'string' || Buffer.isBuffer(contents);
      writeFileSync(scratch(folder, `${name}.json`), isText ? contents : JSON.stringify(contents));
    }
    return scratch(folder, place, 'model.onnx');
  }
  const id2label = { 0: 'cat', 1: 'dog' };
  const box = [50, 37.5, 150, 62.5];

  it('takes the family and the labels from config.json, also from above an onnx folder', async () => {
    for (const place of ['.', 'onnx']) {
      const model = await save({ config: { model_type: 'detr', id2label } }, place);
      assert.deepEqual(await found(model), [['cat', 0.6, ...box]]);
    }
    const config = { model_type: 'd_fine', id2label: { ...id2label, 2: 'eel' } };
    assert.deepEqual(await found(await save({ config })), [
      ['cat', 0.857, ...box],
      ['dog', 0.75, ...box],
    ]);
  });

  it('does not guess between softmax and sigmoid', async () => {
    const message = /'detr', 'rt-detr'.*family option.*config\.json/;
    for (const model of [queries().bytes(), save({ config: { model_type: 'yolos' } })]) {
      await assert.rejects(infoOf(model), { code: 'UNKNOWN_FAMILY', message });
    }
    assert.deepEqual(await found(queries().bytes(), { family: 'detr' }), [['0', 0.6, ...box]]);
  });

  it('takes the size and the colours from preprocessor_config.json', async () => {
    const read = async (fields) => {
      await save({ preprocessor_config: fields });
      return readPreprocessor(
        { folder: scratch(String(folders - 1)) },
        {
          normalises: true,
          mean: [51, 51, 51],
          std: [255, 255, 255],
        },
      );
    };
    assert.deepEqual(await read({ size: 400, max_size: 600, image_std: 0.2 }), {
      mean: [51, 51, 51],
      std: [51, 51, 51],
      fit: 'shorter-side',
      size: { width: 600, height: 400 },
    });
    assert.deepEqual(
      await read({ size: { height: 32, width: 64 }, do_normalize: false, do_rescale: false }),
      {
        mean: [0, 0, 0],
        std: [1, 1, 1],
        fit: 'stretch',
        size: { width: 64, height: 32 },
      },
    );
  });

  it('pads to a maximum size', async () => {
    const preprocessor_config = {
      size: { max_height: 32, max_width: 32 },
      do_pad: true,
      pad_size: { height: 32, width: 32 },
    };
    const model = await save({ config: { model_type: 'rt_detr' }, preprocessor_config });
    assert.deepEqual((await found(model))[0], ['0', 0.857, 50, 75, 150, 100]);
  });

  describe('when fine-tuned on a maximum size', () => {
    const config = { model_type: 'detr' };
    const maximum = { size: { max_height: 32, max_width: 32 }, image_mean: 0.5, image_std: 0.25 };
    const padded = { ...maximum, pad_size: { height: 32, width: 32 } };
    const white = (width, height) => ({
      data: new Uint8Array(width * height).fill(255),
      width,
      height,
    });
    const detect = (preprocessor_config, images, options, sketch = measuring()) =>
      withDetector(
        save({ config, preprocessor_config }, '.', sketch),
        { scoreThreshold: 0, ...options },
        async (d) => {
          const results = await Promise.all(images.map((image) => d.detect(image)));
          return results.flatMap(({ detections }) => detections.map(brief));
        },
      );
    // White normalises to 2, and half of the network input is padding.
    const wide = [0.5, 0.1].map((score) => ['0', score, 50, 25, 150, 75]);

    it('pads with zero after normalising, and masks the padding', async () => {
      assert.deepEqual(await detect(padded, [white(200, 100)]), wide);
      assert.deepEqual(await detect(padded, [white(200, 100)], {}, measuring([64, 8])), wide);
    });

    it('gives each image of a batch its own mask', async () => {
      const tall = [0.75, 0.15].map((score) => ['0', score, 50, 25, 150, 75]);
      assert.deepEqual(await detect(padded, [white(200, 100), white(150, 200)], { batchSize: 2 }), [
        ...wide,
        ...tall,
      ]);
    });

    it('undoes the scale that each side got', async () => {
      // 100 rows become 10, and not 10.67.
      assert.deepEqual((await detect(padded, [white(300, 100)]))[0].slice(2), [75, 40, 225, 100]);
    });

    it('does not pad without a pad_size', async () => {
      const whole = [1, 0.2].map((score) => ['0', score, 50, 12.5, 150, 37.5]);
      for (const fields of [maximum, { ...padded, do_pad: false }])
        assert.deepEqual(await detect(fields, [white(200, 100)]), whole);
    });

    it('takes inputSize in place of a size that it cannot use', async () => {
      const huge = { ...padded, size: { max_height: 99968, max_width: 99968 } };
      for (const fields of [huge, { ...padded, pad_size: { height: 64, width: 64 } }]) {
        await assert.rejects(detect(fields, [white(200, 100)]), {
          code: 'INVALID_MODEL',
          message: /size/,
        });
        assert.deepEqual(
          await detect(fields, [white(200, 100)], { inputSize: { width: 32, height: 32 } }),
          wide,
        );
      }
    });

    it('refuses an image past the limit of a side where nothing resizes it', () =>
      assert.rejects(detect({ do_resize: false }, [white(16385, 100)]), {
        code: 'IMAGE_TOO_LARGE',
      }));
  });

  it('refuses colours that would lose the image', async () => {
    for (const preprocessor_config of [
      { image_std: [0, 0, 0] },
      { image_std: [1, 0, 1] },
      { image_std: 1e-60 },
      { image_std: 1e60 },
      { image_mean: 1e60 },
    ]) {
      await assert.rejects(infoOf(save({ preprocessor_config }), { family: 'detr' }), {
        code: 'INVALID_MODEL',
        message: /image_std/,
      });
    }
  });

  it("takes COCO's shapes for DETR only with attention, however that is spelled", async () => {
    const turned = (g, x) => g.op('Transpose', [x], { perm: [0, 2, 1] });
    const similarity = (g, x) => g.op('MatMul', [x, turned(g, x)]);
    const plain = (g, x) => g.op('MatMul', [g.op('Softmax', [similarity(g, x)]), x]);
    for (const attention of [
      plain,
      (g, x) =>
        g.op('Einsum', [g.op('Softmax', [similarity(g, x)]), x], { equation: 'bqk,bkc->bqc' }),
      (g, x) => {
        const powers = g.op('Exp', [similarity(g, x)]);
        return g.op('MatMul', [g.op('Div', [powers, g.op('ReduceSum', [powers])]), x]);
      },
      (g, x) => g.op('Attention', [x, x, x], { q_num_heads: 1, kv_num_heads: 1 }),
    ]) {
      assert.equal((await infoOf(cocoShaped(attention))).family, 'detr');
    }
    for (const model of [
      cocoShaped((_, x) => x),
      cocoShaped((g, x) => g.op('Softmax', [x])),
      cocoShaped(plain, 'Relu'),
    ]) {
      await assert.rejects(infoOf(model), { code: 'UNKNOWN_FAMILY' });
    }
  });

  it('reads a configuration as Windows saves it, and names a broken one', async () => {
    const text = JSON.stringify({ model_type: 'detr', id2label }, null, 2).replaceAll('\n', '\r\n');
    assert.deepEqual((await infoOf(save({ config: `\ufeff${text}` }))).labels, ['cat', 'dog']);
    for (const [files, message] of [
      [{ config: Buffer.from(`\ufeff${text}`, 'utf16le') }, /config\.json is not UTF-8/],
      [{ config: text.slice(0, -5) }, /config\.json.*JSON/],
      [{ config: { model_type: 'detr', id2label: { cat: 0 } } }, /config\.json.*id2label/],
      [
        { config: text, preprocessor_config: { size: { max_height: 9 } } },
        /preprocessor_config\.json.*size/,
      ],
    ]) {
      await assert.rejects(infoOf(save(files)), { name: 'HalfboxError', message });
    }
  });

  it("resizes to the sizes of transformers' processor", () => {
    for (const [width, height, expected] of [
      [810, 1080, [800, 1066]],
      [1280, 720, [1333, 750]],
      [640, 366, [1333, 762]],
      [10000, 1, [1333, 1]],
    ]) {
      const { networkInput } = place(
        { width, height },
        { preprocessing: detr.input, normalised: true },
      );
      assert.deepEqual([networkInput.width, networkInput.height], expected);
    }
  });

  it("reads the authors' exports, which take the image's size and select for themselves", async () => {
    const finish = (g, value, name) => {
      if (name === 'scores') return value;
      if (name === 'labels') {
        const [, positions] = g.multi(
          'TopK',
          [g.op('Concat', [g.op('Neg', [value]), value], { axis: 1 }), g.int64([1])],
          2,
        );
        return g.op('Mod', [positions, g.int64(80)]);
      }
      const sizes = g.cast(g.input('sizes', 'int64', [undefined, 2]), 'float32');
      const grid = g.constant('float32', [0, 0], [1, 1, 1, 2]);
      const sampled = g.op('ReduceMax', [g.op('GridSample', ['images', grid])], { keepdims: 0 });
      return g.op('Add', [
        g.op('Mul', [value, g.op('Concat', [sizes, sizes], { axis: 1 })]),
        sampled,
      ]);
    };
    const outputs = {
      labels: [[1, 1], [1]],
      boxes: [
        [1, 1, 4],
        [0.25, 0.375, 0.75, 0.625],
      ],
      scores: [[1, 1], [0.75]],
    };
    assert.deepEqual(await found(constantModel(outputs, { finish }).bytes()), [
      ['bicycle', 0.75, ...box],
    ]);
  });
});

// test/slow/exports.js has the real models.
const assert = require('node:assert/strict');
const { mkdirSync, writeFileSync } = require('node:fs');
const { place } = require('../../dist/geometry/placement');
const { detr } = require('../../dist/families/detr');
const { readPreprocessor } = require('../../dist/families/transformers-config');
const { scratchFolder } = require('../helpers/data');
const { infoOf, withDetector } = require('../helpers/detect');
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

const found = (model, options = {}) =>
  withDetector(model, options, async (d) =>
    (await d.detect(blank(200, 100))).detections.map(brief),
  );

describe('the DETR line', () => {
  const scratch = scratchFolder();
  let folders = 0;
  async function save(files, place = '.') {
    const folder = String(folders++);
    mkdirSync(scratch(folder, place), { recursive: true });
    writeFileSync(scratch(folder, place, 'model.onnx'), await queries().bytes());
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
      return readPreprocessor(scratch(String(folders - 1)), true, {
        mean: [51, 51, 51],
        std: [255, 255, 255],
      });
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

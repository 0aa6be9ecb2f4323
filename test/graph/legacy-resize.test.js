const assert = require('node:assert/strict');
const { existsSync, readdirSync, readFileSync } = require('node:fs');
const { prepareModel } = require('../..');
const { float, floats } = require('../../dist/onnx/build');
const { CORPUS, corpus, needs } = require('../helpers/data');
const { operatorsOf, prepared, runOurs, runOrt, Sketch } = require('../helpers/graph');
const { assertClose, assertSameTensor, noise, numbers, tensor } = require('../helpers/tensors');

function legacy(op, opset, mode, scales, around = (_, resize, x) => resize(x)) {
  const g = new Sketch(opset);
  const resize = (x) =>
    opset < 9
      ? g.op(op, [x], { mode, scales: floats(scales) })
      : g.op(op, [x, g.constant('float32', scales)], { mode });
  return g.output('y', 'float32', around(g, resize, g.input('x', 'float32')));
}

const ramp = (length) => tensor('float32', [...Array(length).keys()], [1, 1, 1, length]);

describe('Upsample and Resize 10', () => {
  const x = noise('float32', [1, 2, 5, 7]);

  for (const [op, opset, scales] of [
    ['Upsample', 7, [1, 1, 2, 1.5]],
    ['Upsample', 9, [1, 1, 1.6, 3]],
    ['Resize', 10, [1, 1, 0.6, 1.7]],
  ]) {
    for (const mode of ['nearest', 'linear']) {
      it(`${op} ${opset}, ${mode}, keeps ONNX Runtime's numbers on our kernel`, async () => {
        const g = legacy(op, opset, mode, scales);
        const { model, codes } = await prepared(g);
        assert.ok((await operatorsOf(model)).includes('halfbox.Resize'));
        assert.equal(codes.includes('LEGACY_RESIZE'), mode === 'linear' || op === 'Resize');
        const { y } = await runOrt(await g.bytes(), { x });
        assertSameTensor((await runOurs(model, { x })).y, y, 1e-6);
      });
    }
  }

  for (const kernels of ['auto', 'none']) {
    it(`give PyTorch's numbers when asked, with kernels: '${kernels}'`, async () => {
      const run = async (legacyResize, mode, scale, length) => {
        const g = legacy('Resize', 10, mode, [1, 1, 1, scale]);
        const { model } = await prepared(g, { legacyResize, kernels });
        return numbers(
          (await (kernels === 'none' ? runOrt : runOurs)(model, { x: ramp(length) })).y,
        );
      };
      assertClose(await run('onnx', 'linear', 2, 2), [0, 0.5, 1, 1]);
      assertClose(await run('pytorch', 'linear', 2, 2), [0, 0.25, 0.75, 1]);
      assertClose(await run('pytorch-align-corners', 'linear', 2, 2), [0, 1 / 3, 2 / 3, 1], 1e-6);
      assertClose(await run('onnx', 'nearest', 3 / 5, 5), [0, 2, 4]);
      assertClose(await run('pytorch', 'nearest', 3 / 5, 5), [0, 1, 3]);
    });
  }

  it("follow PyTorch's rounding, where the scale was a ratio of lengths", async () => {
    const run = async (from, to) => {
      const bytes = await legacy('Resize', 10, 'nearest', [1, 1, 1, to / from]).bytes();
      return numbers((await runOurs(bytes, { x: ramp(from) }, { legacyResize: 'pytorch' })).y);
    };
    assert.deepEqual(await run(14, 4), [0, 3, 7, 10]);
    // In fp32, 41 * (1 / 41) is just under 1.
    assert.deepEqual(await run(41, 1), [0]);
  });

  it('take the whole graph to opset 11 when it must stay standard', async () => {
    const g = legacy('Upsample', 9, 'linear', [1, 1, 2, 2], (s, resize, input) => {
      const padded = s.op('Pad', [input], { pads: [0, 0, 1, 0, 0, 0, 0, 2], value: float(1) });
      const sliced = s.op('Slice', [resize(padded)], { starts: [1], ends: [-1], axes: [2] });
      return s.multi('TopK', [s.op('Clip', [sliced], { max: float(2) })], 2, { k: 3 })[0];
    });
    const { model, codes } = await prepared(g, { legacyResize: 'pytorch', kernels: 'none' });
    assert.deepEqual(codes, ['LEGACY_RESIZE', 'RAISE_OPSET', 'UPDATE_RESIZE']);
    const { y } = await runOurs(await g.bytes(), { x }, { legacyResize: 'pytorch' });
    assertSameTensor((await runOrt(model, { x })).y, y, 1e-6);
  });

  it("load in forms that ONNX Runtime refuses: mode 'bilinear', and Upsample past opset 9", async () => {
    const { y } = await runOrt(await legacy('Upsample', 9, 'linear', [1, 1, 2, 2]).bytes(), {
      x,
    });
    for (const [opset, mode] of [
      [7, 'bilinear'],
      [10, 'linear'],
      [13, 'linear'],
    ]) {
      const g = legacy('Upsample', opset, mode, [1, 1, 2, 2]);
      await assert.rejects(
        runOrt(await g.bytes(), { x }),
        /mode attribute is bilinear|Upsample is deprecated/,
      );
      assertSameTensor((await runOurs(await g.bytes(), { x })).y, y, 1e-6);
      const { model } = await prepared(g, { kernels: 'none' });
      assertSameTensor((await runOrt(model, { x })).y, y, 1e-6);
    }
  });

  it('stay with ONNX Runtime where they only repeat pixels behind a Conv', async () => {
    const g = legacy('Upsample', 9, 'nearest', [1, 1, 2, 2], (s, resize, input) =>
      resize(s.op('Conv', [input, s.constant('float32', [1, 2], [1, 2, 1, 1])])),
    );
    assert.deepEqual((await prepared(g, { legacyResize: 'pytorch' })).codes, []);
    assert.deepEqual((await prepared(g, { kernels: 'all' })).codes, ['REPLACE_KERNEL']);
  });
});

describe("the corpus's legacy files", () => {
  needs(CORPUS);
  const files = existsSync(CORPUS) ? readdirSync(corpus('legacy')) : [];
  const names = files.filter((file) => file.endsWith('.onnx')).map((file) => file.slice(0, -5));

  it('are all there', () => assert.equal(names.length, 27));

  for (const name of names) {
    it(`${name} gives PyTorch's numbers, on our kernels and on ONNX Runtime's`, async () => {
      const { inputs, outputs } = JSON.parse(
        readFileSync(corpus('legacy', `${name}.json`), 'utf8'),
      );
      const type = name.includes('half') ? 'float16' : 'float32';
      const feeds = Object.fromEntries(
        Object.entries(inputs).map(([key, { data, dims }]) => [key, tensor(type, data, dims)]),
      );
      for (const [kernels, run] of [
        ['auto', runOurs],
        ['none', runOrt],
      ]) {
        const options = { kernels, legacyResize: 'pytorch' };
        const { model } = await prepareModel(corpus('legacy', `${name}.onnx`), options);
        const results = await run(model, feeds);
        for (const [key, { data, dims }] of Object.entries(outputs)) {
          assertSameTensor(
            results[key],
            tensor('float32', data, dims),
            type === 'float16' ? 1e-3 : 1e-5,
          );
        }
      }
    });
  }
});

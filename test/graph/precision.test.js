const assert = require('node:assert/strict');
const { prepareModel } = require('../..');
const { computeTypes, runOrt, Sketch } = require('../helpers/graph');
const { assertClose, assertSameTensor, noise, numbers } = require('../helpers/tensors');

const DIMS = [1, 2, 4, 4];

/** Two layers with a Resize between them, then arithmetic in pixels. */
function network(type, firstWeight = 0.5) {
  const g = new Sketch();
  const conv = (x, first) =>
    g.op('Conv', [x, g.constant(type, [first, -0.25, 0.125, 1], [2, 2, 1, 1])]);
  const features = g.op('Sigmoid', [conv(g.input('x', type, DIMS), firstWeight)]);
  const size = g.op('Mul', [
    g.cast(g.op('Shape', [features]), 'float32'),
    g.constant('float32', [1, 1, 2, 2]),
  ]);
  const head = conv(g.op('Resize', [features, '', '', g.cast(size, 'int64')]), 0.75);
  return g
    .output('y', type, g.op('Add', [head, g.constant(type, 3000)]), [1, 2, 8, 8])
    .output('features', type, features, DIMS);
}

async function convert(sketch, type, precision, tolerance) {
  const original = await sketch.bytes();
  const { model, changes } = await prepareModel(original, { precision, kernels: 'none' });
  const feeds = { x: noise(type, DIMS) };
  const [before, after] = [await runOrt(original, feeds), await runOrt(model, feeds)];
  for (const name of ['y', 'features']) {
    assert.equal(after[name].type, type);
    assertSameTensor(after[name], before[name], tolerance);
  }
  return { types: await computeTypes(model), codes: changes.map(({ code }) => code), after };
}

describe('precision', () => {
  it("'fp16' narrows the network, and leaves sizes and pixels in fp32", async () => {
    const { types, codes } = await convert(network('float32'), 'float32', 'fp16', 3e-3);
    assert.deepEqual(codes, ['NARROW_TO_FP16']);
    assert.deepEqual(types, [
      'Conv float16',
      'Sigmoid float16',
      'Mul float32',
      'Resize float16',
      'Conv float16',
      'Add float32',
    ]);
  });

  it("'fp16' keeps and reports a layer whose weights would overflow", async () => {
    const { types, codes, after } = await convert(network('float32', 1e6), 'float32', 'fp16', 3e-3);
    assert.deepEqual(codes, ['NARROW_TO_FP16', 'KEEP_FP32']);
    assert.equal(types[0], 'Conv float32');
    assert.ok(numbers(after.y).every(Number.isFinite));
  });

  it("'fp16' keeps an epsilon, and what it guards, in fp32", async () => {
    const g = new Sketch();
    const features = g.op('Relu', [g.input('x', 'float32', DIMS)]);
    const guarded = g.op('Identity', [g.op('Add', [features, g.constant('float32', 1e-12)])]);
    const y = g.op('HardSigmoid', [g.op('Div', [features, guarded])]);
    g.output('y', 'float32', y).output('features', 'float32', features);
    const { types } = await convert(g, 'float32', 'fp16', 2e-3);
    assert.deepEqual(types, [
      'Relu float16',
      'Add float32',
      'Identity float32',
      'Div float32',
      'HardSigmoid float32',
    ]);
  });

  it("'fp16' gives a Conv and its frozen normalisation one precision", async () => {
    const g = new Sketch();
    const byChannel = (...values) => g.constant('float32', values, [1, 2, 1, 1]);
    const layer = (x, shift) => {
      const conv = g.op('Conv', [x, g.constant('float32', [0.5, -0.25, 0.125, 1], [2, 2, 1, 1])]);
      return g.op('Add', [g.op('Mul', [conv, byChannel(0.5, 2)]), byChannel(shift, 0.25)]);
    };
    const features = [0.5, 1e-8, 0.5, 0.5].reduce(layer, g.input('x', 'float32', DIMS));
    g.output('y', 'float32', g.op('HardSigmoid', [features]));
    const { types } = await convert(
      g.output('features', 'float32', features),
      'float32',
      'fp16',
      1e-2,
    );
    const layerIn = (type) => ['Conv', 'Mul', 'Add'].map((op) => `${op} ${type}`);
    assert.deepEqual(
      types.slice(0, 12),
      ['float16', 'float32', 'float32', 'float16'].flatMap(layerIn),
    );
  });

  it("'fp32' widens every node, and keeps the declared inputs and outputs", async () => {
    const { types, codes } = await convert(network('float16'), 'float16', 'fp32', 2 ** -10);
    assert.deepEqual(codes, ['WIDEN_TO_FP32']);
    assert.ok(types.every((type) => type.endsWith('float32')));
  });

  it("'fp16' leaves a quantised model, and a node with an operand of unknown type", async () => {
    const insert = (make) => {
      const g = new Sketch();
      const x = g.input('x', 'float32', DIMS);
      const features = g.op('HardSigmoid', [g.op('Mul', [x, make(g, x)])]);
      return g
        .output('y', 'float32', g.op('Neg', [features]))
        .output('features', 'float32', features);
    };
    const quantised = insert((g, x) => g.multi('DynamicQuantizeLinear', [x], 3)[1]);
    assert.deepEqual((await convert(quantised, 'float32', 'fp16', 0)).codes, ['KEEP_FP32']);
    const foreign = insert((g, x) => g.op('OptionalGetElement', [g.op('Optional', [x])]));
    assert.ok((await convert(foreign, 'float32', 'fp16', 1e-3)).types.includes('Mul float32'));
  });

  it("'fp16' rounds a kernel so that its sum stays right", async () => {
    const g = new Sketch();
    const weights = g.constant('float32', [...Array(8).fill(1.0004), -8], [1, 1, 3, 3]);
    g.output('y', 'float32', g.op('Conv', [g.input('x', 'float32', [1, 1, 3, 3]), weights]));
    const { model } = await prepareModel(await g.bytes(), { precision: 'fp16' });
    // On ARM the runtime would round the sum to fp16 as it goes.
    const widened = await prepareModel(model, { precision: 'fp32' });
    const { y } = await runOrt(widened.model, { x: noise('float32', [1, 1, 3, 3], 1, [1, 1]) });
    // Rounding each weight by itself gives 0.
    assertClose(numbers(y), [0.0032], 1e-3);
  });

  it('converts the layers inside a Loop, both ways', async () => {
    for (const [type, precision, conv] of [
      ['float32', 'fp16', 'Conv float16'],
      ['float16', 'fp32', 'Conv float32'],
    ]) {
      const g = new Sketch();
      const body = g.subgraph((b) => {
        b.input('round', 'int64', []);
        b.output('again', 'bool', b.op('Identity', [b.input('go', 'bool', [])]));
        const weights = b.constant(type, [0.5, -0.25, 0.125, 1], [2, 2, 1, 1]);
        b.output('next', type, b.op('Conv', [b.input('state', type, DIMS), weights]));
      });
      const features = g.op('Relu', [g.input('x', type, DIMS)]);
      const y = g.op('Loop', [g.int64(3), g.constant('bool', 1), features], { body });
      g.output('y', type, y).output('features', type, features);
      assert.ok((await convert(g, type, precision, 1e-2)).types.includes(conv));
    }
  });

  it("'fp16' leaves the boxes between two stages in fp32", async () => {
    const g = new Sketch();
    const conv = (x) => g.op('Conv', [x, g.constant('float32', [1, 0, 0, 1], [2, 2, 1, 1])]);
    const features = conv(g.input('x', 'float32', DIMS));
    const rois = g.op('Add', [
      g.op('Reshape', [g.op('Sigmoid', [features]), g.int64([8, 4])]),
      g.constant('float32', [0, 0, 2, 2]),
    ]);
    const pooled = g.op('RoiAlign', [features, rois, g.int64(Array(8).fill(0))]);
    g.output('y', 'float32', conv(pooled)).output('features', 'float32', features);
    const { types } = await convert(g, 'float32', 'fp16', 1e-2);
    assert.deepEqual(
      types.filter((type) => type.endsWith('16')),
      ['Conv float16', 'Conv float16'],
    );
  });

  it("'fp32' keeps an output that is a weight", async () => {
    const g = new Sketch();
    const weights = g.constant('float16', [1, 2, 3, 4]);
    g.output('y', 'float16', g.op('Add', [g.input('x', 'float16', DIMS), weights]));
    g.graph.initializers.set('features', g.graph.initializers.get(weights));
    g.output('features', 'float16', weights);
    assert.deepEqual((await convert(g, 'float16', 'fp32', 2 ** -8)).types, ['Add float32']);
  });

  it('converts weights that IR version 3 lists as inputs', async () => {
    for (const [type, precision] of [
      ['float32', 'fp16'],
      ['float16', 'fp32'],
    ]) {
      const g = network(type);
      g.model.irVersion = 3;
      for (const [name, { type: id, dims }] of g.graph.initializers)
        g.graph.inputs.push({ name, type: id, dims });
      const { types } = await convert(g, type, precision, 3e-3);
      assert.equal(types[0], precision === 'fp16' ? 'Conv float16' : 'Conv float32');
    }
  });

  it('changes nothing when the file already has that precision', async () => {
    for (const [type, precision] of [
      ['float16', 'fp16'],
      ['float32', 'fp32'],
    ]) {
      const model = await network(type).bytes();
      assert.deepEqual(await prepareModel(model, { precision }), { model, changes: [] });
    }
  });
});

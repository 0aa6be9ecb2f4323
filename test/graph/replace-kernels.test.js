const assert = require('node:assert/strict');
const { prepareModel } = require('../..');
const { operatorsOf, runOurs, runOrt, Sketch } = require('../helpers/graph');
const { assertSameTensor, noise, numbers, tensor } = require('../helpers/tensors');

const DIMS = [1, 16, 6, 6];
const resize =
  (attributes, scale = 2) =>
  (g, x) =>
    g.op('Resize', [x, '', g.constant('float32', [1, 1, scale, scale])], attributes);
const gate = (g, x) => g.op('HardSigmoid', [x]);

function model(type, behindConv, build) {
  const g = new Sketch(18);
  let x = g.input('x', type, DIMS);
  const shape = [16, 16, 1, 1];
  if (behindConv)
    x = g.op('Conv', [x, g.constant(type, numbers(noise(type, shape, 2, [-0.2, 0.2])), shape)]);
  return g.output('y', type, build(g, x)).bytes();
}

async function isReplaced(bytes, kernels) {
  const operators = await operatorsOf((await prepareModel(bytes, { kernels })).model);
  return operators.some((op) => op.startsWith('halfbox.'));
}

describe('replacing kernels', () => {
  // prettier-ignore
  const cases = [
    // What, type, behind a Conv, node, replaced under 'auto', replaced under 'all'.
    ['HardSigmoid', 'float16', false, gate, true, true],
    ['HardSigmoid', 'float32', false, gate, false, true],
    ['HardSigmoid', 'float16', true, gate, false, true],
    ['HardSwish', 'float32', true, (g, x) => g.op('HardSwish', [x]), false, true],
    ['linear Resize', 'float32', false, resize({ mode: 'linear' }), true, true],
    ['linear Resize by 2', 'float32', true, resize({ mode: 'linear' }), false, true],
    ['linear Resize by 1.5', 'float16', true, resize({ mode: 'linear' }, 1.5), true, true],
    ['linear Resize to sizes', 'float32', true, (g, x) => g.op('Resize', [x, '', '', g.int64([1, 16, 12, 12])], { mode: 'linear' }), false, true],
    ['nearest Resize', 'float16', true, resize({}), false, true],
    ['cubic Resize', 'float32', false, resize({ mode: 'cubic' }), false, false],
    ['antialiased Resize', 'float32', false, resize({ mode: 'linear', antialias: 1 }, 0.5), false, false],
    ['Resize', 'uint8', false, resize({ mode: 'linear' }), false, false],
  ];
  for (const [what, type, behindConv, build, auto, all] of cases) {
    it(`${type} ${what}${behindConv ? ' behind a Conv' : ''}: auto ${auto}, all ${all}`, async () => {
      const bytes = await model(type, behindConv, build);
      const replaced = await Promise.all(['none', 'auto', 'all'].map((k) => isReplaced(bytes, k)));
      assert.deepEqual(replaced, [false, auto, all]);
      const feeds = { x: noise(type, DIMS, 1, [0, 2]) };
      const { y } = await runOurs(bytes, feeds, { kernels: 'all' });
      assertSameTensor(y, (await runOrt(bytes, feeds)).y, type === 'float16' ? 2 ** -9 : 1e-6);
    });
  }

  it('enters an If inside a Loop, and sees types from outside', async () => {
    const g = new Sketch();
    const x = g.input('x', 'float16', [4]);
    const body = g.subgraph((loop) => {
      loop.input('turn', 'int64', []);
      const go = loop.input('go', 'bool', []);
      const carried = loop.input('carried', 'float16', [4]);
      const sum = loop.op('Add', [carried, x]);
      const branch = (name, op) => loop.subgraph((b) => b.output(name, 'float16', b.op(op, [sum])));
      const branches = {
        then_branch: branch('a', 'HardSigmoid'),
        else_branch: branch('b', 'HardSwish'),
      };
      loop.output('again', 'bool', loop.op('Identity', [go]), []);
      loop.output('next', 'float16', loop.op('If', [go], branches), [4]);
    });
    const bytes = await g
      .output('y', 'float16', g.op('Loop', [g.int64(3), g.constant('bool', 1), x], { body }))
      .bytes();
    const { model: prepared } = await prepareModel(bytes, { kernels: 'all' });
    assert.deepEqual(
      (await operatorsOf(prepared)).filter((op) => op.includes('Hard')),
      ['halfbox.HardSigmoid', 'halfbox.HardSwish'],
    );
    const feeds = { x: noise('float16', [4]) };
    assertSameTensor((await runOurs(prepared, feeds)).y, (await runOrt(bytes, feeds)).y, 2 ** -10);
    assertSameTensor(
      (await runOurs(bytes, feeds, { precision: 'fp32' })).y,
      (await runOrt(bytes, feeds)).y,
      2 ** -10,
    );
  });

  it('keeps a Shape behind our node true, whatever the rank', async () => {
    const g = new Sketch();
    const bytes = await g
      .output('y', 'int64', g.op('Shape', [gate(g, g.input('x', 'float32'))]))
      .bytes();
    const { y } = await runOurs(bytes, { x: noise('float32', [2, 3]) }, { kernels: 'all' });
    assert.deepEqual(numbers(y), [2, 3]);
  });

  it('does not let a stale declared shape stand behind our node', async () => {
    const g = new Sketch();
    const resized = resize({ mode: 'linear' })(g, g.input('x', 'float32', DIMS));
    const negated = g.op('Neg', [resized]);
    g.graph.valueInfo = [
      { name: resized, type: 1, dims: [] },
      { name: negated, type: 1, dims: DIMS },
    ];
    const bytes = await g.output('y', 'int64', g.op('Shape', [negated])).bytes();
    assert.deepEqual(
      numbers((await runOurs(bytes, { x: noise('float32', DIMS) })).y),
      [1, 16, 12, 12],
    );
  });

  it("nor a stale shape on one of the model's outputs", async () => {
    const g = new Sketch();
    const resized = resize({ mode: 'linear' })(g, g.input('x', 'float32', DIMS));
    g.output('shape', 'int64', g.op('Shape', [resized])).output('y', 'float32', resized, DIMS);
    const { shape, y } = await runOurs(await g.bytes(), { x: noise('float32', DIMS) });
    assert.deepEqual([numbers(shape), y.dims], Array(2).fill([1, 16, 12, 12]));
  });

  it('gives NMS its fp16 boxes without the Casts, and its thresholds in fp32', async () => {
    const g = new Sketch();
    const wide = ['boxes', 'scores'].map((name) => g.cast(g.input(name, 'float16'), 'float32'));
    const rows = g.op('NonMaxSuppression', [...wide, g.int64([9]), g.constant('float16', [0.5])]);
    const { model: prepared } = await prepareModel(await g.output('rows', 'int64', rows).bytes());
    assert.deepEqual(await operatorsOf(prepared), ['halfbox.NonMaxSuppression']);
    const boxes = tensor('float16', [0, 0, 9, 9, 0, 0, 9, 8], [1, 2, 4]);
    const result = await runOurs(prepared, { boxes, scores: tensor('float16', [1, 2], [1, 1, 2]) });
    assert.deepEqual(numbers(result.rows), [0, 0, 1]);
  });
});

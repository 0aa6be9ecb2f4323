// Version 1 of the halfbox operators, wired by hand from docs/operators.md. Stored models depend on
// these ports and results, so this file may grow but its expectations never change.
const assert = require('node:assert/strict');
const { floats } = require('../../dist/onnx/build');
const { runOurs, Sketch } = require('../helpers/graph');
const { itOnEachSet } = require('../helpers/instruction-sets');
const { numbers } = require('../helpers/tensors');

/** Each input is [type, values, dims], or null if it is left out. */
async function run(op, inputs, outputTypes, attributes) {
  const g = new Sketch();
  const names = inputs.map((input) => (input ? g.constant(...input) : ''));
  g.multi(`halfbox.${op}`, names, outputTypes.length, attributes).forEach((name, i) =>
    g.output(name, outputTypes[i], name),
  );
  return Object.values(await runOurs(await g.bytes(), {})).map(numbers);
}

const DETECT_OUTPUTS = ['int64', 'float32', 'float32', 'float16', 'float16'];

function detect(heads, attributes, { modes, classes, image, networkInput, mapping, clip } = {}) {
  const optional = (type, ...lists) => lists.map((values) => values && [type, values]);
  const inputs = [
    ['float32', 0.2],
    ['float32', 0.5],
    ['int64', 10],
    ...optional('int64', modes, classes, image, networkInput),
    ...optional('float32', mapping, clip),
  ];
  return run('Detect', [...inputs, ...heads], DETECT_OUTPUTS, attributes);
}

describe('version 1 of the halfbox operators', () => {
  it('NonMaxSuppression with class ids', async () => {
    const inputs = [
      ['float16', [0, 0, 4, 4, 0, 0, 4, 4, 0, 0, 4, 4, 8, 8, 9, 9], [1, 4, 4]],
      ['float32', [0.5, 0.9, 0.8, 0.1], [1, 1, 4]],
      ['int64', 9],
      ['float32', 0.5],
      ['float32', 0.2],
      ['int64', [7, 3, 3, 3]],
    ];
    assert.deepEqual(await run('NonMaxSuppression', inputs, ['int64']), [[0, 0, 1, 0, 0, 0]]);
  });

  it('Resize, HardSigmoid and HardSwish', async () => {
    const x = ['float16', [-1.5, 1.5]];
    assert.deepEqual(await run('Resize', [x, ['float32', [2]]], ['float16']), [
      [-1.5, -1.5, 1.5, 1.5],
    ]);
    assert.deepEqual(
      await run('Resize', [x, null, ['int64', [4]]], ['float16'], { mode: 'linear' }),
      [[-1.5, -0.75, 0.75, 1.5]],
    );
    assert.deepEqual(await run('HardSigmoid', [x], ['float16'], { alpha: 0.25, beta: 0.125 }), [
      [0, 0.5],
    ]);
    assert.deepEqual(await run('HardSwish', [x], ['float16']), [[-0.375, 1.125]]);
  });

  it("Resize with the rounding of Resize 10, and with PyTorch's arithmetic", async () => {
    const ramp = ['float32', [...Array(14).keys()]];
    const pick = async (attributes) =>
      (
        await run('Resize', [ramp, ['float32', [4 / 14]]], ['float32'], {
          coordinate_transformation_mode: 'asymmetric',
          ...attributes,
        })
      )[0];
    assert.deepEqual(await pick({ nearest_mode: 'floor_or_ceil' }), [0, 4, 7, 11]);
    assert.deepEqual(await pick({ nearest_mode: 'floor' }), [0, 3, 6, 10]);
    assert.deepEqual(await pick({ nearest_mode: 'floor', arithmetic: 'pytorch' }), [0, 3, 7, 10]);
  });

  // One anchor and two classes on a 1 × 2 grid, of the second image. Only the right cell is alive.
  const logits = [0, 0, 0, 0, 0, 0, 0, 0, -30, 30, 0, 0, 0, 30];
  const head = ['float16', [...Array(14).fill(-30), ...logits], [2, 7, 1, 2]];
  const anchors = {
    layout: 'anchors',
    strides: floats([8]),
    anchors: floats([6, 4]),
    batch_index: 1,
  };

  itOnEachSet('Detect on anchors', async () => {
    const box = [9, 2, 15, 6];
    assert.deepEqual(await detect([head], anchors), [[1], [1], box, [1], box]);
    const boxOf = async (inputs) => (await detect([head], anchors, inputs))[2];
    assert.deepEqual(
      await boxOf({ image: [3, 8, 32], networkInput: [1, 3, 8, 16] }),
      [18, 0, 30, 8],
    );
    assert.deepEqual(await boxOf({ mapping: [1, 4, 2, 0.5], clip: [3, 6] }), [4, 0, 6, 3]);
    const idsOf = async (inputs) => (await detect([head], anchors, inputs))[0];
    assert.deepEqual(await idsOf({ modes: [1, 0] }), [1, 0]);
    assert.deepEqual(await idsOf({ modes: [1, 1] }), [1]);
    assert.deepEqual(await idsOf({ modes: [1, 1], classes: [0] }), [0]);
  });

  itOnEachSet('Detect on rows, columns and boxes', async () => {
    const values = [4, 4, 2, 6, 0.5, 1];
    const first = async (dims, attributes) =>
      (await detect([['float32', values, dims]], attributes)).slice(0, 3);
    assert.deepEqual(await first([1, 1, 6], { layout: 'rows', objectness: 1 }), [
      [0],
      [0.5],
      [3, 1, 5, 7],
    ]);
    assert.deepEqual(await first([1, 6, 1], { layout: 'columns' }), [[1], [1], [3, 1, 5, 7]]);
    assert.deepEqual(await first([1, 1, 6], { layout: 'boxes' }), [[1], [0.5], [4, 4, 2, 6]]);
  });

  itOnEachSet('Detect on distances', async () => {
    const classes = ['float32', [-30, 0, -30, 30], [1, 2, 1, 2]];
    const found = async (values, bins) =>
      (
        await detect([['float32', values, [1, 4 * bins, 1, 2]], classes], {
          layout: 'distances',
          strides: floats([8]),
        })
      ).slice(0, 3);
    assert.deepEqual(await found([0, 1, 0, 0.5, 0, 2, 0, 0], 1), [[1], [1], [4, 0, 28, 4]]);
    assert.deepEqual((await found(Array(24).fill(0), 3))[2], [4, -4, 20, 12]);
  });

  itOnEachSet('Detect on corners and cells, and with a stretched fit', async () => {
    const boxes = async (values, attributes, inputs) =>
      (
        await detect(
          [['float32', values, [1, values.length / 5, 5]]],
          { layout: 'rows', ...attributes },
          inputs,
        )
      )[2];
    assert.deepEqual(await boxes([1, 2, 3, 4, 1], { box_format: 'corners' }), [1, 2, 3, 4]);
    const sizes = { image: [8, 32], networkInput: [4, 8] };
    assert.deepEqual(await boxes([4, 2, 2, 2, 1], { fit: 'stretched' }, sizes), [12, 2, 20, 6]);
    // A 2 × 1 grid, then a 1 × 1 grid.
    const cells = [0, 0, 0, 0, 0, 0.5, 0.25, 0, 0, 1, 1, 1, 0, 0, 0.5];
    const grids = { box_format: 'cells', strides: floats([8, 16]) };
    assert.deepEqual(
      await boxes(cells, grids, { networkInput: [8, 16] }),
      [8, -2, 16, 6, 8, 8, 24, 24],
    );
    await assert.rejects(boxes(cells, grids, { networkInput: [16, 16] }), /do not fill a grid/);
  });

  itOnEachSet('Detect with inclusive edges, and with a limit on candidates', async () => {
    // The IoU is 0.5, and 0.67 with both edges' pixels.
    const pair = ['float32', [0, 0, 1, 1, 0.75, 0, 0, 2, 1, 1], [1, 2, 5]];
    const scores = async (attributes) =>
      (await detect([pair], { layout: 'rows', box_format: 'corners', ...attributes }))[1];
    assert.deepEqual(await scores({}), [1, 0.75]);
    assert.deepEqual(await scores({ inclusive_edges: 1 }), [1]);
    assert.deepEqual(await scores({ max_candidates: 1 }), [1]);
  });

  it('Detect refuses what does not fit', async () => {
    for (const [attributes, inputs, message] of [
      [{ layout: 'grid' }, {}, /layout must be one of/],
      [{ ...anchors, strides: [8] }, {}, /strides must be a list of floats/],
      [{ ...anchors, batch_index: 2 }, {}, /no image 2/],
      [anchors, { mapping: [1] }, /mapping must have 4 values/],
      [anchors, { image: [8, 8] }, /canvas_shape must end in a height and a width/],
    ]) {
      await assert.rejects(detect([head], attributes, inputs), { name: 'HalfboxError', message });
    }
  });
});

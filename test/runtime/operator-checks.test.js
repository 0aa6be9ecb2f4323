// Each operator defends itself, even where no file can reach it.
const assert = require('node:assert/strict');
const { floats } = require('../../dist/onnx/build');
const { NODES, fed, graphOf, list, runUnchecked, stored } = require('../helpers/operator-nodes');
const { numbers, tensor } = require('../helpers/tensors');

async function run(op, node) {
  const { sketch, feeds } = graphOf(op, node);
  return (await runUnchecked(await sketch.bytes(), feeds))[0];
}

/** Runs one of the valid nodes, once `change` has had it. */
function runChanged(op, index, change) {
  const node = structuredClone(NODES[op][index]);
  change(node);
  return run(op, node);
}

const failsLoad = (message) => ({ code: 'MODEL_LOAD_FAILED', message });
const failsRun = (message) => ({ code: 'RUN_FAILED', message });

describe('the operators', () => {
  it('run every node that the mutants start from', async () => {
    for (const [op, nodes] of Object.entries(NODES)) {
      for (const node of nodes) {
        const types = (await run(op, node)).map(({ type }) => type);
        assert.deepEqual(types, node.outputs.filter(Boolean), op);
      }
    }
  });

  it("refuse a first layer with a blocked layer's attributes", async () => {
    for (const extra of [{ segments: [0, 3] }, { residual_segments: [0, 17] }, { depthwise: 1 }]) {
      const running = runChanged('FirstConv', 1, (node) => Object.assign(node.attributes, extra));
      await assert.rejects(running, failsLoad(/a first layer has no/));
    }
  });

  it('refuse segments that do not match the inputs', async () => {
    for (const op of [
      'BlockedConv',
      'BlockedDouble',
      'BlockedPool',
      'BlockedMean',
      'BlockedCombine',
      'ToPlanes',
    ]) {
      for (const [change, message] of [
        [({ attributes }) => delete attributes.segments, /must not be empty/],
        [({ attributes }) => attributes.segments.push(0, 1), /call for \d inputs/],
        [({ inputs }) => inputs.push(inputs.at(-1)), /call for \d inputs/],
        [({ attributes }) => attributes.segments.push(0, 1e6, 0, 1e6, 0, 1e6), /many channels/],
      ])
        await assert.rejects(runChanged(op, 0, change), failsLoad(message));
    }
  });

  it('use the weights and the bias of each run, if those are not constant', async () => {
    const one = (value, dims) => tensor('float32', [value], dims);
    const x = stored('float32', [1, 1, 1, 1], [1]);
    const blocked = stored('float32', [1, 1, 1, 1, 16], [1]);
    for (const [op, input, attributes] of [
      ['FirstConv', x, {}],
      ['BlockedConv', blocked, { segments: [0, 1] }],
    ]) {
      for (const [weights, bias, name, dims] of [
        [fed('float32', [1, 1, 1, 1]), null, 'x0', [1, 1, 1, 1]],
        [stored('float32', [1, 1, 1, 1], [0]), fed('float32', [1]), 'x1', [1]],
      ]) {
        const inputs = [weights, bias, input];
        const { sketch } = graphOf(op, { inputs, attributes, outputs: ['float32'] });
        const runs = [2, 5].map((value) => ({ [name]: one(value, dims) }));
        const results = await runUnchecked(await sketch.bytes(), ...runs);
        assert.deepEqual(
          results.map(([y]) => numbers(y)[0]),
          [2, 5],
        );
      }
    }
  });

  it('refuse to make a huge tensor from a small one', async () => {
    const resize = (dims, ...sizes) =>
      run('Resize', {
        inputs: [fed('float32', dims), null, list('int64', ...sizes)],
        attributes: {},
        outputs: ['float32'],
      });
    await assert.rejects(resize([1, 1], 2 ** 16, 2 ** 16), failsRun(/too large/));
    await assert.rejects(resize([1], 2 ** 29), failsRun(/enlarged axis/));
    // Both ends are small, but the first axis grows before the last one shrinks.
    await assert.rejects(resize([1, 1, 2 ** 12], 2 ** 20, 1, 1), failsRun(/too large/));
    const letterbox = runChanged('Letterbox', 0, ({ inputs }) =>
      inputs[2].values.fill(2 ** 16, 0, 2),
    );
    await assert.rejects(letterbox, failsRun(/too large/));
  });

  it('Masks gives no bytes where they would pass its limit', async () => {
    const lengthWithin = async (most) =>
      (await runChanged('Masks', 0, ({ attributes }) => (attributes.most_bytes = most)))[0].dims[0];
    const bytes = 25 * 7 + 30 * 20;
    assert.deepEqual([await lengthWithin(bytes), await lengthWithin(bytes - 1)], [bytes, 0]);
  });

  it('Detect finds nothing in an empty head, however many classes it claims', async () => {
    const [ids] = await runChanged('Detect', 3, ({ inputs }) => (inputs[9].dims = [1, 2 ** 40, 0]));
    assert.deepEqual(ids.dims, [0]);
  });

  it('Detect refuses settings that would make every box NaN', async () => {
    for (const name of ['strides', 'anchors']) {
      const running = runChanged('Detect', 0, (node) => (node.attributes[name] = floats([8, NaN])));
      await assert.rejects(running, failsLoad(/must be finite/));
    }
    for (const shape of [5, 6]) {
      const running = runChanged('Detect', 0, ({ inputs }) => (inputs[shape].values[0] = 0));
      await assert.rejects(running, failsRun(/above 0/));
    }
  });
});

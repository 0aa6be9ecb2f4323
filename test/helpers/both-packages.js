// Runs test/devices/program.js against halfbox and against onnxruntime-node.
const assert = require('node:assert/strict');
const { writeFileSync } = require('node:fs');
const { Sketch } = require('./graph');
const { runNode } = require('./process');
const { edited } = require('./protobuf');

/** y = x + w, with w inside add.onnx, and beside external.onnx. */
async function saveModels(scratch) {
  const bytesOf = (...values) => new Uint8Array(Float32Array.from(values).buffer);
  const save = (name, fields) => {
    const g = new Sketch();
    g.output('y', 'float32', g.op('Add', [g.input('x', 'float32', [4]), 'w']));
    const w = { name: 'w', dataType: 1, dims: [4n], ...fields };
    return edited(g, ({ graph }, make) => graph.initializer.push(make('TensorProto', w))).then(
      (bytes) => writeFileSync(scratch(name), bytes),
    );
  };
  writeFileSync(scratch('w.bin'), bytesOf(0, 0, 0, 0));
  await save('add.onnx', { rawData: bytesOf(1, 2, 3, 4) });
  await save('external.onnx', {
    dataLocation: 1,
    externalData: [{ key: 'location', value: 'w.bin' }],
  });
}

/** Gives the results, once it has found them to be the same for both. */
function runOnBoth(scratch, part, env) {
  const [ours, theirs] = ['halfbox', 'onnxruntime-node'].map((name) => {
    const { status, stdout, stderr } = runNode(
      ['test/devices/program.js', name, scratch(), part],
      env,
    );
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
  });
  assert.deepEqual(ours, theirs);
  return ours;
}

module.exports = { runOnBoth, saveModels };

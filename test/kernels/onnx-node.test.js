// ONNX's own tests for our operators, from Debian's libonnx-testdata.
const assert = require('node:assert/strict');
const { existsSync, readdirSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { prepareModel } = require('../..');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { loadProtobuf } = require('../../dist/onnx/io/protobuf');
const { toTensor } = require('../../dist/runtime/tensors');
const { needs, NODE_TESTS } = require('../helpers/data');
const { operatorsOf, runOurs, runOrt } = require('../helpers/graph');
const { assertSameTensor } = require('../helpers/tensors');

const STAYS_WITH_ORT =
  /cubic|tf_crop|tf_half_pixel|antialias|symmetric|not_(larg|small)er|upsample_nearest|expanded/;

async function readTensor(path) {
  const { protobuf, onnx } = await loadProtobuf();
  const { dataType, dims, rawData } = protobuf.fromBinary(
    onnx.TensorProtoSchema,
    readFileSync(path),
  );
  return toTensor({ type: dataType, dims: dims.map(Number), data: new Uint8Array(rawData).buffer });
}

describe('ONNX node tests', () => {
  needs(NODE_TESTS);
  const names = existsSync(NODE_TESTS)
    ? readdirSync(NODE_TESTS).filter((name) =>
        /^test_(nonmax|resize|upsample|hardsig|hardswish)/.test(name),
      )
    : [];

  it('are installed', () => assert.ok(names.length >= 38));

  for (const name of names) {
    it(name, async () => {
      const model = readFileSync(join(NODE_TESTS, name, 'model.onnx'));
      const data = (file) => readTensor(join(NODE_TESTS, name, 'test_data_set_0', `${file}.pb`));
      const { inputs, outputs } = (await decodeModel(model)).graph;
      const feeds = {};
      for (const [i, input] of inputs.entries()) feeds[input.name] = await data(`input_${i}`);

      let expected = await data('output_0');
      const tolerance = (value) => 1e-7 + 1e-5 * Math.abs(value);
      const baseline = (await runOrt(model, feeds))[outputs[0].name];
      try {
        assertSameTensor(baseline, expected, tolerance);
      } catch {
        // Where ONNX Runtime departs from ONNX's reference, we follow ONNX Runtime.
        expected = baseline;
      }
      const prepared = await prepareModel(model, { kernels: 'all' });
      const operators = await operatorsOf(prepared.model);
      assert.ok(operators.some((op) => op.startsWith('halfbox.')) || STAYS_WITH_ORT.test(name));
      assertSameTensor(
        (await runOurs(prepared.model, feeds))[outputs[0].name],
        expected,
        tolerance,
      );
    });
  }
});

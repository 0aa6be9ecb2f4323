const assert = require('node:assert/strict');
const { mkdirSync, truncateSync, writeFileSync } = require('node:fs');
const { gzipSync } = require('node:zlib');
const { prepareModel } = require('../..');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { field, flatten } = require('../../dist/onnx/io/wire');
const { toHalves } = require('../../dist/base/half');
const { runtimeVersion } = require('../../dist/runtime/library');
const { scratchFolder } = require('../helpers/data');
const { computeTypes, runOurs, runOrt, Sketch } = require('../helpers/graph');
const { edited, withExternalWeights } = require('../helpers/protobuf');
const { numbers, tensor } = require('../helpers/tensors');

const WEIGHTS = [1, 2, -3, 0.5];
const RESULT = [-4, 5];

function layer(type = 'float32') {
  const g = new Sketch();
  const inputs = [g.input('x', type, [1, 2]), g.constant(type, WEIGHTS, [2, 2])];
  return g.output('y', type, g.op('Gemm', [...inputs, g.constant(type, [1, 2])]));
}
const feeds = (type = 'float32') => ({ x: tensor(type, [1, 2], [1, 2]) });

describe('a file that is not a model', () => {
  const scratch = scratchFolder();
  const latin1 = (text) => Buffer.from(text, 'latin1');

  for (const [cause, bytes] of [
    [/is empty/, latin1('')],
    [/Git LFS pointer/, latin1('version https://git-lfs.github.com/spec/v1\noid sha256:00\n')],
    [/HTML page/, latin1('\xef\xbb\xbf\n\n<!DOCTYPE html>\n<html>')],
    [/PyTorch checkpoint/, latin1(`PK\x03\x04${'\0'.repeat(26)}best/data.pkl`)],
    [/PyTorch checkpoint \(\.pt\)/, latin1('\x80\x02\x8a\x0a')],
    [/zip archive/, latin1(`PK\x03\x04${'\0'.repeat(26)}yolo.onnx`)],
    [/gzip archive/, gzipSync('model')],
    [/TensorFlow Lite/, latin1('\x1c\0\0\0TFL3')],
    [/safetensors/, latin1('\x10\x20\0\0\0\0\0\0{"a":')],
    [/is an image/, latin1('\xff\xd8\xff\xe0')],
    [/JSON/, latin1('{\n  "error": "Not found"}')],
  ]) {
    it(`is named: ${cause.source}`, () =>
      assert.rejects(prepareModel(bytes), { code: /_MODEL$/, message: cause }));
  }

  it('is called truncated, wherever it was cut', async () => {
    // In the order of real exporters, with the operator sets after the graph.
    const bytes = await edited(layer(), () => undefined);
    for (let length = 1; length < bytes.length; length++) {
      await assert.rejects(decodeModel(bytes.subarray(0, length)), {
        code: 'INVALID_MODEL',
        message: /truncated|not a complete/,
      });
    }
    await assert.rejects(prepareModel(bytes.subarray(0, 60)), { message: /is truncated/ });
  });

  it('is refused unread when it is past 2 GiB', async () => {
    writeFileSync(scratch('huge.onnx'), '');
    truncateSync(scratch('huge.onnx'), 2 ** 31);
    await assert.rejects(prepareModel(scratch('huge.onnx')), {
      code: 'MODEL_TOO_LARGE',
      message: /2,147,483,647/,
    });
  });

  it('is refused past the limits on nesting and on nodes', async () => {
    const nested = (depth) => {
      const g = new Sketch();
      const condition = g.input('c', 'bool', []);
      const fill = (s, left) => {
        const branch = (rest) => s.subgraph((inner) => fill(inner, rest));
        const branches = left > 0 && { then_branch: branch(left - 1), else_branch: branch(0) };
        const value = s.op(branches ? 'If' : 'Identity', [condition], branches || {});
        s.graph.outputs.push({ name: value, type: 9, dims: [] });
      };
      fill(g, depth);
      return g.bytes();
    };
    await prepareModel(await nested(30));
    // ONNX Runtime 1.24 takes twice as long to load a graph for each level of nesting.
    const depth = runtimeVersion().startsWith('1.24.') ? 10 : 30;
    const [result] = Object.values(
      await runOurs(await nested(depth), { c: tensor('bool', [1], []) }),
    );
    assert.deepEqual(numbers(result), [1]);
    await assert.rejects(prepareModel(await nested(31)), {
      code: 'MODEL_TOO_LARGE',
      message: /nests.*30/,
    });

    const emptyNodes = flatten(field(7, Buffer.alloc(2 * 250_001, Buffer.from([0x0a, 0]))));
    await assert.rejects(prepareModel(Buffer.concat([await layer().bytes(), emptyNodes])), {
      code: 'MODEL_TOO_LARGE',
      message: /nodes.*250,000/,
    });
  });

  it('is refused when two nodes write one value', async () => {
    const g = layer();
    g.graph.nodes.push({ ...g.graph.nodes[0] });
    await assert.rejects(prepareModel(await g.bytes()), { message: /'y' twice/ });
  });
});

describe('weights', () => {
  const scratch = scratchFolder();
  async function save(name, location = `${name}.data`) {
    const { model, weights } = await withExternalWeights(layer(), location);
    writeFileSync(scratch(name), model);
    return { path: scratch(name), model, weights };
  }

  it('are read from the typed fields of a tensor too', async () => {
    for (const [type, precision, fields] of [
      ['float32', 'fp16', { floatData: WEIGHTS }],
      ['float16', 'fp32', { int32Data: [...toHalves(WEIGHTS)] }],
    ]) {
      const bytes = await edited(layer(type), ({ graph }) =>
        Object.assign(graph.initializer[0], { rawData: new Uint8Array(), ...fields }),
      );
      const { model } = await prepareModel(bytes, { precision });
      assert.deepEqual(await computeTypes(model), [`Gemm float${precision.slice(2)}`]);
      assert.deepEqual(numbers((await runOrt(model, feeds(type))).y), RESULT);
    }
  });

  it('are found beside the model, converted, and put inside the prepared one', async () => {
    const { path, weights } = await save('split.onnx', 'parts/wëights.bin');
    mkdirSync(scratch('parts'));
    writeFileSync(scratch('parts', 'wëights.bin'), weights);
    assert.deepEqual(numbers((await runOurs(path, feeds())).y), RESULT);
    for (const precision of [undefined, 'fp16']) {
      const { model } = await prepareModel(path, { precision });
      assert.deepEqual(await computeTypes(model), [precision ? 'Gemm float16' : 'Gemm float32']);
      assert.deepEqual(numbers((await runOrt(model, feeds())).y), RESULT);
    }
  });

  it('name their file when it is missing, short or out of reach', async () => {
    const { path, model, weights } = await save('a.onnx');
    const refusal = (code, message) => ({ code, message });
    await assert.rejects(prepareModel(path), refusal('FILE_NOT_FOUND', /weights.*a\.onnx\.data/));
    writeFileSync(scratch('a.onnx.data'), weights.subarray(1));
    await assert.rejects(prepareModel(path), refusal('INVALID_MODEL', /a\.onnx\.data.*23.*24/));
    await assert.rejects(prepareModel(model), refusal('INVALID_ARGUMENT', /a\.onnx\.data.*path/));
    for (const location of ['../a.onnx.data', scratch('a.onnx.data')]) {
      const outside = await save('b.onnx', location);
      await assert.rejects(prepareModel(outside.path), refusal('INVALID_MODEL', /outside/));
    }
  });

  it('stay in their file when they are too large for one model', async () => {
    const g = new Sketch();
    const rows = g.constant('float32', [0], [1, 1]);
    g.output('y', 'float32', g.gather(rows, g.input('i', 'int64', [1])));
    const model = await edited(g, ({ graph }, create) =>
      Object.assign(graph.initializer[0], {
        dims: [2n ** 28n, 1n],
        rawData: new Uint8Array(),
        dataLocation: 1,
        externalData: [create('StringStringEntryProto', { key: 'location', value: 'big.data' })],
      }),
    );
    writeFileSync(scratch('big.onnx'), model);
    writeFileSync(scratch('big.data'), Float32Array.of(0, 7));
    truncateSync(scratch('big.data'), 2 ** 30);
    const { y } = await runOurs(scratch('big.onnx'), { i: tensor('int64', [1]) });
    assert.deepEqual(numbers(y), [7]);
    await assert.rejects(prepareModel(scratch('big.onnx')), { code: 'MODEL_TOO_LARGE' });
  });
});

// The rarer places and forms of weights in other files. ONNX Runtime runs each of these models.
const assert = require('node:assert/strict');
const { mkdirSync, symlinkSync, writeFileSync } = require('node:fs');
const { prepareModel } = require('../..');
const { scratchFolder } = require('../helpers/data');
const { runOrt, runOurs, Sketch } = require('../helpers/graph');
const { edited } = require('../helpers/protobuf');
const { numbers, tensor } = require('../helpers/tensors');

const bytesOf = (...values) => new Uint8Array(Float32Array.from(values).buffer);
const feeds = { x: tensor('float32', [0, 0, 0, 0]) };
const external = (location, fields) => ({
  name: 'w',
  dataType: 1,
  dims: [4n],
  dataLocation: 1,
  externalData: [{ key: 'location', value: location }],
  ...fields,
});

describe('external weights', () => {
  const scratch = scratchFolder();
  before(() => {
    writeFileSync(scratch('w.bin'), bytesOf(1, 2, 3, 4));
    writeFileSync(scratch('int4.bin'), Uint8Array.of(0x21, 0x43, 9, 9, 9));
  });

  /** Saves y = x + w, where `define` gives the model its w. */
  async function save(name, define) {
    const g = new Sketch(21);
    g.output('y', 'float32', g.op('Add', [g.input('x', 'float32', [4]), 'w']));
    writeFileSync(
      scratch(name),
      await edited(g, (model, make) => ((model.irVersion = 10n), define(model, make))),
    );
    return scratch(name);
  }
  const withWeights =
    (...all) =>
    ({ graph }, make) =>
      graph.initializer.push(...all.map((each) => make('TensorProto', each)));
  const inline = { name: 'w', dataType: 1, dims: [4n], rawData: bytesOf(1, 2, 3, 4) };

  const cases = {
    'entries that are left over beside inline data': withWeights({
      ...inline,
      externalData: [{ key: 'location', value: 'gone.bin' }],
    }),
    'a missing file that nothing reads': withWeights(
      inline,
      external('gone.bin', { name: 'unread' }),
    ),
    'int4 with no length'(model, make) {
      withWeights(external('int4.bin', { name: 'q', dataType: 22 }), {
        name: 'one',
        dataType: 1,
        floatData: [1],
      })(model, make);
      model.graph.node.unshift(
        make('NodeProto', { opType: 'DequantizeLinear', input: ['q', 'one'], output: ['w'] }),
      );
    },
    'a sparse tensor'({ graph }, make) {
      const indices = { dataType: 7, dims: [4n], int64Data: [0n, 1n, 2n, 3n] };
      graph.sparseInitializer.push(
        make('SparseTensorProto', { values: external('w.bin'), indices, dims: [4n] }),
      );
    },
    'a Constant in a function'(model, make) {
      const node = [
        {
          opType: 'Constant',
          output: ['c'],
          attribute: [{ name: 'value', type: 4, t: external('w.bin') }],
        },
      ];
      model.functions.push(
        make('FunctionProto', {
          domain: 'local',
          name: 'W',
          output: ['c'],
          node,
          opsetImport: [{ version: 21n }],
        }),
      );
      model.opsetImport.push(make('OperatorSetIdProto', { domain: 'local', version: 1n }));
      model.graph.node.unshift(make('NodeProto', { domain: 'local', opType: 'W', output: ['w'] }));
    },
  };
  for (const [title, define] of Object.entries(cases)) {
    it(`are right with ${title}, and in the one file that is prepared`, async () => {
      const path = await save('model.onnx', define);
      assert.deepEqual(numbers((await runOurs(path, feeds)).y), [1, 2, 3, 4]);
      assert.deepEqual(
        numbers((await runOrt((await prepareModel(path)).model, feeds)).y),
        [1, 2, 3, 4],
      );
    });
  }

  it("may be linked only within the model's folder, or within the one that the model is linked to", async function () {
    if (process.platform === 'win32') this.skip();
    mkdirSync(scratch('snapshot'));
    symlinkSync(scratch('w.bin'), scratch('snapshot/link.bin'));
    symlinkSync(scratch(), scratch('snapshot/up'));
    for (const location of ['link.bin', 'up/w.bin']) {
      const path = await save('snapshot/copy.onnx', withWeights(external(location)));
      await assert.rejects(prepareModel(path), { code: 'INVALID_MODEL', message: /outside/ });
    }
    symlinkSync(
      await save('blob', withWeights(external('link.bin'))),
      scratch('snapshot/model.onnx'),
    );
    assert.deepEqual(
      numbers((await runOurs(scratch('snapshot/model.onnx'), feeds)).y),
      [1, 2, 3, 4],
    );
  });
});

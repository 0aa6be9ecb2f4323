const assert = require('node:assert/strict');
const { InferenceSession, prepareModel } = require('../..');
const { scratchFolder } = require('../helpers/data');
const { infoOf } = require('../helpers/detect');
const { ourSession, runOurs, Sketch } = require('../helpers/graph');
const { edited } = require('../helpers/protobuf');
const { numbers, tensor } = require('../helpers/tensors');

const PRIVATE = [
  'FirstConv',
  'BlockedConv',
  'BlockedPairConv',
  'BlockedPool',
  'BlockedDetect',
  'ByteLetterbox',
  'QuantisedConv',
  'BlockedGather',
  'BlockedMean',
  'BlockedCombine',
  'BlockedDouble',
  'ToBlocks',
  'ToPlanes',
  'SoftmaxMean',
  'SigmoidRows',
  'Unheard',
];
const refused = { code: 'UNSUPPORTED_MODEL', message: /not a released halfbox operator/ };

function modelOf(build) {
  const g = new Sketch();
  return g.output('y', 'float32', build(g, g.input('x', 'float32', [1, 3, 1, 1])));
}

describe("halfbox's operators in a file", () => {
  const scratch = scratchFolder();

  it('are refused by every route if they are private', async () => {
    for (const op of PRIVATE) {
      const bytes = await modelOf((g, x) => g.op(`halfbox.${op}`, [x, '', x])).bytes();
      for (const load of [InferenceSession.create, prepareModel, infoOf])
        await assert.rejects(load(bytes), refused);
    }
  });

  it('are found in a subgraph, and in a function that cannot be inlined', async () => {
    const branch = (g, x) =>
      g.subgraph((b) => b.output(`v${g.names.next++}`, 'float32', b.op('halfbox.ToBlocks', [x])));
    const nested = modelOf((g, x) =>
      g.op('If', [g.constant('bool', 1)], { then_branch: branch(g, x), else_branch: branch(g, x) }),
    );
    await assert.rejects(prepareModel(await nested.bytes()), refused);

    const node = [{ domain: 'halfbox', opType: 'ToBlocks', input: ['a'], output: ['b'] }];
    const caller = modelOf((g, x) => g.op('local.F', [x]));
    const declared = {
      domain: 'local',
      name: 'F',
      input: ['a'],
      output: ['b'],
      opsetImport: [{ version: 13n }],
    };
    for (const hidden of [{ node }, { attributeProto: [{ name: 'body', type: 5, g: { node } }] }]) {
      const bytes = await edited(caller, (model, make) =>
        model.functions.push(make('FunctionProto', { ...declared, ...hidden })),
      );
      await assert.rejects(prepareModel(bytes), refused);
    }
  });

  it('are refused with an attribute that they could not see', async () => {
    const alpha = { kind: 'tensor', value: { type: 1, dims: [0] } };
    const bytes = await modelOf((g, x) => g.op('halfbox.HardSigmoid', [x], { alpha })).bytes();
    await assert.rejects(ourSession(bytes), { code: 'INVALID_MODEL', message: /'alpha'/ });
  });

  it("cannot be taken out again by kernels: 'none'", async () => {
    const bytes = await modelOf((g, x) => g.op('halfbox.HardSwish', [x])).bytes();
    await assert.rejects(prepareModel(bytes, { kernels: 'none' }), { code: 'UNSUPPORTED_OPTION' });
    await (await ourSession(bytes, { kernels: 'none' })).release();
  });

  it('need not be there for a file that the runtime saved to load', async () => {
    const optimizedModelFilePath = scratch('saved.onnx');
    const x = tensor('float32', [-1, 0, 6], [1, 3, 1, 1]);
    await runOurs(
      await modelOf((g, input) => g.op('HardSwish', [input])).bytes(),
      { x },
      { optimizedModelFilePath, graphOptimizationLevel: 'disabled' },
    );
    for (const kernels of ['auto', 'all'])
      assert.equal(numbers((await runOurs(optimizedModelFilePath, { x }, { kernels })).y)[2], 6);
  });
});

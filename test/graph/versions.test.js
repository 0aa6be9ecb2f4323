const assert = require('node:assert/strict');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { runtimeLimits } = require('../../dist/runtime/limits');
const { infoOf } = require('../helpers/detect');
const { ourSession, prepared, runOrt, Sketch } = require('../helpers/graph');
const { rawHeadModel } = require('../helpers/raw-heads');
const { encodeModel } = require('../../dist/onnx/io/encode');
const { numbers, tensor } = require('../helpers/tensors');

const LIMITS = runtimeLimits();
const FEEDS = { x: tensor('float32', [-1, 2]) };

function sketch(irVersion, opset, compute = (g, x) => g.op('Relu', [g.cast(x, 'float32')])) {
  const g = new Sketch(opset);
  g.model.irVersion = irVersion;
  return g.output('y', 'float32', compute(g, g.input('x', 'float32', [2])));
}

const refuses = async (g, message) => {
  await assert.rejects(prepared(g), { code: 'UNSUPPORTED_MODEL', message });
  await assert.rejects(ourSession(await g.bytes()), { code: 'UNSUPPORTED_MODEL', message });
};

describe("versions that are newer than the runtime's", () => {
  it('knows exactly what the installed runtime loads', async () => {
    const { irVersion, opset } = LIMITS;
    assert.deepEqual((await prepared(sketch(irVersion, opset))).codes, []);
    await runOrt(await sketch(irVersion, opset).bytes(), FEEDS);
    await assert.rejects(runOrt(await sketch(irVersion + 1, opset).bytes(), FEEDS), /IR version/);
    await assert.rejects(runOrt(await sketch(irVersion, opset + 1).bytes(), FEEDS), /[Oo]pset/);
    assert.equal(runtimeLimits('2.24.0'), undefined);
  });

  it('are lowered where nothing new is used', async () => {
    for (const irVersion of [14, 15]) {
      const { model, codes } = await prepared(sketch(irVersion, 29));
      assert.deepEqual(codes.slice(0, 2), ['LOWER_IR_VERSION', 'LOWER_OPSET']);
      assert.deepEqual(numbers((await runOrt(model, FEEDS)).y), [0, 2]);
    }
    const detector = await decodeModel(await rawHeadModel('yolov8', [[9, 9, 4, 4, 1]]));
    const { changes } = await infoOf(encodeModel({ ...detector, irVersion: 14 }), {
      family: 'yolov8',
    });
    assert.equal(changes[0].code, 'LOWER_IR_VERSION');
  });

  it('name a new element type or field', async () => {
    const viaSixBits = (g, x) => g.cast(g.op('Cast', [x], { to: 27 }), 'float32');
    await refuses(sketch(14, 28, viaSixBits), /IR version 14 and uses .*FLOAT6E2M3.* Export/);
    const model = await decodeModel(await sketch(15, 17).bytes());
    model.graph.nodes[0].source.$unknown = [{ no: 99, wireType: 0, data: Uint8Array.of(1) }];
    await refuses({ bytes: () => encodeModel(model) }, /fields that halfbox does not know/);
  });

  it('name an operator, attribute or type that the older opset lacks', async () => {
    await refuses(
      sketch(8, 29, (g, x) => g.op('Log1p', [x])),
      /opset 29.*Log1p.*again with opset 2\d/,
    );
    await refuses(
      sketch(8, 28, (g, x) => g.op('SpaceToDepth', [x], { blocksize: 2, mode: 'CRD' })),
      /attribute mode/,
    );
    await refuses(
      sketch(8, 28, (g, x) => g.op('Celu', [g.cast(x, 'float16')])),
      /Celu.*type/,
    );
    await refuses(sketch(8, 99), /opset 99.*does not know/);
  });
});

// Each broken graph is refused by ONNX Runtime, and once repaired gives it the numbers of its sound twin.
const assert = require('node:assert/strict');
const { readdirSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { prepareModel } = require('../..');
const { float, makeNode } = require('../../dist/onnx/build');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { DataType } = require('../../dist/onnx/ir');
const { repairTypes } = require('../../dist/graph/passes/repair-types');
const { makeNamesUnique } = require('../../dist/onnx/unique-names');
const { needs, NODE_TESTS } = require('../helpers/data');
const { computeTypes, operatorsOf, prepared, runOrt, Sketch } = require('../helpers/graph');
const { edited } = require('../helpers/protobuf');
const { assertSameTensor, noise, numbers, converted } = require('../helpers/tensors');

/** ONNX Runtime must refuse a graph for its types, and not for a slip in the test. */
const TYPE_FAULT = /Type Error|Type parameter|TypeInferenceError/;
const DIMS = [1, 2, 5, 5];
const x = noise('float16', DIMS);

/** `build` gets the type that stands where the broken graph has fp16, and returns the output. */
async function assertRepaired(build, code, { opset = 17, output = 'float16' } = {}) {
  const make = (half, outputType) => {
    const g = new Sketch(opset);
    return g.output('y', outputType, build(g, half, g.input('x', half, DIMS)));
  };
  const broken = make('float16', output);
  await assert.rejects(
    runOrt(await broken.bytes(), { x }),
    code === 'SINK_CASTS' ? /is not a graph input/ : TYPE_FAULT,
  );
  const { model, codes } = await prepared(broken, { kernels: 'none' });
  assert.ok(codes.includes(code), codes.join());
  const { y } = await runOrt(model, { x });
  const sound = await runOrt(await make('float32', 'float32').bytes(), { x: converted(x) });
  assert.equal(y.type, output);
  assertSameTensor(y, sound.y, (value) => 4e-3 + Math.abs(value) * 2 ** -9);
  assert.deepEqual((await prepareModel(model, { kernels: 'none' })).changes, []);
  return model;
}

const branch = (g, type, build) =>
  g.subgraph((b) => b.graph.outputs.push({ name: build(b), type: DataType[type] }));
const isPositive = (g, input) =>
  g.op('Greater', [
    g.cast(g.op('ReduceMax', [input], { keepdims: 0 }), 'float32'),
    g.constant('float32', 0),
  ]);

describe('repairing types', () => {
  const wide = (g, input) => g.cast(g.op('Neg', [input]), 'float32');
  for (const [op, build] of Object.entries({
    Concat: (g, _, input) => g.op('Concat', [input, wide(g, input), input], { axis: 1 }),
    Max: (g, _, input) => g.op('Max', [wide(g, input), input]),
    Where: (g, _, input) => g.op('Where', [isPositive(g, input), input, wide(g, input)]),
    Clip: (g, _, input) => g.op('Clip', [input, g.constant('float32', -1), '']),
    PRelu: (g, _, input) => g.op('PRelu', [input, g.constant('float32', [0.3])]),
    MatMul: (g, _, input) => g.op('MatMul', [input, wide(g, input)]),
  })) {
    it(`widens a mixed ${op}`, async () => {
      const model = await assertRepaired(build, 'REPAIR_TYPES');
      assert.equal((await computeTypes(model)).at(-1), `${op} float32`);
    });
  }

  it('lets a Conv follow its weights, so one stale Cast does not widen the network', async () => {
    const model = await assertRepaired((g, half, input) => {
      const weights = g.constant(half, [1, 0.5, -1, 0.25], [2, 2, 1, 1]);
      return g.op('Relu', [g.op('Conv', [g.cast(input, 'float32'), weights])]);
    }, 'REPAIR_TYPES');
    assert.deepEqual(await operatorsOf(model), ['Conv', 'Relu']);
  });

  it('gives Resize the scale that was rounded to fp16', () =>
    assertRepaired(
      (g, half, input) => g.op('Resize', [input, '', g.constant(half, [1, 1, 1.6, 1.2])]),
      'REPAIR_TYPES',
    ));

  it('runs Range in fp32', () =>
    assertRepaired((g, half, input) => {
      const side = g.cast(g.gather(g.op('Shape', [input]), 3), half);
      return g.op('Add', [input, g.op('Range', [g.constant(half, 0), side, g.constant(half, 1)])]);
    }, 'REPAIR_TYPES'));

  it('corrects stale declarations, and casts to a declared output', async () => {
    const stale = (g, half, input) => {
      const value = g.cast(input, 'float32');
      g.graph.valueInfo.push({ name: value, type: DataType[half] });
      return g.op('Relu', [value]);
    };
    await assertRepaired(stale, 'REPAIR_DECLARATIONS');
    await assertRepaired((g, _, input) => g.op('Relu', [input]), 'REPAIR_DECLARATIONS', {
      output: 'float32',
    });
  });

  it('reconciles the branches of an If', () =>
    assertRepaired(
      (g, half, input) =>
        g.op('If', [isPositive(g, input)], {
          then_branch: branch(g, half, (b) => b.op('Neg', [input])),
          else_branch: branch(g, half, (b) => b.op('Add', [input, b.constant('float32', 1)])),
        }),
      'REPAIR_TYPES',
    ));

  it('reconciles what a Loop carries', async () => {
    for (const [declared, step] of [
      ['float32', 'float16'],
      ['float16', 'float32'],
    ]) {
      await assertRepaired((g, half, input) => {
        const or = (type) => (type === 'float16' ? half : type);
        const body = g.subgraph((b) => {
          b.input('round', 'int64', []);
          b.output('again', 'bool', b.op('Identity', [b.input('go', 'bool', [])]));
          const sum = b.op('Add', [b.input('sum', or(declared)), b.constant(or(step), 0.5)]);
          b.output('next', or(declared), sum);
        });
        return g.op('Loop', [g.int64(3), g.constant('bool', 1), input], { body });
      }, 'REPAIR_TYPES');
    }
  });

  it('casts what goes into a sequence, and what comes out of one', () =>
    assertRepaired((g, half, input) => {
      const list = g.op('SequenceInsert', [g.op('SequenceEmpty', []), input]);
      return g.op('Add', [g.op('SequenceAt', [list, g.int64(0)]), g.constant(half, 1)]);
    }, 'REPAIR_TYPES'));

  it('keeps apart values of one name in two branches', () =>
    assertRepaired((g, half, input) => {
      const named = (type, op) =>
        g.subgraph((b) => {
          b.graph.nodes.push(
            makeNode('Cast', [input], ['same'], { to: { kind: 'int', value: DataType[type] } }),
          );
          b.output(op, 'float32', b.op(op, ['same', b.constant('float32', 2)]));
        });
      const branches = { then_branch: named(half, 'Mul'), else_branch: named('float32', 'Add') };
      return g.op('If', [isPositive(g, input)], branches);
    }, 'REPAIR_TYPES'));

  it("moves a converter's Casts into the branch that they belong to", () =>
    assertRepaired((g, half, input) => {
      const inner = (b) => {
        const home = half === 'float16' ? g : b;
        return b.op('Abs', [home.cast(home.cast(b.op('Neg', [input]), 'float32'), half)]);
      };
      const branches = { then_branch: branch(g, half, inner), else_branch: branch(g, half, inner) };
      return g.op('If', [isPositive(g, input)], branches);
    }, 'SINK_CASTS'));

  describe("ONNX's own test models", () => {
    needs(NODE_TESTS);
    it('need no repair, so the rules mistake no operator', async () => {
      const names = readdirSync(NODE_TESTS);
      assert.ok(names.length > 900);
      const repaired = [];
      for (const name of names) {
        const model = await decodeModel(readFileSync(join(NODE_TESTS, name, 'model.onnx')));
        makeNamesUnique(model);
        if (repairTypes(model).length > 0) repaired.push(name);
      }
      assert.deepEqual(repaired, []);
    });
  });
});

describe('older and newer exports', () => {
  const input = converted(x);

  function batchNorm(opset, attributes, dims = [2]) {
    const g = new Sketch(opset);
    const parameters = [1, 2, 3, 4].map((seed) =>
      g.constant('float32', numbers(noise('float32', dims, seed, [0.5, 2])), dims),
    );
    const inputs = [g.input('x', 'float32', DIMS), ...parameters];
    return g.output('y', 'float32', g.op('BatchNormalization', inputs, attributes));
  }

  for (const opset of [8, 9, 10]) {
    it(`MXNet's spatial=0 is dropped at opset ${opset}`, async () => {
      const broken = batchNorm(opset, { spatial: 0 });
      await assert.rejects(
        runOrt(await broken.bytes(), { x: input }),
        opset < 9 ? /Invalid input scale/ : /Unrecognized attribute: spatial/,
      );
      const { model, codes } = await prepared(broken);
      assert.deepEqual(codes, ['DROP_SPATIAL']);
      const { y } = await runOrt(await batchNorm(opset, {}).bytes(), { x: input });
      assertSameTensor((await runOrt(model, { x: input })).y, y);
    });
  }

  it('spatial=0 stays where the parameters really are per element', async () =>
    assert.deepEqual((await prepared(batchNorm(8, { spatial: 0 }, [2, 5, 5]))).codes, []));

  it('weights that are listed as inputs become constants', async () => {
    const g = new Sketch();
    const weights = g.constant('float32', [1, 2, 3, 4], [2, 2, 1, 1]);
    g.output('y', 'float32', g.op('Conv', [g.input('x', 'float32', DIMS), weights]));
    g.input(weights, 'float32', [2, 2, 1, 1]);
    const { model, codes } = await prepared(g);
    assert.deepEqual(codes, ['FREEZE_WEIGHTS']);
    assert.equal((await decodeModel(model)).graph.inputs.length, 1);
    const { y } = await runOrt(await g.bytes(), { x: input });
    assertSameTensor((await runOrt(model, { x: input })).y, y, 1e-5);
  });

  function withFunction(innerCall) {
    const g = new Sketch();
    const once = g.op('local.Leak', [g.input('x', 'float32', DIMS)], { slope: float(0.5) });
    g.output('y', 'float32', g.op('local.Leak', [once], { slope: float(0.25) }));
    return edited(g, (model, create) => {
      const attribute = [{ name: 'alpha', refAttrName: 'slope', type: 1 }];
      const node = [
        { ...innerCall, input: ['a'], output: ['b'] },
        { opType: 'LeakyRelu', input: ['b'], output: ['c'], attribute },
      ];
      const ports = { input: ['a'], output: ['c'], attribute: ['slope'] };
      const { opsetImport } = model;
      model.functions = [
        create('FunctionProto', { domain: 'local', name: 'Leak', node, opsetImport, ...ports }),
      ];
    });
  }

  it("a model's own functions are inlined, unless they never end", async () => {
    const original = await withFunction({ opType: 'Neg' });
    const { model } = await prepareModel(original);
    assert.ok(!(await operatorsOf(model)).includes('local.Leak'));
    const { y } = await runOrt(original, { x: input });
    assertSameTensor((await runOrt(model, { x: input })).y, y);
    await assert.rejects(prepareModel(await withFunction({ domain: 'local', opType: 'Leak' })), {
      code: 'MODEL_TOO_LARGE',
    });
  });
});

const assert = require('node:assert/strict');
const fc = require('fast-check');
const { float } = require('../../dist/onnx/build');
const { Session } = require('../../dist/runtime/session');
const { toSessionSetup } = require('../../dist/runtime/settings');
const { toFeed, toTensor } = require('../../dist/runtime/tensors');
const { blockConvolutions } = require('../../dist/graph/passes/block-convolutions');
const { prune } = require('../../dist/onnx/prune');
const { operatorsOf, runOrt, Sketch } = require('../helpers/graph');
const { itOnEachSet } = require('../helpers/instruction-sets');
const { assertSameTensor, noise, numbers } = require('../helpers/tensors');

const ACTIVATIONS = {
  none: (_, x) => x,
  silu: (g, x) => g.op('Mul', [x, g.op('Sigmoid', [x])]),
  relu: (g, x) => g.op('Relu', [x]),
  leaky: (g, x) => g.op('LeakyRelu', [x], { alpha: 0.1 }),
  hardSwish: (g, x) => g.op('HardSwish', [x]),
  gated: (g, x) => g.op('Mul', [g.op('HardSigmoid', [x], { alpha: float(1 / 6) }), x]),
};

/** A value is [name, channels]. */
function network(type, build) {
  const g = new Sketch();
  const conv = (
    [x, inputs],
    outputs,
    { kernelSize = 3, stride = 1, activation = 'silu', group = 1 } = {},
  ) => {
    const dims = [outputs, inputs / group, kernelSize, kernelSize];
    const reach = 2 / Math.sqrt(dims[1] * kernelSize * kernelSize);
    const constant = (shape) =>
      g.constant(type, numbers(noise('float16', shape, g.names.next, [-reach, reach])), shape);
    const attributes = {
      group,
      strides: [stride, stride],
      pads: Array(4).fill((kernelSize - 1) >> 1),
    };
    return [
      ACTIVATIONS[activation](
        g,
        g.op('Conv', [x, constant(dims), constant([outputs])], attributes),
      ),
      outputs,
    ];
  };
  return g.output('y', type, build(g, conv, [g.input('x', type), 3])[0]);
}

async function compare(g, x, tolerance) {
  const { y } = await runOrt(await g.bytes(), { x });
  const changes = blockConvolutions(g.model);
  prune(g.model);
  g.model.opsets.set('halfbox', 1);
  // These operators are private, so the graph goes straight to the runtime, as a Detector's does.
  const session = await Session.load(
    { bytes: await g.bytes() },
    toSessionSetup({ intraOpNumThreads: 2 }, 'detector'),
  );
  const { outputs } = await session.run([toFeed('x', x)], ['y']).finally(() => session.release());
  assertSameTensor(toTensor(outputs[0]), y, tolerance);
  return changes.length > 0 ? operatorsOf(await g.bytes()) : undefined;
}

const concat = (g, parts) => [
  g.op(
    'Concat',
    parts.map(([x]) => x),
    { axis: 1 },
  ),
  parts.reduce((sum, [, n]) => sum + n, 0),
];

function yolo(g, conv, image) {
  const stem = conv(image, 16, { kernelSize: 6, stride: 2 });
  const [kept, passed] = g
    .multi('Split', [conv(stem, 32, { stride: 2 })[0]], 2, { axis: 1 })
    .map((x) => [x, 16]);
  const sum = [g.op('Add', [passed[0], conv(conv(passed, 8), 16)[0]]), 16];
  const pooled = [g.op('MaxPool', [sum[0]], { kernel_shape: [5, 5], pads: [2, 2, 2, 2] }), 16];
  const [joined] = conv(concat(g, [kept, passed, sum, pooled]), 24, { kernelSize: 1 });
  const nearest = { coordinate_transformation_mode: 'asymmetric', nearest_mode: 'floor' };
  const doubled = [g.op('Resize', [joined, '', g.constant('float32', [1, 1, 2, 2])], nearest), 24];
  return conv(concat(g, [doubled, stem]), 21, { activation: 'none' });
}

describe('blocked convolutions', () => {
  itOnEachSet(
    "give a YOLO-like network ONNX Runtime's numbers, with nothing copied between them",
    async () => {
      for (const [type, tolerance] of [
        ['float32', 2e-5],
        ['float16', 4e-3],
      ]) {
        const operators = await compare(
          network(type, yolo),
          noise(type, [2, 3, 28, 44]),
          tolerance,
        );
        assert.ok(
          operators.every((op) => op.startsWith('halfbox.')),
          operators.join(),
        );
        assert.equal(operators.filter((op) => /To(Planes|Blocks)/.test(op)).length, 1);
      }
    },
  );

  itOnEachSet("give random networks ONNX Runtime's numbers", async () => {
    const step = fc.record({
      kind: fc.constantFrom(
        'conv',
        'conv',
        'conv',
        'depthwise',
        'join',
        'add',
        'slice',
        'global',
        'other',
      ),
      channels: fc.constantFrom(5, 16, 24, 32, 80),
      kernelSize: fc.constantFrom(1, 3, 3, 5),
      stride: fc.constantFrom(1, 1, 1, 2),
      activation: fc.constantFrom(...Object.keys(ACTIVATIONS)),
    });
    const apply =
      (g, conv) =>
      (value, { kind, channels, ...options }) => {
        const [x, count] = value;
        const beside = (outputs, from = value) => conv(from, outputs, { ...options, stride: 1 });
        if (kind === 'conv') return conv(value, channels, options);
        if (kind === 'depthwise') return conv(value, count, { ...options, group: count });
        if (kind === 'join') return concat(g, [beside(channels), value]);
        if (kind === 'add')
          return [ACTIVATIONS[options.activation](g, g.op('Add', [beside(count)[0], x])), count];
        if (kind === 'slice')
          return count > channels ? [g.slice(x, channels, 999, 1), count - channels] : value;
        if (kind === 'other') return [g.op('Tanh', [x]), count];
        return [g.op('Add', [beside(count, [g.op('GlobalAveragePool', [x]), count])[0], x]), count];
      };
    let blocked = 0;
    const side = fc.integer({ min: 1, max: 21 });
    const property = async (steps, height, width) => {
      const g = network('float32', (s, conv, image) => {
        // Enough 3 × 3 layers for the pass to find it worth while.
        const start = [...Array(8)].reduce(
          (value) => conv(value, 16, { activation: 'leaky' }),
          image,
        );
        return conv(steps.reduce(apply(s, conv), start), 7);
      });
      if (await compare(g, noise('float32', [1, 3, height, width]), 1e-4)) blocked++;
    };
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 5 }), side, side, property),
      { numRuns: 40 },
    );
    assert.ok(blocked > 25);
  });

  it('leave a network without 3 × 3 layers to the runtime', async () => {
    const g = network('float32', (_, conv, image) =>
      conv(conv(conv(image, 16, { stride: 2 }), 16, { group: 16 }), 8, { kernelSize: 1 }),
    );
    assert.equal(await compare(g, noise('float32', [1, 3, 8, 8]), 1e-6), undefined);
  });
});

const assert = require('node:assert/strict');
const fc = require('fast-check');
const { Session } = require('../../dist/runtime/session');
const { toSessionSetup } = require('../../dist/runtime/settings');
const { toFeed, toTensor } = require('../../dist/runtime/tensors');
const { blockConvolutions } = require('../../dist/graph/passes/block-convolutions');
const { prune } = require('../../dist/onnx/prune');
const { operatorsOf, runOrt } = require('../helpers/graph');
const { itOnEachSet } = require('../helpers/instruction-sets');
const { ACTIVATIONS, network } = require('../helpers/networks');
const { assertSameTensor, converted, noise, numbers } = require('../helpers/tensors');

/** Checks the numbers against ONNX Runtime's, and gives the operators that are left. */
async function compare(g, x, tolerance, inFp32 = g) {
  // On ARM the runtime would add a half network's products up in fp16, and so be the less exact.
  const { y } = await runOrt(await inFp32.bytes(), { x: converted(x) });
  blockConvolutions(g.model, { provider: { fastInt16: true } });
  prune(g.model);
  g.model.opsets.set('halfbox', 1);
  // These operators are private, so the graph goes straight to the runtime, as a Detector's does.
  const session = await Session.load(
    { bytes: await g.bytes() },
    toSessionSetup({ intraOpNumThreads: 2 }, 'detector'),
  );
  const { outputs } = await session.run([toFeed('x', x)], ['y']).finally(() => session.release());
  // The steps between halves grow with their size.
  const scale =
    x.type === 'float16'
      ? numbers(y).reduce((most, value) => Math.max(most, Math.abs(value)), 0)
      : 1;
  assertSameTensor(toTensor(outputs[0]), y, tolerance * scale);
  return (await operatorsOf(await g.bytes())).filter((op) => op !== 'Constant');
}

/** In both precisions. Nothing but the result may be converted from blocks. */
async function assertAllBlocked(build, dims = [2, 3, 28, 44], declared = undefined) {
  let operators;
  for (const [type, tolerance] of [
    ['float32', 2e-5],
    ['float16', 2e-3],
  ]) {
    const [g, inFp32] = [type, 'float32'].map((each) => network(each, build, declared));
    operators = await compare(g, noise(type, dims), tolerance, inFp32);
    const copies = operators.filter((op) => !/^halfbox\.(First|Blocked)/.test(op));
    assert.deepEqual(copies, ['halfbox.ToPlanes']);
  }
  return operators;
}

const NEAREST = { coordinate_transformation_mode: 'asymmetric', nearest_mode: 'floor' };

function yolo(n, image) {
  const { g } = n;
  const stem = n.conv(image, 16, { kernelSize: 6, stride: 2 });
  const [kept, passed] = g
    .multi('Split', [n.conv(stem, 32, { stride: 2 })[0]], 2, { axis: 1 })
    .map((x) => [x, 16]);
  const sum = n.op('Add', [passed, n.conv(n.conv(passed, 8), 16)]);
  const pooled = n.op('MaxPool', [sum], { kernel_shape: [5, 5], pads: [2, 2, 2, 2] });
  const wide = n.conv(n.conv(n.concat([kept, passed, sum, pooled]), 64, { kernelSize: 1 }), 64);
  const joined = n.conv(wide, 24, { kernelSize: 1 });
  const doubled = n.op('Resize', [joined, [''], [g.constant('float32', [1, 1, 2, 2])]], NEAREST);
  return n.conv(n.concat([doubled, stem]), 21, { activation: 'none' });
}

function mobile(n, image) {
  const normalised = (value, outputs, { activation, ...options }) =>
    n.activate(n.normalise(n.conv(value, outputs, { ...options, activation: 'none' })), activation);
  const stem = normalised(image, 24, { stride: 2, activation: 'hardSwish' });
  const expanded = normalised(stem, 72, { kernelSize: 1, activation: 'relu6' });
  const filtered = normalised(expanded, 72, { kernelSize: 5, group: 72, activation: 'relu' });
  const projected = normalised(n.excite(filtered), 24, { kernelSize: 1, activation: 'none' });
  return n.activate(n.op('Add', [stem, projected]), 'relu');
}

function focus(n, [x], order) {
  const every = (from, start, axis) =>
    n.g.op('Slice', [
      from,
      ...[start, 2 ** 31, axis, 2].map((value) => n.g.constant('int64', [value])),
    ]);
  return n.concat(order.map(([down, across]) => [every(every(x, down, 2), across, 3), 3]));
}

const STEPS = {
  conv: (n, value, { channels, ...options }) => n.conv(value, channels, options),
  depthwise: (n, value, options) => n.conv(value, value[1], { ...options, group: value[1] }),
  grouped(n, value, { channels, ...options }) {
    const group = [4, 5, 2, 1].find((count) => value[1] % count === 0);
    return n.conv(value, channels * group, { ...options, group });
  },
  join: (n, value, { channels, ...options }) =>
    n.concat([n.conv(value, channels, { ...options, stride: 1 }), value]),
  add: (n, value, options) =>
    n.activate(
      n.op('Add', [n.conv(value, value[1], { ...options, stride: 1 }), value]),
      options.activation,
    ),
  slice: (n, [x, count], { channels }) =>
    count > channels ? [n.g.slice(x, channels, 999, 1), count - channels] : [x, count],
  global: (n, value) => n.op('Add', [n.op('GlobalAveragePool', [value]), value]),
  excite: (n, value) => n.excite(value),
  normalise: (n, value, { activation }) => n.activate(n.normalise(value), activation),
  activate: (n, value, { activation }) => n.activate(value, activation),
  arithmetic(n, value, { stride, kernelSize, channels }) {
    const op = channels < 20 ? 'Sub' : channels < 30 ? 'Mul' : 'Div';
    const constant = [n.constant(stride === 1 ? [value[1], 1, 1] : [], [0.5, 2]), value[1]];
    return n.op(op, kernelSize === 1 && op !== 'Div' ? [constant, value] : [value, constant]);
  },
  pool: (n, value, { stride, kernelSize, channels, dilation }) =>
    n.op(channels < 20 ? 'MaxPool' : 'AveragePool', [value], {
      kernel_shape: [kernelSize, kernelSize],
      strides: [stride, stride],
      pads: Array(4).fill(kernelSize >> 1),
      ceil_mode: dilation - 1,
    }),
  other: (n, value) => n.op('Tanh', [value]),
};

describe('blocked convolutions', () => {
  itOnEachSet("give a YOLO-like network ONNX Runtime's numbers, with nothing copied", () =>
    assertAllBlocked(yolo),
  );

  itOnEachSet('fuse the normalisation, activations and sums of a mobile network', async () => {
    assert.equal((await assertAllBlocked(mobile)).length, 9);
  });

  itOnEachSet(
    'pair a pointwise and a depthwise layer, where large features pass between them',
    async () => {
      const pairs = async (build, { type = 'float32', side = 96 } = {}) => {
        const dims = [2, 3, side, side];
        const [g, inFp32] = [type, 'float32'].map((each) =>
          network(each, (n, image) => build(n, n.conv(image, 8)), dims),
        );
        const operators = await compare(
          g,
          noise(type, dims),
          type === 'float32' ? 2e-5 : 2e-3,
          inFp32,
        );
        return operators.filter((op) => op === 'halfbox.BlockedPairConv').length;
      };
      const expand = (n, value) => n.conv(value, 40, { kernelSize: 1, activation: 'leaky' });
      const filter = (n, value, options) =>
        n.conv(value, value[1], { group: value[1], activation: 'relu6', ...options });
      const plain = (n, value) => filter(n, expand(n, value));
      const twice = (n, value) =>
        filter(n, expand(n, n.concat([plain(n, value), value])), { stride: 2, kernelSize: 5 });
      assert.equal(await pairs(twice), 2);
      assert.equal(await pairs(plain, { side: 32 }), 0);
      assert.equal(await pairs(plain, { type: 'float16' }), 0);
      for (const use of [
        (n, wide) => n.concat([filter(n, wide), wide]),
        (n, wide, value) => n.op('Add', [n.conv(value, 40), filter(n, wide)]),
        (n, [wide]) => filter(n, [n.g.slice(wide, 0, 32, 1), 32]),
      ])
        assert.equal(await pairs((n, value) => use(n, expand(n, value), value)), 0);
    },
  );

  it('take a Focus layer in any order as one convolution of the image', async () => {
    for (const order of [
      [
        [0, 0],
        [1, 0],
        [0, 1],
        [1, 1],
      ],
      [
        [1, 1],
        [0, 1],
        [0, 0],
        [1, 0],
      ],
    ]) {
      const operators = await assertAllBlocked((n, image) => n.conv(focus(n, image, order), 16));
      assert.deepEqual(operators, ['halfbox.FirstConv', 'halfbox.ToPlanes']);
    }
    const repeats = (n, image) =>
      n.conv(
        focus(n, image, [
          [0, 0],
          [0, 0],
          [0, 1],
          [1, 1],
        ]),
        16,
      );
    const operators = await compare(
      network('float32', repeats),
      noise('float32', [1, 3, 8, 8]),
      2e-5,
    );
    assert.ok(operators.includes('Slice'));
  });

  it("take TensorFlow's kinds of padding", async () => {
    const padded = (n, value) =>
      n.op('Pad', [value, [n.g.constant('int64', [0, 0, 0, 0, 0, 0, 1, 1])]]);
    const strided = (n, value, padding) => n.conv(value, 16, { stride: 2, padding });
    const build = (n, image) =>
      ['SAME_UPPER', 'SAME_LOWER', 'SAME_UPPER', 'VALID'].reduce(
        (value, auto_pad) => strided(n, value, { auto_pad }),
        strided(n, padded(n, strided(n, image, { pads: [0, 0, 1, 1] })), {}),
      );
    await assertAllBlocked(build, [1, 3, 80, 80], [1, 3, 80, 80]);
  });

  itOnEachSet('shuffle channels in one copy, however the export spells it', async () => {
    const reshape = (n, value, dims) => n.op('Reshape', [value, [n.g.constant('int64', dims)]]);
    const interleaved = (n, value) => {
      const turned = n.op('Transpose', [reshape(n, value, [1, 2, 24, 5, 7])], {
        perm: [0, 2, 1, 3, 4],
      });
      return n.g.multi('Split', [reshape(n, turned, [1, -1, 5, 7])[0]], 2, { axis: 1 });
    };
    const picked = (n, value) => {
      const turned = n.op('Transpose', [reshape(n, value, [24, 2, 35])], { perm: [1, 0, 2] });
      const [both] = reshape(n, turned, [2, -1, 24, 5, 7]);
      return [0, 1].map((half) => n.g.op('Gather', [both, n.g.constant('int64', [half], [])]));
    };
    const build = (n, image) =>
      [interleaved, picked, interleaved].reduce(
        (value, halvesOf) => {
          const [kept, passed] = halvesOf(n, value).map((x) => [x, 24]);
          return n.concat([kept, n.conv(passed, 24)]);
        },
        n.conv(image, 48),
      );
    await assertAllBlocked(build, [1, 3, 5, 7], [1, 3, 5, 7]);
  });

  it('take no transposition of pixels for a shuffle', async () => {
    const build = (n, image) =>
      n.conv(n.op('Transpose', [n.conv(image, 6)], { perm: [0, 1, 3, 2] }), 4);
    const dims = [1, 3, 6, 6];
    assert.ok(
      (await compare(network('float32', build, dims), noise('float32', dims), 2e-5)).includes(
        'Transpose',
      ),
    );
  });

  it('read a shape without converting its value', async () => {
    const build = (n, image) => {
      const large = n.conv(image, 20);
      const sizes = [n.g.op('Shape', [large[0]])];
      const small = n.conv(large, 20, { stride: 2 });
      return n.op('Add', [n.op('Resize', [small, [''], [''], sizes], NEAREST), large]);
    };
    await assertAllBlocked(build, [1, 3, 8, 12], [1, 3, 8, 12]);
    // With other sides the Resize may not double them, so it stays.
    const operators = await compare(
      network('float32', build),
      noise('float32', [2, 3, 7, 12]),
      2e-5,
    );
    assert.ok(operators.includes('Resize'));
  });

  itOnEachSet("give random networks ONNX Runtime's numbers", async () => {
    const step = fc.record({
      kind: fc.constantFrom('conv', 'conv', ...Object.keys(STEPS)),
      channels: fc.constantFrom(5, 16, 24, 32),
      kernelSize: fc.constantFrom(1, 3, 3, 5),
      stride: fc.constantFrom(1, 1, 1, 2),
      dilation: fc.constantFrom(1, 1, 2),
      activation: fc.constantFrom('none', ...Object.keys(ACTIVATIONS)),
    });
    const side = fc.integer({ min: 1, max: 21 });
    const property = async (steps, height, width, isDeclared) => {
      const dims = [1, 3, height, width];
      const build = (n, image) =>
        n.conv(
          steps.reduce(
            (value, { kind, ...options }) => STEPS[kind](n, value, options),
            n.conv(image, 20),
          ),
          7,
        );
      const g = network('float32', build, isDeclared ? dims : undefined);
      assert.ok(!(await compare(g, noise('float32', dims), 1e-4)).includes('Conv'));
    };
    const steps = fc.array(step, { minLength: 2, maxLength: 6 });
    await fc.assert(fc.asyncProperty(steps, side, side, fc.boolean(), property), {
      numRuns: 40,
    });
  });

  it('runs a ConvTranspose whose windows do not overlap, and leaves any other', async () => {
    const enlarging = (outputs, side, hasBias) => (n, image) => {
      const [x, inputs] = n.conv(image, 19, { stride: 2 });
      const weights = n.constant([inputs, outputs, side, side], [-0.3, 0.3]);
      const bias = hasBias ? [n.constant([outputs], [-1, 1])] : [];
      const y = n.g.op('ConvTranspose', [x, weights, ...bias], { strides: [2, 2] });
      return n.conv([y, outputs], 5);
    };
    await assertAllBlocked(enlarging(32, 2, true));
    await assertAllBlocked(enlarging(21, 2, false));
    const x = noise('float32', [1, 3, 8, 8]);
    const left = await compare(network('float32', enlarging(4, 3, true)), x, 2e-5);
    assert.ok(left.includes('ConvTranspose'));
  });
});

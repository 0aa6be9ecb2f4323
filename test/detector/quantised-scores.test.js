const assert = require('node:assert/strict');
const { DataType } = require('../../dist/onnx/ir');
const { asExpected, assertMatches, iou } = require('../helpers/boxes');
const { modelPath, photoPath } = require('../helpers/corpus');
const { CORPUS, needs } = require('../helpers/data');
const { infoOf, withDetector } = require('../helpers/detect');
const { prepared, runOrt, Sketch } = require('../helpers/graph');
const { blank, brief } = require('../helpers/raw-heads');
const { noise, numbers } = require('../helpers/tensors');

/** A scale and a zero point that stands for the type's lowest value. */
function steps(g, scale, type = 'uint8') {
  const bytes = Uint8Array.of(type === 'int8' ? 128 : 0);
  const zeroPoint = `zero${g.names.next++}`;
  g.graph.initializers.set(zeroPoint, { type: DataType[type], dims: [], bytes });
  return [g.constant('float32', scale), zeroPoint];
}

const quantise = (g, value, step) => g.op('QuantizeLinear', [value, ...step]);
const round = (g, value, step) => g.op('DequantizeLinear', [quantise(g, value, step), ...step]);

/** One proposal, whose box is in eighths, and whose logit gives a score of 0.88. */
function head(join, opset) {
  const g = new Sketch(opset);
  const mean = g.op('ReduceMean', [g.input('images', 'float32', [1, 3, 64, 64])], { keepdims: 0 });
  const zero = g.op('Mul', [mean, g.constant('float32', 0)]);
  const computed = (values) =>
    g.op('Add', [g.constant('float32', values, [1, values.length, 1]), zero]);
  const joined = join(g, computed([4, 4, 2, 1]), g.constant('float32', 8), computed([2]));
  return g.output('output0', 'float32', joined, [1, 5, 1]);
}

const inPairs = (scale, type) => (g, boxes, stride, logits) => {
  const step = steps(g, scale, type);
  const scores = round(g, g.op('Sigmoid', [logits]), steps(g, 0.004, type));
  const joined = g.op('Concat', [round(g, g.op('Mul', [boxes, stride]), step), scores], {
    axis: 1,
  });
  return round(g, joined, step);
};

const inOperators = (type) => (g, boxes, stride, logits) => {
  const [coarse, whole, fine] = [2.5, 1, 0.004].map((scale) => steps(g, scale, type));
  const fused = (op, inputs, attributes) => {
    const output = g.op(op, inputs, attributes);
    g.graph.nodes.at(-1).domain = 'com.microsoft';
    g.model.opsets.set('com.microsoft', 1);
    return output;
  };
  const given = (value) => [quantise(g, value, whole), ...whole];
  const scaled = fused('QLinearMul', [...given(boxes), ...given(stride), ...coarse]);
  const scores = fused('QLinearSigmoid', [...given(logits), ...fine]);
  const joined = fused('QLinearConcat', [...coarse, scaled, ...coarse, scores, ...fine], {
    axis: 1,
  });
  return g.op('DequantizeLinear', [g.op('Reshape', [joined, g.int64([1, 5, 1])]), ...coarse]);
};

const DESCRIBED = { family: { head: { layout: 'columns' } } };

const run = (model, options, image = blank()) =>
  withDetector(model, options, async (detector) => ({
    codes: (await detector.ready).changes.map(({ code }) => code),
    ...(await detector.detect(image)),
  }));

describe('quantised models', () => {
  for (const type of ['uint8', 'int8']) {
    it(`are read ahead of ${type} steps that are too coarse for a score`, async () => {
      for (const join of [inPairs(2.5, type), inOperators(type)]) {
        const { codes, detections } = await run(head(join, 13).bytes(), DESCRIBED);
        assert.deepEqual(codes, ['SKIP_ROUNDING']);
        assert.deepEqual(detections.map(brief), [['0', 0.88, 24, 28, 40, 36]]);
      }
    });
  }

  it('stay as they are with fine steps, and outside a detector', async () => {
    assert.deepEqual((await run(head(inPairs(0.02)).bytes(), DESCRIBED)).codes, []);
    assert.deepEqual((await prepared(head(inPairs(2.5)))).codes, []);
  });

  it('are refused where the scores never exist in a finer form', async () => {
    const model = head((g, boxes, _, logits) => {
      const [whole, coarse] = [steps(g, 1), steps(g, 2.5)];
      const joined = quantise(g, g.op('Concat', [boxes, logits], { axis: 1 }), whole);
      const weights = g.constant('uint8', [1], [1, 1]);
      const product = g.op('QLinearMatMul', [joined, ...whole, weights, ...whole, ...coarse]);
      return g.op('DequantizeLinear', [product, ...coarse]);
    });
    await assert.rejects(infoOf(model.bytes()), {
      code: 'UNSUPPORTED_MODEL',
      message: /steps of 2\.5.*QLinearMatMul.*Quantise the model again/,
    });
  });

  it('load with int8 ahead of a MaxPool at opset 21, and give the same', async () => {
    const pooled = (opset) => {
      const g = new Sketch(opset);
      const pool = (value) => g.op('MaxPool', [value], { kernel_shape: [2, 2] });
      const rounded = round(g, g.input('x', 'float32', [1, 1, 4, 4]), steps(g, 0.1, 'int8'));
      return g.output('y', 'float32', g.op('Neg', [pool(pool(rounded))]));
    };
    const feeds = { x: noise('float32', [1, 1, 4, 4]) };
    const { model, codes } = await prepared(pooled(21));
    assert.deepEqual(codes, ['REPAIR_QUANTISATION']);
    const expected = await runOrt(await pooled(19).bytes(), feeds);
    assert.deepEqual(numbers((await runOrt(model, feeds)).y), numbers(expected.y));
  });

  describe('from the corpus', () => {
    needs(CORPUS);
    it("keeps every rounding of ONNX Runtime's file", async () => {
      const { changes } = await infoOf(modelPath('yolov8n-int8-ort'), { kernels: 'none' });
      assert.deepEqual(changes, []);
    });

    it("finds the original's boxes with NNCF's file", async () => {
      const find = async (name) =>
        (await run(modelPath(name), {}, photoPath('bus.jpg'))).detections;
      const expected = asExpected(await find('yolov8n'));
      const eightBits = { score: 0.1, sameBox: (a, b) => iou(a, b) >= 0.9, margin: 0.1 };
      assertMatches(await find('yolov8n-int8-nncf'), expected, 0.25, eightBits, 'bus.jpg');
    });
  });
});

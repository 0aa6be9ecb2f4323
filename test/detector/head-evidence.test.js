// However a YOLO's output is wrapped, its boxes are right or the model is refused.
const assert = require('node:assert/strict');
const { objectionToHead } = require('../../dist/families/decoded');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { Scope } = require('../../dist/onnx/scope');
const { infoOf } = require('../helpers/detect');
const wrap = require('../helpers/wrap');
const { HEIGHT, WIDTH, yolov6, yolov7, yolov8, yolox } = require('../helpers/yolo-heads');

const { assertSameBoxes, outcomeOf, scaleValues, toCorners, transposed, wrapped } = wrap;
const unknown = { code: 'UNKNOWN_FAMILY' };

for (const [family, model, axis, values] of [
  ['yolov5', yolov7, 2, 8],
  ['yolov6', yolov6, 2, 8],
  ['yolov8', yolov8, 1, 7],
  ['yolox', yolox, 2, 8],
]) {
  const scaled = (x, y) => (g, head) => scaleValues(g, head, axis, values, [x, y, x, y]);
  const reordered = (order) => (g, head) => g.gather(head, order.slice(0, values), axis);

  describe(`a head of ${family}`, () => {
    it('is read transposed, as corners, and divided by the size of the input', async () => {
      const plain = await outcomeOf(model());
      assert.equal(plain.family, family);
      const wrappings = {
        transposed,
        corners: (g, head) => toCorners(g, head, axis),
        shares: scaled(1 / WIDTH, 1 / HEIGHT),
        longerSide: scaled(1 / WIDTH, 1 / WIDTH),
      };
      for (const [name, after] of Object.entries(wrappings))
        assertSameBoxes(await outcomeOf(wrapped(model(), { after })), plain, name);
    });

    it('is read with a class masked, and behind a stretch to its own size', async () => {
      const first = values - 3;
      const masked = (g, head) => scaleValues(g, head, axis, values, [...Array(first).fill(1), 0]);
      assertSameBoxes(
        await outcomeOf(wrapped(model(), { after: masked }), { multiLabel: true }),
        await outcomeOf(model(), { multiLabel: true, classes: [1, 2] }),
      );
      const edit = (g) => g.input(g.graph.inputs.pop().name, 'float32', [1, 3, 100, 150]);
      const before = (g, x) => g.op('Resize', [x, '', '', g.int64([1, 3, HEIGHT, WIDTH])]);
      const after = scaled(150 / WIDTH, 100 / HEIGHT);
      assert.equal((await infoOf(wrapped(model(), { edit, before, after }))).family, family);
    });

    it('is refused, even by name, in other units, in another order or with logits', async () => {
      const edit = ({ graph }) => {
        for (const node of graph.nodes) if (node.op === 'Sigmoid') node.op = 'Identity';
      };
      for (const wrapping of [
        { after: scaled(2, 2) },
        { after: reordered([1, 0, 3, 2, 4, 5, 6, 7]) },
        { after: reordered([4, 5, 6, 0, 1, 2, 3, 7]) },
        { after: (g, head) => g.op('Sigmoid', [head]) },
        { edit },
      ]) {
        for (const options of [{}, { family }])
          await assert.rejects(infoOf(wrapped(model(), wrapping), options), unknown);
      }
    });
  });
}

describe('heads of the same shape', () => {
  it("keeps YOLOv6's apart from YOLOX's, and still reads it as yolov5 by name", async () => {
    await assert.rejects(infoOf(yolov6(), { family: 'yolox' }), unknown);
    await assert.rejects(infoOf(yolox(), { family: 'yolov6' }), unknown);
    const options = { scoreThreshold: 0.5 };
    assertSameBoxes(
      await outcomeOf(yolov6(), { ...options, family: 'yolov5' }),
      await outcomeOf(yolov6(), options),
    );
  });

  it("gives YOLOX's boxes whether or not the graph decodes them", async () =>
    assertSameBoxes(await outcomeOf(yolox({ decodes: false })), await outcomeOf(yolox())));

  it('refuses an objectness that follows the classes', async () => {
    const after = (g, head) => g.gather(head, [0, 1, 2, 3, 5, 6, 7, 4], 2);
    for (const model of [yolov7, yolox])
      await assert.rejects(infoOf(wrapped(model(), { after })), unknown);
  });

  it('reads scores of unusual layers by name alone, with a warning', async () => {
    const after = (g, head) => {
      const last = g.slice(head, 7, 8, 2);
      const mean = g.op('Mul', [g.op('Add', [last, last]), g.constant('float32', 0.5)]);
      return g.op('Concat', [g.slice(head, 0, 7, 2), mean], { axis: 2 });
    };
    for (const [family, model] of Object.entries({ yolov5: yolov7, yolox })) {
      const unusual = wrapped(model(), { after });
      await assert.rejects(infoOf(unusual), { ...unknown, message: /No built-in family fits/ });
      const named = await outcomeOf(unusual, { family });
      assertSameBoxes(named, await outcomeOf(model()), family);
      assert.match(named.warnings[0], /does not look like an objectness/);
    }
  });

  it('reads class scores from a softmax', async () => {
    const edit = ({ graph }) => {
      const attributes = new Map([['axis', { kind: 'int', value: 1 }]]);
      Object.assign(
        graph.nodes.findLast(({ op }) => op === 'Sigmoid'),
        { op: 'Softmax', attributes },
      );
    };
    const model = wrapped(yolov8(), { edit });
    const family = { head: { layout: 'columns' }, defaults: { iouThreshold: 0.7 } };
    assertSameBoxes(
      await outcomeOf(model, { family: 'yolov8' }),
      await outcomeOf(model, { family }),
    );
  });

  it("reads the main one of YOLOv9's two heads, and says so", async () => {
    const dual = await outcomeOf(yolov8({ auxiliary: true }));
    assertSameBoxes(dual, await outcomeOf(yolov8()));
    assert.match(dual.warnings[0], /two heads.*main/);
  });

  it('says what speaks against a head', async () => {
    const after = (g, head) => scaleValues(g, head, 1, 7, [3, 3, 3, 3]);
    const scope = new Scope(await decodeModel(await wrapped(yolov8(), { after })));
    const inputSize = { width: WIDTH, height: HEIGHT };
    assert.match(objectionToHead({ scope, inputSize }), /in pixels or from 0 to 1/);
  });
});

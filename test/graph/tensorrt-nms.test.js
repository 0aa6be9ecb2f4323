const assert = require('node:assert/strict');
const { float } = require('../../dist/onnx/build');
const { operatorsOf, prepared, runOrt, runOurs, Sketch } = require('../helpers/graph');
const { assertClose, halfRounding, noise, numbers, tensor } = require('../helpers/tensors');
const { decode, endInEfficientNms, selectLikePlugin } = require('../helpers/tensorrt');

const [BATCH, PROPOSALS, CLASSES] = [3, 40, 3];
const sigmoid = (x) => 1 / (1 + Math.exp(-x));
const rowsOf = (values, length) =>
  Array.from({ length: values.length / length }, (_, i) =>
    values.slice(i * length, (i + 1) * length),
  );

/** The last image has nothing in it. */
function makeFeeds(type, { perClass, hasAnchors, logits, range = [0, 12] }) {
  // No two scores of an image tie, even in fp16.
  const shares = Array.from(
    { length: BATCH * PROPOSALS * CLASSES },
    (_, i) => ((i * 47) % 128) / 128,
  );
  const scores = shares.map((share) => (logits ? 4 * share - 3 : share));
  scores.fill(logits ? -9 : 0, (BATCH - 1) * PROPOSALS * CLASSES);
  const boxDims = [BATCH, PROPOSALS, ...(perClass ? [perClass] : []), 4];
  return {
    boxes: noise(type, boxDims, 1, hasAnchors ? [-0.5, 0.5] : range),
    scores: tensor(type, scores, [BATCH, PROPOSALS, CLASSES]),
    ...(hasAnchors && { anchors: noise(type, [1, PROPOSALS, 4], 3, range) }),
  };
}

function expectedDetections(feeds, rules) {
  const [boxes, anchors] = [feeds.boxes, feeds.anchors].map((t) => t && rowsOf(numbers(t), 4));
  const scores = rowsOf(numbers(feeds.scores).map(rules.logits ? sigmoid : Number), CLASSES);
  const each = rules.perClass ?? 1;
  return rowsOf(scores, PROPOSALS).map((rows, image) => {
    const boxOf = (proposal, classId) =>
      decode(
        boxes[(image * PROPOSALS + proposal) * each + (classId % each)],
        anchors?.[proposal],
        rules.centres,
      );
    return selectLikePlugin(boxOf, rows, rules);
  });
}

const padded = (images, { limit }, read, padding) =>
  images.flatMap((found) =>
    Array.from({ length: limit }, (_, i) => (found[i] ? read(found[i]) : padding)).flat(),
  );

function fourOutputs(images, rules, type, [idType, idPadding], countDims = [BATCH, 1]) {
  const clip = (edge) => (rules.clips ? Math.min(1, Math.max(0, edge)) : edge);
  return [
    ['int32', countDims, images.map(({ length }) => length)],
    [
      type,
      [BATCH, rules.limit, 4],
      padded(images, rules, ({ box }) => box.map(clip), [0, 0, 0, 0]),
    ],
    [type, [BATCH, rules.limit], padded(images, rules, ({ value }) => value, 0)],
    [idType, [BATCH, rules.limit], padded(images, rules, ({ classId }) => classId, idPadding)],
  ];
}

const efficient = (rules) => ({
  op: 'TRT.EfficientNMS_TRT',
  rules: { reaches: true, ...rules },
  attributes: (r) => ({
    score_threshold: r.score,
    iou_threshold: r.iou,
    max_output_boxes: r.limit,
    background_class: [r.background ?? -1],
    box_coding: Number(!!r.centres),
    score_activation: Number(!!r.logits),
    class_agnostic: Number(!!r.agnostic),
  }),
  outputs: (images, r, type) => fourOutputs(images, r, type, ['int32', 0]),
});

const batched = (op, rules, countDims) => ({
  op,
  rules: { perClass: 1, topK: 1000, ...rules },
  attributes: (r) => ({
    shareLocation: Number(r.perClass === 1),
    backgroundLabelId: r.background ?? -1,
    numClasses: CLASSES,
    topK: r.topK,
    keepTopK: r.limit,
    scoreThreshold: r.score,
    iouThreshold: r.iou,
    ...(r.edge && { isNormalized: 0, clipBoxes: 0 }),
  }),
  outputs: (images, r, type) => fourOutputs(images, r, type, [type, -1], countDims),
});

const CASES = {
  'EfficientNMS with corners': efficient({}),
  'EfficientNMS with more rows than candidates': efficient({ limit: 200, perClass: 1 }),
  'EfficientNMS with centres, logits and a background': efficient({
    centres: true,
    logits: true,
    background: 1,
  }),
  'EfficientNMS across classes, with boxes for each': efficient({
    agnostic: true,
    perClass: CLASSES,
  }),
  'EfficientNMS with anchors as centres': efficient({ centres: true, hasAnchors: true }),
  'EfficientNMS with anchors as corners': efficient({ hasAnchors: true, perClass: CLASSES }),
  'BatchedNMS, which clips by default': batched(
    'BatchedNMS_TRT',
    { clips: true, range: [-0.2, 1.2] },
    [BATCH],
  ),
  'BatchedNMSDynamic in pixels, with a topK': batched('TRT.BatchedNMSDynamic_TRT', {
    edge: 1,
    topK: 15,
    limit: 15,
    background: 0,
    perClass: CLASSES,
  }),
  "MMDeploy's TRTBatchedNMS": {
    op: 'mmdeploy.TRTBatchedNMS',
    rules: { perClass: 1, sorts: false, limit: 90 },
    attributes: (r) => ({
      num_classes: CLASSES,
      background_label_id: -1,
      topk: -1,
      keep_topk: r.limit,
      score_threshold: r.score,
      iou_threshold: r.iou,
      clip_boxes: 0,
      return_index: 1,
    }),
    outputs: (images, r, type) => [
      [
        type,
        [BATCH, r.limit, 5],
        padded(images, r, ({ box, value }) => [...box, value], [0, 0, 0, 0, 0]),
      ],
      ['int32', [BATCH, r.limit], padded(images, r, ({ classId }) => classId, -1)],
      ['int32', [BATCH, r.limit], padded(images, r, ({ proposal }) => proposal, -1)],
    ],
  },
  EfficientNMS_ONNX: {
    op: 'TRT.EfficientNMS_ONNX_TRT',
    rules: { reaches: true },
    attributes: (r) => ({
      score_threshold: r.score,
      iou_threshold: r.iou,
      max_output_boxes_per_class: r.limit,
    }),
    outputs(images, { limit }) {
      const rows = images.flatMap((found, image) =>
        found.map((d) => [image, d.classId, d.proposal]),
      );
      const all = Array.from({ length: BATCH * limit }, (_, i) => rows[i] ?? rows.at(-1));
      return [['int32', [BATCH * limit, 3], all.flat()]];
    },
  },
};

function twoBoxes(attributes, opset) {
  const g = new Sketch(opset);
  const inputs = [g.input('boxes', 'float32', [1, 2, 4]), g.input('scores', 'float32', [1, 2, 1])];
  return endInEfficientNms(g, inputs, attributes);
}

describe("TensorRT's NMS plugins", () => {
  for (const [title, plugin] of Object.entries(CASES)) {
    it(`gives the outputs of ${title}`, async () => {
      const rules = { score: 0.4, iou: 0.3, limit: 30, ...plugin.rules };
      for (const [type, opset, kernels] of [
        ['float32', 11, 'none'],
        ['float32', 18, 'auto'],
        ['float16', 13, 'auto'],
      ]) {
        const feeds = makeFeeds(type, rules);
        const images = expectedDetections(feeds, rules);
        assert.ok(images[0].length > 3 && images[2].length === 0);
        const expected = plugin.outputs(images, rules, type);
        const g = new Sketch(opset);
        const inputs = Object.entries(feeds).map(([name, { dims }]) =>
          g.input(
            name,
            type,
            dims.map(() => undefined),
          ),
        );
        g.multi(plugin.op, inputs, expected.length, plugin.attributes(rules)).forEach((value, i) =>
          g.output(`output${i}`, undefined, value),
        );
        const { model, codes } = await prepared(g, { kernels });
        assert.equal(codes[0], 'REPLACE_TENSORRT_NMS');
        const outputs = await (kernels === 'none' ? runOrt : runOurs)(model, feeds);
        expected.forEach(([outputType, dims, values], i) => {
          const actual = outputs[`output${i}`];
          assert.deepEqual([actual.type, actual.dims], [outputType, dims]);
          assertClose(
            numbers(actual),
            values,
            (v) => 1e-5 + (outputType === 'float16' ? halfRounding(v) : 0),
          );
        });
      }
    });
  }

  it('keeps a score, and suppresses an overlap, that just reach their thresholds', async () => {
    const count = async (width, scores) => {
      const feeds = {
        boxes: tensor('float32', [0, 0, 4, 4, 0, 0, width, 4], [1, 2, 4]),
        scores: tensor('float32', scores, [1, 2, 1]),
      };
      return numbers((await runOurs(await twoBoxes().bytes(), feeds)).count)[0];
    };
    assert.equal(await count(1.9, [1, 0.25]), 2);
    assert.equal(await count(2, [1, 0.25]), 1);
    assert.equal(await count(2, [0.2, NaN]), 0);
  });

  it('uses only our NMS beside standard operators', async () => {
    const operators = await operatorsOf((await prepared(twoBoxes())).model);
    assert.deepEqual(
      operators.filter((op) => op.includes('.')),
      ['halfbox.NonMaxSuppression'],
    );
  });

  it('names a node whose settings it cannot honour', async () => {
    const refuses = (g, problem) => {
      g.graph.nodes.at(-1).name = 'last';
      return assert.rejects(prepared(g), {
        code: 'UNSUPPORTED_MODEL',
        message: new RegExp(`_TRT node 'last': .*${problem}`),
      });
    };
    await refuses(twoBoxes({ box_coding: 2 }), 'box_coding');
    await refuses(twoBoxes({ max_output_boxes: -1 }), 'keeps -1');
    await refuses(twoBoxes({ iou_threshold: float(0) }), 'IoU');
    await refuses(twoBoxes({ score_threshold: 'high' }), 'score_threshold');
    await refuses(twoBoxes({ plugin_version: '2' }), 'plugin_version');
    await refuses(twoBoxes({}, 10), 'opset 11');
    const settings = batched().attributes({ topK: 2, limit: 2, score: 0.1, iou: 0.5, edge: 1 });
    const g = twoBoxes({ ...settings, caffeSemantics: 0 });
    g.graph.nodes.at(-1).op = 'BatchedNMSDynamic_TRT';
    await refuses(g, 'caffeSemantics');
  });
});

// Models that select their own boxes, in the forms that exporters give them.
const { readFileSync } = require('node:fs');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { modelPath } = require('./corpus');
const { Sketch } = require('./graph');

const SIDE = 64;
const CELLS = 16;
const CLASSES = 3;
/** The scores of each class, by cell. The boxes of cells 5 and 6 overlap with an IoU of 1/3. */
const SCORES = { 1: [0, 0, 0.15], 5: [0.9, 0.6, 0], 6: [0.8, 0, 0], 9: [0, 0.7, 0] };

const cells = (each) => Array.from({ length: CELLS }, (_, cell) => each(cell)).flat();
const cornersOf = (cell) => {
  const [x, y] = [16 * (cell % 4), 16 * Math.floor(cell / 4)];
  return [x, y, x + 32, y + 16];
};
const logit = (score) => (score ? Math.log(score / (1 - score)) : -20);

/** A layer of zeros, [1, channels, cells]. */
function layer(g, image, channels) {
  const pooled = g.op('AveragePool', [image], { kernel_shape: [16, 16], strides: [16, 16] });
  const weights = g.constant('float32', Array(3 * channels).fill(0), [channels, 3, 1, 1]);
  return g.op('Reshape', [g.op('Conv', [pooled, weights]), g.int64([1, channels, CELLS])]);
}

/** Corners [1, cells, 4] and scores [1, classes, cells], which are the same for every image. */
function candidates(g, image = g.input('images', 'float32', [1, 3, SIDE, SIDE])) {
  const logits = [0, 1, 2].flatMap((id) => cells((cell) => logit(SCORES[cell]?.[id])));
  const bias = g.constant('float32', logits, [1, CLASSES, CELLS]);
  const offsets = g.op('Transpose', [layer(g, image, 4)], { perm: [0, 2, 1] });
  return {
    boxes: g.op('Add', [offsets, g.constant('float32', cells(cornersOf), [1, CELLS, 4])]),
    scores: g.op('Sigmoid', [g.op('Add', [layer(g, image, CLASSES), bias])]),
  };
}

const swapped = (g, boxes) =>
  g.op(
    'Concat',
    [1, 0, 3, 2].map((edge) => g.slice(boxes, edge, edge + 1, 2)),
    { axis: 2 },
  );

function suppress(g, boxes, scores, { perClass = 10, iou = 0.45, score = 0.25 } = {}) {
  const limits = [
    g.int64([perClass]),
    g.constant('float32', [iou]),
    g.constant('float32', [score]),
  ];
  return g.op('NonMaxSuppression', [boxes, scores, ...limits]);
}

/** NMS for each class. Every part is [rows, columns] of floats. */
function selectByClass(g, { boxes, scores }, limits) {
  const kept = suppress(g, swapped(g, boxes), scores, limits);
  const rows = g.gather(kept, [0, 2], 1);
  return {
    image: g.cast(g.slice(kept, 0, 1, 1), 'float32'),
    class: g.cast(g.slice(kept, 1, 2, 1), 'float32'),
    score: g.withAxes('Unsqueeze', g.op('GatherND', [scores, kept]), [1]),
    xyxy: g.op('GatherND', [boxes, rows]),
    yxyx: g.op('GatherND', [swapped(g, boxes), rows]),
  };
}

/** YOLOv7's: each box has its best class, and is shifted by that times `shift`. */
function selectBest(g, { boxes, scores }, { shift = 640, ...limits } = {}) {
  const byBox = g.op('Transpose', [scores], { perm: [0, 2, 1] });
  const best =
    g.opset < 18
      ? g.op('ReduceMax', [byBox], { axes: [2] })
      : g.op('ReduceMax', [byBox, g.int64([2])]);
  const ids = g.op('ArgMax', [byBox], { axis: 2 });
  const offsets = g.op('Mul', [g.cast(ids, 'float32'), g.constant('float32', shift)]);
  const turned = g.op('Transpose', [best], { perm: [0, 2, 1] });
  const kept = suppress(g, g.op('Add', [boxes, offsets]), turned, { perClass: 100, ...limits });
  const pick = (source) => g.op('GatherND', [source, g.gather(kept, [0, 2], 1)]);
  return {
    image: g.cast(g.gather(kept, [0], 1), 'float32'),
    class: g.cast(pick(ids), 'float32'),
    score: pick(best),
    xyxy: pick(boxes),
  };
}

const join = (g, parts, order) =>
  g.op(
    'Concat',
    order.map((name) => parts[name]),
    { axis: 1 },
  );

function asRows(g, parts, order) {
  const dims = [undefined, order.length + 3];
  return g.output('output', 'float32', join(g, parts, order), dims);
}

/** MMDeploy adds a row of zeros, and sorts. */
function paddedAndSorted(g, parts, keep) {
  const padded = (rows, width) => {
    const zeros = g.constant('float32', Array(width).fill(0), [1, width]);
    return g.withAxes('Unsqueeze', g.op('Concat', [rows, zeros], { axis: 0 }), [0]);
  };
  const dets = padded(join(g, parts, ['xyxy', 'score']), 5);
  const rows = g.gather(g.op('Shape', [dets]), [1]);
  const k = g.op('Min', [rows, g.int64([keep])]);
  const [, best] = g.multi('TopK', [g.gather(dets, -1, 2), k], 2, { axis: 1 });
  const sorted = (all) => g.gather(all, g.withAxes('Squeeze', best, [0]), 1);
  const labels = g.cast(g.withAxes('Squeeze', sorted(padded(parts.class, 1)), [2]), 'int64');
  return { dets: sorted(dets), labels };
}

function asDetsAndLabels(g, parts, keep = 100) {
  const { dets, labels } = paddedAndSorted(g, parts, keep);
  g.output('dets', 'float32', dets, [1, undefined, 5]);
  return g.output('labels', 'int64', labels, [1, undefined]);
}

/** YOLOv6's later form. */
function asFourOutputs(g, parts) {
  const { dets, labels } = paddedAndSorted(g, parts, 100);
  const [boxes, column] = g.multi('Split', [dets, g.int64([4, 1])], 2, { axis: -1 });
  const scores = g.withAxes('Squeeze', column, [2]);
  const areReal = g.cast(g.op('Greater', [scores, g.constant('float32', 0)]), 'int64');
  g.output('num_dets', 'int64', g.op('ReduceSum', [areReal, g.int64([1])]), [1, 1]);
  g.output('det_boxes', 'float32', boxes, [1, undefined, 4]);
  g.output('det_scores', 'float32', scores, [1, undefined]);
  return g.output('det_classes', 'int64', labels, [1, undefined]);
}

/** A Loop over the batch, as tf2onnx writes map_fn. `body` returns [type, value] for each result. */
function mapImages(g, count, body) {
  const inner = g.subgraph((b) => {
    const [index, going, carried] = [0, 1, 2].map(() => `state${g.names.next++}`);
    b.input(index, 'int64', []);
    const results = [
      ['bool', b.input(going, 'bool', [])],
      ['int64', b.input(carried, 'int64', [])],
      ...body(b, index),
    ];
    for (const [type, value] of results)
      b.output(`result${g.names.next++}`, type, b.op('Identity', [value]));
  });
  const always = g.cast(g.int64(1), 'bool');
  return g.multi('Loop', [g.int64(1), always, g.int64(0)], count + 1, { body: inner }).slice(1);
}

function tensorflowResize(g, image) {
  const [resized] = mapImages(g, 1, (b, index) => {
    const one = b.withAxes('Unsqueeze', b.gather(image, index), [0]);
    const shape = b.op('Shape', [one]);
    const sides = b.cast(b.slice(shape, 2, 4, 0), 'float32');
    const ratios = b.op('Div', [b.constant('float32', [SIDE, SIDE]), sides]);
    const scales = b.op('Concat', [b.constant('float32', [1, 1]), ratios], { axis: 0 });
    const sizes = b.op('Concat', [b.slice(shape, 0, 2, 0), b.int64([SIDE, SIDE])], { axis: 0 });
    const none = b.constant('float32', []);
    const inputs = g.opset < 11 ? [one, scales] : [one, none, none, sizes];
    return [['float32', b.withAxes('Squeeze', b.op('Resize', inputs, { mode: 'linear' }), [0])]];
  });
  return g.op('Mul', [resized, g.constant('float32', 2 / 255)]);
}

/** TensorFlow 1 tests the scores ahead of NMS, and TensorFlow 2 inside it. */
function tensorflowClass(b, allBoxes, allScores, id, version) {
  const flat = (value) => b.op('Reshape', [value, b.int64([-1])]);
  const threshold = b.constant('float32', 0.3);
  let [boxes, scores] = [allBoxes, b.gather(allScores, id)];
  if (version === 1) {
    const passed = flat(b.op('NonZero', [b.op('Greater', [scores, threshold])]));
    [boxes, scores] = [b.gather(boxes, passed), b.gather(scores, passed)];
  }
  const kept = b.op('NonMaxSuppression', [
    b.withAxes('Unsqueeze', boxes, [0]),
    b.withAxes('Unsqueeze', scores, [0, 1]),
    b.cast(b.constant('int32', 8), 'int64'),
    b.constant('float32', 0.6),
    ...(version === 1 ? [] : [threshold]),
  ]);
  const indices = flat(b.slice(kept, 2, 3, 1));
  const best = b.gather(scores, indices);
  const zeros = b.op('Mul', [best, b.constant('float32', 0)]);
  return [b.gather(boxes, indices), best, b.op('Add', [zeros, b.constant('float32', id)])];
}

/** The Object Detection API's export. Its rows past the count hold ones, which must not show. */
function tensorflowSsd(version) {
  const g = new Sketch(version === 1 ? 10 : 13);
  const image = g.input('image_tensor:0', 'float32', [undefined, 3, undefined, undefined]);
  const resized = tensorflowResize(g, image);
  const { boxes: pixels, scores } = candidates(g, resized);
  const one = g.op('Exp', [g.op('Transpose', [layer(g, resized, 4)], { perm: [0, 2, 1] })]);
  const boxes = g.op('Div', [g.op('Mul', [swapped(g, pixels), one]), g.constant('float32', SIDE)]);
  const results = mapImages(g, 4, (b, index) => {
    const own = [b.gather(boxes, index), b.gather(scores, index)];
    const byClass = [0, 1, 2].map((id) => tensorflowClass(b, ...own, id, version));
    const parts = [0, 1, 2].map((i) =>
      b.op(
        'Concat',
        byClass.map((each) => each[i]),
        { axis: 0 },
      ),
    );
    const padded = parts.map((part, i) => {
      const ones = b.constant('float32', Array(i ? 8 : 32).fill(1), i ? [8] : [8, 4]);
      return b.slice(b.op('Concat', [part, ones], { axis: 0 }), 0, 8, 0);
    });
    const count = b.cast(b.op('Size', [parts[1]]), 'float32');
    return [...padded, count].map((value) => ['float32', value]);
  });
  const ids = g.op('Add', [results[2], g.constant('float32', 1)]);
  if (version === 2) {
    g.output('detection_anchor_indices', 'float32', g.op('Identity', [results[2]]), [1, 8]);
    g.output('raw_detection_boxes', 'float32', g.op('Identity', [boxes]), [1, CELLS, 4]);
  }
  g.output('detection_boxes:0', 'float32', results[0], [undefined, 8, 4]);
  g.output('detection_classes:0', 'float32', ids, [undefined, 8]);
  g.output('detection_scores:0', 'float32', results[1], [undefined, 8]);
  return g.output('num_detections:0', 'float32', results[3], [undefined]);
}

/** Continues a YOLOv5 or YOLOv8 file from its raw output. */
async function rawYolo(model) {
  const hasObjectness = model !== 'yolov8n';
  const g = new Sketch();
  g.model = await decodeModel(readFileSync(modelPath(model)));
  Object.assign(g, { graph: g.model.graph, opset: g.model.opsets.get('') });
  // The new output may have the old one's name.
  const name = (g.graph.nodes.at(-1).outputs[0] = 'raw');
  g.graph.outputs = [];
  const turned = (value) => g.op('Transpose', [value], { perm: [0, 2, 1] });
  const rows = hasObjectness ? name : turned(name);
  const toCorners = [1, 0, 1, 0, 0, 1, 0, 1, -0.5, 0, 0.5, 0, 0, -0.5, 0, 0.5];
  const boxes = g.op('MatMul', [
    model === 'yolox-nano' ? yoloxBoxes(g, rows) : g.slice(rows, 0, 4, 2),
    g.constant('float32', toCorners, [4, 4]),
  ]);
  const scores = hasObjectness
    ? g.op('Mul', [g.slice(rows, 5, 85, 2), g.slice(rows, 4, 5, 2)])
    : g.slice(rows, 4, 84, 2);
  return { g, boxes, scores: turned(scores) };
}

/** The centres and sizes of YOLOX-nano's rows. */
function yoloxBoxes(g, rows) {
  const cells = [8, 16, 32].flatMap((stride) => {
    const side = 416 / stride;
    return Array.from({ length: side ** 2 }, (_, i) => [i % side, Math.floor(i / side), stride]);
  });
  const grid = g.constant('float32', cells.flat(), [1, cells.length, 3]);
  const centres = g.op('Add', [g.slice(rows, 0, 2, 2), g.slice(grid, 0, 2, 2)]);
  const boxes = g.op('Concat', [centres, g.op('Exp', [g.slice(rows, 2, 4, 2)])], { axis: 2 });
  return g.op('Mul', [boxes, g.slice(grid, 2, 3, 2)]);
}

module.exports = {
  asDetsAndLabels,
  asFourOutputs,
  asRows,
  candidates,
  join,
  rawYolo,
  selectBest,
  selectByClass,
  tensorflowSsd,
  yoloxBoxes,
};

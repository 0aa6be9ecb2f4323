// A tiny detector with random weights and the structure of a yolort export.
const { Sketch } = require('./graph');
const { noise, numbers } = require('./tensors');

const DEFAULTS = {
  opset: 11,
  type: 'float32',
  classes: 4,
  strides: [8, 16],
  // By level, then by anchor.
  anchors: [
    [10, 13, 16, 30, 33, 23],
    [30, 61, 62, 45, 59, 119],
  ],
  scoreThreshold: 0.6,
  iouThreshold: 0.45,
  limit: 300,
  /** The network input's side, for a graph that takes any image; else it takes a network input. */
  preprocess: undefined,
  /** [height, width], for a graph with constant shapes and grids, as simplifiers leave it. */
  fixed: undefined,
  /** Gets (sketch, stage, value) for each stage of the postprocessing, and may return another value. */
  alter: () => undefined,
};

const END = 2 ** 63;

function conv(g, { type }, input, shape, stride, seed) {
  const scale = 3 / Math.sqrt(shape[1] * shape[2] * shape[3]);
  const weights = g.constant(type, numbers(noise('float16', shape, seed, [-scale, scale])), shape);
  return g.op('Conv', [input, weights], { strides: [stride, stride] });
}

function cellGrid(g, o, features, stride) {
  if (o.fixed) {
    const [height, width] = o.fixed.map((side) => side / stride);
    const cells = Array.from({ length: height * width }, (_, i) => [
      i % width,
      Math.floor(i / width),
    ]);
    return g.constant(o.type, cells.flat(), [height, width, 2]);
  }
  const size = g.slice(g.op('Shape', [features]), 2, 4, 0);
  const planes = [1, 0].map((axis) => {
    const line = g.cast(g.op('Range', [g.int64(0), g.gather(size, axis), g.int64(1)]), o.type);
    const plane = g.op('Expand', [g.withAxes('Unsqueeze', line, [1 - axis]), size]);
    return g.withAxes('Unsqueeze', plane, [2]);
  });
  return g.op('Concat', planes, { axis: 2 });
}

function decodeLevel(g, o, networkInput, level) {
  const [stride, anchors, values] = [o.strides[level], o.anchors[level], 5 + o.classes];
  const count = anchors.length / 2;
  const number = (value) => g.constant(o.type, value);
  const features = conv(g, o, networkInput, [6, 3, stride, stride], stride, 10 + level);
  const head = conv(g, o, features, [count * values, 6, 1, 1], 1, 20 + level);
  const shape = g.op('Shape', [head]);
  const target = o.fixed
    ? g.int64([1, count, values, ...o.fixed.map((side) => side / stride)])
    : g.op('Concat', [g.slice(shape, 0, 1, 0), g.int64([count, -1]), g.slice(shape, 2, 4, 0)], {
        axis: 0,
      });
  const logits = g.op('Transpose', [g.op('Reshape', [head, target])], { perm: [0, 1, 3, 4, 2] });
  const p = o.stage('activation', g.op('Sigmoid', [logits]));
  const doubled = (from) => g.op('Mul', [g.slice(p, from, from + 2, 4), number(2)]);
  const offset = o.stage('offset', g.op('Sub', [doubled(0), number(0.5)]));
  const grid = o.stage('grid', cellGrid(g, o, features, stride));
  const centre = g.op('Mul', [g.op('Add', [offset, grid]), number(stride)]);
  const growth = o.stage('growth', g.op('Pow', [doubled(2), number(2)]));
  const size = g.op('Mul', [growth, g.constant(o.type, anchors, [1, count, 1, 1, 2])]);
  const joined = g.op('Concat', [centre, size, g.slice(p, 4, END, 4)], { axis: 4 });
  return g.op('Reshape', [joined, g.int64([0, -1, values])]);
}

/** torchvision's batched_nms. Returns the positions kept. */
function batchedNms(g, { type, iouThreshold }, boxes, scores, labels) {
  const isEmpty = g.op('Equal', [g.op('Size', [boxes]), g.int64(0)]);
  const nothing = g.subgraph((b) => {
    b.output(`v${g.names.next++}`, 'int64', b.op('Identity', [b.int64([])]));
  });
  const suppress = g.subgraph((b) => {
    const step = b.op('Add', [b.op('ReduceMax', [boxes], { keepdims: 0 }), b.constant(type, 1)]);
    const offsets = b.withAxes('Unsqueeze', b.op('Mul', [b.cast(labels, type), step]), [1]);
    const rows = b.op('NonMaxSuppression', [
      b.withAxes('Unsqueeze', b.op('Add', [boxes, offsets]), [0]),
      b.withAxes('Unsqueeze', scores, [0, 1]),
      b.int64([END]),
      b.constant('float32', [iouThreshold]),
    ]);
    b.output(`v${g.names.next++}`, 'int64', b.gather(rows, 2, 1));
  });
  return g.op('If', [isEmpty], { then_branch: nothing, else_branch: suppress });
}

const sizeOf = (g, value) => g.cast(g.slice(g.op('Shape', [value]), -2, END, 0), 'float32');

/** Stretching keeps this short. The postprocessing only looks at the two sizes. */
function toInput(g, o, image) {
  const none = g.constant('float32', []);
  const sizes = g.int64([1, 3, o.preprocess, o.preprocess]);
  const batched = g.withAxes('Unsqueeze', image, [0]);
  return g.op('Resize', [batched, none, none, sizes], { mode: 'linear' });
}

function scaleBack(g, o, boxes, image, networkInput) {
  const [from, to] = [sizeOf(g, networkInput), sizeOf(g, image)];
  const gain = o.stage('gain', g.op('ReduceMin', [g.op('Div', [from, to])], { keepdims: 0 }));
  const spare = g.op('Sub', [from, g.op('Mul', [to, gain])]);
  const padding = g.gather(g.op('Div', [spare, g.constant('float32', 2)]), [1, 0, 1, 0]);
  return g.op('Div', [g.op('Sub', [g.cast(boxes, 'float32'), padding]), gain]);
}

function yolortSketch(options = {}) {
  const o = { ...DEFAULTS, ...options };
  const g = new Sketch(o.opset);
  o.stage = (name, value) => o.alter(g, name, value) ?? value;
  const size = o.fixed ?? [undefined, undefined];
  const batch = o.preprocess ? [] : [o.fixed && 1];
  const image = g.input('image', o.type, [...batch, 3, ...size]);
  const networkInput = o.preprocess ? toInput(g, o, image) : image;

  const levels = o.strides.map((_, level) => decodeLevel(g, o, networkInput, level));
  const rows = g.gather(g.op('Concat', levels, { axis: 1 }), 0);
  const all = o.stage('scores', g.op('Mul', [g.slice(rows, 5, END, 1), g.slice(rows, 4, 5, 1)]));
  const reach = g.op('Mul', [g.slice(rows, 2, 4, 1), g.constant(o.type, 0.5)]);
  const edges = ['Sub', 'Add'].map((op) => g.op(op, [g.slice(rows, 0, 2, 1), reach]));
  const corners = o.stage('corners', g.op('Concat', edges, { axis: 1 }));

  const threshold = g.constant('float32', o.scoreThreshold);
  const passed = g.op('NonZero', [g.op('Greater', [g.cast(all, 'float32'), threshold])]);
  const [row, labels] = [g.gather(passed, 0), g.gather(passed, 1)];
  const flat = g.op('Add', [g.op('Mul', [row, g.int64(o.classes)]), labels]);
  const scores = g.gather(g.op('Reshape', [all, g.int64([-1])]), flat);
  const boxes = g.gather(corners, row);
  const kept = o.stage('kept', g.slice(batchedNms(g, o, boxes, scores, labels), 0, o.limit, 0));

  const best = g.gather(boxes, kept);
  const placed = o.preprocess ? scaleBack(g, o, best, image, networkInput) : best;
  return g
    .output('score', o.type, o.stage('final scores', g.gather(scores, kept)), [undefined])
    .output('label', 'int64', o.stage('labels', g.gather(labels, kept)), [undefined])
    .output('box', o.preprocess ? 'float32' : o.type, o.stage('boxes', placed), [undefined, 4]);
}

module.exports = { batchedNms, yolortSketch };

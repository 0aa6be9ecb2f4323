// Small networks that end as the exports for masks, keypoints and oriented boxes do.
const { ALL_CELLS, cellsOf, CLASSES, HEIGHT, STRIDES, WIDTH, YoloSketch } = require('./yolo-heads');

const CELLS = ALL_CELLS.length;
const COEFFICIENTS = 5;
const KEYPOINTS = 4;

class TaskSketch extends YoloSketch {
  /** Keeps the batch, whatever its size. */
  reshape(value, _, ...dims) {
    return super.reshape(value, 0, ...dims);
  }

  branch(channels, range) {
    return this.levels(channels, (stride) => this.layer(stride, channels, range));
  }

  points(offset) {
    const along = (axis) => ALL_CELLS.map((cell) => cell[axis] + offset);
    return this.floats([...along(0), ...along(1)], [2, CELLS]);
  }

  arithmetic(op, value, number) {
    return this.op(op, [value, this.floats(number)]);
  }

  ending(head, dims, metadata = {}) {
    this.model.metadata = new Map(Object.entries(metadata));
    this.graph.inputs[0].dims[0] = undefined;
    return this.output('output0', 'float32', head, [undefined, ...dims]);
  }

  withPrototypes() {
    const dims = [undefined, COEFFICIENTS, HEIGHT / 4, WIDTH / 4];
    return this.output('output1', 'float32', this.layer(4, COEFFICIENTS), dims);
  }
}

function segment({ metadata, activation } = {}) {
  const g = new TaskSketch();
  const [boxes, raw] = [g.ultralyticsHead(), g.branch(COEFFICIENTS)];
  const head = g.join(1, boxes, activation ? g.op(activation, [raw]) : raw);
  return g
    .ending(head, [4 + CLASSES + COEFFICIENTS, CELLS], metadata)
    .withPrototypes()
    .bytes();
}

function yolov5Segment() {
  const g = new TaskSketch();
  const values = 5 + CLASSES + COEFFICIENTS;
  const levels = STRIDES.map((stride) => {
    const grid = [HEIGHT / stride, WIDTH / stride];
    const logits = g.turn(
      g.reshape(g.layer(stride, 3 * values), 1, 3, values, ...grid),
      0,
      1,
      3,
      4,
      2,
    );
    const parts = g.multi('Split', [logits, g.int64([2, 2, 1 + CLASSES, COEFFICIENTS])], 4, {
      axis: 4,
    });
    const [xy, wh, scores] = parts.slice(0, 3).map((part) => g.op('Sigmoid', [part]));
    const starts = g.floats(
      cellsOf(stride).flatMap(([x, y]) => [x - 0.5, y - 0.5]),
      [...grid, 2],
    );
    const centre = g.arithmetic('Mul', g.op('Add', [g.arithmetic('Mul', xy, 2), starts]), stride);
    const anchors = g.floats(
      [1, 2, 2, 4, 4, 3].map((cells) => cells * stride),
      [3, 1, 1, 2],
    );
    const size = g.op('Mul', [g.arithmetic('Pow', g.arithmetic('Mul', wh, 2), 2), anchors]);
    return g.reshape(g.join(4, centre, size, scores, parts[3]), 1, -1, values);
  });
  return g
    .ending(g.join(1, ...levels), [3 * CELLS, values])
    .withPrototypes()
    .bytes();
}

/** YOLO26 has a `scale` of 1 and an `offset` of 0.5. Exports for TensorFlow Lite are `normalised`. */
function pose({ each = 3, scale = 2, offset = 0, normalised = false, metadata } = {}) {
  const g = new TaskSketch();
  let boxes = g.ultralyticsHead();
  const raw = g.reshape(g.branch(KEYPOINTS * each, 0.5), 1, KEYPOINTS, each, CELLS);
  const inCells = g.op('Add', [
    g.arithmetic('Mul', g.slice(raw, 0, 2, 2), scale),
    g.points(offset),
  ]);
  let xy = g.op('Mul', [inCells, g.strides(CELLS)]);
  if (normalised) {
    const sides = [WIDTH, HEIGHT];
    xy = g.op('Div', [xy, g.floats(sides, [2, 1])]);
    const shares = g.op('Div', [g.slice(boxes, 0, 4, 1), g.floats([...sides, ...sides], [4, 1])]);
    boxes = g.join(1, shares, g.op('Sigmoid', [g.branch(CLASSES)]));
  }
  const points = each === 3 ? g.join(2, xy, g.op('Sigmoid', [g.slice(raw, 2, 3, 2)])) : xy;
  const head = g.join(1, boxes, g.reshape(points, 1, KEYPOINTS * each, CELLS));
  return g.ending(head, [4 + CLASSES + KEYPOINTS * each, CELLS], metadata).bytes();
}

/** YOLO26 gives its angle `raw`. */
function obb({ raw = false, metadata } = {}) {
  const g = new TaskSketch();
  const steps = g.floats([...Array(16).keys()], [1, 16, 1, 1]);
  const byBin = g.turn(g.reshape(g.branch(64), 1, 4, 16, CELLS), 0, 2, 1, 3);
  const distances = g.reshape(
    g.op('Conv', [g.op('Softmax', [byBin], { axis: 1 }), steps]),
    1,
    4,
    CELLS,
  );
  const logit = g.branch(1);
  const angle = raw
    ? logit
    : g.arithmetic('Mul', g.arithmetic('Sub', g.op('Sigmoid', [logit]), 0.25), Math.PI);
  const [near, far] = [0, 2].map((first) => g.slice(distances, first, first + 2, 1));
  const half = g.arithmetic('Div', g.op('Sub', [far, near]), 2);
  const times = (axis, op) => g.op('Mul', [g.slice(half, axis, axis + 1, 1), g.op(op, [angle])]);
  const offset = g.join(
    1,
    g.op('Sub', [times(0, 'Cos'), times(1, 'Sin')]),
    g.op('Add', [times(0, 'Sin'), times(1, 'Cos')]),
  );
  const inCells = g.join(1, g.op('Add', [offset, g.points(0.5)]), g.op('Add', [near, far]));
  const boxes = g.op('Mul', [inCells, g.strides(CELLS)]);
  const head = g.join(1, boxes, g.op('Sigmoid', [g.branch(CLASSES)]), angle);
  return g.ending(head, [5 + CLASSES, CELLS], metadata).bytes();
}

module.exports = { COEFFICIENTS, KEYPOINTS, obb, pose, segment, TaskSketch, yolov5Segment };

// Small networks that end as each YOLO's exporter ends them, on an input that is not square.
const { Sketch } = require('./graph');
const { noise, numbers } = require('./tensors');

const [HEIGHT, WIDTH] = [64, 96];
const STRIDES = [8, 16, 32];
const CLASSES = 3;
const CELLS = 126;

const cellsOf = (stride) =>
  Array.from({ length: (HEIGHT * WIDTH) / stride ** 2 }, (_, i) => [
    i % (WIDTH / stride),
    Math.floor((i * stride) / WIDTH),
    stride,
  ]);
const ALL_CELLS = STRIDES.flatMap(cellsOf);

class YoloSketch extends Sketch {
  image = this.input('images', 'float32', [1, 3, HEIGHT, WIDTH]);
  seed = 0;

  floats(values, dims) {
    return this.constant('float32', values, dims);
  }

  reshape(value, ...dims) {
    return this.op('Reshape', [value, this.int64(dims)]);
  }

  turn(value, ...perm) {
    return this.op('Transpose', [value], { perm });
  }

  join(axis, ...parts) {
    return this.op('Concat', parts, { axis });
  }

  layer(stride, channels, range = 2) {
    const dims = [channels, 3, 1, 1];
    const weights = this.floats(
      numbers(noise('float32', dims, ++this.seed, [-range, range])),
      dims,
    );
    return this.op('Conv', [this.image, weights], { strides: [stride, stride] });
  }

  /** [1, channels, cells], from one value for each level. */
  levels(channels, level) {
    return this.join(2, ...STRIDES.map((stride) => this.reshape(level(stride), 1, channels, -1)));
  }

  /** Centres and sizes as [1, cells, 4], from distributions of distances. */
  distanceBoxes(bins) {
    const steps = this.floats([...Array(bins).keys()], [1, bins, 1, 1]);
    const means = this.levels(4, (stride) => {
      const byBin = this.turn(
        this.reshape(this.layer(stride, 4 * bins), 1, 4, bins, -1),
        0,
        2,
        1,
        3,
      );
      return this.op('Conv', [this.op('Softmax', [byBin], { axis: 1 }), steps]);
    });
    const points = this.floats(
      ALL_CELLS.flatMap(([x, y]) => [x + 0.5, y + 0.5]),
      [CELLS, 2],
    );
    const distances = this.turn(means, 0, 2, 1);
    const [near, far] = ['Sub', 'Add'].map((op, i) =>
      this.op(op, [points, this.slice(distances, 2 * i, 2 * i + 2, 2)]),
    );
    const centre = this.op('Div', [this.op('Add', [near, far]), this.floats(2)]);
    return this.join(2, centre, this.op('Sub', [far, near]));
  }

  strides(...dims) {
    return this.floats(
      ALL_CELLS.map((cell) => cell[2]),
      dims,
    );
  }

  ultralyticsHead() {
    const boxes = this.op('Mul', [this.turn(this.distanceBoxes(16), 0, 2, 1), this.strides(CELLS)]);
    const logits = this.levels(CLASSES, (stride) => this.layer(stride, CLASSES));
    return this.join(1, boxes, this.op('Sigmoid', [logits]));
  }
}

/** With `auxiliary`, the same head comes second, as in YOLOv9. */
function yolov8({ auxiliary = false } = {}) {
  const g = new YoloSketch();
  const dims = [1, 4 + CLASSES, CELLS];
  const main = g.ultralyticsHead();
  if (auxiliary) g.output('auxiliary', 'float32', g.ultralyticsHead(), dims);
  return g.output('main', 'float32', main, dims).bytes();
}

function yolov6() {
  const g = new YoloSketch();
  const boxes = g.op('Mul', [g.distanceBoxes(17), g.strides(CELLS, 1)]);
  const scores = g.levels(CLASSES, (stride) => g.op('Sigmoid', [g.layer(stride, CLASSES)]));
  const ones = g.floats(Array(CELLS).fill(1), [1, CELLS, 1]);
  const head = g.join(2, boxes, ones, g.turn(scores, 0, 2, 1));
  return g.output('outputs', 'float32', head, [1, CELLS, 5 + CLASSES]).bytes();
}

function yolov7() {
  const g = new YoloSketch();
  const levels = STRIDES.map((stride) => {
    const grid = [HEIGHT / stride, WIDTH / stride];
    const logits = g.turn(g.reshape(g.layer(stride, 24), 1, 3, 8, ...grid), 0, 1, 3, 4, 2);
    const parts = [g.op('Sigmoid', [logits]), g.int64([2, 2, 4])];
    const [xy, wh, scores] = g.multi('Split', parts, 3, { axis: 4 });
    const starts = cellsOf(stride).flatMap(([x, y]) => [(x - 0.5) * stride, (y - 0.5) * stride]);
    const anchors = [1, 2, 2, 4, 4, 3].map((cells) => 4 * cells * stride);
    const centre = g.op('Add', [
      g.op('Mul', [xy, g.floats(2 * stride)]),
      g.floats(starts, [...grid, 2]),
    ]);
    const size = g.op('Mul', [g.op('Pow', [wh, g.floats(2)]), g.floats(anchors, [3, 1, 1, 2])]);
    return g.reshape(g.join(4, centre, size, scores), 1, -1, 8);
  });
  return g.output('output', 'float32', g.join(1, ...levels), [1, 3 * CELLS, 8]).bytes();
}

/** It decodes by assigning to slices, which PyTorch exports as ScatterND. */
function yolox({ decodes = true } = {}) {
  const g = new YoloSketch();
  const level = (stride) => {
    const scores = [1, CLASSES].map((count) => g.op('Sigmoid', [g.layer(stride, count)]));
    return g.join(1, g.layer(stride, 4, 0.002), ...scores);
  };
  let head = g.turn(g.levels(8, level), 0, 2, 1);
  const assign = (first, compute) => {
    const places = ALL_CELLS.flatMap((_, row) => [0, row, first, 0, row, first + 1]);
    const updates = g.op('Mul', [compute(g.slice(head, first, first + 2, 2)), g.strides(CELLS, 1)]);
    head = g.op('ScatterND', [head, g.constant('int64', places, [1, CELLS, 2, 3]), updates]);
  };
  if (decodes) {
    const corners = ALL_CELLS.flatMap(([x, y]) => [x, y]);
    assign(0, (xy) => g.op('Add', [xy, g.floats(corners, [CELLS, 2])]));
    assign(2, (wh) => g.op('Exp', [wh]));
  }
  return g.output('output', 'float32', head, [1, CELLS, 8]).bytes();
}

module.exports = {
  YoloSketch,
  ALL_CELLS,
  CLASSES,
  STRIDES,
  cellsOf,
  HEIGHT,
  WIDTH,
  yolov6,
  yolov7,
  yolov8,
  yolox,
};

// Models whose levels are 1 × 1 convolutions of the pooled image, so that a test can compute them too.
const { seededRandom } = require('../../dist/base/random');
const { Sketch } = require('./graph');

const SIZE = { width: 192, height: 128 };
const AS_IT_IS = {
  fit: 'stretch',
  order: 'rgb',
  mean: [0, 0, 0],
  std: [255, 255, 255],
  size: SIZE,
};

/** Blocks of 8 pixels with colours of their own. */
const IMAGE = (() => {
  const random = seededRandom(7);
  const colours = Array.from({ length: 3 * 24 * 16 }, () => Math.floor(random() * 256));
  const data = Uint8Array.from({ length: 3 * SIZE.width * SIZE.height }, (_, i) => {
    const [x, y] = [Math.floor(i / 3) % SIZE.width, Math.floor(i / 3 / SIZE.width)];
    return colours[3 * ((y >> 3) * 24 + (x >> 3)) + (i % 3)];
  });
  return { ...SIZE, data };
})();

function meanColour(stride, x, y) {
  const sums = [0, 0, 0];
  for (let i = 0; i < 3 * stride * stride; i++) {
    const [dx, dy] = [Math.floor(i / 3) % stride, Math.floor(i / 3 / stride)];
    sums[i % 3] += IMAGE.data[3 * ((y * stride + dy) * SIZE.width + x * stride + dx) + (i % 3)];
  }
  return sums.map((sum) => sum / 255 / stride ** 2);
}

class LevelsSketch extends Sketch {
  #random = seededRandom(3);
  #convs = [];

  constructor(strides, { batch = 1, dynamic = false, metadata = {} } = {}) {
    super();
    const sides = dynamic ? [undefined, undefined] : [SIZE.height, SIZE.width];
    const image = this.input('images', 'float32', [batch, 3, ...sides]);
    this.model.metadata = new Map(Object.entries(metadata));
    Object.assign(this, { batch, dynamic });
    this.levels = strides.map((stride, index) => {
      const window = [stride, stride];
      const pooled = this.op('AveragePool', [image], { kernel_shape: window, strides: window });
      const [rows, columns] = [SIZE.height / stride, SIZE.width / stride];
      return { index, stride, pooled, rows, columns, cells: rows * columns };
    });
  }

  conv(level, channels, biasAt = () => this.#random() - 0.5) {
    const weights = Array.from({ length: 3 * channels }, () => 2 * this.#random() - 1);
    const biases = Array.from({ length: channels }, (_, channel) => biasAt(channel));
    this.#convs.push({ level, weights, biases });
    const stored = [
      this.constant('float32', weights, [channels, 3, 1, 1]),
      this.constant('float32', biases),
    ];
    return this.op('Conv', [level.pooled, ...stored]);
  }

  reshape(value, ...dims) {
    return this.op('Reshape', [value, this.int64(dims)]);
  }

  turn(value, ...perm) {
    return this.op('Transpose', [value], { perm });
  }

  /** To [batch, proposals, values], cell by cell. */
  rows(value, values) {
    return this.reshape(this.turn(value, 0, 2, 3, 1), 0, -1, values);
  }

  join(values, axis) {
    return this.op('Concat', values, { axis });
  }

  /** `dims` are those after the batch. */
  give(value, ...dims) {
    const declared = [this.batch, ...dims].map((length) => (this.dynamic ? undefined : length));
    this.output(`out${this.graph.outputs.length}`, 'float32', value, declared);
  }

  /** For IMAGE in RGB from 0 to 1: every cell, with the channels of each of its level's convolutions. */
  cells() {
    return this.levels.flatMap((level) =>
      Array.from({ length: level.cells }, (_, cell) => {
        const [x, y] = [cell % level.columns, Math.floor(cell / level.columns)];
        const colour = meanColour(level.stride, x, y);
        const convs = this.#convs
          .filter((conv) => conv.level === level)
          .map(({ weights, biases }) =>
            biases.map((bias, o) =>
              colour.reduce((sum, c, i) => sum + c * weights[3 * o + i], bias),
            ),
          );
        return { level: level.index, stride: level.stride, x, y, convs };
      }),
    );
  }
}

module.exports = { AS_IT_IS, IMAGE, LevelsSketch, SIZE };

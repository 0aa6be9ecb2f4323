// Small convolutional networks with random weights.
const { float } = require('../../dist/onnx/build');
const { Sketch } = require('./graph');
const { noise, numbers } = require('./tensors');

const ACTIVATIONS = {
  none: (_, x) => x,
  silu: (g, x) => g.op('Mul', [x, g.op('Sigmoid', [x])]),
  sigmoid: (g, x) => g.op('Sigmoid', [x]),
  relu: (g, x) => g.op('Relu', [x]),
  relu6: (g, x, type) => g.op('Clip', [x, g.constant(type, [0], []), g.constant(type, [6], [])]),
  leaky: (g, x) => g.op('LeakyRelu', [x], { alpha: 0.1 }),
  hardSigmoid: (g, x) => g.op('HardSigmoid', [x]),
  hardSwish: (g, x) => g.op('HardSwish', [x]),
  gated: (g, x) => g.op('Mul', [g.op('HardSigmoid', [x], { alpha: float(0.25) }), x]),
};

/** Builds layers. A value is [name, channels]. */
class Layers {
  constructor(g, type) {
    Object.assign(this, { g, type });
  }

  constant(dims, range) {
    return this.g.constant(
      this.type,
      numbers(noise('float16', dims, this.g.names.next, range)),
      dims,
    );
  }

  activate([x, channels], activation) {
    return [ACTIVATIONS[activation](this.g, x, this.type), channels];
  }

  conv([x, inputs], outputs, options = {}) {
    const { kernelSize = 3, stride = 1, dilation = 1, activation = 'silu', group = 1 } = options;
    const dims = [outputs, inputs / group, kernelSize, kernelSize];
    const reach = 2 / Math.sqrt(dims[1] * kernelSize * kernelSize);
    const [weights, bias] = [dims, [outputs]].map((shape) => this.constant(shape, [-reach, reach]));
    const y = this.g.op('Conv', [x, weights, bias], {
      group,
      strides: [stride, stride],
      dilations: [dilation, dilation],
      ...(options.padding ?? { pads: Array(4).fill(((kernelSize - 1) >> 1) * dilation) }),
    });
    return this.activate([y, outputs], activation);
  }

  normalise([x, channels]) {
    const ranges = [
      [-2, 2],
      [-1, 1],
      [-1, 1],
      [0.5, 2],
    ];
    const constants = ranges.map((range) => this.constant([channels], range));
    return [this.g.op('BatchNormalization', [x, ...constants]), channels];
  }

  /** A standard operator that keeps the first value's channels. */
  op(op, values, attributes) {
    return [
      this.g.op(
        op,
        values.map(([x]) => x),
        attributes,
      ),
      values[0][1],
    ];
  }

  concat(values) {
    return [this.op('Concat', values, { axis: 1 })[0], values.reduce((sum, [, n]) => sum + n, 0)];
  }

  /** Squeeze-and-excite. */
  excite(value) {
    const point = (from, outputs, activation) =>
      this.conv(from, outputs, { kernelSize: 1, activation });
    const squeezed = point(this.op('GlobalAveragePool', [value]), 8, 'relu');
    return this.op('Mul', [value, point(squeezed, value[1], 'hardSigmoid')]);
  }
}

/** From the image x to y. */
function network(type, build, dims) {
  const g = new Sketch();
  return g.output('y', type, build(new Layers(g, type), [g.input('x', type, dims), 3])[0]);
}

module.exports = { ACTIVATIONS, network };

// Small quantised networks, in the ways that quantisers write them.
const { float } = require('../../dist/onnx/build');
const { numbersOf } = require('../../dist/onnx/stored-tensor');
const { ACTIVATIONS } = require('./networks');
const { noise, numbers } = require('./tensors');

/**
 * A value is { name, channels }, and a rounded one also has `bytes`, its integers with their scale
 * and zero point. The style has `signed` features, `weights` of 'int8', 'small', 'uint8' or
 * 'float32', `perChannel` scales, `everywhere` for a rounding after every node, and `fused` for
 * the QOperator format.
 */
class QuantisedLayers {
  constructor(g, style) {
    Object.assign(this, { g, style });
  }

  /** Each is a little different, and in no simple ratio, which would make exact ties common. */
  parameters(range = 6) {
    const { g, style } = this;
    const zero = 100 + (g.names.next % 7);
    const scale = (range * (1.2 + Math.sin(g.names.next) / 5)) / 255;
    return [
      g.constant('float32', scale),
      g.constant(style.signed ? 'int8' : 'uint8', zero - (style.signed ? 128 : 0)),
    ];
  }

  held(bytes, channels) {
    return { name: this.g.op('DequantizeLinear', bytes), channels, bytes };
  }

  round({ name, channels }, parameters = this.parameters()) {
    return this.held([this.g.op('QuantizeLinear', [name, ...parameters]), ...parameters], channels);
  }

  weights(dims) {
    const { g, style } = this;
    const reach = style.weights === 'small' ? 64 : 127;
    const type = style.weights === 'uint8' ? 'uint8' : 'int8';
    const count = style.perChannel ? dims[0] : 1;
    const list = (kind, at) =>
      g.constant(
        kind,
        Array.from({ length: count }, (_, i) => at(i)),
        style.perChannel ? [count] : [],
      );
    const scaleAt = (i) =>
      (1.5 + ((i % count) % 5) / 9) / reach / Math.sqrt(dims[1] * dims[2] * dims[3]);
    const parameters = [
      list('float32', scaleAt),
      list(type, (i) => (type === 'uint8' ? 110 + (i % 9) : 0)),
    ];
    const axis = style.perChannel ? { axis: 0 } : {};
    const random = (range) => numbers(noise('float32', dims, g.names.next, range));
    const levels =
      style.weights === 'float32'
        ? g.op(
            'QuantizeLinear',
            [
              g.constant('float32', random([-127 * scaleAt(0), 127 * scaleAt(0)]), dims),
              ...parameters,
            ],
            axis,
          )
        : g.constant(
            type,
            random(type === 'uint8' ? [0, 255] : [-reach, reach]).map(Math.round),
            dims,
          );
    return { operands: [levels, ...parameters], axis };
  }

  /** The scale of a sum, from those of its input and its weights. */
  product(...names) {
    const [scale, scales] = names.map((name) => this.g.graph.initializers.get(name));
    const values = Array.from(numbersOf(scales), (each) => each * numbersOf(scale)[0]);
    return this.g.constant('float32', values, scales.dims);
  }

  /** `activation` may be 'none'. */
  conv(x, channels, { side = 3, stride = 1, group = 1, activation = 'silu', residual } = {}) {
    const { g, style } = this;
    const { operands, axis } = this.weights([channels, x.channels / group, side, side]);
    const attributes = { group, strides: [stride, stride], pads: Array(4).fill(side >> 1) };
    const bias = (range) => numbers(noise('float32', [channels], g.names.next, range));
    const steps = () => g.constant('int32', bias([-3000, 3000]).map(Math.round));
    let y;
    if (style.fused) {
      const parameters = this.parameters();
      y = this.held(
        [
          g.op('QLinearConv', [...x.bytes, ...operands, ...parameters, steps()], attributes),
          ...parameters,
        ],
        channels,
      );
    } else {
      const added = style.everywhere
        ? g.op('DequantizeLinear', [steps(), this.product(x.bytes[1], operands[1])], axis)
        : g.constant('float32', bias([-0.5, 0.5]));
      const inputs = [x.name, g.op('DequantizeLinear', operands, axis), added];
      y = { name: g.op('Conv', inputs, attributes), channels };
      if (style.everywhere) y = this.round(y);
    }
    y = this.activate(y, activation);
    if (residual) return this.node('Add', [residual, y]);
    return y.bytes ? y : this.round(y);
  }

  activate(x, activation) {
    if (activation === 'none') return x;
    if (x.bytes && activation === 'silu')
      return this.node('Mul', [x, this.node('Sigmoid', [x], {}, 2)]);
    if (x.bytes && activation === 'leaky')
      return this.node('LeakyRelu', [x], { alpha: float(0.1) });
    const y = { name: ACTIVATIONS[activation](this.g, x.name, 'float32'), channels: x.channels };
    return x.bytes ? this.round(y) : y;
  }

  /** With a rounding of its own. */
  node(op, values, attributes = {}, range = undefined) {
    const { g, style } = this;
    const channels =
      op === 'Concat' ? values.reduce((sum, each) => sum + each.channels, 0) : values[0].channels;
    const parameters = this.parameters(range);
    if (!style.fused)
      return this.round(
        {
          name: g.op(
            op,
            values.map(({ name }) => name),
            attributes,
          ),
          channels,
        },
        parameters,
      );
    const operands = values.flatMap(({ bytes }) => bytes);
    const inputs = op === 'Concat' ? [...parameters, ...operands] : [...operands, ...parameters];
    return this.held(
      [g.op(`com.microsoft.QLinear${op}`, inputs, attributes), ...parameters],
      channels,
    );
  }

  /** A node that moves values, and so keeps their quantisation. */
  move(op, x, others = [], attributes = {}, count = 1) {
    const { g, style } = this;
    const [bytes, ...parameters] = x.bytes;
    const channels = x.channels / count;
    return g.multi(op, [style.fused ? bytes : x.name, ...others], count, attributes).map((name) => {
      if (style.fused) return this.held([name, ...parameters], channels);
      return style.everywhere
        ? this.round({ name, channels }, parameters)
        : { name, channels, bytes: x.bytes };
    });
  }
}

const STYLES = {
  "ONNX Runtime's QDQ": { weights: 'int8', perChannel: true, everywhere: true },
  'signed QDQ with one scale': { signed: true, weights: 'int8', everywhere: true },
  'unsigned weights': { weights: 'uint8', perChannel: true, everywhere: true },
  "NNCF's QDQ": { signed: true, weights: 'int8', perChannel: true },
  'small weights': { weights: 'small', perChannel: true },
  'training with quantisation': { signed: true, weights: 'float32', perChannel: true },
  QOperator: { weights: 'small', perChannel: true, fused: true },
  'signed QOperator': { signed: true, weights: 'int8', fused: true },
};

module.exports = { QuantisedLayers, STYLES };

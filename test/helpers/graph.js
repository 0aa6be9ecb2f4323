const ort = require('onnxruntime-node');
const { InferenceSession, prepareModel } = require('../..');
const { float, int, ints, makeModel, makeNode, text } = require('../../dist/onnx/build');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { encodeModel } = require('../../dist/onnx/io/encode');
const { allGraphs, DataType } = require('../../dist/onnx/ir');
const { Scope } = require('../../dist/onnx/scope');
const { storedTensor } = require('../../dist/onnx/stored-tensor');

function toAttribute(value) {
  if (typeof value === 'string') return text(value);
  if (Array.isArray(value)) return ints(value);
  if (value instanceof Sketch) return { kind: 'graph', value: value.graph };
  if (typeof value === 'number') return Number.isInteger(value) ? int(value) : float(value);
  return value;
}

/** Builds graphs for tests. Each operator call returns the name of its output. */
class Sketch {
  constructor(opset = 17, names = { next: 0 }) {
    this.opset = opset;
    this.names = names;
    this.model = makeModel({}, opset);
    this.graph = this.model.graph;
  }

  subgraph(build) {
    const inner = new Sketch(this.opset, this.names);
    build(inner);
    return inner;
  }

  input(name, type, dims) {
    this.graph.inputs.push({ name, type: DataType[type], dims });
    return name;
  }

  /** Gives a value its public name. */
  output(name, type, value, dims) {
    for (const node of this.graph.nodes) {
      node.inputs = node.inputs.map((input) => (input === value ? name : input));
      node.outputs = node.outputs.map((output) => (output === value ? name : output));
    }
    this.graph.outputs.push({ name, type: DataType[type], dims });
    return this;
  }

  constant(type, values, dims = Array.isArray(values) ? [values.length] : []) {
    const name = `v${this.names.next++}`;
    this.graph.initializers.set(name, storedTensor(DataType[type], dims, [values].flat()));
    return name;
  }

  int64(values) {
    return this.constant('int64', values);
  }

  /** `op` may be "halfbox.Name". */
  multi(op, inputs, count, attributes = {}) {
    const [, domain = '', name] = /^(?:(.*)\.)?(.*)$/.exec(op);
    if (domain) this.model.opsets.set(domain, 1);
    const outputs = Array.from({ length: count }, () => `v${this.names.next++}`);
    const entries = Object.entries(attributes).map(([key, value]) => [key, toAttribute(value)]);
    this.graph.nodes.push(makeNode(name, inputs, outputs, Object.fromEntries(entries), domain));
    return outputs;
  }

  op(op, inputs, attributes) {
    return this.multi(op, inputs, 1, attributes)[0];
  }

  cast(input, type) {
    return this.op('Cast', [input], { to: DataType[type] });
  }

  /** Squeeze and Unsqueeze, whose axes became an input at opset 13. */
  withAxes(op, input, axes) {
    return this.opset < 13
      ? this.op(op, [input], { axes })
      : this.op(op, [input, this.int64(axes)]);
  }

  slice(input, start, end, axis) {
    return this.op('Slice', [input, ...[start, end, axis].map((value) => this.int64([value]))]);
  }

  gather(input, index, axis = 0) {
    return this.op('Gather', [input, typeof index === 'string' ? index : this.int64(index)], {
      axis,
    });
  }

  bytes() {
    return encodeModel(this.model);
  }
}

const QUIET = { logSeverityLevel: 4, intraOpNumThreads: 1 };

const ortSession = (bytes) => ort.InferenceSession.create(bytes, QUIET);
const ourSession = (bytes, options) => InferenceSession.create(bytes, { ...QUIET, ...options });

async function runOnce(creating, feeds) {
  const session = await creating;
  try {
    return await session.run(feeds);
  } finally {
    await session.release();
  }
}

/** onnxruntime-node cannot read a Float16Array, so it gets the bits in a plain object. */
function runOrt(bytes, feeds) {
  const asBits = ({ type, dims, data }) => {
    const bits = type === 'float16' && new Uint16Array(data.buffer, data.byteOffset, data.length);
    return { type, dims, data: bits || data, location: 'cpu' };
  };
  const plain = Object.entries(feeds).map(([name, feed]) => [name, asBits(feed)]);
  return runOnce(ortSession(bytes), Object.fromEntries(plain));
}

const runOurs = (bytes, feeds, options) => runOnce(ourSession(bytes, options), feeds);

/** The operators of an encoded model, subgraphs included, as "Name" or "halfbox.Name". */
async function operatorsOf(bytes) {
  const nodes = allGraphs((await decodeModel(bytes)).graph).flatMap((graph) => graph.nodes);
  return nodes.map(({ domain, op }) => (domain ? `${domain}.${op}` : op));
}

/** The output type of each node that computes, as in "Conv float16". */
async function computeTypes(bytes) {
  const name = (type) => Object.keys(DataType).find((key) => DataType[key] === type);
  return new Scope(await decodeModel(bytes))
    .findNodes(({ op }) => !['Cast', 'Constant', 'Shape'].includes(op))
    .map(({ scope, node }) => `${node.op} ${name(scope.type(node.outputs[0]))}`);
}

/** The prepared model, with the codes of its changes. */
async function prepared(sketch, options) {
  const { model, changes } = await prepareModel(await sketch.bytes(), options);
  return { model, changes, codes: changes.map(({ code }) => code) };
}

/** Makes each session once for a suite, since property tests call it hundreds of times. */
function sessionCache() {
  const sessions = new Map();
  after(() => Promise.all([...sessions.values()].map(async (made) => (await made).release())));
  return (key, create) => {
    const name = JSON.stringify(key);
    if (!sessions.has(name)) sessions.set(name, create());
    return sessions.get(name);
  };
}

module.exports = {
  Sketch,
  computeTypes,
  operatorsOf,
  ourSession,
  prepared,
  runOurs,
  runOrt,
  sessionCache,
  ortSession,
};

// Valid nodes of every halfbox operator, as plain descriptions that a test can change.
const { float, floats } = require('../../dist/onnx/build');
const { DOMAIN } = require('../../dist/onnx/ir');
const { Session } = require('../../dist/runtime/session');
const { toSessionSetup } = require('../../dist/runtime/settings');
const { toFeed, toTensor } = require('../../dist/runtime/tensors');
const { Sketch } = require('./graph');
const { noise, numbers, tensor } = require('./tensors');

/** An input that each run supplies, or a constant. Without values it holds noise. */
const fed = (type, dims, values) => ({ type, dims, values, isFed: true });
const stored = (type, dims, values) => ({ type, dims, values, isFed: false });
const list = (type, ...values) => stored(type, [values.length], values);
const blocks = (count, type = 'float32') => fed(type, [2, count, 5, 7, 16]);

const node = (inputs, attributes = {}, outputs = ['float32']) => ({ inputs, attributes, outputs });

const detect = (heads, attributes) =>
  node(
    [
      list('float32', 0.3),
      list('float32', 0.5),
      list('int64', 10),
      list('int64', 1, 0),
      list('int64', 0, 1),
      list('int64', 20, 30),
      list('int64', 16, 16),
      list('float32', 0, 0, 1, 1),
      list('float32', 20, 30),
      ...heads,
    ],
    attributes,
    ['int64', 'float32', 'float32', 'float16', 'float16'],
  );

const letterbox = (attributes) =>
  node(
    [fed('uint8', [90]), list('int64', 5, 6, 3, 18, 0), list('int64', 8, 8, 1, 0, 6, 8)],
    { mean: floats([0, 0, 0]), std: floats([255, 255, 255]), padding: float(114), ...attributes },
    ['float32', 'float16'],
  );

const nms = (type, ...more) =>
  node(
    [fed(type, [2, 9, 4]), fed(type, [2, 3, 9]), list('int64', 5), list('float32', 0.5), ...more],
    { center_point_box: 0 },
    ['int64'],
  );

const weights = (type, outputs, inputs, side) => [
  stored(type, [outputs, inputs, side, side]),
  stored(type, [outputs]),
];
const byteWeights = (type, outputs, inputs, side) => [
  stored(type, [outputs, inputs, side, side]),
  stored('float32', [outputs], [0.01]),
  stored('float32', [outputs]),
];
const rounding = (name) => ({ [`${name}_scale`]: 0.1, [`${name}_zero`]: 7 });
const TABLE = Array.from({ length: 256 }, (_, i) => 255 - i);
const window = (side, stride = 1) => ({ side, stride, padding: side >> 1 });
const inEachType = (make) => ['float32', 'float16'].map(make);

const PUBLIC_NODES = {
  Detect: [
    detect([fed('float32', [1, 14, 2, 2]), fed('float32', [1, 14, 1, 1])], {
      layout: 'anchors',
      strides: floats([8, 16]),
      anchors: floats([1, 2, 3, 4, 5, 6, 7, 8]),
    }),
    detect([fed('float16', [1, 8, 2, 2]), fed('float16', [1, 3, 2, 2])], {
      layout: 'distances',
      strides: floats([8]),
    }),
    detect([fed('float32', [2, 5, 7])], {
      layout: 'rows',
      objectness: 1,
      box_format: 'cells',
      strides: floats([8, 16]),
      batch_index: 1,
    }),
    detect([fed('float16', [1, 6, 20])], { layout: 'columns', max_candidates: 4 }),
    detect([fed('float32', [1, 9, 6])], { layout: 'boxes', fit: 'stretched', inclusive_edges: 1 }),
  ],
  HardSigmoid: inEachType((type) => node([fed(type, [3, 7])], { alpha: 0.3, beta: 0.4 }, [type])),
  HardSwish: inEachType((type) => node([fed(type, [3, 7])], {}, [type])),
  Letterbox: [{ batch_axis: 1 }, { antialias: 1 }, { unrounded: 1 }].map(letterbox),
  NonMaxSuppression: [nms('float32'), nms('float16', list('float32', 0), fed('int64', [2, 9]))],
  Resize: [
    node([fed('float32', [1, 2, 3, 17]), list('float32', 1, 1, 2, 2)], { nearest_mode: 'floor' }),
    node(
      [fed('float16', [2, 3, 4, 5]), null, list('int64', 2, 9, 3)],
      { mode: 'linear', axes: [1, 2, -1], arithmetic: 'pytorch' },
      ['float16'],
    ),
  ],
};

const part = (name, heads, order, start, count) => ({
  [`${name}_heads`]: heads,
  [`${name}_order`]: order,
  [`${name}_start`]: start,
  [`${name}_count`]: count,
});

/** Two levels, of four cells and of one, with two anchors in each cell. */
function detectLevels(heads, attributes) {
  const levels = {
    strides: floats([8, 16]),
    anchor_counts: [2, 2],
    cell_offsets: floats([0, 0.5]),
  };
  const made = detect(heads, { ...levels, ...attributes });
  made.inputs[3] = list('int64', 0, 0);
  return { ...made, outputs: [...made.outputs, 'float32'] };
}

function withExtras(heads, extras, count, attributes) {
  const made = detect(heads, { ...attributes, extras, extras_count: count });
  return { ...made, outputs: [...made.outputs, 'float32'] };
}

const PRIVATE_NODES = {
  DetectExtras: [
    withExtras([fed('float32', [1, 9, 20])], 'coefficients', 3, { layout: 'columns' }),
    withExtras([fed('float16', [1, 9, 7])], 'angle', 1, { layout: 'boxes', box_format: 'centres' }),
    withExtras([fed('float32', [1, 18, 2, 2])], 'coefficients', 2, {
      layout: 'anchors',
      strides: floats([8]),
      anchors: floats([1, 2, 3, 4]),
    }),
    withExtras(
      [8, 3, 6].map((channels) => fed('float16', [1, channels, 2, 2])),
      'keypoints',
      6,
      {
        layout: 'distances',
        strides: floats([8]),
        extras_have_scores: 1,
        extras_logits: 1,
        extras_scale: float(2),
        extras_shift: 0.5,
      },
    ),
  ],
  Masks: inEachType((type) =>
    node(
      [
        list('int64', 16, 16, 2, 0, 11, 16),
        list('float32', 20, 30),
        stored('float32', [2, 4], [1, 2, 25.5, 9, 0, 0, 30, 20]),
        fed('float32', [2, 5]),
        fed(type, [2, 5, 4, 4]),
      ],
      { batch_index: 1, most_bytes: 4096 },
      ['uint8'],
    ),
  ),
  BlockedInterleave: inEachType((type) => node([blocks(5, type)], { segments: [1, 64] }, [type])),
  SoftmaxMean: inEachType((type) =>
    node([fed(type, [2, 4, 3, 19])], { axis: 2, values: floats([0, 1, 2]) }, [type]),
  ),
  SigmoidRows: inEachType((type) =>
    node([fed(type, [1, 2, 7, 3, 6]), fed(type, [1, 2, 3, 6, 2])], { start: 2, end: 7 }, [type]),
  ),
  DetectLevels: [
    detectLevels([fed('float32', [1, 10, 11])], {
      box_format: 'priors',
      anchors: floats([1, 2, 3, 4, 5, 6, 7, 8]),
      ...part('boxes', [0, 0], 'nhwc', 0, 4),
      ...part('scores', [0, 0], 'nahwc', 4, 1),
      ...part('keypoints', [0, 0], 'nhwc', 5, 6),
      keypoints_have_scores: 1,
      keypoints_unit: 'anchor',
      blend: 'suppressed',
    }),
    detectLevels([fed('float16', [1, 21, 2, 2]), fed('float16', [1, 21, 1, 1])], {
      box_format: 'distances',
      ...part('boxes', [0, 1], 'nchw', 0, 8),
      ...part('objectness', [0, 1], 'nchw', 16, 1),
      ...part('scores', [0, 1], 'nchw', 18, 3),
      boxes_anchor_step: 8,
      objectness_anchor_step: 1,
      scores_anchor_step: 0,
      scores_logits: 1,
      scores_power: 0.4,
      first_class_id: 1,
    }),
  ],
  Preprocess: [{ interpolation: 'cubic' }, { zero_padding: 1, antialias: 1 }].map(letterbox),
  BlockedPairConv: [1, 2].map((stride) =>
    node(
      [...weights('float32', 17, 19, 1), ...weights('float32', 17, 1, 3), blocks(2), blocks(1)],
      {
        ...window(3, stride),
        segments: [1, 16, 0, 3],
        pointwise_activation: 'relu',
        activation: 'silu',
      },
    ),
  ),
  BlockedConv: [
    node([...weights('float32', 5, 19, 3), blocks(2), blocks(1), blocks(2)], {
      ...window(3),
      segments: [1, 16, 0, 3],
      residual_segments: [1, 5],
      activation: 'silu',
    }),
    node([...weights('float16', 17, 3, 1), blocks(1)], { ...window(1), segments: [0, 3] }),
    ...[1, 3].map((side) =>
      node(
        [...weights('float16', 20, 19, side), blocks(2, 'float16'), blocks(2, 'float16')],
        {
          ...window(side),
          segments: [0, 19],
          residual_segments: [0, 20],
          residual_first: 1,
          int16: 1,
        },
        ['float16'],
      ),
    ),
    node([...weights('float32', 2, 3, 3), blocks(1)], {
      ...window(3),
      dilation: 2,
      end_padding: 0,
      segments: [0, 3],
      int16: 1,
    }),
    node([...weights('float32', 2, 3, 3), blocks(1)], { ...window(3, 2), segments: [0, 3] }),
    node([...weights('float16', 17, 1, 3), blocks(2)], {
      ...window(3),
      segments: [0, 17],
      depthwise: 1,
    }),
  ],
  BlockedDouble: ['float32', 'uint8'].map((type) =>
    node([blocks(2, type), blocks(1, type)], { segments: [1, 16, 0, 3] }, [type]),
  ),
  BlockedPool: [
    ...[0, 1].map((average) =>
      node([blocks(2)], { ...window(3, 1 + average), segments: [0, 17], average }),
    ),
    node([blocks(2, 'uint8')], { ...window(3, 2), segments: [0, 17] }, ['uint8']),
  ],
  BlockedDetect: ['float32', 'float16', 'uint8'].flatMap((type) => {
    const steps = (count) => ({
      scales: floats(Array(count).fill(0.05)),
      zeros: Array(count).fill(128),
    });
    return [
      detect([blocks(1, type)], {
        layout: 'anchors',
        strides: floats([8]),
        anchors: floats([4, 5, 6, 7]),
        channels: [14],
        ...steps(1),
      }),
      detect([blocks(1, type), blocks(2, type)], {
        layout: 'distances',
        strides: floats([8]),
        channels: [8, 17],
        batch_index: 1,
        ...steps(2),
      }),
      withExtras(
        Array.from({ length: 3 }, () => blocks(1, type)),
        'angle',
        1,
        {
          layout: 'distances',
          strides: floats([8]),
          channels: [8, 3, 1],
          ...steps(3),
        },
      ),
    ];
  }),
  ByteLetterbox: [{ ...letterbox(rounding('output')), outputs: ['uint8'] }],
  FirstQuantisedConv: ['float32', 'uint8'].map((type) =>
    node(
      [...byteWeights('int8', 17, 3, 3), fed(type, [2, 3, 5, 7])],
      { ...window(3, 2), ...rounding('input'), ...rounding('output') },
      ['uint8'],
    ),
  ),
  QuantisedConv: [
    ...[1, 3].map((side) =>
      node(
        [...byteWeights('int8', 20, 19, side), blocks(2, 'uint8'), blocks(2, 'uint8')],
        {
          ...window(side),
          segments: [0, 19],
          residual_segments: [0, 20],
          activation: 'silu',
          tables: TABLE,
          ...rounding('input'),
          ...rounding('residual'),
          ...rounding('output'),
        },
        ['uint8'],
      ),
    ),
    node(
      [...byteWeights('uint8', 2, 3, 3), blocks(1, 'uint8')],
      { ...window(3, 2), segments: [0, 3], weight_zeros: [0, 200], ...rounding('input') },
      [null, 'float32'],
    ),
    node(
      [...byteWeights('int8', 17, 1, 3), blocks(2, 'uint8')],
      { ...window(3), segments: [0, 17], depthwise: 1, ...rounding('input') },
      [null, 'float32'],
    ),
  ],
  Requantise: [
    node([blocks(2)], { segments: [0, 17], ...rounding('output') }, ['uint8']),
    node(
      [blocks(2, 'uint8'), blocks(2, 'uint8')],
      {
        segments: [0, 17],
        residual_segments: [0, 17],
        scales: floats([0.5]),
        zeros: [3],
        ...rounding('residual'),
      },
      [null, 'float32'],
    ),
  ],
  LookUp: [node([blocks(2, 'uint8')], { segments: [0, 17], tables: TABLE }, ['uint8'])],
  BlockedGather: [node([blocks(2)], { segments: [0, 17], positions: [16, 3, 0] })],
  BlockedMean: [node([blocks(2)], { segments: [0, 17] })],
  BlockedCombine: inEachType((type) =>
    node(
      [blocks(2, type), fed(type, [1, 2, 1, 1, 16])],
      { segments: [0, 17], other_segments: [0, 17], multiply: 1 },
      [type],
    ),
  ),
  FirstConv: inEachType((type) =>
    node(
      [...weights(type, 17, 3, 3), fed(type, [2, 3, 5, 7])],
      { ...window(3, 2), activation: 'leaky', alpha: 0.1, int16: +(type === 'float16') },
      [type],
    ),
  ),
  ToBlocks: inEachType((type) => node([fed(type, [2, 17, 3, 7])], { channels: 17 }, [type])),
  ToPlanes: inEachType((type) =>
    node([blocks(2, type), blocks(1, type)], { segments: [1, 3, 0, 16] }, [type]),
  ),
};

function toValues({ type, dims, values }) {
  const made = numbers(noise('float32', dims, 1, type === 'uint8' ? [0, 255] : [-4, 4]));
  const all = values ? made.map((_, i) => values[i % values.length] ?? 0) : made;
  if (type.startsWith('float')) return all;
  return all.map((value) => (Number.isFinite(value) ? Math.trunc(value) : 0));
}

/** A graph of one node, with its feeds. A null input or output is left out. */
function graphOf(op, { inputs, attributes, outputs }) {
  const g = new Sketch();
  const feeds = {};
  const names = inputs.map((input, i) => {
    if (!input) return '';
    if (!input.isFed) return g.constant(input.type, toValues(input), input.dims);
    feeds[`x${i}`] = tensor(input.type, toValues(input), input.dims);
    return g.input(`x${i}`, input.type);
  });
  g.multi(`${DOMAIN}.${op}`, names, outputs.length, attributes).forEach((name, i) => {
    if (outputs[i]) g.output(`y${i}`, outputs[i], name);
    else g.graph.nodes[0].outputs[i] = '';
  });
  return { sketch: g, feeds };
}

/** Gives a graph to the runtime unchecked, as a Detector does its own. Returns each run's outputs. */
async function runUnchecked(bytes, ...runs) {
  const setup = toSessionSetup({ intraOpNumThreads: 1, logSeverityLevel: 4 }, 'detector');
  const session = await Session.load({ bytes }, setup);
  const fetches = session.ports.outputs.map(({ name }) => name);
  const run = async (feeds) => {
    const given = Object.entries(feeds).map(([name, value]) => toFeed(name, value));
    return (await session.run(given, fetches)).outputs.map(toTensor);
  };
  return Promise.all(runs.map(run)).finally(() => session.release());
}

const NODES = { ...PUBLIC_NODES, ...PRIVATE_NODES };

module.exports = { NODES, PUBLIC_NODES, fed, graphOf, list, runUnchecked, stored };

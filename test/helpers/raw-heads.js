// Models whose head is a constant, so that a test knows every box that should come out.
const { DataType } = require('../../dist/onnx/ir');
const { Scope } = require('../../dist/onnx/scope');
const { Sketch } = require('./graph');

const SIDE = 64;
const CELLS = 8 * 8 + 4 * 4 + 2 * 2;

/** Each proposal is [centre x, centre y, width, height, (objectness,) ...class scores]. */
function rawHeadModel(
  family,
  proposals,
  { metadata = {}, type = 'float32', size = [SIDE, SIDE] } = {},
) {
  const cells = (CELLS * size[0] * size[1]) / SIDE ** 2;
  const [count, values] = [family === 'yolov5' ? 3 * cells : cells, proposals[0].length];
  const at = (row, value) => proposals[row]?.[value] ?? 0;
  const dims = family === 'yolov5' ? [1, count, values] : [1, values, count];
  const data = Array.from({ length: count * values }, (_, i) =>
    family === 'yolov5'
      ? at(Math.floor(i / values), i % values)
      : at(i % count, Math.floor(i / count)),
  );
  const g = new Sketch();
  const mean = g.op('ReduceMean', [g.input('images', type, [1, 3, ...size])], { keepdims: 0 });
  const zero = g.op('Mul', [mean, g.constant(type, 0)]);
  g.output('output0', type, g.op('Add', [g.constant(type, data, dims), zero]), dims);
  g.model.metadata = new Map(Object.entries(metadata));
  return g.bytes();
}

/** `outputs` maps each name to [dims, values]. `finish` may pass a constant through more nodes. */
function constantModel(outputs, { input = [1, 3, SIDE, SIDE], finish = (_, value) => value } = {}) {
  const g = new Sketch();
  const mean = g.op('ReduceMean', [g.input('images', 'float32', input)], { keepdims: 0 });
  const zero = g.op('Mul', [mean, g.constant('float32', 0)]);
  for (const [name, [dims, values]] of Object.entries(outputs)) {
    const value = finish(g, g.op('Add', [g.constant('float32', values, dims), zero]), name);
    const type = Object.keys(DataType).find(
      (key) => DataType[key] === new Scope(g.model).type(value),
    );
    g.output(name, type, value, dims);
  }
  return g;
}

const blank = (width = SIDE, height = SIDE) => ({
  data: new Uint8Array(width * height),
  width,
  height,
});

/** A detection as [label, score, x1, y1, x2, y2], to three decimals. */
const brief = ({ label, score, box }) => [
  label,
  ...[score, box.x1, box.y1, box.x2, box.y2].map((value) => Number(value.toFixed(3))),
];

module.exports = { blank, brief, constantModel, rawHeadModel };

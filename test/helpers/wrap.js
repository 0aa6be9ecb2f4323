// Puts nodes before or behind a model, as converters and users do.
const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { asExpected, assertMatches, within } = require('./boxes');
const { noisyImage, withDetector } = require('./detect');
const { Sketch } = require('./graph');

/** `after` returns the first output's new value, or that and its new dims. */
async function wrapped(source, { before, after, edit } = {}) {
  const model = await decodeModel(typeof source === 'string' ? readFileSync(source) : await source);
  const g = new Sketch(model.opsets.get(''), { next: 1e6 });
  const { graph } = Object.assign(g, { model, graph: model.graph });
  edit?.(g);
  if (before) {
    const [image, network] = [graph.inputs[0].name, graph.nodes.splice(0)];
    const fed = before(g, image);
    for (const node of network) node.inputs = node.inputs.map((x) => (x === image ? fed : x));
    graph.nodes.push(...network);
  }
  if (after) {
    const [{ name, dims }] = graph.outputs.splice(0);
    const [value, newDims = dims] = [after(g, name, dims)].flat();
    g.output('wrapped', 'float32', value, newDims);
  }
  return g.bytes();
}

const byChannel = (g, values) => g.constant('float32', values, [1, 3, 1, 1]);

/** Multiplies the first values along an axis, 1 or 2, of `length` values. */
function scaleValues(g, head, axis, length, factors) {
  const all = Array.from({ length }, (_, i) => factors[i] ?? 1);
  return g.op('Mul', [head, g.constant('float32', all, axis === 1 ? [length, 1] : [length])]);
}

function toCorners(g, head, axis) {
  const [centre, size, rest] = [0, 2, 4].map((i) => g.slice(head, i, i < 4 ? i + 2 : 1e6, axis));
  const half = g.op('Mul', [size, g.constant('float32', 0.5)]);
  const corners = ['Sub', 'Add'].map((op) => g.op(op, [centre, half]));
  return g.op('Concat', [...corners, rest], { axis });
}

const transposed = (g, head, [batch, a, b]) => [
  g.op('Transpose', [head], { perm: [0, 2, 1] }),
  [batch, b, a],
];

/** A model's info together with its detections. */
const outcomeOf = (model, options, image = noisyImage(96, 64)) =>
  withDetector(model, { threads: 1, ...options }, async (detector) => ({
    ...(await detector.ready),
    ...(await detector.detect(image)),
  }));

function assertSameBoxes({ detections }, { detections: wanted }, where) {
  assert.ok(wanted.length > 0);
  const expected = asExpected(wanted);
  assertMatches(detections, expected, 0, within(0.01, 1e-4), where);
}

module.exports = {
  assertSameBoxes,
  byChannel,
  outcomeOf,
  scaleValues,
  toCorners,
  transposed,
  wrapped,
};

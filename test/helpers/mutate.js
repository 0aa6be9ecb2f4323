// Damages a model in the ways that broken exporters and bad disks might. `pick` chooses from a list.
const { float, floats, int, ints, text } = require('../../dist/onnx/build');
const { allGraphs, namesDefinedIn } = require('../../dist/onnx/ir');
const signatures = require('../../dist/onnx/signatures.json');
const { storedTensor } = require('../../dist/onnx/stored-tensor');
const { NODES } = require('./operator-nodes');

const NUMBERS = [0, 1, -1, 2, 3, 6, 10, 2 ** 31, -(2 ** 31), 2 ** 53];
const COMMON = 'Cast Identity Upsample Resize Clip Mul Add Concat Conv If Loop Scan Tile Constant';

function mutateGraph(model, pick) {
  const graph = pick(allGraphs(model.graph));
  // Postprocessing is where the passes look hardest.
  const node = pick(pick([graph.nodes, graph.nodes.slice(-60)]));
  if (!node) return;
  const name = () => pick([...namesDefinedIn(pick(allGraphs(model.graph))), '']);
  const numbers = () => Array.from({ length: pick([0, 1, 1, 2, 4]) }, () => pick(NUMBERS));
  const port = () => pick([...graph.inputs, ...graph.outputs, ...graph.valueInfo]) ?? {};
  pick([
    () => (node.inputs[pick([...node.inputs.keys(), 0])] = name()),
    () => (node.outputs[0] = name()),
    () => node.inputs.pop(),
    () => node.outputs.pop(),
    () => node.inputs.reverse(),
    () => (node.op = pick(pick([Object.keys(signatures), COMMON.split(' ')]))),
    () =>
      Object.assign(node, {
        domain: 'halfbox',
        op: pick(Object.keys(NODES)),
      }),
    () => node.attributes.clear(),
    () => {
      const values = [int(pick(NUMBERS)), ints(numbers()), float(NaN), floats(numbers()), text('')];
      node.attributes.set(pick([...node.attributes.keys(), 'axis', 'to']), pick(values));
    },
    () => {
      const values = numbers();
      const constant = storedTensor(
        pick([1, 7, 10]),
        pick([[values.length], [], numbers()]),
        values,
      );
      graph.initializers.set('mutant', constant);
      node.inputs[pick([...node.inputs.keys(), 0])] = 'mutant';
    },
    () => graph.nodes.splice(graph.nodes.indexOf(node), 1),
    () => graph.nodes.reverse(),
    () => Object.assign(port(), { type: pick([1, 7, 10]), dims: numbers(), source: undefined }),
    () => pick([graph.inputs, graph.outputs]).pop(),
    () => model.opsets.set('', pick([1, 7, 9, 10, 13, 22, 99])),
    () => (model.irVersion = pick([0, 3, 10])),
  ])();
}

function mutateBytes(bytes, pick, random) {
  for (let flips = 0; flips < 4; flips++)
    bytes[Math.floor(random() ** 4 * bytes.length)] ^= pick([1, 8, 128]);
  return bytes.subarray(0, pick([bytes.length, bytes.length, bytes.length >> 1]));
}

const LENGTHS = [0, 1, 2, 3, 4, 5, 6, 15, 16, 17];
const INTEGERS = [...LENGTHS, ...NUMBERS, 2 ** 16, 2 ** 30, 2 ** 62];
const FLOATS = [...INTEGERS, 0.5, 1e-30, 3e38, Infinity, -Infinity, NaN];
const TYPES = ['float32', 'float16', 'float32', 'float16', 'float64', 'int64', 'int32', 'uint8'];
const ATTRIBUTES = Object.values(NODES).flatMap((nodes) =>
  nodes.flatMap(({ attributes }) => Object.entries(attributes)),
);

/** Changes a description from operator-nodes.js, whose constants and feeds stay well-formed. */
function mutateNode({ inputs, attributes, outputs }, pick) {
  const place = (items) => pick([...items.keys()]) ?? 0;
  const edit = (items, choices) =>
    pick([
      () => (items[place(items)] = pick(choices)),
      () => (items[place(items)] = pick(choices)),
      () => items.splice(place(items), 1),
      () => items.push(pick(choices)),
      () => items.reverse(),
    ])();
  const given = inputs.filter(Boolean);
  const input = pick(given) ?? { type: 'float32', dims: [] };
  const data = pick(given.filter(({ isFed }) => isFed)) ?? input;
  const borrowAttribute = () => {
    const [name, value] = pick(ATTRIBUTES);
    attributes[name] = structuredClone(value);
  };
  const editAttribute = () => {
    if (Object.keys(attributes).length === 0) borrowAttribute();
    const [name, value] = pick(Object.entries(attributes));
    if (Array.isArray(value)) edit(value, INTEGERS);
    else if (value.kind === 'floats') edit(value.value, FLOATS);
    else attributes[name] = Number.isInteger(value) ? pick(INTEGERS) : float(pick(FLOATS));
  };
  pick([
    editAttribute,
    editAttribute,
    () => delete attributes[pick(Object.keys(attributes))],
    borrowAttribute,
    () => edit(input.dims, LENGTHS),
    () => edit(data.dims, LENGTHS),
    () => {
      // An empty tensor takes no memory, whatever its other lengths.
      data.dims[place(data.dims)] = pick([2 ** 30, 2 ** 40]);
      data.dims[place(data.dims)] = 0;
    },
    () => edit((input.values ??= [1]), FLOATS),
    () => edit((input.values ??= [1]), FLOATS),
    () => (input.type = pick(TYPES)),
    () => (input.isFed = !input.isFed),
    () => edit(inputs, [null, structuredClone(input)]),
    () => edit(outputs, [null, ...TYPES]),
  ])();
  // The test itself must be able to hold what is not empty.
  for (const each of inputs.filter(Boolean)) {
    if (!each.dims.includes(0)) each.dims = each.dims.map((length) => Math.min(length, 90));
  }
}

module.exports = { mutateBytes, mutateGraph, mutateNode };

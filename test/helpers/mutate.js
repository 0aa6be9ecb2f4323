// Damages a model in the ways that broken exporters and bad disks might.
const { toPassOptions } = require('../../dist/api/graph-options');
const { seededRandom } = require('../../dist/cli/bench/random');
const { compileDetector } = require('../../dist/compile/compile');
const { HalfboxError } = require('../../dist/base/errors');
const { float, floats, int, ints, text } = require('../../dist/onnx/build');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { encodeModel } = require('../../dist/onnx/io/encode');
const { allGraphs, namesDefinedIn } = require('../../dist/onnx/ir');
const { runPasses } = require('../../dist/graph/passes/run');
const signatures = require('../../dist/onnx/signatures.json');
const { storedTensor } = require('../../dist/onnx/stored-tensor');

const NUMBERS = [0, 1, -1, 2, 3, 6, 10, 2 ** 31, -(2 ** 31), 2 ** 53];
const COMMON = 'Cast Identity Upsample Resize Clip Mul Add Concat Conv If Loop Scan Tile Constant';
const OPTIONS = [
  {},
  { precision: 'fp16' },
  { precision: 'fp32', kernels: 'all' },
  { kernels: 'none', legacyResize: 'pytorch' },
];

function mutate(model, pick) {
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
        op: pick(['Detect', 'Resize', 'NonMaxSuppression']),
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

/** Returns the prepared bytes, or the code of a refusal. Any other error is a fault. */
async function prepareMutant(original, seed) {
  const random = seededRandom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const damaged = await decodeModel(original);
  for (let edits = pick([1, 1, 2, 5]); edits > 0; edits--) mutate(damaged, pick);
  let bytes = await encodeModel(damaged);
  if (random() < 0.1) {
    for (let flips = 0; flips < 4; flips++)
      bytes[Math.floor(random() ** 4 * bytes.length)] ^= pick([1, 8, 128]);
    bytes = bytes.subarray(0, pick([bytes.length, bytes.length, bytes.length >> 1]));
  }
  try {
    const model = await decodeModel(bytes);
    (random() < 0.5 ? runPasses : compileDetector)(model, toPassOptions(pick(OPTIONS), 'file'));
    return await encodeModel(model);
  } catch (error) {
    if (error instanceof HalfboxError) return error.code;
    throw new Error(`Seed ${seed}: ${error.stack}`, { cause: error });
  }
}

module.exports = { prepareMutant };

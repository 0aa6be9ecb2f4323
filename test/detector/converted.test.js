// Models as optimisers, quantisers and converters leave them.
const assert = require('node:assert/strict');
const { guessDetectionsHeads } = require('../../dist/families/guesses/detections');
const { guessLevelsHeads } = require('../../dist/families/guesses/levels');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { DataType } = require('../../dist/onnx/ir');
const { Scope } = require('../../dist/onnx/scope');
const { numbersOf, storedTensor } = require('../../dist/onnx/stored-tensor');
const { modelPath, photoPath } = require('../helpers/corpus');
const { CORPUS, corpus, needs } = require('../helpers/data');
const { assertSameBoxes, outcomeOf, wrapped } = require('../helpers/wrap');
const { yolov7, yolox } = require('../helpers/yolo-heads');

const MICROSOFT = 'com.microsoft';
const edited = (source, edit) => wrapped(source, { edit });
const codesOf = ({ changes }) => changes.map(({ code }) => code);

/** Replaces some nodes, in their place, by those that `build` adds. Its result takes their name. */
function replaceNodes(g, test, build) {
  g.model.opsets.set(MICROSOFT, 1);
  for (const node of g.graph.nodes.splice(0)) {
    if (!test(node)) g.graph.nodes.push(node);
    else {
      build(node);
      g.graph.nodes.at(-1).outputs = node.outputs;
    }
  }
}

function microsoft(g, ...args) {
  const output = g.op(...args);
  g.graph.nodes.at(-1).domain = MICROSOFT;
  return output;
}

function fuseActivations(g) {
  const scope = new Scope({ ...g.model, graph: { ...g.graph, nodes: [...g.graph.nodes] } });
  const sourceOf = (node, i = 0) => scope.producer(node.inputs[i]);
  const isSilu = (node) => node.op === 'Mul' && sourceOf(node, 1)?.op === 'Sigmoid';
  const endsConv = (node) => node.op === 'Sigmoid' && sourceOf(node).op === 'Conv';
  replaceNodes(g, isSilu, (node) =>
    microsoft(g, 'QuickGelu', [node.inputs[0]], { alpha: { kind: 'float', value: 1 } }),
  );
  replaceNodes(g, endsConv, (node) => {
    const { inputs, attributes } = sourceOf(node);
    microsoft(g, 'FusedConv', inputs, { activation: 'Sigmoid' });
    for (const entry of attributes) g.graph.nodes.at(-1).attributes.set(...entry);
  });
}

/** Each Conv and Sigmoid becomes its QLinear operator, with zero in the middle of the logits. */
function toQLinear(g) {
  const steps = (scale, zero) => [g.constant('float32', scale), g.constant('uint8', zero)];
  const [pixels, weights, logits, scores] = [
    steps(1 / 255, 0),
    steps(1 / 63, 128),
    steps(0.05, 128),
    steps(1 / 255, 0),
  ];
  const quantised = (value, step) => [g.op('QuantizeLinear', [value, ...step]), ...step];
  const scope = new Scope({ ...g.model, graph: { ...g.graph, nodes: [...g.graph.nodes] } });
  replaceNodes(
    g,
    ({ op }) => op === 'Conv',
    ({ inputs: [image, name], attributes }) => {
      const stored = scope.constant(name);
      const values = Array.from(numbersOf(stored), (value) => Math.round(value * 63) + 128);
      const kernel = g.constant('uint8', values, stored.dims);
      g.op('QLinearConv', [...quantised(image, pixels), kernel, ...weights, ...logits]);
      g.graph.nodes.at(-1).attributes = attributes;
    },
  );
  replaceNodes(
    g,
    ({ op }) => op === 'Sigmoid',
    ({ inputs }) =>
      g.op('DequantizeLinear', [
        microsoft(g, 'QLinearSigmoid', [inputs[0], ...logits, ...scores]),
        ...scores,
      ]),
  );
}

describe("a model with ONNX Runtime's fused operators", () => {
  it('is recognised with its sigmoids inside its convolutions', async () => {
    const found = await outcomeOf(edited(yolox(), fuseActivations));
    assert.deepEqual([found.family, codesOf(found)[0]], ['yolox', 'EXPAND_FUSED']);
    assertSameBoxes(found, await outcomeOf(yolox()));
  });

  it('is recognised with a head of QLinear operators', async () => {
    const model = edited(yolov7(), toQLinear);
    const found = await outcomeOf(model);
    assert.equal(found.family, 'yolov5');
    assert.doesNotMatch(found.warnings.join(), /Only its shapes/);
    const family = { head: { layout: 'rows', objectness: true } };
    assertSameBoxes(found, await outcomeOf(model, { family }));
  });
});

describe('a trained model that was converted', () => {
  needs(CORPUS);
  const field = (name) => corpus('field', `${name}.onnx`);
  const run = (model) => outcomeOf(model, {}, photoPath('zidane.jpg'));

  async function assertUnchanged(source, edit) {
    const [found, wanted] = [await run(edited(source, edit)), await run(source)];
    assert.deepEqual([found.family, found.labels], [wanted.family, wanted.labels]);
    assertSameBoxes(found, wanted);
  }

  function forgetShapes({ graph }) {
    graph.valueInfo = [];
    graph.outputs = graph.outputs.map(({ name, type, dims }) => ({
      name,
      type,
      dims: dims.map(() => undefined),
    }));
  }

  it('is still RTMDet with its activations fused', () =>
    assertUnchanged(field('rtmdet-nano-person'), fuseActivations));

  it('is still YuNet with its outputs sorted by name', () =>
    assertUnchanged(modelPath('yunet-n-640'), ({ graph }) =>
      graph.outputs.sort((a, b) => a.name.localeCompare(b.name)),
    ));

  for (const name of ['ultraface-rfb-320', 'picodet-xs-320-nms'])
    it(`is still ${name} with dynamic outputs`, () =>
      assertUnchanged(modelPath(name), forgetShapes));

  it('is still YOLO5Face with its biases quantised', () =>
    assertUnchanged(field('yolov5n-05-face'), (g) => {
      const { initializers, nodes } = g.graph;
      const network = nodes.splice(0);
      for (const { op, inputs } of network) {
        if (op !== 'Conv' || initializers.get(inputs[2])?.dims[0] !== 48) continue;
        const levels = Array.from(numbersOf(initializers.get(inputs[2])), (x) =>
          Math.round(x * 1e6),
        );
        inputs[2] = g.op('DequantizeLinear', [
          g.constant('int32', levels),
          g.constant('float32', 1e-6),
        ]);
      }
      nodes.push(...network);
    }));

  /** Ends the graph at its last convolutions, and keeps the first of its 80 classes. */
  const asLevels = (name, classes, arrange) =>
    edited(modelPath(name), ({ model, graph }) => {
      const isLayer = ({ op, inputs }) => op === 'Conv' && !!inputs[2];
      const behind = new Scope(model).upstream([graph.outputs[0].name], isLayer);
      const layers = graph.nodes.filter((node) => behind.has(node) && isLayer(node));
      for (const key of layers.flatMap(({ inputs }) => inputs.slice(1))) {
        const stored = graph.initializers.get(key);
        const [[count, ...dims], values] = [stored.dims, Array.from(numbersOf(stored))];
        if (count !== 80) continue;
        const kept = values.slice(0, (values.length / count) * classes);
        graph.initializers.set(key, storedTensor(stored.type, [classes, ...dims], kept));
      }
      const outputs = layers.map((node) => ({ name: node.outputs[0], type: DataType.float32 }));
      Object.assign(graph, { outputs: arrange(outputs), valueInfo: [] });
      model.metadata.clear();
    });

  const evidenceOf = async (bytes) => ({ scope: new Scope(await decodeModel(await bytes)) });

  it('gets no draft that takes its objectness for its classes', async () => {
    const evidence = await evidenceOf(asLevels('yolox-nano', 28, (all) => all));
    const { nodes, initializers } = evidence.scope.graph;
    const channelsOf = (name) =>
      initializers.get(nodes.find(({ outputs }) => outputs[0] === name).inputs[1]).dims[0];
    const drafts = guessLevelsHeads(evidence);
    assert.deepEqual([...new Set(drafts.map(({ scores }) => channelsOf(scores.output[0])))], [28]);
  });

  it('gets a draft for dets and labels that declare no width and cannot be traced', async () => {
    const model = edited(field('rtmdet-nano-person'), (g) => {
      const [dets] = g.graph.outputs.splice(0, 1);
      g.output('rounded', 'float32', g.op('Abs', [dets.name]), dets.dims);
    });
    const [{ boxes, scores, classIds }] = guessDetectionsHeads(await evidenceOf(model));
    assert.deepEqual(
      [boxes, scores, classIds],
      [{ output: 'rounded' }, { output: 'rounded', start: 4 }, { output: 'labels' }],
    );
  });

  for (const [name, family, classes] of [
    ['yolov8n', 'yolov8-levels', 64],
    ['yolox-nano', 'yolox-levels', 4],
  ]) {
    it(`is ${family} with ${classes} classes, whether they or the boxes come first`, async () => {
      const people = ({ detections }) => ({
        detections: detections.filter((d) => d.classId === 0),
      });
      const wanted = people(await run(modelPath(name)));
      for (const arrange of [(all) => all, (all) => all.toReversed()]) {
        const found = await run(asLevels(name, classes, arrange));
        assert.equal(found.family, family);
        assertSameBoxes(people(found), wanted);
      }
    });
  }
});

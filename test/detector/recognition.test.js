const assert = require('node:assert/strict');
const { writeFileSync } = require('node:fs');
const { parseNames } = require('../../dist/families/names');
const { recognise } = require('../../dist/families/recognise');
const { Scope } = require('../../dist/onnx/scope');
const { scratchFolder } = require('../helpers/data');
const { infoOf, withDetector } = require('../helpers/detect');
const { Sketch } = require('../helpers/graph');
const { blank, brief, constantModel, rawHeadModel } = require('../helpers/raw-heads');
const { toCorners } = require('../helpers/wrap');

const head = (family, classes, metadata) =>
  rawHeadModel(family, [Array((family === 'yolov5' ? 5 : 4) + classes).fill(0)], { metadata });

/** The end of an Ultralytics export: boxes * strides, Sigmoid(scores), and any further parts. */
function ultralytics(
  classes,
  { extra = 0, transposed = false, then, quantised = false, group = 1 } = {},
) {
  const g = new Sketch();
  const image = g.input('images', 'float32', [1, 3, 64, 64]);
  const branch = (channels) => {
    const weights = g.constant('float32', Array(channels * 3).fill(0.1), [channels, 3, 1, 1]);
    const integers = () => {
      const groups = channels % group === 0 ? group : 1;
      const [levels, scale] = g.multi('DynamicQuantizeLinear', [image], 3);
      const ones = g.constant('uint8', Array((channels * 3) / groups).fill(1), [
        channels,
        3 / groups,
        1,
        1,
      ]);
      return g.op('Mul', [
        g.cast(g.op('ConvInteger', [levels, ones], { strides: [8, 8], group: groups }), 'float32'),
        scale,
      ]);
    };
    const features = quantised ? integers() : g.op('Conv', [image, weights], { strides: [8, 8] });
    return g.op('Reshape', [features, g.int64([1, channels, -1])]);
  };
  const parts = [
    g.op('Mul', [branch(4), g.constant('float32', 8)]),
    g.op('Sigmoid', [branch(classes)]),
  ];
  const joined = g.op('Concat', extra ? [...parts, branch(extra)] : parts, { axis: 1 });
  const dims = [1, quantised ? undefined : 4 + classes + extra, 64];
  if (!transposed) return g.output('output0', 'float32', then?.(g, joined) ?? joined, dims).bytes();
  return g
    .output('output0', 'float32', g.op('Transpose', [joined], { perm: [0, 2, 1] }), [
      1,
      64,
      dims[1],
    ])
    .bytes();
}

const unknown = { code: 'UNKNOWN_FAMILY', message: /family option/ };

describe('recognising a model', () => {
  const inFolder = scratchFolder();

  it('warns of dynamic quantisation, where the layers are depthwise', async () => {
    const warns = async (group) => {
      const { warnings } = await infoOf(ultralytics(3, { quantised: true, group }));
      return warnings.some((warning) => /dynamically quantised/.test(warning));
    };
    assert.deepEqual([await warns(1), await warns(3)], [false, true]);
  });

  it("takes labels from the option, else the metadata, else COCO's for 80, else numbers", async () => {
    const labels = async (model, options) => (await infoOf(model, options)).labels;
    const named = head('yolov5', 2, { names: "['a', 'b']" });
    assert.deepEqual(await labels(named, { labels: ['x', 'y'] }), ['x', 'y']);
    assert.deepEqual(await labels(named), ['a', 'b']);
    assert.deepEqual(
      (await labels(head('yolov8', 80))).filter((_, id) => id % 79 === 0),
      ['person', 'toothbrush'],
    );
    assert.deepEqual(await labels(head('yolov5', 3, { names: 'process.exit(1)' })), [
      '0',
      '1',
      '2',
    ]);
  });

  it('knows an Ultralytics head by its structure, either way round', async () => {
    for (const model of [ultralytics(1), ultralytics(100), ultralytics(3, { transposed: true })]) {
      assert.equal((await infoOf(model)).family, 'yolov8');
    }
    assert.equal((await infoOf(ultralytics(3, { transposed: true }))).labels.length, 3);
  });

  it('takes the family with the strongest evidence, and refuses a tie', () => {
    const evidence = { scope: new Scope(new Sketch().model) };
    const among = (...bases) =>
      recognise(
        evidence,
        undefined,
        bases.map((basis, i) => ({ name: `f${i}`, match: () => ({ basis }) })),
      );
    assert.equal(among('shape', 'structure', 'shape').family.name, 'f1');
    assert.equal(among('structure', 'structure', 'metadata').family.name, 'f2');
    assert.throws(() => among('structure', 'shape', 'structure'), {
      ...unknown,
      message: /'f0', 'f2'/,
    });
  });

  it('counts the classes of a quantised head whose shape is dynamic', async () =>
    assert.equal((await infoOf(ultralytics(7, { quantised: true }))).labels.length, 7));

  it('never reads keypoints, masks or angles as classes', async () => {
    const named = { ...unknown, message: /segmentation, pose or oriented.*family option/ };
    const angles = (g, joined) => g.op('Concat', [joined, g.slice(joined, 0, 1, 1)], { axis: 1 });
    for (const options of [{}, { family: 'yolov8' }, { family: { head: { layout: 'columns' } } }]) {
      await assert.rejects(infoOf(ultralytics(1, { extra: 51 }), options), named);
      await assert.rejects(infoOf(ultralytics(15, { then: angles }), options), named);
    }
    await assert.rejects(infoOf(head('yolov5', 34, { names: "['a', 'b']" })), unknown);
    await assert.rejects(infoOf(head('yolov8', 80, { task: 'pose' }), { family: 'yolov8' }), {
      code: 'UNKNOWN_FAMILY',
      message: /pose/,
    });
  });

  it('names the family option when the shape is all there is, and then trusts it', async () => {
    await assert.rejects(infoOf(head('yolov8', 7)), {
      ...unknown,
      message: /'yolov8'.*family option/,
    });
    assert.equal((await infoOf(head('yolov8', 7), { family: 'yolov8' })).labels.length, 7);
    await assert.rejects(infoOf(head('yolov8', 7), { family: 'yolort' }), unknown);
  });

  it('warns when only the shape vouches, unless the family is named', async () => {
    const doubts = async (options) =>
      (await infoOf(head('yolov8', 80), options)).warnings.filter((text) => /shapes/.test(text));
    assert.match((await doubts()).join(), /Only its shapes suggest yolov8.*family: 'yolov8'/);
    assert.deepEqual(await doubts({ family: 'yolov8' }), []);
  });

  it("refuses any other network that has a family's shape", async () => {
    const networks = [
      (g, image) => g.op('Conv', [image, g.constant('float32', Array(9).fill(1), [3, 3, 1, 1])]),
      (g, image) => g.op('MatMul', [image, g.constant('float32', Array(4096).fill(1), [64, 64])]),
      (_, image) => image,
    ];
    for (const dims of [
      [1, 84, 84],
      [1, 252, 8],
    ]) {
      for (const network of networks) {
        const g = new Sketch();
        const features = network(g, g.input('images', 'float32', [1, 3, 64, 64]));
        const some = g.slice(g.op('Flatten', [features]), 0, dims[1] * dims[2], 1);
        g.output('y', 'float32', g.op('Reshape', [some, g.int64(dims)]), dims);
        await assert.rejects(infoOf(g.bytes()), unknown);
      }
    }
  });

  it('refuses a head that goes on computing, and one that selects even if vouched for', async () => {
    const scaled = (g, joined) => g.op('Mul', [joined, g.constant('float32', 1 / 64)]);
    await assert.rejects(infoOf(ultralytics(80, { then: scaled })), unknown);
    const best = (g, joined) => g.multi('TopK', [joined, g.int64([64])], 2)[0];
    await assert.rejects(infoOf(ultralytics(80, { then: best }), { family: 'yolov8' }), unknown);
  });

  it('refuses a DETR whose boxes or logits were processed further', async () => {
    writeFileSync(inFolder('config.json'), '{"model_type": "detr"}');
    const infoWith = async (finishes) => {
      const finish = (g, value, name) => {
        const mixed = g.op('MatMul', [g.constant('float32', [1], [1, 1]), value]);
        const plain = name === 'boxes' ? g.op('Sigmoid', [mixed]) : mixed;
        return finishes[name]?.(g, plain) ?? plain;
      };
      const zeros = (count) => [[1, 1, count], Array(count).fill(0)];
      const model = constantModel({ logits: zeros(3), boxes: zeros(4) }, { finish });
      writeFileSync(inFolder('model.onnx'), await model.bytes());
      return infoOf(inFolder('model.onnx'));
    };
    assert.equal((await infoWith({})).family, 'detr');
    for (const finishes of [
      { boxes: (g, boxes) => g.op('Mul', [boxes, g.constant('float32', 64)]) },
      { boxes: (g, boxes) => toCorners(g, boxes, 2) },
      { logits: (g, logits) => g.slice(g.op('Softmax', [logits]), 0, 3, 2) },
    ])
      await assert.rejects(infoWith(finishes), unknown);
  });

  it("gives YuNet OpenCV's score only by name", async () => {
    const firstCells = { cls: 0.99, obj: 0.88, box: 0, landmarks: 0 };
    const outputs = Object.entries({ cls: 1, obj: 1, box: 4, landmarks: 10 }).flatMap(
      ([part, values]) =>
        [16, 4, 1].map((cells) => {
          const score = firstCells[part];
          const data = Array(cells * values).fill(score ? -30 : 0);
          if (score && cells === 1) data[0] = Math.log(score / (1 - score));
          return [`${part}${cells}`, [[1, cells, values], data]];
        }),
    );
    const finish = (g, value, name) => (/cls|obj/.test(name) ? g.op('Sigmoid', [value]) : value);
    const model = constantModel(Object.fromEntries(outputs), { input: [1, 3, 32, 32], finish });
    for (const [family, score] of [
      [undefined, 0.871],
      ['yunet-opencv', 0.933],
    ]) {
      await withDetector(model.bytes(), { family }, async (detector) => {
        assert.equal((await detector.ready).family, family ?? 'yunet');
        const { detections } = await detector.detect(blank(32, 32));
        assert.deepEqual(detections.map(brief), [['face', score, 0, 0, 16, 16]]);
      });
    }
  });

  it('refuses a model that takes no image', async () => {
    const g = new Sketch();
    await assert.rejects(
      infoOf(g.output('y', 'float32', g.op('Neg', [g.input('x', 'float32', [2])])).bytes()),
      unknown,
    );
  });
});

describe('class names in metadata', () => {
  it("reads Python's and JSON's text", () => {
    assert.deepEqual(
      parseNames(
        String.raw`{0: 'a, b: c', 1: "it's", 2: 'both \' and "', 3: 'ü\xe9\u65e5\U0001f600\\n'}`,
      ),
      ['a, b: c', "it's", `both ' and "`, 'üé日😀\\n'],
    );
    assert.deepEqual(parseNames('{"1": "b",\r\n "0": "a"}'), ['a', 'b']);
    assert.deepEqual(parseNames(" ['a', 7, ] "), ['a', '7']);
    assert.deepEqual(parseNames("{2: 'c'}"), ['0', '1', 'c']);
  });

  it('takes nothing else', () => {
    for (const text of [
      undefined,
      '',
      '{}',
      "{0: f('x')}",
      "{0: 'a' + 'b'}",
      "{'a'}",
      "['a",
      "{99999999999: 'a'}",
    ]) {
      assert.equal(parseNames(text), undefined);
    }
  });
});

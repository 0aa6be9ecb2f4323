const assert = require('node:assert/strict');
const { assertFindsAll, EXACT } = require('../helpers/boxes');
const { photoPath } = require('../helpers/corpus');
const { CORPUS, corpus, needs } = require('../helpers/data');
const { infoOf, withDetector } = require('../helpers/detect');
const { Sketch } = require('../helpers/graph');
const { blank, brief, constantModel } = require('../helpers/raw-heads');
const {
  asDetsAndLabels,
  asFourOutputs,
  asRows,
  candidates,
  join,
  rawYolo,
  selectBest,
  selectByClass,
  tensorflowSsd,
} = require('../helpers/ready-boxes');

const FIRST = ['0', 0.9, 16, 16, 48, 32];
const NEIGHBOUR = ['0', 0.8, 32, 16, 64, 32];
const BELOW = ['1', 0.7, 16, 32, 48, 48];
const SECOND_CLASS = ['1', 0.6, 16, 16, 48, 32];
const FAINT = ['2', 0.15, 16, 0, 48, 16];
const USUAL = [FIRST, NEIGHBOUR, BELOW, SECOND_CLASS];
const YOLOV7_ORDER = ['image', 'xyxy', 'class', 'score'];
const UNSUPPORTED = { code: 'UNSUPPORTED_OPTION' };

function build(finish, select = selectByClass, limits = undefined) {
  const g = new Sketch();
  return finish(g, select(g, candidates(g), limits)).bytes();
}
const rows = (order) => (g, parts) => asRows(g, parts, order);
const found = async (detector, options, image = blank()) =>
  (await detector.detect(image, options)).detections.map(brief);

async function assertThresholdsHold(detector, adjust = (boxes) => boxes) {
  const check = async (options, boxes) =>
    assert.deepEqual(await found(detector, options), adjust(boxes));
  await check({}, USUAL);
  await check({ scoreThreshold: 0.1 }, [...USUAL, FAINT]);
  await check({ scoreThreshold: 0.95 }, []);
  await check({ iouThreshold: 0.3 }, [FIRST, BELOW, SECOND_CLASS]);
  await check({ maxDetections: 1 }, [FIRST]);
}

describe('families with ready boxes', () => {
  const forms = {
    "YOLOv7's columns": rows(YOLOV7_ORDER),
    'the score ahead of the corners': rows(['image', 'class', 'score', 'xyxy']),
    'y first': rows(['image', 'class', 'yxyx', 'score']),
    'six columns': rows(['xyxy', 'score', 'class']),
    'dets and labels': asDetsAndLabels,
    'four outputs': asFourOutputs,
  };
  for (const [name, finish] of Object.entries(forms)) {
    it(`reads ${name}, and honours every option`, () =>
      withDetector(build(finish), {}, async (detector) => {
        const { fixedOptions, warnings, labels } = await detector.ready;
        assert.deepEqual([fixedOptions, labels.length], [[], 3]);
        assert.match(warnings.join(), /gets RGB with 0 to 1/);
        await assertThresholdsHold(detector);
        assert.deepEqual(await found(detector, { classes: [1] }), [BELOW, SECOND_CLASS]);
        for (const options of [{ multiLabel: false }, { classAgnostic: true }])
          assert.deepEqual(await found(detector, options), [FIRST, NEIGHBOUR, BELOW]);
      }));
  }

  it("takes the graph's limit and thresholds as defaults, unless they are for measuring mAP", async () => {
    const limited = build((g, parts) => asDetsAndLabels(g, parts, 2), selectByClass, { iou: 0.3 });
    await withDetector(limited, {}, async (detector) => {
      assert.deepEqual(await found(detector), [FIRST, BELOW]);
      assert.deepEqual(await found(detector, { maxDetections: 50, iouThreshold: 0.5 }), USUAL);
    });
    for (const [score, boxes] of [
      [0.75, [FIRST, NEIGHBOUR]],
      [0.05, USUAL],
    ]) {
      const model = build(asDetsAndLabels, selectByClass, { score });
      assert.deepEqual(await withDetector(model, {}, found), boxes);
    }
  });

  it('keeps the one class that an ArgMax gives each box', () =>
    withDetector(build(rows(YOLOV7_ORDER), selectBest), {}, async (detector) => {
      assert.deepEqual(await found(detector, { scoreThreshold: 0.1 }), [
        FIRST,
        NEIGHBOUR,
        BELOW,
        FAINT,
      ]);
      await assert.rejects(found(detector, { multiLabel: true }), UNSUPPORTED);
    }));

  it('reads boxes from 0 to 1, and those of a size that the graph resizes to', async () => {
    const unit = new Sketch();
    const { boxes, scores } = candidates(unit);
    const scaled = unit.op('Div', [boxes, unit.constant('float32', 64)]);
    asRows(unit, selectByClass(unit, { boxes: scaled, scores }), YOLOV7_ORDER);
    assert.deepEqual(await withDetector(unit.bytes(), {}, found), USUAL);

    const g = new Sketch();
    const image = g.input('images', 'float32', [1, 3, undefined, undefined]);
    const resized = g.op('Resize', [image, '', '', g.int64([1, 3, 64, 64])]);
    asRows(g, selectByClass(g, candidates(g, resized)), YOLOV7_ORDER);
    const [best] = await withDetector(g.bytes(), {}, (detector) =>
      found(detector, {}, blank(128, 32)),
    );
    assert.deepEqual(best, ['0', 0.9, 32, 8, 96, 16]);
  });

  it('keeps the nodes of a graph that filters by score, and lowers that threshold too', () => {
    const g = new Sketch();
    const { boxes, scores } = candidates(g);
    const passes = g.op('Greater', [scores, g.constant('float32', 0.5)]);
    const masked = g.op('Where', [passes, scores, g.constant('float32', 0)]);
    asFourOutputs(g, selectByClass(g, { boxes, scores: masked }));
    return withDetector(g.bytes(), {}, async (detector) => {
      assert.deepEqual((await detector.ready).fixedOptions, ['multiLabel', 'classAgnostic']);
      await assertThresholdsHold(detector);
    });
  });

  it('does not match columns whose meaning the dataflow does not show', async () => {
    const changes = {
      score: (g, value) => g.op('Sqrt', [value]),
      xyxy: (g, value) => g.op('Mul', [value, g.constant('float32', 2)]),
      class: (g, value) => g.gather(g.constant('float32', [7, 8, 9]), g.cast(value, 'int64')),
    };
    for (const [part, change] of Object.entries(changes)) {
      const model = build((g, parts) =>
        asRows(g, { ...parts, [part]: change(g, parts[part]) }, YOLOV7_ORDER),
      );
      await assert.rejects(infoOf(model), { code: 'UNKNOWN_FAMILY' }, part);
    }
  });

  for (const version of [1, 2]) {
    it(`reads the outputs of TensorFlow ${version}, through its Loops`, () =>
      withDetector(tensorflowSsd(version).bytes(), {}, async (detector) => {
        const { family, labels, inputSize, warnings } = await detector.ready;
        assert.deepEqual([family, labels.length, inputSize.width], ['tensorflow', 4, 64]);
        assert.doesNotMatch(warnings.join(), /inputSize|fit/);
        await assertThresholdsHold(detector, (boxes) =>
          boxes.map((box) => box.with(0, `${+box[0] + 1}`)),
        );
        assert.deepEqual((await found(detector, {}, blank(128, 32)))[0], ['1', 0.9, 32, 8, 96, 16]);
        for (const options of [
          { maxDetections: 9 },
          { classAgnostic: true },
          { multiLabel: false },
        ])
          await assert.rejects(found(detector, options), UNSUPPORTED);
      }));
  }
});

describe("a described head of layout 'detections'", () => {
  const described = (head, rest) => ({
    family: { head: { layout: 'detections', ...head }, ...rest },
  });
  const SEVEN = {
    imageIndex: {},
    classIds: { start: 1 },
    boxes: { start: 2 },
    scores: { start: 6 },
    corners: 'yxyx',
  };
  const sevenColumns = () => build(rows(['image', 'class', 'yxyx', 'score']));
  const SIX = { boxes: {}, scores: { start: 4 }, classIds: { start: 5 } };
  const cases = {
    '[n, 7]': [sevenColumns, SEVEN],
    '[1, n, 6] of no declared shape': [
      () =>
        build((g, parts) =>
          g.output(
            'output',
            'float32',
            g.withAxes('Unsqueeze', join(g, parts, ['xyxy', 'score', 'class']), [0]),
          ),
        ),
      SIX,
    ],
    'dets and labels': [
      () => build(asDetsAndLabels),
      {
        boxes: { output: 'dets' },
        scores: { output: 'dets', start: 4 },
        classIds: { output: 'labels' },
      },
    ],
    'four outputs': [
      () => build(asFourOutputs),
      {
        boxes: { output: 'det_boxes' },
        scores: { output: 'det_scores' },
        classIds: { output: 'det_classes' },
        count: { output: 'num_dets' },
      },
    ],
    "TensorFlow's outputs": [
      () => tensorflowSsd(1).bytes(),
      {
        boxes: { output: 'detection_boxes:0' },
        scores: { output: 'detection_scores:0' },
        classIds: { output: 'detection_classes:0' },
        count: { output: 'num_detections:0' },
        corners: 'yxyx',
        normalised: true,
        firstClassId: 1,
      },
    ],
  };
  for (const [name, [model, head]] of Object.entries(cases)) {
    it(`reads ${name}, and overrides the graph's thresholds`, () =>
      withDetector(model(), described(head), assertThresholdsHold));
  }

  it('works in fp16, and on standard kernels', async () => {
    const rounded = (boxes) => boxes.map((box) => box.with(1, Number(box[1].toFixed(2))));
    for (const family of [described(SEVEN), {}]) {
      for (const options of [{ precision: 'fp16' }, { kernels: 'none' }]) {
        await withDetector(sevenColumns(), { ...family, ...options }, async (detector) => {
          assert.deepEqual(rounded(await found(detector, { scoreThreshold: 0.1 })), [
            ...USUAL,
            FAINT,
          ]);
          assert.deepEqual(await found(detector, { scoreThreshold: 1 }), []);
        });
      }
    }
  });

  it("drops padding and other images' rows, and adds NMS to a graph without one", () => {
    const table = [
      [0, 0, 16, 16, 32, 48, 0.9],
      [0, 0, 16, 32, 32, 64, 0.8],
      [1, 2, 0, 0, 9, 9, 0.9],
      [0, -1, 0, 0, 9, 9, 0.9],
      [0, 0, 0, 0, 0, 0, 0],
    ];
    const model = constantModel({ output: [[5, 7], table.flat()] }).bytes();
    return withDetector(model, described(SEVEN), async (detector) => {
      assert.deepEqual(await found(detector, { scoreThreshold: 0 }), [FIRST, NEIGHBOUR]);
      assert.deepEqual(await found(detector, { iouThreshold: 0.3 }), [FIRST]);
    });
  });

  it("lets its defaults outrank the graph's, where the graph allows", async () => {
    const lowered = described(SEVEN, { defaults: { scoreThreshold: 0.1 } });
    assert.deepEqual(await withDetector(sevenColumns(), lowered, found), [...USUAL, FAINT]);
    for (const defaults of [{ classAgnostic: true }, { maxDetections: 11 }])
      await assert.rejects(infoOf(sevenColumns(), described(SEVEN, { defaults })), UNSUPPORTED);
    await assert.rejects(
      infoOf(sevenColumns(), { ...described(SEVEN), batchSize: 2 }),
      UNSUPPORTED,
    );
  });

  it('names the field that does not fit the model', async () => {
    const faults = [
      [{ boxes: { start: 4 } }, /boxes\.start/],
      [{ scores: { start: 3 } }, /scores\.start.*apart from boxes/],
      [{ scores: { output: 'conf' } }, /scores\.output.*output/],
      [{ classIds: undefined }, /classIds/],
      [{ count: {} }, /count\.output/],
      [{ corners: 'xywh' }, /corners/],
    ];
    for (const [fault, message] of faults) {
      const loading = infoOf(sevenColumns(), described({ ...SEVEN, ...fault }));
      await assert.rejects(loading, { code: 'INVALID_ARGUMENT', message });
    }
  });
});

describe('trained models with ready boxes', () => {
  needs(CORPUS);

  function reproduces(model, reference, family, options, photos) {
    const { scoreThreshold, iouThreshold, images } = require(reference);
    const chosen = Object.entries(images).filter(([photo]) => photos?.includes(photo) ?? true);
    const all = { ...options, scoreThreshold, iouThreshold, fullDecode: true };
    return withDetector(model, all, async (detector) => {
      assert.equal((await detector.ready).family, family);
      await assertFindsAll(detector, Object.fromEntries(chosen), photoPath, scoreThreshold, EXACT);
      return detector.ready;
    });
  }

  for (const [name, family] of [
    ['yolov5n', 'yolov7-nms'],
    ['yolov8n', 'yolov9-nms'],
    ['yolox-nano', 'yolox-nms'],
  ]) {
    it(`reproduces ${name} behind YOLOv7's NMS`, async () => {
      const { g, ...raw } = await rawYolo(name);
      const model = asRows(g, selectBest(g, raw), YOLOV7_ORDER).bytes();
      const reference = corpus('expected', `${name}.json`);
      const { labels } = await reproduces(
        model,
        reference,
        family,
        { classAgnostic: name === 'yolox-nano' },
        ['bus.jpg'],
      );
      assert.equal(labels[5], 'bus');
    });
  }
});

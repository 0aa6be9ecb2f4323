// Batches, conversions and recognition on the real models. test/corpus.test.js checks their boxes.
const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const sharp = require('sharp');
const { prepareModel } = require('../..');
const { decodeModel } = require('../../dist/onnx/io/decode');
const { encodeModel } = require('../../dist/onnx/io/encode');
const {
  asExpected,
  assertFindsAll,
  assertMatches,
  EXACT,
  HALF,
  within,
} = require('../helpers/boxes');
const { CORPUS, needs } = require('../helpers/data');
const { infoOf, withDetector } = require('../helpers/detect');
const { operatorsOf, runOurs, runOrt } = require('../helpers/graph');
const { assertSameTensor, noise } = require('../helpers/tensors');
const {
  HALVES,
  listed,
  modelPath,
  photoPath,
  planesOf,
  referenceOf,
  reproduces,
} = require('../helpers/corpus');

describe('the corpus, feature by feature', () => {
  needs(CORPUS);

  it("other networks give ONNX Runtime's outputs on all our kernels", async () => {
    for (const [name, input, dims] of [
      ['mobilenetv3-small-random-hardswish', 'input', [1, 3, 224, 224]],
      ['ppocrv4-det', 'x', [1, 3, 96, 128]],
      ['picodet-xs-320-raw', 'image', [1, 3, 320, 320]],
    ]) {
      const feeds = { [input]: noise('float32', dims, 1, [0, 1]) };
      const ours = await runOurs(modelPath(name), feeds, { kernels: 'all' });
      for (const [output, expected] of Object.entries(await runOrt(modelPath(name), feeds))) {
        assertSameTensor(ours[output], expected, 1e-3);
      }
    }
  });

  // Its random weights magnify rounding: ONNX Runtime is 0.012 px and 0.0002 from PyTorch too.
  it('ssdlite320-random gives the reference boxes', () =>
    reproduces('ssdlite320-random', {}, within(0.05, 1e-3)));

  for (const [name, options, whose] of [
    ['yolov8n-dynamic', {}, "Ultralytics' predict"],
    [
      'picodet-xs-320-nms',
      { family: { extends: 'picodet', input: { interpolation: 'cubic' } } },
      "PaddleDetection's test",
    ],
    ['yunet-n-640', { family: 'yunet-opencv' }, "OpenCV's FaceDetectorYN"],
  ]) {
    it(`${name} gives the boxes of ${whose}`, () =>
      reproduces(name, options, EXACT, `${name}.upstream`));
    it(`${name} does so in fp16`, () =>
      reproduces(name, { ...options, precision: 'fp16' }, HALF, `${name}.upstream`));
  }

  it('a fixed batch gives the boxes of the export for one image', async () => {
    const { images } = referenceOf('yolort-v5n-e2e');
    for (const kernels of ['auto', 'none']) {
      await withDetector(
        modelPath('yolort-v5n-e2e-batch2'),
        { kernels, scoreThreshold: 0.25 },
        (detector) => assertFindsAll(detector, images, photoPath, 0.25, EXACT),
      );
    }
  });

  for (const [name, options] of [
    ['yolort-v5n-nopre', {}],
    ['yolov8n-dynamic', { rect: true }],
  ]) {
    it(`${name} gives each image of a batch the result that it gets alone`, async () => {
      const photos = ['bus.jpg', 'crowd.jpg', 'kitchen.jpg', 'zidane.jpg', 'dog.jpg'].map(
        photoPath,
      );
      const [alone, batched] = await Promise.all(
        [1, 3].map((batchSize) =>
          withDetector(modelPath(name), { ...options, batchSize, threads: 1 }, async (detector) => {
            const all = [];
            for await (const { detections } of detector.detectMany(photos)) all.push(detections);
            return all;
          }),
        ),
      );
      assert.ok(alone.every(({ length }) => length > 0));
      assert.deepEqual(batched, alone);
    });
  }

  it("a fixed batch of two different images gives the reference's pair", async () => {
    const { pairs, images } = referenceOf('yolort-v5n-e2e-batch2');
    const [image1, image2] = await Promise.all(
      pairs[1].map((photo) => planesOf(photoPath(photo), 'float32')),
    );
    const results = await runOurs(modelPath('yolort-v5n-e2e-batch2'), { image1, image2 });
    pairs[1].forEach((photo, i) =>
      assertMatches(
        listed(['score', 'label', 'box'].map((name) => results[name + (i + 1)])),
        images[photo],
        0.25,
        EXACT,
        photo,
      ),
    );
  });

  for (const name of HALVES.filter((model) => /2021|e2e/.test(model))) {
    it(`${name}, converted with kernels: 'none', gives ONNX Runtime the reference boxes`, async () => {
      const { images } = referenceOf(name);
      const { model } = await prepareModel(modelPath(name), { kernels: 'none' });
      const [input] = (await decodeModel(model)).graph.inputs;
      for (const photo of ['bus.jpg', 'crowd.jpg']) {
        const results = await runOrt(model, {
          [input.name]: await planesOf(photoPath(photo), 'float16'),
        });
        assertMatches(listed(Object.values(results)), images[photo], 0.25, HALF, photo);
      }
    });
  }

  it("hand-written activations become real ones, with the file's outputs", async () => {
    for (const [name, input, dims] of [
      ['mobilenetv3-small-random-workaround', 'input', [1, 3, 224, 224]],
      ['ppocrv4-det', 'x', [1, 3, 96, 128]],
    ]) {
      const { model } = await prepareModel(modelPath(name));
      assert.ok(!(await operatorsOf(model)).includes('Clip'));
      const feeds = { [input]: noise('float32', dims, 1, [0, 1]) };
      const [[before], [after]] = [
        await runOrt(modelPath(name), feeds),
        await runOurs(model, feeds),
      ].map(Object.values);
      assertSameTensor(after, before, 1e-4);
    }
  });

  it("each family is named, with the graph's own defaults and its labels", async () => {
    for (const [name, family, label] of [
      ['yolov8n-nms', 'yolov8-nms', 'person'],
      ['yolo26n', 'yolov10', 'person'],
      ['yolox-nano', 'yolox', 'person'],
      ['picodet-xs-320-nms', 'picodet', 'person'],
      ['ssdlite320-random', 'torchvision', '3'],
      ['ultraface-rfb-320', 'ultraface', 'face'],
      ['yunet-n-640', 'yunet', 'face'],
    ]) {
      await withDetector(modelPath(name), {}, async (detector) => {
        assert.equal((await detector.ready).family, family);
        const detect = async (options) =>
          (await detector.detect(photoPath('zidane.jpg'), options)).detections;
        const all = await detect({ scoreThreshold: 0.01, maxDetections: 1000 });
        assert.ok(
          all.some((found) => found.label === label),
          name,
        );
        assert.ok(all.length > (await detect({ scoreThreshold: 0.5 })).length, name);
        assert.deepEqual(await detect({ scoreThreshold: 0.01, maxDetections: 2 }), all.slice(0, 2));
        const own = {
          'yolov8-nms': [0.25, 0.45, 300],
          picodet: [0.025, 0.6, 100],
          torchvision: [0.25, 0.45, 300],
        }[family];
        if (!own) return;
        const [scoreThreshold, iouThreshold, maxDetections] = own;
        assert.deepEqual(
          await detect(),
          await detect({ scoreThreshold, iouThreshold, maxDetections }),
        );
        assert.notDeepEqual(
          await detect({ scoreThreshold: 0.01, maxDetections: 1000, iouThreshold: 0.9 }),
          all,
        );
      });
    }
  });

  it('heads, resizing and convolutions are fused where that pays', async () => {
    for (const [name, codes] of [
      ['yolort-v5n-e2e-half', 'FUSE_YOLORT_TAIL FUSE_RESIZING BLOCK_CONVOLUTIONS'],
      ['yolort-v5n-2021-half', 'FUSE_YOLORT_TAIL FUSE_RESIZING BLOCK_CONVOLUTIONS'],
      ['ssdlite320-random', 'FUSE_RESIZING BLOCK_CONVOLUTIONS'],
      ['yunet-n-640', 'BLOCK_CONVOLUTIONS'],
      ...['yolov5n-half', 'yolov8n', 'yolov8n-dynamic', 'yolov8n-nms', 'yolo26n'].map((each) => [
        each,
        'FUSE_HEAD BLOCK_CONVOLUTIONS',
      ]),
    ]) {
      for (const precision of ['fp32', 'fp16']) {
        const { changes, instructionSet } = await infoOf(modelPath(name), { precision });
        const fused = changes.map(({ code }) => code).filter((code) => /^(FUSE|BLOCK)/.test(code));
        assert.equal(
          fused.join(' '),
          instructionSet.startsWith('avx') ? codes : codes.replace(/ ?BLOCK.*/, ''),
          name,
        );
      }
    }
  });

  it('a large JPEG gives nearly the same boxes when it is shrunk as it is decoded', async () => {
    // Stored on its side, as phones do.
    const stored = await sharp(photoPath('bus.jpg')).resize(3000, 4000).jpeg().toBuffer();
    const large = await sharp(stored)
      .rotate(270)
      .withMetadata({ orientation: 6 })
      .jpeg()
      .toBuffer();
    for (const name of ['yolort-v5n-e2e', 'yolov8n']) {
      const detect = (fullDecode) =>
        withDetector(modelPath(name), { fullDecode, scoreThreshold: 0.3 }, (d) => d.detect(large));
      const [shrunk, full] = [await detect(false), await detect(true)];
      assert.deepEqual([shrunk.width, shrunk.height], [3000, 4000]);
      assert.notDeepEqual(shrunk.detections, full.detections);
      const expected = asExpected(full.detections);
      assertMatches(shrunk.detections, expected, 0.3, { ...HALF, score: 0.1, margin: 0.1 }, name);
    }
  });

  it("rect gives a dynamic model's boxes for the tighter input", async () => {
    const detect = (options) =>
      withDetector(
        modelPath('yolov8n-dynamic'),
        options,
        async (d) => (await d.detect(photoPath('zidane.jpg'))).detections,
      );
    assert.deepEqual(
      await detect({ rect: true }),
      await detect({ rect: false, inputSize: { width: 640, height: 384 } }),
    );
    await assert.rejects(infoOf(modelPath('yolov8n'), { rect: true }), {
      code: 'UNSUPPORTED_OPTION',
    });
  });

  it('outputs may come in another order', async () => {
    for (const name of ['ssdlite320-random', 'ultraface-rfb-320', 'picodet-xs-320-nms']) {
      const model = await decodeModel(readFileSync(modelPath(name)));
      model.graph.outputs.reverse();
      const detect = (source) =>
        withDetector(source, {}, async (d) => (await d.detect(photoPath('zidane.jpg'))).detections);
      assert.deepEqual(await detect(encodeModel(model)), await detect(modelPath(name)));
    }
  });

  it('a family that the structure rules out is refused too', async () => {
    for (const name of ['yolov8n-nms', 'yolo26n', 'yolov5n']) {
      await assert.rejects(infoOf(modelPath(name), { family: 'yolov8' }), {
        code: 'UNKNOWN_FAMILY',
      });
    }
  });

  it('other models are refused, not misread', async () => {
    for (const name of ['mobilenetv3-small-random-hardswish', 'ppocrv4-det']) {
      await assert.rejects(infoOf(modelPath(name)), {
        code: 'UNKNOWN_FAMILY',
        message: /family option/,
      });
    }
  });
});

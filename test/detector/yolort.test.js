const assert = require('node:assert/strict');
const { prepareModel } = require('../..');
const { infoOf, noisyImage, withDetector } = require('../helpers/detect');
const { runOurs } = require('../helpers/graph');
const { assertClose, numbers, tensor } = require('../helpers/tensors');
const { yolortSketch } = require('../helpers/yolort');

const flat = (detections) =>
  detections.flatMap(({ classId, score, box }) => [classId, score, ...Object.values(box)]);
const detect = (model, options, image, call) =>
  withDetector(model, options, async (d) => flat((await d.detect(image, call)).detections));

/** What the graph's own nodes give for an image that needs no letterbox, clipped. */
async function graphsOwn(options, { data, width, height }) {
  const planes = [0, 1, 2].flatMap((c) =>
    Array.from({ length: width * height }, (_, i) => data[i * 3 + c] / 255),
  );
  const image = tensor('float32', planes, [...(options.preprocess ? [] : [1]), 3, height, width]);
  const { label, score, box } = await runOurs(
    await yolortSketch(options).bytes(),
    { image },
    { kernels: 'none' },
  );
  const edges = numbers(box).map((edge, i) => Math.max(0, Math.min(edge, i % 2 ? height : width)));
  assert.ok(label.dims[0] > 3);
  return numbers(label).flatMap((id, i) => [id, score.data[i], ...edges.slice(4 * i, 4 * i + 4)]);
}

describe('Detector on yolort', () => {
  const image = noisyImage(96, 64);
  const inputSize = { width: 96, height: 64 };

  for (const kernels of ['auto', 'none']) {
    describe(
      kernels === 'auto' ? 'with its postprocessing fused' : 'with its own postprocessing',
      () => {
        it("uses the graph's thresholds, with and without preprocessing", async () => {
          const own = { scoreThreshold: 0.4, iouThreshold: 0.3, limit: 20 };
          assertClose(
            await detect(yolortSketch(own).bytes(), { kernels, inputSize }, image),
            await graphsOwn(own, image),
            1e-3,
          );
          const whole = { ...own, preprocess: 64 };
          assertClose(
            await detect(yolortSketch(whole).bytes(), { kernels }, image),
            await graphsOwn(whole, image),
            1e-3,
          );
        });

        it("lets a call go below the graph's threshold and above its limit", async () => {
          const model = yolortSketch({ scoreThreshold: 0.9, limit: 5 }).bytes();
          const call = { scoreThreshold: 0.4, iouThreshold: 0.2, maxDetections: 40 };
          const expected = await graphsOwn(
            { scoreThreshold: 0.4, iouThreshold: 0.2, limit: 40 },
            image,
          );
          assertClose(await detect(model, { kernels, inputSize }, image, call), expected, 1e-3);
        });
      },
    );
  }

  it('takes a sliver or a single pixel, also where the graph resizes for itself', async () => {
    for (const kernels of ['auto', 'none']) {
      await withDetector(
        yolortSketch({ preprocess: 64 }).bytes(),
        { kernels, scoreThreshold: 0.3 },
        async (d) => {
          for (const [width, height] of [
            [10000, 10],
            [10, 10000],
            [5000, 1],
            [1, 1],
          ]) {
            const { detections } = await d.detect(noisyImage(width, height));
            assert.ok(detections.length > 0);
            for (const { box } of detections)
              assert.ok(box.x1 >= 0 && box.y1 >= 0 && box.x2 <= width && box.y2 <= height);
          }
        },
      );
    }
  });

  it("refuses what a graph's own postprocessing cannot honour", async () => {
    for (const call of [{ classAgnostic: true }, { multiLabel: false }]) {
      await assert.rejects(
        detect(yolortSketch().bytes(), { kernels: 'none', inputSize }, image, call),
        { code: 'UNSUPPORTED_OPTION' },
      );
    }
  });

  it('finds nothing without failing, in postprocessing of its own', async () => {
    assert.deepEqual(
      await detect(
        yolortSketch().bytes(),
        { kernels: 'none', inputSize, scoreThreshold: 1 },
        image,
      ),
      [],
    );
  });

  it("chains the graph's constant scaling with the letterbox", async () => {
    const alter = (g, stage, boxes) =>
      stage === 'boxes' ? g.op('Mul', [boxes, g.constant('float32', 0.5)]) : undefined;
    const model = yolortSketch({ fixed: [64, 96], scoreThreshold: 0.4, alter }).bytes();
    const wide = noisyImage(300, 100);
    assertClose(
      await detect(model, {}, wide),
      await detect(model, { kernels: 'none' }, wide),
      1e-3,
    );
  });

  it('reports the precision of the layers, not of the input', async () => {
    const { model } = await prepareModel(await yolortSketch().bytes(), { precision: 'fp16' });
    assert.equal((await infoOf(model, { precision: 'fp16' })).precision, 'fp16');
  });

  it('refuses an input size that contradicts the one fixed side', async () => {
    const g = yolortSketch();
    g.graph.inputs[0].dims = [1, 3, 64, undefined];
    assert.deepEqual((await infoOf(g.bytes(), { inputSize })).inputSize, inputSize);
    const taller = { inputSize: { width: 96, height: 96 } };
    await assert.rejects(infoOf(g.bytes(), taller), { code: 'UNSUPPORTED_OPTION' });
  });

  it('opens a prepared model', async () => {
    const original = await yolortSketch({
      preprocess: 64,
      scoreThreshold: 0.4,
      type: 'float16',
    }).bytes();
    const { model } = await prepareModel(original);
    for (const precision of ['fp16', 'fp32']) {
      assert.deepEqual(
        await detect(model, { precision }, image),
        await detect(original, { precision }, image),
      );
    }
  });

  it('reads the class count and the input size from the graph', async () => {
    for (const kernels of ['auto', 'none']) {
      const { family, labels, inputSize } = await infoOf(
        yolortSketch({ preprocess: 96, classes: 2 }).bytes(),
        { kernels },
      );
      assert.deepEqual(
        [family, labels, inputSize],
        ['yolort', ['0', '1'], { width: 96, height: 96 }],
      );
    }
    await assert.rejects(
      infoOf(yolortSketch().bytes(), { inputSize: { width: 100, height: 96 } }),
      /multiple of the model's stride/,
    );
  });
});

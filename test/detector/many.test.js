const assert = require('node:assert/strict');
const { setTimeout } = require('node:timers/promises');
const { Detector } = require('../..');
const { BLOB_OPTIONS, blobModel, withBlobs } = require('../helpers/blobs');
const { edges } = require('../helpers/boxes');
const { withDetector } = require('../helpers/detect');
const { BLACK, ENDLESS_OPTIONS, endlessModel, WHITE } = require('../helpers/endless');
const { assertFindsCodes, SAMPLE_MODEL, SAMPLE_IMAGE } = require('../helpers/sample');

const boxOf = (i) => [i, 2 * i, i + 9, 2 * i + 5];
const images = (count) => Array.from({ length: count }, (_, i) => withBlobs(64, 64, boxOf(i)));
const withBlobDetector = (use, model, options) =>
  withDetector(blobModel(model), { ...BLOB_OPTIONS, ...options }, use);

async function collect(outcomes) {
  const all = [];
  for await (const outcome of outcomes) all.push(outcome);
  return all;
}

async function assertOwnBoxes(detector, source = images(11)) {
  assert.deepEqual(
    (await collect(detector.detectMany(source))).map(({ index, detections }) => [
      index,
      ...detections.map(edges),
    ]),
    Array.from({ length: 11 }, (_, i) => [i, boxOf(i)]),
  );
}

describe('detectMany', () => {
  it('keeps the options that it was called with', () =>
    withBlobDetector(async (detector) => {
      const options = { classes: [0] };
      const outcomes = detector.detectMany(images(1), options);
      options.classes.pop();
      options.scoreThreshold = 1;
      assert.equal((await collect(outcomes))[0].detections.length, 1);
    }));

  it('yields in order, with an error in the place of a bad item, and is never refused by the queue', () =>
    withDetector(SAMPLE_MODEL, { maxQueue: 0 }, async (detector) => {
      const source = [SAMPLE_IMAGE, BLACK, 'gone.jpg', 7, Promise.resolve(SAMPLE_IMAGE)];
      const outcomes = await collect(detector.detectMany(source));
      assert.deepEqual(
        outcomes.map(({ error }) => error?.code),
        [undefined, undefined, 'FILE_NOT_FOUND', 'INVALID_ARGUMENT', undefined],
      );
      assert.equal(outcomes[2].image, 'gone.jpg');
      assertFindsCodes(outcomes[4].detections);
    }));

  it('lets a source reuse one buffer', () =>
    withBlobDetector((detector) => {
      const frame = withBlobs(64, 64);
      function* camera() {
        for (const { data } of images(11)) yield (frame.data.set(data), frame);
      }
      return assertOwnBoxes(detector, camera());
    }));

  it('reads only a few ahead, and closes the source when the loop is left', () =>
    withBlobDetector(async (detector) => {
      let [pulled, isClosed] = [0, false];
      async function* endless() {
        try {
          for (;;) yield (pulled++, BLACK);
        } finally {
          isClosed = true;
        }
      }
      for await (const { index } of detector.detectMany(endless())) {
        await setTimeout(10);
        assert.ok(pulled <= index + 4);
        if (index === 5) break;
      }
      assert.deepEqual([isClosed, detector.pending], [true, 0]);
    }));

  it('does not wait for a live source to give a result, to stop or to abort', () =>
    withBlobDetector(async (detector) => {
      async function* live() {
        yield BLACK;
        await new Promise(() => {});
      }
      for await (const { width } of detector.detectMany(live())) if (width === 1) break;
      const controller = new AbortController();
      const outcomes = detector.detectMany(live(), controller);
      await outcomes.next();
      void setTimeout(5).then(() => controller.abort());
      await assert.rejects(outcomes.next(), { code: 'ABORTED' });
    }));

  it('stops a running image on abort', () =>
    withDetector(endlessModel(), ENDLESS_OPTIONS, async (detector) => {
      await detector.ready;
      const outcomes = detector.detectMany([WHITE, WHITE], { signal: AbortSignal.timeout(30) });
      await assert.rejects(outcomes.next(), { code: 'ABORTED' });
      assert.equal(detector.pending, 0);
    }));

  it("gives the earlier results before a source's own error", () =>
    withBlobDetector(async (detector) => {
      function* failing() {
        yield* images(2);
        throw new Error('unplugged');
      }
      const outcomes = detector.detectMany(failing());
      for (const i of [0, 1]) assert.equal((await outcomes.next()).value.index, i);
      await assert.rejects(outcomes.next(), /unplugged/);
    }));

  it('throws once what concerns every image', async () => {
    await withDetector('gone.onnx', {}, (d) =>
      assert.rejects(collect(d.detectMany([BLACK])), { code: 'FILE_NOT_FOUND' }),
    );
    await withBlobDetector(async (detector) => {
      for (const args of [['a.jpg'], [Buffer.of(1)], [null], [[BLACK], { classes: ['unicorn'] }]]) {
        await assert.rejects(collect(detector.detectMany(...args)), { code: 'INVALID_ARGUMENT' });
      }
      const outcomes = detector.detectMany(images(9));
      await outcomes.next();
      await detector.close();
      await assert.rejects(collect(outcomes), { code: 'CLOSED' });
    });
  });
});

describe('batches', () => {
  const firstOnly = (g, head) => g.op('Gather', [head, g.int64([0])]);
  const mixed = (g, head) => g.op('Max', [head, g.op('ReduceMax', [head], { axes: [0] })]);

  for (const [title, model, options, batchSize] of [
    ['fill a fixed batch by default', { batch: 4 }, {}, 4],
    ['fill a part of one', { batch: 4 }, { batchSize: 3 }, 3],
    ['fill a dynamic axis on request', { batch: 'dynamic' }, { batchSize: 3, concurrency: 2 }, 3],
    [
      'are not made for a graph that answers for the first image',
      { batch: 4, finish: firstOnly },
      {},
      1,
    ],
    ['are not made for a graph that mixes its images', { batch: 4, finish: mixed }, {}, 1],
  ]) {
    it(title, () =>
      withBlobDetector(
        async (detector) => {
          assert.equal((await detector.ready).batchSize, batchSize);
          await assertOwnBoxes(detector);
        },
        model,
        options,
      ),
    );
  }

  it('are one run, in which each call keeps its own options and signal', () =>
    withBlobDetector(
      async (detector) => {
        await detector.ready;
        const controller = new AbortController();
        const dim = withBlobs(128, 64, [2, 2, 10, 10, 128]);
        const calls = [{}, { scoreThreshold: 0.6 }, {}, controller].map((options) =>
          detector.detect(dim, options),
        );
        // The run has started by then, and cannot yet have reported back.
        process.nextTick(() => controller.abort());
        await assert.rejects(calls.pop(), { code: 'ABORTED' });
        const [first, strict, third] = await Promise.all(calls);
        assert.deepEqual([first.detections.map(edges), strict.detections], [[[2, 2, 10, 10]], []]);
        assert.equal(first.timings.inference, third.timings.inference);
      },
      { batch: 4 },
    ));

  it("fall back to one image from a private copy of the model's bytes and the options", async () => {
    const bytes = await blobModel({ batch: 4, finish: firstOnly });
    const options = { ...BLOB_OPTIONS, labels: ['blob'] };
    const detector = new Detector(bytes, options);
    bytes.fill(0);
    options.labels[0] = 'changed';
    const { batchSize, labels } = await detector.ready;
    await detector.close();
    assert.deepEqual([batchSize, labels], [1, ['blob']]);
  });

  it('are refused where they were asked for and cannot be had', async () => {
    for (const model of [{ batch: 2 }, { batch: 'dynamic', finish: firstOnly }]) {
      await assert.rejects(
        withBlobDetector(({ ready }) => ready, model, { batchSize: 3 }),
        { code: 'UNSUPPORTED_OPTION', message: /batchSize/ },
      );
    }
  });
});

const assert = require('node:assert/strict');
const { pbkdf2 } = require('node:crypto');
const { getEventListeners } = require('node:events');
const { readFileSync } = require('node:fs');
const { setTimeout } = require('node:timers/promises');
const { promisify } = require('node:util');
const { Detector } = require('../..');
const { decodeImage } = require('../../dist/image/decode');
const { BLOB_OPTIONS, blobModel } = require('../helpers/blobs');
const { noisyImage, withDetector } = require('../helpers/detect');
const { BLACK, ENDLESS_OPTIONS, endlessModel, WHITE } = require('../helpers/endless');
const { assertFindsCodes, SAMPLE_MODEL, SAMPLE_IMAGE } = require('../helpers/sample');

const withEndless = (options, use) =>
  withDetector(endlessModel(), { ...ENDLESS_OPTIONS, ...options }, use);

/** Starts a call, and returns the function that aborts it and waits for its rejection. */
function start(detector, image) {
  const controller = new AbortController();
  const rejected = assert.rejects(detector.detect(image, { signal: controller.signal }), {
    code: 'ABORTED',
  });
  return () => (controller.abort(), rejected);
}

describe('Detector under load', () => {
  it('gives each of many concurrent calls its own result, from reused memory', async () => {
    const photo = await decodeImage(SAMPLE_IMAGE);
    const crop = (height) => ({ data: photo.data.subarray(0, 2400 * height), width: 800, height });
    const images = [
      crop(600),
      SAMPLE_IMAGE,
      crop(330),
      noisyImage(90, 70),
      readFileSync(SAMPLE_IMAGE),
      crop(450),
    ];
    await withDetector(SAMPLE_MODEL, { concurrency: 3, threads: 2 }, async (detector) => {
      const found = async (image) => (await detector.detect(image)).detections;
      const alone = [];
      for (const image of images) alone.push(await found(image));
      assertFindsCodes(alone[0]);
      for (let round = 0; round < 4; round++) {
        assert.deepEqual(await Promise.all([...images, ...images].map(found)), [
          ...alone,
          ...alone,
        ]);
      }
    });
  });

  it('refuses calls past its queue, and takes them again once one has left', () =>
    withEndless({ maxQueue: 2 }, async (detector) => {
      const [running, first, second] = [WHITE, BLACK, SAMPLE_IMAGE].map((image) =>
        start(detector, image),
      );
      await assert.rejects(detector.detect(BLACK), { code: 'QUEUE_FULL', message: /maxQueue/ });
      await detector.ready;
      await setTimeout(20);
      assert.equal(detector.pending, 3);
      // They leave though the call ahead of them never ends.
      await Promise.all([first(), second()]);
      const accepted = detector.detect(BLACK);
      await running();
      assert.deepEqual((await accepted).detections, []);
      assert.equal(detector.pending, 0);
    }));

  it('admits a whole batch beside its queue, while it loads and afterwards', () =>
    withDetector(blobModel({ batch: 4 }), { ...BLOB_OPTIONS, maxQueue: 1 }, async (detector) => {
      for (let round = 0; round < 2; round++) {
        const calls = await Promise.allSettled(
          Array.from({ length: 6 }, () => detector.detect(BLACK)),
        );
        assert.deepEqual(
          calls.map(({ reason }) => reason?.code),
          [...Array(5), 'QUEUE_FULL'],
        );
      }
    }));

  it("leaves what detectMany reads ahead out of the queue's limit", () =>
    withEndless({ maxQueue: 0, concurrency: 2 }, async (detector) => {
      const controller = new AbortController();
      const stuck = detector.detectMany([WHITE, WHITE, WHITE, WHITE], controller).next();
      while (detector.pending < 4) await setTimeout(1);
      const admitted = detector.detect(BLACK);
      controller.abort();
      await Promise.all([admitted, assert.rejects(stuck, { code: 'ABORTED' })]);
    }));

  it('takes one call after another with no queue at all', () =>
    withEndless({ maxQueue: 0 }, async (detector) => {
      for (let i = 0; i < 3; i++) await detector.detect(BLACK);
      const calls = await Promise.allSettled([detector.detect(BLACK), detector.detect(BLACK)]);
      assert.deepEqual(
        calls.map(({ reason }) => reason?.code),
        [undefined, 'QUEUE_FULL'],
      );
    }));

  it("runs as many at once as concurrency says, and none of them on libuv's pool", () =>
    withEndless({ concurrency: 5 }, async (detector) => {
      const stops = [1, 2, 3, 4].map(() => start(detector, WHITE));
      await detector.detect(BLACK);
      await promisify(pbkdf2)('on', 'the pool', 1, 8, 'sha256');
      stops.push(start(detector, WHITE));
      const sixth = detector.detect(BLACK);
      assert.equal(await Promise.race([sixth, setTimeout(50, 'waiting')]), 'waiting');
      await Promise.all([...stops.map((stop) => stop()), sixth]);
    }));

  it('aborts a call while the model loads, without waiting for it', async () => {
    const detector = new Detector(SAMPLE_MODEL);
    const aborted = start(detector, SAMPLE_IMAGE)().then(() => 'aborted');
    assert.equal(await Promise.race([detector.ready, aborted]), 'aborted');
    await detector.close();
  });

  it('aborts many calls by one signal, with one listener, and gives its reason', () =>
    withEndless({}, async (detector) => {
      await detector.ready;
      const controller = new AbortController();
      const calls = Array.from({ length: 30 }, (_, i) =>
        detector.detect(i % 2 ? SAMPLE_IMAGE : WHITE, controller),
      );
      await setTimeout(20);
      assert.equal(getEventListeners(controller.signal, 'abort').length, 1);
      controller.abort('gone');
      await Promise.all(
        calls.map((call) => assert.rejects(call, { code: 'ABORTED', cause: 'gone' })),
      );
      await detector.detect(BLACK);
    }));

  it('drains every kind of call on close', async () => {
    const detector = new Detector(SAMPLE_MODEL, { concurrency: 2 });
    const photo = await decodeImage(SAMPLE_IMAGE);
    const calls = [SAMPLE_IMAGE, photo, photo, SAMPLE_IMAGE, photo].map((image) =>
      detector.detect(image),
    );
    await detector.close();
    assert.equal(detector.pending, 0);
    for (const { detections } of await Promise.all(calls)) assertFindsCodes(detections);
  });

  it('refuses bad limits', async () => {
    for (const options of [
      { concurrency: 0 },
      { concurrency: 1.5 },
      { maxQueue: -1 },
      { maxPixels: '9' },
    ]) {
      await assert.rejects(
        withDetector(SAMPLE_MODEL, options, (d) => d.detect(BLACK)),
        { code: 'INVALID_ARGUMENT' },
      );
    }
  });
});

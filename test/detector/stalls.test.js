// No image, however slow, holds up another.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { createWriteStream, truncateSync, writeFileSync } = require('node:fs');
const { writeFile } = require('node:fs/promises');
const { Readable } = require('node:stream');
const { pipeline } = require('node:stream/promises');
const sharp = require('sharp');
const { Semaphore } = require('../../dist/base/semaphore');
const { Budget, OverBudget } = require('../../dist/image/budget');
const { withImageResult } = require('../../dist/image/client');
const { decodeImage } = require('../../dist/image/decode');
const { withoutCompressedMetadata } = require('../../dist/image/png');
const { countPages } = require('../../dist/image/tiff');
const { scratchFolder } = require('../helpers/data');
const { noisyImage } = require('../helpers/detect');
const { runScript } = require('../helpers/process');
const { SAMPLE_IMAGE, SAMPLE_MODEL } = require('../helpers/sample');

const png = ({ data, width, height }) =>
  sharp(data, { raw: { width, height, channels: 3 } })
    .png()
    .toBuffer();

describe('slow images', () => {
  const scratch = scratchFolder();

  it('lets a quick image pass a slow one that holds the only place', async () => {
    const tall = await png(noisyImage(1, 210_000));
    const turn = { places: new Semaphore(1) };
    const decode = (bytes, use) =>
      withImageResult(
        'decode',
        Promise.resolve(new Uint8Array(bytes)),
        { maxPixels: 1e6 },
        turn,
        use,
      );
    const small = await png(noisyImage(3, 2));
    const heights = await decode(tall, (slow) =>
      decode(small, (quick) => [slow.height, quick.height]),
    );
    assert.deepEqual(heights, [210_000, 2]);
  });

  it('adds up the estimates, which stop a job only in the quick lane', () => {
    const [quick, slow] = [new Budget('it', 'quick'), new Budget('it', 'slow')];
    quick.expect(3e8);
    slow.expect(1e15);
    assert.throws(() => quick.expect(3e8), OverBudget);
  });

  it("keeps a PNG's compressed text from the decoder", async () => {
    const file = await png(noisyImage(3, 2));
    const chunk = (type) => Buffer.from(`\0\0\0\x04${type}text-crc`);
    const [header, pixels, end] = [
      file.subarray(0, 33),
      file.subarray(33, -12),
      file.subarray(-12),
    ];
    const parts = [header, chunk('iCCP'), chunk('zTXt'), pixels, chunk('iTXt'), end];
    assert.deepEqual(withoutCompressedMetadata(Buffer.concat(parts)), file);
  });

  it("counts a TIFF's pages, also where they run in a circle", async () => {
    const raw = { width: 4, height: 12, channels: 3, pageHeight: 4 };
    for (const bigtiff of [false, true]) {
      const file = await sharp(noisyImage(4, 12).data, { raw }).tiff({ bigtiff }).toBuffer();
      assert.equal(countPages(file), 3);
    }
    assert.equal(countPages(Buffer.from('MM\0*\0\0\0\x08\0\0\0\0\0\x08')), 10_000);
  });

  it('judges a huge file by its first bytes and its size', async () => {
    for (const [start, code, message] of [
      ['', 'INVALID_IMAGE', /not an image/],
      ['GIF89a', 'IMAGE_TOO_LARGE', /2 GiB/],
    ]) {
      writeFileSync(scratch('huge.jpg'), start);
      truncateSync(scratch('huge.jpg'), 2 ** 31);
      await assert.rejects(decodeImage(scratch('huge.jpg')), { code, message });
    }
  });

  (process.platform === 'linux' ? describe : describe.skip)('from pipes and devices', () => {
    function fifo(name) {
      execFileSync('mkfifo', [scratch(name)]);
      return scratch(name);
    }

    it('reads a pipe that delivers', async () => {
      const [image, path] = [noisyImage(300, 200), fifo('good')];
      const [{ data }] = await Promise.all([decodeImage(path), writeFile(path, await png(image))]);
      assert.deepEqual(data, image.data);
    });

    it('refuses an empty pipe, an endless one and an endless device', async () => {
      const [empty, endless] = [fifo('empty'), fifo('endless')];
      const zeros = new Readable({ read: () => zeros.push(Buffer.alloc(4096)) });
      await Promise.all([
        assert.rejects(decodeImage(empty), { code: 'INVALID_IMAGE', message: /is empty/ }),
        writeFile(empty, ''),
        assert.rejects(decodeImage(endless), { code: 'INVALID_IMAGE', message: /not an image/ }),
        assert.rejects(pipeline(zeros, createWriteStream(endless)), { code: 'EPIPE' }),
        assert.rejects(decodeImage('/dev/zero'), { code: 'INVALID_IMAGE', message: /device/ }),
      ]);
    });

    it('detects beside stalled pipes, and exits once they are aborted', () => {
      const paths = Array.from({ length: 12 }, (_, i) => fifo(`stalled-${i}`));
      const { stdout, status } = runScript(`
        const fs = require('node:fs');
        const [model, image, paths] = ${JSON.stringify([SAMPLE_MODEL, SAMPLE_IMAGE, paths])};
        // Half of them have a writer, which stops after two bytes.
        for (const path of paths.slice(6)) fs.writeSync(fs.openSync(path, 'r+'), 'BM');
        const detector = new halfbox.Detector(model);
        const count = async () => (await detector.detect(image)).detections.length;
        const controller = new AbortController();
        const stalled = paths.map((path) =>
          detector.detect(path, { signal: controller.signal }).catch(({ code }) => code));
        const before = await count();
        controller.abort();
        console.log(before, ...new Set(await Promise.all(stalled)), await count());
        await detector.close();`);
      assert.deepEqual([stdout, status], ['3 ABORTED 3\n', 0]);
    });
  });
});

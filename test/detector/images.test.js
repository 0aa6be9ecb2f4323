const assert = require('node:assert/strict');
const { writeFileSync } = require('node:fs');
const { pathToFileURL } = require('node:url');
const sharp = require('sharp');
const { Detector, draw } = require('../..');
const { scratchFolder } = require('../helpers/data');
const { noisyImage } = require('../helpers/detect');
const { runScript } = require('../helpers/process');
const { yolortSketch } = require('../helpers/yolort');

const OPTIONS = { inputSize: { width: 64, height: 64 }, scoreThreshold: 0.4 };
const [width, height] = [50, 37];
const rgb = noisyImage(width, height);
const encoder = () => sharp(rgb.data, { raw: { width, height, channels: 3 } });

function repack(channelsOf, padding = 0) {
  const rows = Array.from({ length: height }, (_, y) => [
    ...Array.from({ length: width }, (_, x) =>
      channelsOf(...rgb.data.subarray((y * width + x) * 3)),
    ).flat(),
    ...Array(padding).fill(255),
  ]);
  return { data: Uint8Array.from(rows.flat()), width, height };
}

describe('images', () => {
  const scratch = scratchFolder();
  let detector, expected;
  const found = async (image) => (await detector.detect(image)).detections;
  before(async () => {
    writeFileSync(scratch('model.onnx'), await yolortSketch().bytes());
    detector = new Detector(scratch('model.onnx'), OPTIONS);
    expected = await found(rgb);
    assert.ok(expected.length > 3);
  });
  after(() => detector.close());

  it('gives the same boxes for every raw format', async () => {
    assert.deepEqual(await found({ ...repack((r, g, b) => [b, g, r]), order: 'bgr' }), expected);
    assert.deepEqual(await found(repack((r, g, b) => [r, g, b, 0])), expected);
    assert.deepEqual(
      await found({ ...repack((r, g, b) => [r, g, b], 2), stride: width * 3 + 2 }),
      expected,
    );
    assert.deepEqual(await found({ ...rgb, data: new Uint8ClampedArray(rgb.data) }), expected);
    assert.deepEqual(await found(repack((r) => [r])), await found(repack((r) => [r, r, r])));
  });

  it('gives the same boxes for a path, a URL and bytes', async () => {
    const png = await encoder().png().toBuffer();
    const path = scratch('a photo [1].png');
    writeFileSync(path, png);
    for (const image of [png, new Uint8Array(png), path, pathToFileURL(path)]) {
      assert.deepEqual(await found(image), expected);
    }
  });

  it('turns an image upright, and ignores its alpha and its depth', async () => {
    const turned = await encoder().rotate(270).withMetadata({ orientation: 6 }).png().toBuffer();
    const result = await detector.detect(turned);
    assert.deepEqual([result.width, result.height, result.detections], [width, height, expected]);
    assert.deepEqual(await found(await encoder().ensureAlpha(0).png().toBuffer()), expected);
    assert.deepEqual(
      await found(await encoder().toColourspace('rgb16').png().toBuffer()),
      expected,
    );
  });

  it('has copied pixels and bytes when detect returns, also while the model loads', async () => {
    const loading = new Detector(scratch('model.onnx'), OPTIONS);
    for (const target of [loading, detector]) {
      const frame = { ...rgb, data: rgb.data.slice() };
      const png = await encoder().png().toBuffer();
      const calls = [target.detect(frame), target.detect(png)];
      for (const buffer of [frame.data, png]) buffer.fill(0);
      for (const { detections } of await Promise.all(calls)) assert.deepEqual(detections, expected);
    }
    await loading.close();
  });

  it('does not load sharp for raw pixels', () => {
    const { stdout } = runScript(`
      const detector = new halfbox.Detector(${JSON.stringify(scratch('model.onnx'))});
      await detector.detect({ data: new Uint8Array(1), width: 1, height: 1 });
      console.log(Object.keys(require.cache).some((path) => /node_modules.sharp/.test(path)));`);
    assert.equal(stdout, 'false\n');
  });

  it('refuses a buffer that is detached or shrunk, before or during the copy', async () => {
    const png = await encoder().png().toBuffer();
    const raw = (data) => ({ data, width: 4096, height: data.length / 4096 });
    const spoilers = [
      (buffer) => structuredClone(buffer, { transfer: [buffer] }),
      (buffer) => buffer.resize(100),
    ];
    const refusal = { code: 'INVALID_ARGUMENT', message: /detached.*shrunk/ };
    const length = 9 * 2 ** 20;
    for (const spoil of spoilers) {
      for (const [use, wrap, copiesAtOnce] of [
        [found, (data) => data],
        [found, raw, true],
        [(image) => draw(image, []), (data) => data],
        [(image) => draw(image, []), raw],
      ]) {
        const data = new Uint8Array(new ArrayBuffer(length, { maxByteLength: length }), 0, length);
        data.set(png);
        const image = wrap(data);
        const begun = copiesAtOnce ? undefined : assert.rejects(use(image), refusal);
        spoil(data.buffer);
        await begun;
        await assert.rejects(use(image), refusal);
      }
    }
  });

  it("says to pass bytes for a file's contents in a string, and does not echo them", async () => {
    const jpeg = await encoder().jpeg().toBuffer();
    const base64 = jpeg.toString('base64');
    for (const text of [
      base64.slice(0, 200),
      base64,
      base64.repeat(100),
      'A'.repeat(500),
      jpeg.toString('latin1'),
      `data:image/jpeg;base64,${base64}`,
      new URL(`data:image/jpeg;base64,${base64}`),
    ]) {
      const error = await detector.detect(text).catch((caught) => caught);
      assert.equal(error.name, 'HalfboxError');
      assert.match(error.message, /^.{1,500}$/);
      assert.match(error.message, /bytes.*Buffer\.from/);
      assert.equal(error.cause, undefined);
    }
  });

  it('refuses what is not a whole image, with a code', async () => {
    const jpeg = await encoder().jpeg().toBuffer();
    for (const [image, code] of [
      [scratch('missing.jpg'), 'FILE_NOT_FOUND'],
      ['https://photos.invalid/a.jpg', 'INVALID_ARGUMENT'],
      [undefined, 'INVALID_ARGUMENT'],
      [new Uint8Array(), 'INVALID_IMAGE'],
      [Buffer.from('not an image'), 'INVALID_IMAGE'],
      [jpeg.subarray(0, jpeg.length / 2), 'INVALID_IMAGE'],
      [{ ...rgb, width: width + 1 }, 'INVALID_IMAGE'],
      [{ ...rgb, channels: 4 }, 'INVALID_IMAGE'],
      [{ ...repack((r, g, b) => [r, g, b, 0]), channels: 3 }, 'INVALID_IMAGE'],
      [{ ...repack((r, g, b) => [r, g, b], width), stride: width * 4 }, 'INVALID_IMAGE'],
      [{ ...rgb, height: 0 }, 'INVALID_ARGUMENT'],
      [{ ...rgb, data: new Float32Array(rgb.data) }, 'INVALID_ARGUMENT'],
    ]) {
      await assert.rejects(detector.detect(image), { name: 'HalfboxError', code });
    }
  });
});

// A harmless fault gives the clean file's pixels, and missing data is refused.
const assert = require('node:assert/strict');
const sharp = require('sharp');
const { decodeImage } = require('../../dist/image/decode');
const { noisyImage } = require('../helpers/detect');

const END = [0xff, 0xd9];
const STRAY = Array(20).fill(7);
const CUT_SHORT = { code: 'INVALID_IMAGE', message: /cut short/ };
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const insert = (file, at, bytes) => join(file.subarray(0, at), bytes, file.subarray(at));
const marker = (code) => Buffer.from([0xff, code]);
const segment = (code, body) => join(marker(code), [0, body.length + 2], body);

function encode(options, side = 40) {
  const raw = { width: side, height: side, channels: 3 };
  return sharp(noisyImage(side, side).data, { raw }).jpeg(options).toBuffer();
}

/** sharp writes no restart markers, so this repeats the one block of a tiny file. */
async function withRestarts(blocks) {
  const tiny = await encode({ chromaSubsampling: '4:4:4' }, 8);
  const scan = tiny.indexOf(marker(0xda));
  const header = Buffer.from(tiny.subarray(0, scan));
  header.writeUInt16BE(8 * blocks, header.indexOf(marker(0xc0)) + 5);
  const start = join(header, segment(0xdd, [0, 1]), tiny.subarray(scan, scan + 14));
  const block = tiny.subarray(scan + 14, -2);
  const runs = Array.from({ length: blocks }, (_, i) =>
    i === 0 ? block : join(marker(0xd0 + ((i - 1) % 8)), block),
  );
  return { start, runs };
}

async function assertSamePixels(clean, faulty) {
  const { data } = await decodeImage(clean);
  for (const [i, file] of faulty.entries())
    assert.deepEqual((await decodeImage(file)).data, data, `file ${i}`);
}

describe('faulty JPEG files', () => {
  for (const options of [{}, { chromaSubsampling: '4:4:4' }, { progressive: true }]) {
    it(`tells stray bytes from missing data, with ${JSON.stringify(options)}`, async () => {
      const jpeg = await encode(options);
      const inHeader = insert(jpeg, jpeg.indexOf(marker(0xc4)), STRAY);
      await assertSamePixels(jpeg, [
        insert(jpeg, -2, STRAY),
        insert(jpeg, jpeg.lastIndexOf(marker(0xc4)), STRAY),
        insert(inHeader, -2, STRAY),
        inHeader.subarray(0, -2),
        insert(jpeg, -2, [0xff, 0xff]),
      ]);
      for (const file of [jpeg, inHeader]) {
        for (const missing of [8, 40, 300])
          await assert.rejects(decodeImage(file.subarray(0, -missing)), CUT_SHORT);
        await assert.rejects(
          decodeImage(join(file.subarray(0, file.length * 0.6), END)),
          CUT_SHORT,
        );
      }
    });
  }

  it('refuses a progressive file that is cut between two scans', async () => {
    const jpeg = await encode({ progressive: true });
    await assert.rejects(decodeImage(jpeg.subarray(0, jpeg.lastIndexOf(marker(0xc4)))), CUT_SHORT);
  });

  it('tells stray bytes from missing data between restart markers', async () => {
    const { start, runs } = await withRestarts(120);
    await assertSamePixels(join(start, ...runs, END), [
      join(start, ...runs),
      join(start, ...runs.with(3, join(runs[3], STRAY)), END),
    ]);
    for (const damaged of [
      runs.slice(0, 9),
      runs.toSpliced(4, 1),
      runs.with(4, runs[4].subarray(0, 9)),
    ])
      await assert.rejects(decodeImage(join(start, ...damaged, END)), CUT_SHORT);
  });

  it('refuses very many scans or segments, but counts none in a thumbnail or after the end', async () => {
    const jpeg = await encode({ progressive: true });
    const scan = jpeg.subarray(jpeg.lastIndexOf(marker(0xda)), -2);
    const repeated = (bytes, times) => join(...Array(times).fill(bytes));
    await assert.rejects(decodeImage(insert(jpeg, -2, repeated(scan, 100))), {
      code: 'IMAGE_TOO_LARGE',
      message: /over 100 scans/,
    });
    await assert.rejects(decodeImage(insert(jpeg, 2, repeated(segment(0xe1, [0]), 10_000))), {
      code: 'IMAGE_TOO_LARGE',
      message: /over 10000 segments/,
    });
    await assertSamePixels(jpeg, [
      join(jpeg, repeated(scan, 100)),
      insert(jpeg, 2, segment(0xe5, join(repeated(marker(0xda), 110), END))),
    ]);
  });
});

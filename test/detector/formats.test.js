// Files as people have them, each beside its clean twin.
const assert = require('node:assert/strict');
const { crc32 } = require('node:zlib');
const sharp = require('sharp');
const { decodeImage } = require('../../dist/image/decode');
const { noisyImage, withDetector } = require('../helpers/detect');
const { assertFindsCodes, SAMPLE_MODEL, SAMPLE_IMAGE } = require('../helpers/sample');

const [width, height] = [51, 37];
const rgb = noisyImage(width, height);
const encoder = () => sharp(rgb.data, { raw: { width, height, channels: 3 } });

async function coloursOf(bytes) {
  const { data, channels } = await decodeImage(bytes);
  return Uint8Array.from(data).filter((_, i) => i % channels < 3);
}

function bmp(
  { bits = 24, topDown = false, compression = 0, palette = [], size = [width, height] },
  data,
) {
  const header = Buffer.alloc(54);
  header.write('BM');
  const start = 54 + palette.length;
  const fields = [
    [2, start + data.length],
    [10, start],
    [14, 40],
    [18, size[0]],
    [22, topDown ? -size[1] : size[1]],
    [26, 1 + (bits << 16)],
    [30, compression],
    [34, data.length],
    [46, palette.length / 4],
  ];
  for (const [offset, value] of fields) header.writeInt32LE(value, offset);
  return Buffer.concat([header, Buffer.from(palette), Buffer.from(data)]);
}

function trueColourBmp(bits, topDown) {
  const rows = Array.from({ length: height }, (_, y) => {
    const row = Buffer.alloc(Math.ceil((width * bits) / 32) * 4);
    for (let x = 0, i = 3 * y * width; x < width; x++, i += 3)
      row.set(rgb.data.slice(i, i + 3).reverse(), (x * bits) / 8);
    return row;
  });
  return bmp({ bits, topDown }, Buffer.concat(topDown ? rows : rows.reverse()));
}

// Two rows of three pixels, from the bottom up.
const RUN_LENGTH_BMP = bmp(
  { bits: 8, compression: 1, palette: [3, 2, 1, 0, 6, 5, 4, 0], size: [3, 2] },
  [3, 0, 0, 0, 3, 1, 0, 1],
);

function withStrayBytes(jpeg) {
  const table = jpeg.indexOf(Buffer.from([0xff, 0xdb]));
  return Buffer.concat([jpeg.subarray(0, table), Buffer.from([0, 0, 1]), jpeg.subarray(table)]);
}

async function pngDeclaring(columns, rows = columns) {
  const png = await encoder().png().toBuffer();
  png.writeUInt32BE(columns, 16);
  png.writeUInt32BE(rows, 20);
  png.writeUInt32BE(crc32(png.subarray(12, 29)), 29);
  return png;
}

describe('image formats', () => {
  it('decodes lossless files to the very pixels', async () => {
    const files = await Promise.all([
      encoder().png({ progressive: true }).toBuffer(),
      encoder().webp({ lossless: true }).toBuffer(),
      encoder().tiff({ compression: 'lzw' }).toBuffer(),
      encoder().ensureAlpha(0).png().toBuffer(),
      encoder().toColourspace('rgb16').tiff({ compression: 'none' }).toBuffer(),
      trueColourBmp(24, false),
      trueColourBmp(24, true),
      trueColourBmp(32, false),
    ]);
    for (const [i, file] of files.entries())
      assert.deepEqual(await coloursOf(file), rgb.data, `file ${i}`);
    assert.equal((await coloursOf(RUN_LENGTH_BMP)).join(''), '456456456123123123');
  });

  it('turns each of the eight orientations upright', async () => {
    const stored = [[0], [0, true], [180], [180, true], [90, true], [270], [270, true], [90]];
    for (const [i, [angle, mirrored = false]] of stored.entries()) {
      const turned = await encoder().rotate(angle).png().toBuffer();
      const file = await sharp(turned)
        .flop(mirrored)
        .withMetadata({ orientation: i + 1 })
        .png()
        .toBuffer();
      assert.deepEqual(await coloursOf(file), rgb.data, `orientation ${i + 1}`);
    }
  });

  it('ignores a colour profile, and turns inks into light without one', async () => {
    const tagged = await encoder().withIccProfile('p3').png().toBuffer();
    const untagged = await encoder().withIccProfile('p3', { attach: false }).png().toBuffer();
    assert.deepEqual(await coloursOf(tagged), await coloursOf(untagged));

    const cmyk = await encoder().toColourspace('cmyk').jpeg().toBuffer();
    const inks = await sharp(cmyk, { ignoreIcc: true })
      .pipelineColourspace('cmyk')
      .toColourspace('cmyk')
      .raw()
      .toBuffer();
    (await coloursOf(cmyk)).forEach((level, i) => {
      const pixel = 4 * Math.floor(i / 3);
      assert.ok(
        Math.abs(level - ((255 - inks[pixel + (i % 3)]) * (255 - inks[pixel + 3])) / 255) < 2,
      );
    });
  });

  it('forgives a JPEG with no end marker, stray bytes or trailing data, also among failing ones', async () => {
    for (const progressive of [false, true]) {
      const jpeg = await encoder().jpeg({ progressive }).toBuffer();
      const expected = await coloursOf(jpeg);
      const faulty = [
        jpeg.subarray(0, -2),
        jpeg.subarray(0, -1),
        withStrayBytes(jpeg),
        Buffer.concat([jpeg, Buffer.alloc(99)]),
      ];
      await Promise.all(
        faulty.flatMap((file) => [
          coloursOf(file).then((colours) => assert.deepEqual(colours, expected)),
          assert.rejects(decodeImage(jpeg.subarray(0, -30)), { message: /cut short/ }),
        ]),
      );
    }
  });

  it('tells missing rows from stray bytes while both are being decoded', async () => {
    const jpeg = await encoder().jpeg().toBuffer();
    const closedEarly = Buffer.concat([jpeg.subarray(0, -200), jpeg.subarray(-2)]);
    const files = Array.from({ length: 300 }, (_, i) =>
      i % 2 ? closedEarly : withStrayBytes(jpeg),
    );
    const outcomes = await Promise.allSettled(files.map((file) => decodeImage(file)));
    assert.deepEqual(
      outcomes.map(({ status }) => status),
      files.map((_, i) => (i % 2 ? 'rejected' : 'fulfilled')),
    );
  });

  it('finds the same codes in every format', () =>
    withDetector(SAMPLE_MODEL, {}, async (detector) => {
      for (const encode of [
        (s) => s.avif({ effort: 0 }),
        (s) => s.gif({ effort: 1 }),
        (s) => s.png({ palette: true, effort: 1 }),
        (s) => s.toColourspace('b-w').jpeg(),
        (s) => s.toColourspace('b-w').ensureAlpha(0).png(),
        (s) => s.toColourspace('grey16').png(),
        (s) => s.toColourspace('cmyk').jpeg(),
      ]) {
        assertFindsCodes(
          (await detector.detect(await encode(sharp(SAMPLE_IMAGE)).toBuffer())).detections,
        );
      }
    }));

  it('says why a file is no image', async () => {
    const cut = (file) => file.subarray(0, file.length * 0.6);
    const whole = await Promise.all(
      ['jpeg', 'png', 'webp', 'gif', 'tiff', 'avif'].map((f) => encoder().toFormat(f).toBuffer()),
    );
    for (const [file, message] of [
      ...[...whole, trueColourBmp(24)].map((each) => [cut(each), /cut short/]),
      [Buffer.concat([cut(whole[0]), Buffer.from([0xff, 0xd9])]), /cut short/],
      [RUN_LENGTH_BMP.subarray(0, -4), /cut short/],
      [await pngDeclaring(3000), /cut short/],
      [new Uint8Array(), /empty/],
      [Buffer.from('\0\0\0\x18ftypheic\0\0\0\0mif1heic'), /HEIC/],
      [Buffer.from('\0\0\0\x18ftypmif1\0\0\0\0mif1heic'), /HEIC/],
      [Buffer.from('BMW and other makes of car'), /not an image/],
      [
        Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'),
        /not an image/,
      ],
    ]) {
      await assert.rejects(decodeImage(file), { code: 'INVALID_IMAGE', message });
    }
  });

  it("gives none of libvips' detail, which may be that of another file", async () => {
    const files = await Promise.all(
      ['jpeg', 'png', 'webp', 'gif', 'tiff'].map(async (format) => {
        const file = await encoder().toFormat(format).toBuffer();
        return file.subarray(0, file.length * 0.6);
      }),
    );
    const message =
      /^Cannot decode the \d+ bytes given: the \w+ file is cut short or damaged\. Copy or save it again\.$/;
    await Promise.all(files.map((file) => assert.rejects(decodeImage(file), { message })));
  });

  it('refuses a side of over 2 ** 20 pixels by the header alone', async () => {
    const side = 2 ** 20 + 1;
    for (const file of [
      await pngDeclaring(1, side),
      await pngDeclaring(side, 1),
      bmp({ size: [1, side] }, []),
      bmp({ size: [side, 1] }, []),
    ])
      await assert.rejects(decodeImage(file), { code: 'IMAGE_TOO_LARGE', message: /a side/ });
  });

  it('refuses an image past the pixel limit by its header alone', async () => {
    const tooLarge = { code: 'IMAGE_TOO_LARGE', message: /\d+ × \d+ pixels.*maxPixels/ };
    await assert.rejects(decodeImage(await pngDeclaring(16000)), tooLarge);
    await assert.rejects(decodeImage(bmp({ size: [60000, 60000] }, [])), tooLarge);
    await withDetector(SAMPLE_MODEL, { maxPixels: width * height }, async (detector) => {
      await detector.detect(rgb);
      await detector.detect(await encoder().jpeg().toBuffer());
      await assert.rejects(detector.detect(noisyImage(width, height + 1)), tooLarge);
      await assert.rejects(detector.detect(SAMPLE_IMAGE), tooLarge);
    });
  });
});

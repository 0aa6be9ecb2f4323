const assert = require('node:assert/strict');
const fc = require('fast-check');
const sharp = require('sharp');
const { encode } = require('bmp-ts');
const { holdsSeveralImages } = require('../dist/cli/detect/several-images');

const join = (...parts) =>
  Buffer.concat(parts.map((part) => (Buffer.isBuffer(part) ? part : Buffer.from(part, 'latin1'))));

function withSegment(jpeg, marker, ...parts) {
  const body = join(...parts);
  const head = Buffer.of(0xff, marker, (body.length + 2) >> 8, body.length + 2);
  return join(jpeg.subarray(0, 2), head, body, jpeg.subarray(2));
}

describe('several images in a row', () => {
  const files = {};

  before(async () => {
    const data = Buffer.from(Array.from({ length: 24 * 24 * 4 }, (_, i) => (i * i * 31) % 251));
    const image = () => sharp(data, { raw: { width: 24, height: 24, channels: 4 } });
    for (const format of ['jpeg', 'png', 'webp', 'gif', 'tiff'])
      files[format] = await image().toFormat(format).toBuffer();
    files.avif = await image().avif({ effort: 0 }).toBuffer();
    files.progressive = await image().jpeg({ progressive: true }).toBuffer();
    files.bmp = Buffer.from(encode({ data, width: 24, height: 24, bitPP: 24 }).data);

    const { jpeg } = files;
    const mpf = (index) => withSegment(jpeg, 0xe2, 'MPF\0', index);
    const item = '<Container:Item Item:Mime="image/jpeg"/>';
    Object.assign(files, {
      thumbnail: withSegment(jpeg, 0xe1, 'Exif\0\0', jpeg),
      stereo: join(mpf('MM\0*\xb0\x01\0\x04\0\0\0\x01\0\0\0\x02'), '\0\0', mpf('MM\0*')),
      previews: join(mpf('II*\0\x01\xb0\x04\0\x01\0\0\0\x03\0\0\0'), jpeg, jpeg),
      partsDropped: mpf('II*\0\x01\xb0\x04\0\x01\0\0\0\x02\0\0\0'),
      gainMap: join(withSegment(jpeg, 0xe1, item, item), jpeg),
      motion: join(jpeg, '\0\0\0\x0cftypmp42', '\0\0\0\x0bmdat\xff\xd8\xff'),
      samsung: join(jpeg, '\0\0\x01\x0a\x05\0\0\0Depth', jpeg, 'SEFH\0\0\0\0SEFT'),
      padded: join(jpeg, '\0\0\xff\r\n'),
    });
  });

  it('are told from one, whatever that one has inside or after it', () => {
    for (const [name, file] of Object.entries(files)) {
      assert.deepEqual([file, join(file, file)].map(holdsSeveralImages), [false, true], name);
    }
  });

  it('may differ in format, be cut short, or come as over HTTP', () => {
    const { jpeg, png } = files;
    const part = join('--frame\r\nContent-Type: image/jpeg\r\n\r\n', jpeg, '\r\n');
    const streams = [join(jpeg, png), join(png, jpeg), join(jpeg.subarray(0, -9), jpeg), part];
    assert.deepEqual(streams.map(holdsSeveralImages), [true, true, true, true]);
  });

  it('are not seen in the start of one, or in one that is damaged', () => {
    const names = fc.constantFrom(...Object.keys(files));
    fc.assert(
      fc.property(names, fc.nat(), fc.nat(255), (name, place, byte) => {
        const file = Buffer.from(files[name]);
        assert.equal(holdsSeveralImages(file.subarray(0, place % file.length)), false);
        file[place % 64] = byte;
        assert.equal(typeof holdsSeveralImages(file), 'boolean');
      }),
      { numRuns: 500 },
    );
  });
});

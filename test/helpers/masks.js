const fc = require('fast-check');

function maskOf(x, y, width, height, isSet) {
  const data = new Uint8Array(width * height);
  for (let i = 0; i < data.length; i++) data[i] = isSet(i % width, Math.floor(i / width));
  return { x, y, width, height, data };
}

/** From rows of text, with # on the object. */
const sketchedMask = (x, y, ...rows) =>
  maskOf(x, y, rows[0].length, rows.length, (column, row) => rows[row][column] === '#');

const ovalMask = (x, y, width, height) =>
  maskOf(
    x,
    y,
    width,
    height,
    (column, row) => Math.hypot((column + 0.5) / width - 0.5, (row + 0.5) / height - 0.5) < 0.5,
  );

const covers = ({ x: left, y: top, width, height, data }, x, y) =>
  x >= left &&
  y >= top &&
  x < left + width &&
  y < top + height &&
  data[(y - top) * width + x - left] !== 0;

/** Noise from empty to full, which has every kind of hole, island and touching corner. */
const noisyMasks = fc
  .tuple(
    ...[2, 2, 13, 13, 2, 2, 10].map((most) => fc.nat(most)),
    fc.array(fc.noBias(fc.nat(9)), { minLength: 196, maxLength: 196 }),
  )
  .map(([x, y, lastColumn, lastRow, right, below, density, noise]) => ({
    mask: maskOf(
      x,
      y,
      lastColumn + 1,
      lastRow + 1,
      (column, row) => noise[14 * row + column] < density,
    ),
    image: { width: x + lastColumn + 1 + right, height: y + lastRow + 1 + below },
  }));

const detectionOf = ([x1, y1, x2, y2], extras) => ({
  label: 'thing',
  classId: 0,
  score: 0.5,
  box: { x1, y1, x2, y2 },
  ...extras,
});

module.exports = { covers, detectionOf, maskOf, noisyMasks, ovalMask, sketchedMask };

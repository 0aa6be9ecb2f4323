const { Detector } = require('../..');
const { seededRandom } = require('../../dist/base/random');

async function withDetector(model, options, use) {
  const detector = new Detector(await model, options);
  try {
    return await use(detector);
  } finally {
    await detector.close();
  }
}

const infoOf = (model, options) => withDetector(model, options, ({ ready }) => ready);

function noisyImage(width, height, channels = 3) {
  const random = seededRandom(width * height);
  const data = Uint8Array.from({ length: width * height * channels }, () => random() * 256);
  return { data, width, height };
}

module.exports = { infoOf, noisyImage, withDetector };

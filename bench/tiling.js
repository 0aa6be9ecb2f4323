// usage: node bench/tiling.js MODEL IMAGES ANNOTATIONS
// Recall and precision on six mosaics of a COCO data set's photos.
const { Detector } = require('..');
const { shifted } = require('../dist/geometry/boxes');
const { makeMosaic, recallAndPrecision } = require('./mosaic');

const [model = '', folder = '', annotations = ''] = process.argv.slice(2);

async function main() {
  const detector = new Detector(model);
  for (let seed = 0; seed < 6; seed++) {
    const { image, photos, truths } = await makeMosaic(folder, annotations, seed);
    const alone = [];
    for (const { input, left, top } of photos) {
      const { detections } = await detector.detect(input);
      alone.push(...detections.map((each) => ({ ...each, box: shifted(each.box, left, top) })));
    }
    const methods = {
      'each photo alone': alone.sort((a, b) => b.score - a.score),
      whole: (await detector.detect(image)).detections,
      tiled: (await detector.detect(image, { tile: true })).detections,
    };
    const figures = Object.entries(methods).map(([name, detections]) => {
      const { recall, precision } = recallAndPrecision(detections, truths);
      return `${name} ${recall.toFixed(3)} / ${precision.toFixed(3)}`;
    });
    console.log(`${photos.length} photos, recall / precision: ${figures.join(', ')}`);
  }
  await detector.close();
}

main();

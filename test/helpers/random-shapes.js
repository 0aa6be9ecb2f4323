// Annotations and results for masks and keypoints, with every form of mask, crowds, ties and gaps.
const { seededRandom } = require('../../dist/base/random');
const { encodeRle, runsOf } = require('../../dist/geometry/rle');

const SIZE = { width: 200, height: 170 };

/** It may cross itself, and its numbers are whole, tenths or anything. */
function randomPolygon(random, [left, top, width, height]) {
  const grain = [1, 10, 1e6][Math.floor(random() * 3)];
  const value = (_, i) => (i % 2 ? top + random() * height : left + random() * width);
  const values = Array.from({ length: 2 * (3 + Math.floor(random() * 6)) }, value);
  return values.map((each) => Math.round(each * grain) / grain);
}

/** `shapesOf` gives the fields of an object or of a detection, from its box. */
function randomData(seed, shapes, shapesOf) {
  const random = seededRandom(seed);
  const below = (count) => Math.floor(random() * count);
  const pick = (choices) => choices[below(choices.length)];
  const { ofObject, ofDetection } = shapesOf({ random, below, pick });
  const rectangle = () => {
    const sides = [0, 1].map(() => pick([8, 20, 40, 110, 150]));
    return [below(SIZE.width - sides[0] + 1), below(SIZE.height - sides[1] + 1), ...sides];
  };
  const images = Array.from({ length: 10 }, (_, id) => ({ id, file_name: `${id}.jpg`, ...SIZE }));
  const [annotations, results] = [[], []];
  for (const { id: image_id } of images) {
    const guess = (category_id, bbox, least) =>
      results.push({
        image_id,
        category_id,
        bbox,
        score: (least + below(12)) / 20,
        ...ofDetection(bbox),
      });
    for (let n = below(7); n > 0; n--) {
      const [category_id, bbox, iscrowd] = [pick([1, 2]), rectangle(), Number(below(7) === 0)];
      const [id, area] = [annotations.length + 1, bbox[2] * bbox[3] * 0.7];
      annotations.push({ id, image_id, category_id, bbox, area, iscrowd, ...ofObject(bbox) });
      for (let twins = below(4); twins > 0; twins--) guess(category_id, bbox, 6);
    }
    for (let n = pick([0, 3, 3, 60]); n > 0; n--) guess(pick([1, 2]), rectangle(), 1);
  }
  const categories = [1, 2].map((id) => ({ id, name: `c${id}` }));
  return { truth: { images, annotations, categories }, results, shapes };
}

/** A box whose corners are cut, the more the lower `fullness` is. */
function blob([x, y, width, height], fullness) {
  const away = (at, side) => Math.abs((2 * at + 1) / side - 1);
  const data = new Uint8Array(width * height).map(
    (_, i) => away(i % width, width) + away(Math.floor(i / width), height) < fullness,
  );
  return { x, y, width, height, data };
}

const randomMasks = (seed) =>
  randomData(seed, 'masks', ({ random, pick }) => {
    const someBlob = (box) => blob(box, 0.9 + random());
    function polygons([x, y, width, height]) {
      const around = [0, 0.3, 0.3, 0, 1, 0, 1, 0.7, 0.7, 1, 0, 1].map(
        (share, i) => (i % 2 ? y + share * height : x + share * width) + 4 * (random() - 0.5),
      );
      return pick([[around], [around, randomPolygon(random, [x, y, width, height])]]);
    }
    const forms = [
      polygons,
      (box) => encodeRle(someBlob(box), SIZE),
      (box) => ({ size: [SIZE.height, SIZE.width], counts: runsOf(someBlob(box), SIZE) }),
    ];
    return {
      ofObject: (box) => ({ segmentation: pick(forms)(box) }),
      ofDetection: (box) => ({ segmentation: encodeRle(someBlob(box), SIZE) }),
    };
  });

const randomKeypoints = (seed) =>
  randomData(seed, 'keypoints', ({ random, pick }) => {
    const pose = ([x, y, width, height], error) =>
      Array.from({ length: 17 }, (_, i) => [
        x + width * (((i * 7) % 17) / 17 + error * (random() - 0.5)),
        y + height * (i / 17 + error * (random() - 0.5)),
      ]);
    return {
      ofObject(box) {
        const flags = pick([[0], [2], [0, 1, 2], [0, 0, 0, 2]]);
        const points = pose(box, 0).map((point) => [...point, pick(flags)]);
        const keypoints = points.flatMap((point) => (point[2] ? point : [0, 0, 0]));
        return { keypoints, num_keypoints: points.filter((point) => point[2]).length };
      },
      ofDetection: (box) => ({
        keypoints: pose(box, pick([0.05, 0.1, 0.2, 0.4])).flatMap((point) => [...point, 1]),
      }),
    };
  });

module.exports = { randomKeypoints, randomMasks, randomPolygon };

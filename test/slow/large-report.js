// A report on 1,200 classes and 5,000 images with 300 detections each must fit a small heap and a small page.
// usage: node --max-old-space-size=256 test/slow/large-report.js [PAGE]
const assert = require('node:assert/strict');
const { mkdtempSync, rmSync, statSync, symlinkSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { basename, join } = require('node:path');
const { seededRandom } = require('../../dist/base/random');
const { writeReport } = require('../../dist/eval/report/write');
const { evaluateWith } = require('../eval/stand-in');

const [CLASSES, IMAGES, OBJECTS, DETECTIONS] = [1200, 5000, 12, 300];
const labels = Array.from({ length: CLASSES }, (_, id) => `class ${id}`);
labels[0] = '</script><img src=x onerror=alert(1)>';
labels[1] = 'long '.repeat(50);

function objectsOf(image) {
  const random = seededRandom(image + 1);
  return Array.from({ length: OBJECTS }, () => ({
    classId: Math.floor(CLASSES * random() ** 2),
    bbox: [80 * random(), 35 * random(), 5 + 15 * random(), 5 + 10 * random()],
  }));
}

function detect(file) {
  const image = parseInt(basename(file));
  const [objects, random] = [objectsOf(image), seededRandom(IMAGES + image + 1)];
  return Array.from({ length: DETECTIONS }, (_, i) => {
    const { classId, bbox } = objects[i % OBJECTS];
    const [x1, y1, width, height] = bbox.map((value) => value + 3 * (random() - 0.5));
    const box = { x1, y1, x2: x1 + width, y2: y1 + height };
    if (i >= OBJECTS)
      return { box, classId: Math.floor(CLASSES * random()), score: 0.35 * random() ** 20 + 0.001 };
    return { box, classId: random() < 0.1 ? classId ^ 1 : classId, score: random() ** 0.5 };
  }).sort((a, b) => b.score - a.score);
}

function saveDataSet(folder) {
  const images = Array.from({ length: IMAGES }, (_, id) => ({
    id,
    file_name: `${id}<img src=x>.jpg`,
  }));
  for (const { file_name } of images)
    symlinkSync(join(__dirname, '../../sample/parcels.jpg'), join(folder, file_name));
  const annotations = images.flatMap(({ id }) =>
    objectsOf(id).map(({ classId, bbox }) => ({ image_id: id, category_id: classId, bbox })),
  );
  const categories = labels.map((name, id) => ({ id, name }));
  writeFileSync(join(folder, 'a.json'), JSON.stringify({ images, annotations, categories }));
}

async function main(folder, page = join(folder, 'report.html')) {
  saveDataSet(folder);
  const result = await evaluateWith(folder, 'detect', labels, detect, { analysis: true });
  await writeReport(page, { model: 'a stand-in', titles: ['fp32'], results: [result] }, {});
  const { classes, objects } = result.analysis;
  assert.deepEqual([classes.length, objects], [CLASSES, IMAGES * OBJECTS]);
  const [megabytes, peak] = [statSync(page).size / 1e6, process.resourceUsage().maxRSS / 1e3];
  console.log(`The page has ${megabytes.toFixed(1)} MB. The process took ${peak.toFixed(0)} MB.`);
  assert.ok(megabytes < 8);
}

const folder = mkdtempSync(join(tmpdir(), 'halfbox-'));
main(folder, process.argv[2]).finally(() => rmSync(folder, { recursive: true }));

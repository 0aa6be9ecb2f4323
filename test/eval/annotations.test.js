// Reading and matching need no model, and never open an image.
const assert = require('node:assert/strict');
const { existsSync, symlinkSync } = require('node:fs');
const { basename, join } = require('node:path');
const { idsFrom } = require('../../dist/cli/detect/coco-ids');
const { readTruth } = require('../../dist/eval/read-truth');
const { scratchFolder } = require('../helpers/data');
const { folderSaver } = require('./data-sets');

const BOX = '0.5 0.5 0.5 0.25';
const RECTANGLE = [0.25, 0.375, 0.5, 0.25];

const coco = (names, annotations, categories = ['cat', 'dog']) =>
  JSON.stringify({
    images: names.map((name, id) => ({ id, file_name: name })),
    categories: categories.map((name, id) => ({ id, name })),
    annotations: annotations.map((each) => ({
      image_id: 0,
      category_id: 0,
      bbox: [1, 2, 40, 50],
      ...each,
    })),
  });

describe('annotations', () => {
  const save = folderSaver(scratchFolder());
  const readIn = (root, annotations, images, labels = ['cat', 'dog']) =>
    readTruth({
      annotations: join(root, annotations),
      images: images && [join(root, images)],
      labels,
    });
  /** For one image, a.jpg. */
  const read = (files, labels, annotations = 'labels') =>
    readIn(save({ 'images/a.jpg': '', ...files }), annotations, 'images', labels);
  const readCoco = (text, labels) => read({ 'a.json': text }, labels, 'a.json');
  /** For each image, the model's class of each object, or -1. */
  const classesIn = ({ images, categoryOf }) =>
    Object.fromEntries(
      images.map(({ file, objects }) => [
        basename(file),
        objects.map(({ category }) =>
          categoryOf ? ([...categoryOf].find((pair) => pair[1] === category)?.[0] ?? -1) : category,
        ),
      ]),
    );
  const assertWarns = ({ warnings }, pattern) => assert.match(warnings.join('\n'), pattern ?? /^$/);
  const refusal = (message) => ({ code: 'INVALID_ANNOTATIONS', message });

  describe('in a data set', () => {
    // Validation has a dog, training has cats, and the names are in the other order than the model's.
    const splits = (place) => ({
      [place('images', 'val', 'a.jpg')]: '',
      [place('images', 'val', 'b.jpg')]: '',
      [place('images', 'train', 'a.jpg')]: '',
      [place('images', 'train', 'b.jpg')]: '',
      [place('labels', 'val', 'a.txt')]: `0 ${BOX}`,
      [place('labels', 'train', 'a.txt')]: `1 ${BOX}`,
      [place('labels', 'train', 'b.txt')]: `1 ${BOX}`,
    });
    const ULTRALYTICS = splits((role, split, name) => `${role}/${split}/${name}`);
    const ROBOFLOW = {
      ...splits((role, split, name) => `${split.replace('val', 'valid')}/${role}/${name}`),
      'README.roboflow.txt': 'Exported',
      'README.dataset.txt': '# Pets',
      'data.yaml':
        "train: ../train/images\nval: ../valid/images\ntest: ../test/images\nnc: 2\nnames: ['dog', 'cat']",
    };
    const NAMES = 'names:\n  1: cat\n  0: dog\n';
    const VALIDATION = { 'a.jpg': [1], 'b.jpg': [] };
    const ONLY_UNLABELLED = /^There is no label file for 1 of 2 images.*b\.jpg$/;

    it('are found from any of its files and folders, and never in another split', async () => {
      const yaml = `path: ../datasets/set\ntrain: images/train\nval: images/val\ntest:\n${NAMES}`;
      for (const [files, images, training, places] of [
        [
          { ...ULTRALYTICS, 'pets.yaml': yaml },
          'images/val',
          'images/train',
          ['pets.yaml', 'labels', 'labels/val'],
        ],
        [ROBOFLOW, 'valid/images', 'train/images', ['data.yaml', 'valid', 'valid/labels']],
      ]) {
        const copies = { [`../copy/${images}/a.jpg`]: '', [`../copy/${images}/b.jpg`]: '' };
        const root = save({ ...files, ...copies });
        for (const place of ['.', images, ...places]) {
          for (const given of [undefined, images, `../copy/${images}`]) {
            const truth = await readIn(root, place, given);
            assert.deepEqual(classesIn(truth), VALIDATION, `${place} for ${given}`);
            assertWarns(truth, ONLY_UNLABELLED);
          }
        }
        assert.deepEqual(classesIn(await readIn(root, places[0], training)), {
          'a.jpg': [0],
          'b.jpg': [0],
        });
        await assert.rejects(readIn(root, places[2], training), refusal(/no label file for any/));
        assertWarns(await readIn(root, '.', '.'), /include a training split/);
      }
    });

    it('are kept apart in splits of any name, and are not guessed for a copy', async () => {
      const root = save({
        ...splits((role, split, name) => `${role}/${split}ish/${name}`),
        'c/a.jpg': '',
      });
      assert.deepEqual(classesIn(await readIn(root, 'labels', 'images/valish')), {
        'a.jpg': [0],
        'b.jpg': [],
      });
      await assert.rejects(readIn(root, 'labels', 'c'), refusal(/both .* could belong/));
    });

    it('follow a split as a folder, a list or a text file, wherever it was written', async () => {
      const moved = /^The validation images are not where/;
      for (const [file, text, warning = ONLY_UNLABELLED] of [
        ['data.yaml', 'val: [images/val]'],
        ['data.yaml', 'path: .\nvalidation: images\\val\\'],
        ['data.yaml', 'val: val.txt'],
        ['data.yaml', 'val:\n- lists/a.txt\n- lists/b.txt', /^Left out 1 image listed.*gone/],
        ['../data.yaml', 'path: set\nval: images/val'],
        ['../cfg/data.yaml', 'path: ../set\nval: images/val'],
        ['data.yaml', 'path: /content/pets\nval: images/val', moved],
        ['data.yaml', 'val: C:\\pets\\images\\val', moved],
      ]) {
        const root = save({
          ...ULTRALYTICS,
          'val.txt': './images/val/a.jpg\r\n\r\nimages/val/b.jpg\r\n',
          'lists/a.txt': '../images/val/a.jpg\ngone.jpg',
          'lists/b.txt': 'images/val/b.jpg',
          [file]: `${text}\n${NAMES}`,
        });
        const truth = await readIn(root, file);
        assert.deepEqual(classesIn(truth), VALIDATION, text);
        assertWarns(truth, warning);
      }
    });

    it('are found beside the images, through a link, and under a name like a split', async () => {
      const root = save({
        'images/val_1.jpg': '',
        'kept/val_1.txt': `1 ${BOX}`,
        'kept/val_1.png': '',
      });
      symlinkSync(join(root, 'kept'), join(root, 'labels'), 'junction');
      assert.deepEqual(classesIn(await readIn(root, 'kept')), { 'val_1.png': [1] });
      assert.deepEqual(classesIn(await readIn(root, 'images')), { 'val_1.jpg': [1] });
    });

    it('are never downloaded', async () => {
      const root = save({ 'data.yaml': `val: images/val\n${NAMES}download: touch ran` });
      await assert.rejects(readIn(root, 'data.yaml'), {
        code: 'FILE_NOT_FOUND',
        message: /downloads no/,
      });
      assert.equal(existsSync('ran') || existsSync(join(root, 'ran')), false);
    });

    it("are the COCO file of the images' split", async () => {
      const file = 'valid/_annotations.coco.json';
      const root = save({
        ...{ 'README.roboflow.txt': '', 'notes.txt': '', 'train/a.jpg': '', 'valid/a.jpg': '' },
        'train/_annotations.coco.json': coco(['a.jpg'], [{}]),
        [file]: coco(['a.jpg'], [{ category_id: 1 }]),
      });
      for (const place of ['.', 'valid', file]) {
        for (const images of [undefined, 'valid', '.'])
          assert.deepEqual(classesIn(await readIn(root, place, images)), { 'a.jpg': [1] });
      }
      assert.deepEqual(classesIn(await readIn(root, '.', 'train')), { 'a.jpg': [0] });
      await assert.rejects(readIn(root, file, 'train'), refusal(/lists none of the images/));
    });
  });

  describe('as YOLO lines', () => {
    const POSE = '0 0.7 0.7 0.2 0.2 0.65 0.62 0.78 0.75';
    const rectanglesIn = ({ images }) =>
      images[0].objects.map(({ rectangle }) => rectangle.map((value) => Number(value.toFixed(6))));

    it('give one box in every form', async () => {
      const shape = (values) => ({ 'data.yaml': `names: [cat]\nkpt_shape: [2, ${values}]` });
      for (const [text, others, warning] of [
        [`\ufeff\r\n 0\t${BOX} \r\r\n\r`, { 'labels/._a.txt': '\0' }],
        ['0.0 0.25 0.375 0.75 0.375 7.5e-1 .625 0.25 0.625'],
        ['0 0.25 0.5 0.5 0.375 0.75 0.5 0.5 0.625'],
        [`0 ${BOX} 0.4 0.4 -1 -1`, shape(2)],
        [`0 ${BOX} 0.4 0.4 2 0 0 0`, shape(3)],
        [`0 ${BOX} 0.4 0.4 2 0 0 0`, {}, /read as pose labels, with a box and 2 keypoints/],
        [`0 ${BOX} 0.4 0.4 1`, {}, /1 keypoint\b/],
        [`0 ${BOX}\n0.0 0.50 .5 0.5 0.25`, {}, /^Left out 1 repeated line/],
      ]) {
        const truth = await read({ 'labels/a.TXT': text, ...others });
        assert.deepEqual(rectanglesIn(truth), [RECTANGLE], text);
        assertWarns(truth, warning);
      }
    });

    it('never pass for outlines in silence if they may be poses', async () => {
      assertWarns(await read({ 'labels/a.txt': POSE }), /read as outlines, but.*kpt_shape/);
      const truth = await read({ 'labels/a.txt': `${POSE}\n${POSE}1\n${POSE}2` });
      assert.deepEqual(rectanglesIn(truth), Array(3).fill([0.6, 0.6, 0.2, 0.2]));
      assertWarns(truth, /read as pose labels.*kpt_shape/);
    });

    it('are refused by their number if malformed', async () => {
      const lines = ['0 0,5 0,5 0,5 0,5', '0 0.5 0.5 0.5', `0 ${BOX} 0.9`, '0 32 32 8 8'];
      for (const line of [...lines, `2 ${BOX}`, `-1 ${BOX}`, `cat ${BOX}`])
        await assert.rejects(
          read({ 'labels/a.txt': `0 ${BOX}\r\n\r\n${line}` }),
          refusal(/a\.txt, line 3: /),
        );
      const files = { 'labels/a.txt': POSE, 'data.yaml': 'names: [cat]\nkpt_shape: [17, 3]' };
      await assert.rejects(read(files), refusal(/9 numbers, and kpt_shape asks for 56/));
    });
  });

  describe('have classes that', () => {
    const labelled = (...ids) => ({ 'labels/a.txt': ids.map((id) => `${id} ${BOX}`).join('\n') });

    it('are matched by name or by number, with a warning where that is a guess', async () => {
      const yaml = (names) => ({ 'data.yaml': `names: [${names}]` });
      const list = (text) => ({ 'labels/classes.txt': text });
      for (const [files, ids, expected, warning, labels] of [
        [{}, [0, 1], [0, 1]],
        [list('dog\ncat\n\n'), [0, 1], [1, 0]],
        [list('dog\ndog\nCat'), [0, 1, 2], [1, 1, 0]],
        [list('yak\n\ndog\ncat'), [2], [1], /Line 2 .* blank.*keep their numbers/],
        [list('dog\n\ncat'), [0, 1], [1, 0], /blank lines were skipped/],
        [list('dog\r\r\ncat'), [1], [0]],
        [{ 'obj.names': 'dog\ncat' }, [0], [1]],
        [{ ...list('dog\ncat'), ...yaml('cat, dog') }, [0], [1], /name other classes/],
        [yaml('yak, dog, cat'), [0, 2], [-1, 0]],
        [{ 'data.yaml': '\ufeffnames:\r\u00a0 0:\u00a0ｄｏｇ\r\u00a0 1: cat\r' }, [0], [1]],
        [yaml('no, 007'), [0, 1], [1, 0], undefined, ['007', 'no']],
        [yaml('cat, hound'), [1], [1], /by number: hound as dog/],
        [yaml('kitten'), [0], [0], /by number: kitten as cat/],
        [yaml('1, 0'), [0], [0], /does not name its classes/, ['0', '1']],
        [yaml('dog, cat'), [0], [0], /does not name its classes/, []],
        [yaml('dog'), [1], [1], /Ignored the names/],
        [yaml('['), [1], [1], /Ignored a data set file.*not YAML/],
      ]) {
        const truth = await read({ ...labelled(...ids), ...files }, labels);
        assert.deepEqual(classesIn(truth)['a.jpg'], expected, JSON.stringify(files));
        assertWarns(truth, warning);
      }
    });

    it('ask for labels where no name matches', async () => {
      const asking = refusal(/Set labels/);
      await assert.rejects(read({ ...labelled(0), 'labels/classes.txt': 'x\ny' }), asking);
      await assert.rejects(
        read({ ...labelled(0), 'data.yaml': 'names: [x]' }, undefined, 'data.yaml'),
        asking,
      );
      await assert.rejects(readCoco(coco(['a.jpg'], [{}], ['x'])), asking);
      await assert.rejects(readCoco(coco(['a.jpg'], [{}]), []), asking);
      assert.deepEqual(classesIn(await readCoco(coco(['a.jpg'], [{}], ['7']), [])), {
        'a.jpg': [7],
      });
    });

    it('prefer a category with objects, unless another label has its very name', async () => {
      const text = coco(['a.jpg'], [{ category_id: 1 }], ['Hot Dog', 'hot-dog']);
      assert.deepEqual([...(await readCoco(text, ['Hot Dog'])).categoryOf], [[0, 1]]);
      assert.deepEqual(
        [...(await readCoco(text, ['Hot Dog', 'hot-dog'])).categoryOf.values()],
        [0, 1],
      );
      const ids = await idsFrom(join(save({ 'a.json': text }), 'a.json'), ['a.jpg'], ['Hot Dog']);
      assert.equal(ids.category({ classId: 0, label: 'Hot Dog' }), 1);
    });
  });

  it('get the area of their box where COCO has a stand-in, and keep repeats', async () => {
    const truth = await readCoco(coco(['a.jpg'], [{ area: 0 }, { area: 0.02 }, { area: 900 }]));
    assert.deepEqual(
      truth.images[0].objects.map(({ area }) => area),
      [2000, 2000, 900],
    );
    assertWarns(truth, /area of 2 objects.*\n.*repeated in 1 image/);
  });

  it('are refused by their entry or field if malformed', async () => {
    for (const [name, text, message] of [
      ['a.json', coco(['a.jpg'], [{}, { bbox: [1, 2, null, 4] }]), /annotations\[1\]: bbox/],
      ['a.json', coco(['a.jpg'], [{}, { category_id: 5 }]), /annotations\[1\]: category_id/],
      ['a.json', coco(['a.jpg'], [{ image_id: { toString: 0 } }]), /annotations\[0\]: image_id/],
      ['a.json', coco(['a.jpg'], [{ iscrowd: { toString: 0 } }]), /annotations\[0\]: iscrowd/],
      ['a.json', '{\n"images": [],\n}', /line 3: it is not JSON/],
      ['a.json', '[]', /no "images" list/],
      ['a.yaml', 'val: a\nnames:\n\t0: cat', /line 3: it is not YAML/],
      ['a.yaml', 'names: {cat: 0}', /names must be/],
      ['a.yaml', 'names: {4000000000: cat}', /names must be/],
      ['a.yaml', 'names: [cat]\nkpt_shape: 17', /kpt_shape must be/],
      ['a.yaml', 'epochs: 100', /describes no data set/],
    ]) {
      await assert.rejects(read({ [name]: text }, undefined, name), refusal(message));
    }
  });
});

// Whatever these parsers are given, they give a value within the limits or a coded error.
const assert = require('node:assert/strict');
const { writeFileSync } = require('node:fs');
const fc = require('fast-check');
const { HalfboxError } = require('../..');
const { checkDetectorOptions, toCompileOptions } = require('../../dist/api/options');
const { compileDetector } = require('../../dist/compile/compile');
const { parseNames } = require('../../dist/families/names');
const { place } = require('../../dist/geometry/placement');
const { scratchFolder } = require('../helpers/data');
const { constantModel } = require('../helpers/raw-heads');

const DYNAMIC = [1, 3, undefined, undefined];
const RUNS = { numRuns: 300 };
const zeros = (...dims) => [dims, Array(dims.reduce((a, b) => a * b)).fill(0)];

const edge = fc.constantFrom(
  0,
  -1,
  0.5,
  1e-60,
  1e300,
  16384,
  16385,
  100_000,
  2 ** 32,
  NaN,
  Infinity,
);
const junk = fc.oneof(
  edge,
  fc.jsonValue({ maxDepth: 2 }),
  fc.array(edge, { minLength: 3, maxLength: 3 }),
);
/** Mostly valid, so that the cases get past the first field. */
const often = (valid) => fc.oneof({ weight: 24, arbitrary: valid }, { weight: 1, arbitrary: junk });
const among = (...values) => often(fc.constantFrom(...values));
const some = (fields) => often(fc.record(fields, { requiredKeys: [] }));
const side = among(32, 64, 480);
const colours = often(fc.array(among(0.5, 1, 255), { minLength: 3, maxLength: 3 }));

/** Returns a check of one case, and of how many there were of each outcome. */
function outcomes() {
  const counts = { planned: 0, refused: 0 };
  const attempt = (model, options, folder) => {
    let plan;
    try {
      const settings = checkDetectorOptions({ ...options, kernels: 'none' });
      ({ plan } = compileDetector(model, toCompileOptions(settings), folder));
    } catch (error) {
      if (!(error instanceof HalfboxError)) throw error;
      assert.match(error.code, /^[A-Z_]+$/);
      return void counts.refused++;
    }
    counts.planned++;
    const { geometry, labels } = plan;
    const { networkInput, mapping } = place({ width: 300, height: 200 }, geometry);
    for (const length of Object.values(geometry.inputSize).concat(Object.values(networkInput)))
      assert.ok(Number.isInteger(length) && length >= 1 && length <= 16384, `a side of ${length}`);
    const { mean, std } = geometry.preprocessing;
    const white = mean.map((centre, i) => Math.fround((255 - centre) / Math.fround(std[i])));
    assert.ok([...white, ...mapping].every(Number.isFinite));
    assert.ok(labels.length <= 100_000 && labels.every((label) => typeof label === 'string'));
  };
  const hadBoth = () =>
    assert.ok(counts.planned > 20 && counts.refused > 20, JSON.stringify(counts));
  return { attempt, hadBoth };
}

describe('fuzzing the parsers', () => {
  const scratch = scratchFolder();
  const rows = () => constantModel({ out: zeros(1, 7, 6) }, { input: DYNAMIC }).model;

  it('class names come back as they were written, and damaged ones as names or nothing', () => {
    const piece = fc.constantFrom(...`{}[]:,'"\\ 0a`, '\\x', '\\U00110000', '99999', '\ud800', '');
    const names = fc.array(fc.string({ unit: 'binary' }), { minLength: 1 });
    fc.assert(
      fc.property(names, fc.nat(), piece, (written, position, inserted) => {
        for (const text of [JSON.stringify(written), JSON.stringify({ ...written })]) {
          assert.deepEqual(parseNames(text), written);
          const at = position % text.length;
          const parsed = parseNames(text.slice(0, at) + inserted + text.slice(at + 1)) ?? [];
          assert.ok(parsed.length <= 100_000 && parsed.every((name) => typeof name === 'string'));
        }
      }),
    );
    for (const filler of ['a', '\\\\'])
      assert.equal(parseNames(`['${filler.repeat(1e7)}']`), undefined);
  });

  it('imgsz, stride and names in metadata', () => {
    const { attempt, hadBoth } = outcomes();
    const number = fc.oneof(fc.constantFrom(32, 64, 480), edge, fc.bigInt({ min: 0n })).map(String);
    const pair = fc.tuple(number, number).map((both) => `[${both.join(', ')}]`);
    const text = (usual) => fc.oneof(usual, usual, fc.string());
    const metadata = fc.record({ imgsz: text(pair), stride: text(number), names: text(pair) });
    fc.assert(
      fc.property(metadata, fc.boolean(), (entries, rect) => {
        const model = { ...rows(), metadata: new Map(Object.entries(entries)) };
        attempt(model, { family: { head: { layout: 'rows' } }, rect });
      }),
      RUNS,
    );
    hadBoth();
  });

  it("transformers' configurations", () => {
    const { attempt, hadBoth } = outcomes();
    const flag = among(true, false);
    const config = some({
      model_type: among('detr', 'rt_detr'),
      id2label: often(
        fc.dictionary(fc.constantFrom('0', '1', '2', '99', '100000', 'a'), among('cat'), {
          maxKeys: 1,
        }),
      ),
      num_queries: among(1, 300),
    });
    const preprocessor = some({
      size: fc.oneof(
        side,
        some({ height: side, width: side }),
        some({ shortest_edge: side, longest_edge: side }),
        some({ max_height: side, max_width: side }),
      ),
      pad_size: some({ height: side, width: side }),
      max_size: side,
      ...{ do_pad: flag, do_resize: flag, do_rescale: flag, do_normalize: flag },
      ...{ rescale_factor: among(1, 1 / 255), image_mean: colours, image_std: colours },
    });
    fc.assert(
      fc.property(
        config,
        preprocessor,
        fc.constantFrom('detr', 'rt-detr'),
        (first, second, family) => {
          writeFileSync(scratch('config.json'), JSON.stringify(first));
          writeFileSync(scratch('preprocessor_config.json'), JSON.stringify(second));
          const outputs = { logits: zeros(1, 1, 3), boxes: zeros(1, 1, 4) };
          attempt(constantModel(outputs, { input: DYNAMIC }).model, { family }, scratch('.'));
        },
      ),
      RUNS,
    );
    hadBoth();
  });

  it('descriptions of a family', () => {
    const { attempt, hadBoth } = outcomes();
    const common = {
      name: among('mine'),
      input: some({
        fit: among('centre', 'top-left', 'stretch'),
        ...{ order: among('bgr'), mean: colours, std: colours, padding: among(0, 114) },
        ...{ antialias: among(true, false), interpolation: among('linear', 'cubic') },
        size: some({ width: side, height: side }),
      }),
      defaults: some({
        scoreThreshold: among(0.5),
        maxDetections: among(1),
        multiLabel: among(true),
      }),
    };
    const head = fc.record(
      {
        layout: among('rows', 'columns', 'boxes'),
        ...{ boxFormat: among('corners', 'cells'), strides: among([8]), objectness: among(true) },
        ...{
          output: among('out'),
          scores: among('out'),
          activation: among('softmax'),
          background: among('last'),
        },
      },
      { requiredKeys: ['layout'] },
    );
    const family = fc.oneof(
      fc.record({ ...common, head: often(head) }, { requiredKeys: ['head'] }),
      fc.record({ ...common, extends: among('yolov5', 'yolov8') }, { requiredKeys: ['extends'] }),
      fc.anything({ withNullPrototype: true, withBigInt: true, maxDepth: 2 }),
    );
    fc.assert(
      fc.property(family, (described) => attempt(rows(), { family: described })),
      RUNS,
    );
    hadBoth();
  });
});

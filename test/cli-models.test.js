const assert = require('node:assert/strict');
const { existsSync, linkSync, readdirSync, readFileSync, writeFileSync } = require('node:fs');
const { scratchFolder } = require('./helpers/data');
const { operatorsOf, runOurs, runOrt, Sketch } = require('./helpers/graph');
const { runCli } = require('./helpers/process');
const { withExternalWeights } = require('./helpers/protobuf');
const { rawHeadModel } = require('./helpers/raw-heads');
const { assertSameTensor, noise } = require('./helpers/tensors');

/** ONNX Runtime refuses it, for its fp16 scales. */
function broken() {
  const g = new Sketch();
  const x = g.input('x\x1b[31m', 'float16', [1, 1, undefined, 4]);
  const resized = g.op('Resize', [x, '', g.constant('float16', [1, 1, 2, 2])], { mode: 'linear' });
  return g.output('y', 'float32', g.cast(g.op('Sigmoid', [resized]), 'float32'));
}

describe('halfbox inspect', () => {
  const scratch = scratchFolder();
  before(async () => {
    writeFileSync(scratch('broken.onnx'), await broken().bytes());
    const metadata = { names: "['cat', 'dog']" };
    writeFileSync(
      scratch('yolo.onnx'),
      await rawHeadModel('yolov8', [[0, 0, 0, 0, 0, 0]], { metadata }),
    );
  });
  const inspect = (name, ...flags) =>
    JSON.parse(runCli('inspect', scratch(name), '--json', ...flags).stdout);

  it('shows the inputs and outputs, the family and the labels', () => {
    const { inputs, outputs, family, familyMatch, labels, stock, changes } = inspect('yolo.onnx');
    assert.equal(familyMatch.basis, 'shape');
    assert.match(familyMatch.reasons[0], /one proposal for each grid cell/);
    assert.deepEqual(inputs, [{ name: 'images', type: 'float32', shape: [1, 3, 64, 64] }]);
    assert.deepEqual(outputs, [{ name: 'output0', type: 'float32', shape: [1, 6, 84] }]);
    assert.deepEqual(
      [family, labels, stock, changes],
      ['yolov8', ['cat', 'dog'], { loads: true }, []],
    );
  });

  it('shows what ONNX Runtime refuses, what changes, and both kinds of Cast', () => {
    const { family, familyError, stock, halfbox, changes, casts } = inspect('broken.onnx');
    assert.equal(family, null);
    assert.match(familyError, /No built-in family fits/);
    assert.match(stock.error, /float16.*Resize/);
    assert.deepEqual(halfbox, { loads: true });
    assert.deepEqual(
      changes.map(({ code }) => code),
      ['REPAIR_TYPES', 'REPLACE_KERNEL'],
    );
    assert.deepEqual(casts.graph, [{ node: 'y', to: 'fp32' }]);
    assert.ok(casts.runtime.length > 0);
  });

  it('prints that as text, with names kept harmless', () => {
    const { stdout, stderr, status } = runCli('inspect', scratch('broken.onnx'));
    assert.deepEqual([status, stderr], [0, '']);
    assert.match(stdout, /x\\u001b\[31m +float16 +\[1, 1, \?, 4\][^]*refuses it[^]*REPAIR_TYPES/);
    assert.ok(!stdout.includes('\x1b'));
  });

  it('fails with a code for what is not a model', () => {
    const { stdout, stderr, status } = runCli('inspect', __filename, '--json');
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, /\[INVALID_MODEL\]/);
  });
});

describe('halfbox convert', () => {
  const scratch = scratchFolder();
  const convert = (...args) => runCli('convert', scratch('in.onnx'), ...args);
  before(async () => {
    const { model, weights } = await withExternalWeights(broken(), 'in.data');
    writeFileSync(scratch('in.onnx'), model);
    writeFileSync(scratch('in.data'), weights);
  });

  it('writes one file, for halfbox or for ONNX Runtime', async () => {
    const feeds = { 'x\x1b[31m': noise('float16', [1, 1, 3, 4]) };
    const { y } = await runOurs(scratch('in.onnx'), feeds);
    assert.match(convert(scratch('ours.onnx')).stderr, /needs halfbox's operators/);
    assert.ok((await operatorsOf(readFileSync(scratch('ours.onnx')))).includes('halfbox.Resize'));
    assertSameTensor((await runOurs(readFileSync(scratch('ours.onnx')), feeds)).y, y);

    const report = JSON.parse(
      convert('-o', scratch('stock.onnx'), '--kernels', 'none', '--json').stdout,
    );
    const bytes = readFileSync(scratch('stock.onnx'));
    assert.deepEqual([report.standard, report.bytes], [true, bytes.length]);
    assertSameTensor((await runOrt(bytes, feeds)).y, y, 1e-3);

    const again = runCli('convert', scratch('ours.onnx'), scratch('no.onnx'), '--kernels', 'none');
    assert.match(again.stderr, /UNSUPPORTED_OPTION/);
  });

  it('never replaces the model or its weights, and leaves nothing when it fails', async () => {
    const contents = () => ['in.onnx', 'in.data'].map((name) => readFileSync(scratch(name)));
    const before = contents();
    linkSync(scratch('in.onnx'), scratch('link.onnx'));
    for (const [args, code] of [
      [[scratch('in.onnx')], 'INVALID_ARGUMENT'],
      [[scratch('link.onnx')], 'INVALID_ARGUMENT'],
      [[scratch('in.data')], 'INVALID_ARGUMENT'],
      [[scratch()], 'INVALID_ARGUMENT'],
      [[], 'INVALID_ARGUMENT'],
      [[scratch('missing', 'out.onnx')], 'FILE_UNWRITABLE'],
    ]) {
      const { status, stderr } = convert(...args);
      assert.deepEqual([status, /\[(\w+)\]\n$/.exec(stderr)[1]], [1, code]);
    }
    assert.deepEqual(contents(), before);

    const g = new Sketch();
    writeFileSync(
      scratch('bad.onnx'),
      await g.output('y', 'float32', g.op('Nothing', [g.input('x', 'float32')])).bytes(),
    );
    assert.match(
      runCli('convert', scratch('bad.onnx'), scratch('out.onnx')).stderr,
      /MODEL_LOAD_FAILED/,
    );
    assert.ok(!existsSync(scratch('out.onnx')));
    assert.ok(readdirSync(scratch()).every((name) => !name.endsWith('.tmp')));
  });
});

// InferenceSession beside onnxruntime-node, on real models and a real photo.
const assert = require('node:assert/strict');
const { existsSync, readdirSync } = require('node:fs');
const { getInstructionSet } = require('..');
const { cpu } = require('../dist/runtime/providers/cpu');
const { modelPath, photoPath } = require('./helpers/corpus');
const { CORPUS, corpus, needs } = require('./helpers/data');
const { ourSession } = require('./helpers/graph');
const { sessionPair } = require('./helpers/session-pair');

const modelsIn = (folder) =>
  (existsSync(corpus(folder)) ? readdirSync(corpus(folder)) : [])
    .filter((name) => name.endsWith('.onnx'))
    .map((name) => `${folder}/${name}`);

describe('a session of the corpus', () => {
  needs(CORPUS);

  for (const name of ['models', 'field', 'tasks/models'].flatMap(modelsIn)) {
    it(`${name} has onnxruntime-node's inputs, outputs and numbers`, async () => {
      const options = { intraOpNumThreads: 1, logSeverityLevel: 4 };
      const pair = await sessionPair(corpus(name), photoPath('bus.jpg'), options);
      const { agrees, difference } = await pair.compare().finally(pair.release);
      assert.ok(agrees, `They differ by ${difference}.`);
      assert.deepEqual(pair.ours.inputMetadata, pair.stock.inputMetadata);
      assert.deepEqual(pair.ours.outputMetadata, pair.stock.outputMetadata);
    });
  }

  it('has the fused tail of its family', async function () {
    if (!cpu.ownConvolutionOn.includes(getInstructionSet())) this.skip();
    for (const [name, tail] of [
      ['yolov8n', 'FUSE_DISTRIBUTIONS'],
      ['yolov5n', 'FUSE_SIGMOID_ROWS'],
    ]) {
      const session = await ourSession(modelPath(name));
      await session.release();
      const codes = session.changes.map(({ code }) => code);
      assert.deepEqual(codes, [tail, 'BLOCK_CONVOLUTIONS']);
    }
  });
});

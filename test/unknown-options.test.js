const assert = require('node:assert/strict');
const { runCli, runScript } = require('./helpers/process');
const { scratchFolder } = require('./helpers/data');
const { SAMPLE_IMAGE, SAMPLE_MODEL } = require('./helpers/sample');

describe('an unknown option', () => {
  const scratch = scratchFolder();

  it('gives one warning with the nearest valid key, and never an error', () => {
    const { status, stdout } = runScript(`
      process.on('warning', ({ message }) => console.log(message.match(/'\\w+'/g).join()));
      const [model, image] = ${JSON.stringify([SAMPLE_MODEL, SAMPLE_IMAGE])};
      const detector = new halfbox.Detector(model, { scoreTreshold: 0.999, leftOut: undefined });
      for (let i = 0; i < 2; i++) {
        const { detections } = await detector.detect(image, { iouTreshold: 0, tile: { size: 999, overlaps: 0.5 } });
        if (detections.length !== 3) throw new Error();
      }
      await halfbox.draw(image, [], { formt: 'png' });
      await halfbox.prepareModel(model, { precison: 'fp16' });
      const session = await halfbox.InferenceSession.create(model, { intraOpThreads: 1, kernels: 'all' });
      await session.run({}, { logSeverity: 4 }).catch(() => {});
      await halfbox.evaluate(model, image, { annotations: 'gone', onProgres() {} }).catch(() => {});
      halfbox.hardSigmoid(new Float32Array(1), { alfa: 1 });
    `);
    assert.equal(status, 0);
    assert.deepEqual(stdout.replaceAll("'", '').trim().split('\n'), [
      'scoreTreshold,scoreThreshold',
      'iouTreshold,iouThreshold',
      'overlaps,overlap',
      'formt,format',
      'precison,precision',
      'intraOpThreads,intraOpNumThreads',
      'logSeverity,logSeverityLevel',
      'onProgres,onProgress',
      'alfa,alpha',
    ]);
  });

  it("is never one of the command line's own flags", () => {
    for (const command of [
      ['detect', SAMPLE_MODEL, SAMPLE_IMAGE, '--json', '--tile-size', '999'],
      ['inspect', SAMPLE_MODEL, '--json'],
      ['convert', SAMPLE_MODEL, '-o', scratch('out.onnx'), '--json'],
    ]) {
      const { status, stderr } = runCli(...command);
      assert.deepEqual([status, stderr], [0, '']);
    }
  });
});

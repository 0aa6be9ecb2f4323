const { ourSession, Sketch } = require('./graph');

/** Skips the enclosing suite where a part of CUDA is missing, unless `npm run check:cuda` runs it. */
function needsCuda() {
  before(async function () {
    const g = new Sketch();
    g.output('y', 'float32', g.op('HardSigmoid', [g.input('x', 'float32', [1])]));
    try {
      const options = { kernels: 'all', executionProviders: ['cuda'] };
      await (await ourSession(await g.bytes(), options)).release();
    } catch (error) {
      if (error.code !== 'CUDA_UNAVAILABLE' || process.env.HALFBOX_CHECK_CUDA) throw error;
      this.skip();
    }
  });
}

module.exports = { needsCuda };

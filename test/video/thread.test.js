const assert = require('node:assert/strict');
const { runScript } = require('../helpers/process');

describe("a video's thread", () => {
  // An abort of a live source between two connections gives this order.
  it('keeps the program alive until it has terminated, even if it replies meanwhile', () => {
    const { stdout, stderr } = runScript(`
      const { VideoThread } = require('./dist/video/thread');
      for (let i = 0; i < 3; i++) {
        const thread = new VideoThread('write-worker.js', {});
        await thread.call('close');
        await new Promise(setImmediate);
        thread.call('close').catch(() => undefined);
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
        await thread.terminate();
      }
      console.log('went on');`);
    assert.equal(stdout, 'went on\n', stderr);
  });
});

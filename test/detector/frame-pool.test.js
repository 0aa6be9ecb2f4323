const assert = require('node:assert/strict');
const { FramePool } = require('../../dist/serve/frame-pool');

describe('the pool of frames', () => {
  function reusedOf(pool, frames, bytes) {
    const batch = () => Array.from({ length: frames }, () => pool.copy(new Uint8Array(bytes)));
    const first = batch();
    first.forEach((frame) => pool.giveBack(frame));
    return batch().filter(({ buffer }) => first.some((frame) => frame.buffer === buffer)).length;
  }

  it('keeps a few, or a whole batch where that is expected, and never over 128 MiB', () => {
    assert.equal(reusedOf(new FramePool(), 16, 100), 4);
    for (const [bytes, kept] of [
      [100, 16],
      [16 << 20, 8],
    ]) {
      const pool = new FramePool();
      pool.expect(16);
      assert.equal(reusedOf(pool, 16, bytes), kept);
    }
  });
});

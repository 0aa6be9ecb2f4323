const assert = require('node:assert/strict');
const { setTimeout } = require('node:timers/promises');
const { inspect } = require('node:util');
const { readVideo } = require('halfbox');
const { needsProgram, scratchFolder } = require('../helpers/data');
const { collect, ffmpeg, ffmpegsWith, PASSWORD, rtspCamera, until } = require('../helpers/video');

describe('an RTSP camera', () => {
  const scratch = scratchFolder();
  needsProgram('ffmpeg');
  needsProgram('mediamtx');
  let camera;

  before(async () => {
    ffmpeg('-f lavfi -i testsrc=s=64x48:r=25:d=2 -pix_fmt yuv420p -g 5 -bf 0', scratch('a.mp4'));
    camera = await rtspCamera(scratch('mediamtx.yml'), scratch('a.mp4'));
    await camera.start();
  });
  after(() => camera?.stop());

  it('is followed through a restart, with times that count the outage', async () => {
    const attempts = [];
    const frames = readVideo(camera.url, { onReconnect: (attempt) => attempts.push(attempt) });
    const next = async () => ({
      ...(await frames.next()).value,
      arrival: performance.now() / 1000,
    });
    assert.equal((await next()).width, 64);
    await setTimeout(300);
    assert.ok((await next()).dropped > 0);

    await camera.stop();
    await until(() => attempts.length === 2);
    const before = await next();
    const outage = -performance.now() / 1000;
    await camera.start();
    let after;
    do after = await next();
    while (after.arrival - before.arrival < 0.1);
    assert.ok(after.time - before.time > outage + after.arrival - 0.1);
    assert.ok(after.index > before.index);
    assert.deepEqual(
      attempts.slice(0, 2).map(({ seconds }) => seconds),
      [0.25, 0.5],
    );
    assert.match(attempts[1].error.message, /rtsp:\/\/\*\*\*@127.*Connection refused/);
    assert.doesNotMatch(inspect(attempts), /sw0rd|fish/);
    await frames.return();
    assert.deepEqual(ffmpegsWith(camera.url.split('@').at(-1)), []);
  });

  it('refuses a wrong password at once, without repeating it', async () => {
    await assert.rejects(collect(readVideo(camera.url.replace(PASSWORD, 'hunter2'))), (error) => {
      assert.match(`${error.code} ${error.message}`, /^VIDEO_UNAVAILABLE .*401/);
      return !inspect(error).includes('hunter2');
    });
  });
});

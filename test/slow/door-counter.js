const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { children } = require('../helpers/children');
const { corpus, CORPUS, needs, needsProgram, scratchFolder } = require('../helpers/data');
const { ROOT } = require('../helpers/process');
const { ffmpeg, rtspCamera } = require('../helpers/video');

const EXAMPLE = 'examples/door-counter.js';

describe('the door example', () => {
  const scratch = scratchFolder();
  needs(CORPUS);
  needsProgram('ffmpeg');
  needsProgram('mediamtx');
  const start = children();
  let camera;
  after(() => camera?.stop());

  it('counts a person who walks in and out in front of an RTSP camera', async () => {
    assert.ok(readFileSync(join(ROOT, EXAMPLE), 'utf8').split('\n').length < 40);
    // One man from the photo goes to and fro across x = 160, once in four seconds.
    const filter = `[0]crop=200:520:48:390,scale=-2:220[man];color=gray:s=320x240:r=10:d=4[ground];
      [ground][man]overlay=x=118-50*cos(PI*t/2):y=10`;
    const output = [...'-pix_fmt yuv420p -preset ultrafast -g 5'.split(' '), scratch('door.mp4')];
    ffmpeg('-i', corpus('images/bus.jpg'), '-filter_complex', filter, ...output);
    camera = await rtspCamera(scratch('mediamtx.yml'), scratch('door.mp4'));
    await camera.start();
    const args = [EXAMPLE, corpus('models/yolov8n.onnx'), '160', '240', '160', '0'];
    const line = await start(process.execPath, args, { CAMERA: camera.url }).prints(/./);
    assert.match(line, /^Person \d+ went (in: 1 in, 0 out|out: 0 in, 1 out)$/);
  });
});

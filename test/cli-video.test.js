const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { readdirSync, readFileSync, writeFileSync } = require('node:fs');
const { readVideo } = require('../dist/video/frames');
const { readRawFrames } = require('../dist/video/raw-frames');
const { needsProgram, scratchFolder } = require('./helpers/data');
const { runCli, runNode } = require('./helpers/process');
const { assertFindsCodes, SAMPLE_MODEL, SAMPLE_IMAGE } = require('./helpers/sample');

describe('videos', () => {
  const scratch = scratchFolder();

  it('need ffmpeg, and say so', () => {
    writeFileSync(scratch('any.mp4'), '');
    const { stdout, stderr, status } = runNode(
      ['bin/halfbox.js', 'detect', SAMPLE_MODEL, scratch('any.mp4'), SAMPLE_IMAGE],
      { PATH: scratch() },
    );
    assert.match(stderr, /needs ffmpeg.*\[FFMPEG_UNAVAILABLE\]/);
    assert.deepEqual([status, /3 detections/.test(stdout)], [1, true]);
  });

  it('are split into frames wherever the pipe breaks them', async () => {
    const bytes = Buffer.from('abcdefghij');
    for (const size of [1, 5, 99]) {
      const chunks = Array.from({ length: bytes.length }, (_, i) =>
        bytes.subarray(i * size, (i + 1) * size),
      );
      const frames = [];
      const headers = [1, 2, 1].map((width) => ({ width, height: 1 }));
      for await (const { data } of readRawFrames(chunks, () => headers.shift()))
        frames.push(Buffer.from(data).toString());
      assert.deepEqual(frames, ['abc', 'defghi']);
    }
  });

  describe('through ffmpeg', () => {
    needsProgram('ffmpeg');
    const ffmpeg = (...args) =>
      execFileSync('ffmpeg', ['-v', 'error', ...args], { cwd: scratch() });
    const detect = (...args) =>
      JSON.parse(runCli('detect', SAMPLE_MODEL, ...args, '--json').stdout);

    it('come upright, each frame once and with its time, in their place among images', () => {
      const filter = 'transpose=clock,setpts=N*N/10/TB';
      ffmpeg(
        '-loop',
        '1',
        '-r',
        '10',
        '-i',
        SAMPLE_IMAGE,
        '-vf',
        filter,
        '-fps_mode',
        'passthrough',
        '-frames:v',
        '3',
        '-q:v',
        '2',
        '-c:v',
        'mpeg4',
        'side.mp4',
      );
      // A quarter turn in the track's matrix. The flag for that differs between versions of ffmpeg.
      const bytes = readFileSync(scratch('side.mp4'));
      Buffer.from('00000000ffff00000000000000010000', 'hex').copy(
        bytes,
        bytes.indexOf('tkhd') + 44,
      );
      bytes.writeUInt32BE(0, bytes.indexOf('tkhd') + 60);
      // ffmpeg could take a colon for the end of a protocol. Windows allows none in a name.
      const stem = process.platform === 'win32' ? 'a' : 'a:b';
      writeFileSync(scratch(`${stem}.MP4`), bytes);

      const entries = detect(
        SAMPLE_IMAGE,
        scratch(`${stem}.MP4`),
        SAMPLE_IMAGE,
        '--draw',
        scratch('out'),
      );
      assert.deepEqual(
        entries.map(({ time }) => time),
        [undefined, 0, 0.1, 0.4, undefined],
      );
      for (const { detections } of entries) assertFindsCodes(detections);
      assert.equal(
        readdirSync(scratch('out')).filter((name) =>
          RegExp(`^${stem}_00000[012]\\.jpg$`).test(name),
        ).length,
        3,
      );
    });

    async function framesOf(name) {
      const frames = [];
      for await (const { width, height, time, data } of readVideo(scratch(name), 1e6))
        frames.push([width, height, time, data.at(-1) > 128]);
      return frames;
    }

    it('may change size, and each frame has its own size and time', async () => {
      const jpeg = (source) =>
        ffmpeg('-f', 'lavfi', '-i', `color=${source}`, '-frames:v', '1', '-f', 'mjpeg', '-');
      const [wide, tall] = [jpeg('blue:s=64x32'), jpeg('red:s=32x48')];
      writeFileSync(scratch('sizes.mjpeg'), Buffer.concat([wide, wide, tall, wide]));
      const title = 'title=n: 0 pts: 0 pts_time:0 s:1x1 ';
      ffmpeg('-framerate', '5', '-i', 'sizes.mjpeg', '-c', 'copy', '-metadata', title, 'sizes.mkv');
      assert.deepEqual(await framesOf('sizes.mkv'), [
        [64, 32, 0, true],
        [64, 32, 0.2, true],
        [32, 48, 0.4, false],
        [64, 32, 0.6, true],
      ]);
    });

    it('have exact times after hours, and may have two frames at one time', async () => {
      const source = 'color=s=16x16:r=25:d=0.16,setpts=ceil(N/2)*250001';
      ffmpeg('-f', 'lavfi', '-i', source, '-vsync', 'passthrough', '-c:v', 'ffv1', 'long.mkv');
      assert.deepEqual(
        (await framesOf('long.mkv')).map(([, , time]) => time),
        [0, 10000.04, 10000.04, 20000.08],
      );
    });

    it('give the frames of a file that is cut short, and then an error', () => {
      ffmpeg(
        '-f',
        'lavfi',
        '-i',
        'testsrc=s=64x48:d=2',
        '-movflags',
        'faststart',
        '-c:v',
        'mpeg4',
        'whole.mp4',
      );
      const whole = readFileSync(scratch('whole.mp4'));
      writeFileSync(scratch('cut.mp4'), whole.subarray(0, whole.length / 2));
      writeFileSync(scratch('text.mov'), 'text');
      const codes = detect(scratch('cut.mp4'), scratch('text.mov'), scratch('gone.mkv')).map(
        ({ error }) => error?.code,
      );
      assert.deepEqual(codes.slice(-4), [
        undefined,
        'INVALID_VIDEO',
        'INVALID_VIDEO',
        'FILE_NOT_FOUND',
      ]);
      assert.equal(
        detect(scratch('whole.mp4'), '--max-pixels', '99')[0].error.code,
        'IMAGE_TOO_LARGE',
      );
    });
  });
});

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { existsSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { text } = require('node:stream/consumers');
const { draw, readVideo, VideoWriter } = require('halfbox');
const { Timeline } = require('../../dist/video/timeline');
const { needsProgram, scratchFolder } = require('../helpers/data');
const { ROOT } = require('../helpers/process');
const { collect, ffmpegsWith, pixelAt, probe, until } = require('../helpers/video');

const plain = (width, height, colour, more) => ({
  data: Buffer.alloc(width * height * colour.length, Buffer.from(colour)),
  ...{ width, height, ...more },
});

function assertColour(actual, expected, tolerance = 6) {
  assert.ok(
    actual.every((value, i) => Math.abs(value - expected[i]) <= tolerance),
    `${actual} is not ${expected}`,
  );
}

describe('VideoWriter', () => {
  const scratch = scratchFolder();
  needsProgram('ffmpeg');

  async function write(name, frames, options) {
    const writer = new VideoWriter(scratch(name), options);
    for (const frame of frames) await writer.write(...[frame].flat());
    await writer.close();
    return scratch(name);
  }

  it('keeps uneven times and true colours, at any size, in a file that browsers play', async () => {
    const path = await write('-a:b.mp4', [
      plain(65, 33, [200, 30, 40], { time: 7 }),
      plain(65, 33, [200, 30, 40, 0], { time: 7.04, order: 'bgr' }),
      plain(20, 40, [150], { time: 7.5 }),
      plain(65, 33, [30, 200, 40], { time: 9.54 }),
    ]);
    const { codec_name, pix_fmt, color_space, width, height, times } = probe(path);
    assert.deepEqual(
      [codec_name, pix_fmt, color_space, width, height, times],
      ['h264', 'yuv420p', 'bt709', 66, 34, [0, 0.04, 0.5, 2.54]],
    );
    const bytes = readFileSync(path);
    assert.deepEqual(
      [bytes.indexOf('moov') < bytes.indexOf('mdat'), bytes.includes('moof')],
      [true, false],
    );
    const frames = await collect(readVideo(path));
    const colours = [
      [200, 30, 40],
      [40, 30, 200],
      [150, 150, 150],
      [30, 200, 40],
    ];
    colours.forEach((colour, i) => assertColour(pixelAt(frames[i], 32, 16), colour));
    assertColour(pixelAt(frames[2], 4, 16), [0, 0, 0]);
  });

  it('spaces frames by its rate, in WebM too', async () => {
    const frames = [0, 5, 6].map((time) => plain(32, 32, [9], { time }));
    for (const [name, codec] of Object.entries({ 'even.mp4': 'h264', 'even.webm': 'vp9' })) {
      const { codec_name, times, format } = probe(await write(name, frames, { fps: 4 }));
      assert.deepEqual([codec_name, times, Number(format.duration)], [codec, [0, 0.25, 0.5], 0.75]);
    }
  });

  it('gives growing times to frames whose own repeat, go back or are absent', () => {
    const timeline = new Timeline();
    assert.deepEqual(
      [5, 5.5, 5.5, 6, 0, 0.25, undefined, 3].map((time) => timeline.place(time)),
      [0, 0.5, 0.501, 1, 1.5, 1.75, 2, 2.25],
    );
  });

  it('draws boxes, trails and guides, and leaves the given frame as it was', async () => {
    const frame = plain(200, 120, [0, 0, 0]);
    const writer = new VideoWriter(scratch('drawn.mp4'), { colors: 'white', lineWidth: 6 });
    const guides = [
      {
        points: [
          { x: 190, y: 0 },
          { x: 190, y: 120 },
        ],
      },
    ];
    for (const x1 of [10, 110]) {
      const box = { x1, y1: 40, x2: x1 + 40, y2: 80 };
      await writer.write(frame, [{ label: 'a', classId: 0, score: 1, box, trackId: 3 }], {
        guides,
      });
    }
    await writer.close();
    const frames = await collect(readVideo(scratch('drawn.mp4')));
    const isLit = (i, x, y) => pixelAt(frames[i], x, y)[0] > 128;
    assert.deepEqual(
      [isLit(0, 30, 80), isLit(0, 80, 60), isLit(1, 30, 80), isLit(1, 80, 60), isLit(1, 190, 110)],
      [true, false, false, true, true],
    );
    assert.ok(frame.data.every((value) => value === 0));
  });

  it("shares its track ids with draw, which ignores those of another tracker's form", async () => {
    const detection = { label: 'a', classId: 0, score: 1, box: { x1: 9, y1: 20, x2: 99, y2: 60 } };
    const drawn = (more) =>
      draw(plain(400, 80, [0]), [{ ...detection, ...more }], { format: 'png' });
    assert.deepEqual(await drawn({ trackId: 'x7', trail: 5 }), await drawn());
    assert.notDeepEqual(await drawn({ trackId: 0 }), await drawn());
  });

  it('refuses a bad frame and goes on, and reports a file that cannot be written', async () => {
    assert.throws(() => new VideoWriter(scratch('a.txt')), { code: 'INVALID_ARGUMENT' });
    await new VideoWriter(scratch('none.mp4')).close();
    assert.ok(!existsSync(scratch('none.mp4')));

    const writer = new VideoWriter(scratch('one.mp4'));
    await assert.rejects(writer.write('photo.jpg'), { code: 'INVALID_ARGUMENT' });
    await Promise.all([writer.write(plain(1, 1, [9])), writer.close()]);
    await assert.rejects(writer.write(plain(1, 1, [9])), { code: 'CLOSED' });
    assert.deepEqual(probe(scratch('one.mp4')).times, [0]);

    symlinkSync('/dev/full', scratch('full.mp4'));
    for (const name of ['absent/a.mp4', 'full.mp4'])
      await assert.rejects(write(name, Array(3).fill(plain(8, 8, [9]))), {
        code: 'FILE_UNWRITABLE',
      });
  });

  for (const [when, pattern, action] of [
    ['while ffmpeg tells its version', '-version', 'kill -s INT -- -$PPID'],
    ['before that ffmpeg has left the group', '-version', 'kill -s INT $$'],
    ['before the encoder has left the group', 'libx264', 'kill -s INT $$'],
  ]) {
    it(`loses no frame of a program that catches Ctrl-C ${when}`, async () => {
      const folder = mkdtempSync(scratch('interrupted-'));
      const path = join(folder, 'out.mp4');
      const shim = `#!/bin/sh
        case "$*" in *${pattern}*) mkdir "$0.done" 2>/dev/null && ${action};; esac
        PATH=\${PATH#*:} exec ffmpeg "$@"`;
      writeFileSync(join(folder, 'ffmpeg'), shim, { mode: 0o755 });
      const script = `(async () => {
        process.on('SIGINT', () => undefined);
        const writer = new (require('halfbox').VideoWriter)(${JSON.stringify(path)});
        for (const i of [1, 2, 3])
          await writer.write({ data: Buffer.alloc(640 * 480, i), width: 640, height: 480 });
        await writer.close();
      })()`;
      const env = { ...process.env, PATH: `${folder}:${process.env.PATH}` };
      const child = spawn(process.execPath, ['-e', script], { cwd: ROOT, detached: true, env });
      const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
      assert.deepEqual([status, stderr, existsSync(join(folder, 'ffmpeg.done'))], [0, '', true]);
      assert.equal(probe(path).times.length, 3);
    });
  }

  it('leaves a playable file when Ctrl-C ends a program that does not catch it', async () => {
    const path = scratch('cut.mp4');
    const script = `(async () => {
      const writer = new (require('halfbox').VideoWriter)(${JSON.stringify(path)});
      for (let i = 0; ; i++) {
        await writer.write({ data: Buffer.alloc(256 * 256, i), width: 256, height: 256 });
        if (i === 20) console.log('going');
      }
    })()`;
    const child = spawn(process.execPath, ['-e', script], { cwd: ROOT, detached: true });
    await once(child.stdout, 'data');
    process.kill(-child.pid, 'SIGINT');
    await until(() => ffmpegsWith(path).length === 0);
    assert.ok(probe(path).times.length >= 20);
  });
});

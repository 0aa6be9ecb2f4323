const assert = require('node:assert/strict');
const { once } = require('node:events');
const { copyFileSync, createReadStream, readFileSync, writeFileSync } = require('node:fs');
const { createServer } = require('node:http');
const { PassThrough, Readable } = require('node:stream');
const { pathToFileURL } = require('node:url');
const { inspect } = require('node:util');
const { Detector, readVideo } = require('halfbox');
const { scrub, withoutSecrets } = require('../../dist/base/secrets');
const { cameraArguments } = require('../../dist/video/read-arguments');
const { needsProgram, scratchFolder } = require('../helpers/data');
const { SAMPLE_MODEL } = require('../helpers/sample');
const { collect, ffmpeg, ffmpegsWith, until } = require('../helpers/video');

const failure = (...args) => collect(readVideo(...args)).then(assert.fail, (error) => error);

describe('readVideo', () => {
  const scratch = scratchFolder();
  needsProgram('ffmpeg');
  const requests = [];
  let [clip, server, origin] = [];

  before(async () => {
    clip = scratch('clip.mkv');
    ffmpeg('-f lavfi -i testsrc=s=160x120:r=30:d=1 -pix_fmt yuv420p', clip);
    const jpeg = ffmpeg('-f lavfi -i testsrc=s=160x120 -frames:v 1 -f mjpeg -');
    server = createServer(({ url }, response) => {
      requests.push(url);
      if (url.startsWith('/clip')) return response.end(readFileSync(clip));
      if (url === '/list.m3u8') return response.end(playlist(`${origin}/inner.ts`));
      if (url === '/silent') return undefined;
      if (url !== '/mjpeg') return response.writeHead(401).end();
      response.setHeader('Content-Type', 'multipart/x-mixed-replace; boundary=edge');
      const head = `--edge\r\nContent-Type: image/jpeg\r\nContent-Length: ${jpeg.length}\r\n\r\n`;
      const part = Buffer.concat([Buffer.from(head), jpeg, Buffer.from('\r\n')]);
      const timer = setInterval(() => response.write(part), 120);
      return response.on('close', () => clearInterval(timer));
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    origin = `http://127.0.0.1:${server.address().port}`;
  });
  after(() => server?.close().closeAllConnections());

  const playlist = (segment) =>
    `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${segment}\n#EXT-X-ENDLIST\n`;

  it('gives the same frames from a file, a stream and a URL', async () => {
    const sources = [pathToFileURL(clip), createReadStream(clip), `${origin}/clip`];
    const [frames, ...others] = await Promise.all(sources.map((each) => collect(readVideo(each))));
    assert.deepEqual(
      frames.map(({ index, time, dropped }) => [index, time, dropped]),
      Array.from({ length: 30 }, (_, i) => [i, Math.round(i / 0.03) / 1000, 0]),
    );
    const expected = ffmpeg('-i', clip, '-f', 'rawvideo', '-pix_fmt', 'rgb24', '-');
    assert.ok(Buffer.concat(frames.map(({ data }) => data)).equals(expected));
    assert.deepEqual(others, [frames, frames]);
  });

  it('thins frames to a rate, and keeps their own times', async () => {
    const frames = await collect(readVideo(clip, { fps: 4 }));
    assert.deepEqual(
      frames.map(({ time }) => time),
      [0, 0.267, 0.5, 0.767],
    );
  });

  it('takes a path for nothing but a path', async () => {
    const path = scratch('-i concat:a|b%d.mkv');
    copyFileSync(clip, path);
    assert.equal((await collect(readVideo(path))).length, 30);
    for (const name of ['-version', `concat:${clip}`, 'pipe:0', '/dev/video9999'])
      assert.equal((await failure(name)).code, 'FILE_NOT_FOUND');
  });

  it('follows no playlist to other files or URLs', async () => {
    writeFileSync(scratch('concat.mp4'), 'ffconcat version 1.0\nfile clip.mkv\n');
    writeFileSync(scratch('list.m3u8'), playlist('clip.mkv'));
    const stream = Readable.from([Buffer.from(playlist(`${origin}/inner.ts`))]);
    const sources = [scratch('concat.mp4'), scratch('list.m3u8'), `${origin}/list.m3u8`, stream];
    const errors = await Promise.all(sources.map((source) => failure(source)));
    assert.deepEqual(
      errors.map(({ code }) => code),
      Array(4).fill('INVALID_VIDEO'),
    );
    assert.match(errors[0].message, /is a playlist/);
    assert.ok(!requests.includes('/inner.ts'));
  });

  it('keeps passwords out of errors', async () => {
    const host = origin.slice('http://'.length);
    const cases = {
      [`http://me:hunter%402@${host}/x?token=hunter3`]: 'VIDEO_UNAVAILABLE',
      [`ftp://me:hunter2@${host}/x`]: 'INVALID_ARGUMENT',
      [`rtsp://me:hunter/2@${host}/x`]: 'INVALID_ARGUMENT',
    };
    for (const [url, code] of Object.entries(cases)) {
      const error = await failure(url);
      assert.deepEqual([error.code, /hunter/.test(inspect(error))], [code, false]);
    }
    assert.equal(
      withoutSecrets('rtsp://a:b@c@host/user=a&pwd=b'),
      'rtsp://***@host/user=***&pwd=***',
    );
    assert.equal(withoutSecrets('http://host/clip@2x.mp4'), 'http://host/clip@2x.mp4');
    assert.equal(
      scrub('a b c failed: tcp://h?x=1: no', 'rtsp://u:a%20b@h'),
      '*** c failed: the server: no',
    );
  });

  it('reports a bad argument, a failed stream and a silent server', async () => {
    for (const args of [[5], [Buffer.alloc(9)], [clip, { fps: 0 }], [Readable.from(['text'])]])
      assert.equal((await failure(...args)).code, 'INVALID_ARGUMENT');
    assert.equal((await failure(createReadStream(scratch('absent')))).code, 'FILE_UNREADABLE');
    const { code, message } = await failure(`${origin}/silent`, { timeoutSeconds: 0.2 });
    assert.deepEqual([code, /no frame for 0.2 s/.test(message)], ['VIDEO_UNAVAILABLE', true]);
  });

  it('ends ffmpeg when the loop is left, or the signal aborts', async () => {
    for await (const { index } of readVideo(clip)) if (index === 1) break;
    assert.deepEqual(ffmpegsWith(clip), []);

    const controller = new AbortController();
    const frames = readVideo(clip, { signal: controller.signal });
    await frames.next();
    assert.equal(ffmpegsWith(clip).length, 1);
    controller.abort();
    await until(() => ffmpegsWith(clip).length === 0);
    await assert.rejects(frames.next(), { code: 'ABORTED' });
  });

  it('is closed by leaving detectMany, even while its source is silent', async () => {
    const stream = new PassThrough();
    stream.write(`YUV4MPEG2 W64 H64 F1:1 Cmono\n${`FRAME\n${'a'.repeat(4096)}`.repeat(99)}`);
    const detector = new Detector(SAMPLE_MODEL);
    // At this rate the first frame is the only one.
    for await (const { width } of detector.detectMany(readVideo(stream, { fps: 0.001 }))) {
      assert.equal(width, 64);
      break;
    }
    await until(() => stream.destroyed);
    await detector.close();
  });

  it('drops and counts the frames of a live source, even behind a blocked event loop', async () => {
    const given = [];
    for await (const { index, time, dropped } of readVideo(clip, { live: true })) {
      assert.equal(index, (given.at(-1) ?? -1) + 1 + dropped);
      assert.equal(time, Math.round(index / 0.03) / 1000);
      given.push(index);
      if (index < 29) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400);
    }
    assert.deepEqual([given.length < 10, given.at(-1)], [true, 29]);
  });

  it('times live MJPEG by the clock, as it has no times of its own', async () => {
    const times = [];
    for await (const { time } of readVideo(`${origin}/mjpeg`, { live: true }))
      if (times.push(time) === 8) break;
    // ffmpeg's own times would be 0.04 s apart.
    assert.ok(times[7] - times[0] > 0.4, String(times));
  });

  it("names a camera in each system's way", () => {
    assert.deepEqual(
      [
        ['/dev/video0', 'linux'],
        ['0', 'darwin'],
        ['USB Cam', 'win32'],
      ].map((each) => cameraArguments(...each).join(' ')),
      [
        '-f v4l2 -i /dev/video0',
        '-f avfoundation -framerate 30 -i 0:none',
        '-f dshow -i video=USB Cam',
      ],
    );
  });
});

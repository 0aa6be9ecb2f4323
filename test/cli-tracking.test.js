const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { copyFileSync, readdirSync, readFileSync, symlinkSync } = require('node:fs');
const { createServer } = require('node:http');
const { text } = require('node:stream/consumers');
const { readVideo } = require('halfbox');
const { needsProgram, scratchFolder } = require('./helpers/data');
const { ROOT, runCli } = require('./helpers/process');
const { SAMPLE_IMAGE, SAMPLE_MODEL } = require('./helpers/sample');
const {
  collect,
  ffmpeg,
  ffmpegsWith,
  makeWalk,
  pixelAt,
  probe,
  until,
} = require('./helpers/video');

const FRAMES = 13;
const jsonLines = (all) => all.trim().split('\n').map(JSON.parse);

describe('halfbox detect on a video', () => {
  const scratch = scratchFolder();
  needsProgram('ffmpeg');
  const detect = (...args) => runCli('detect', SAMPLE_MODEL, ...args);
  let walk;
  before(() => makeWalk((walk = scratch('walk.mp4')), FRAMES));

  it('tracks, counts, and draws a video at its timing', async () => {
    const places =
      '--line door=315,300,315,0 --line 0,290,600,290 --zone 225,0,375,0,375,300,225,300';
    const outputs = ['--draw', scratch('new/out.mp4'), '--format', 'mot', '-o', scratch('mot.txt')];
    const { stdout, stderr, status } = detect(walk, ...places.split(' '), ...outputs);
    assert.equal(status, 0, stderr);
    const events = jsonLines(stdout);
    const { frames, tracks, lines, zones } = events.pop();
    assert.deepEqual(
      events.map(({ type, line, zone, direction, trackId }) => [
        type,
        line ?? zone,
        direction,
        trackId,
      ]),
      [
        ['enter', 'zone 1', undefined, 1],
        ['cross', 'door', 'in', 1],
        ['exit', 'zone 1', undefined, 1],
      ],
    );
    assert.ok(events.every(({ frame, time }) => time === frame / 10));
    assert.deepEqual(
      [frames, tracks, lines.map((line) => [line.in, line.out]), zones[0].meanSeconds],
      [
        FRAMES,
        1,
        [
          [1, 0],
          [0, 0],
        ],
        events[2].seconds,
      ],
    );
    assert.match(stderr, /13 frames, 1 track\n {2}door: 1 in, 0 out\n[^]*Saved .*out\.mp4/);

    const row = readFileSync(scratch('mot.txt'), 'utf8')
      .trim()
      .split('\n')
      .at(-1)
      .split(',')
      .map(Number);
    assert.deepEqual([row[0], row[1], row.slice(7)], [FRAMES, 1, [-1, -1, -1]]);
    assert.ok(Math.abs(row[2] + row[4] / 2 - 480) < 12, String(row));

    assert.deepEqual(probe(scratch('new/out.mp4')).times, probe(walk).times);
    const last = (await collect(readVideo(scratch('new/out.mp4')))).at(-1);
    const [red, , blue] = pixelAt(last, 315, 60);
    assert.ok(red - blue > 120, 'the line is yellow');
    const column = Array.from({ length: 24 }, (_, y) => pixelAt(last, 270, 140 + y)[0]);
    assert.ok(Math.min(...column) < 150, 'the trail crosses the tan ground');
  });

  it('gives ids in CSV, thins frames, and still draws into a folder', () => {
    const { stdout } = detect(
      walk,
      '--track',
      '--fps',
      '5',
      '--format',
      'csv',
      '--draw',
      scratch('frames'),
    );
    assert.match(stdout, /,frame,time,trackId\n[^]*,6,1\.2,1\n$/);
    assert.equal(readdirSync(scratch('frames')).length, 7);
  });

  it('hides, with --blur, even what has no track', async () => {
    const path = scratch('hidden.mp4');
    const { stdout } = detect(
      walk,
      '--fps',
      '1',
      '--track',
      '--start-score',
      '1',
      '--blur',
      '--draw',
      path,
      '--json',
    );
    assert.deepEqual(
      JSON.parse(stdout).flatMap(({ detections }) => detections),
      [],
    );
    const [frame] = await collect(readVideo(path));
    const row = Array.from({ length: 100 }, (_, x) => pixelAt(frame, 70 + x, 150)[0]);
    assert.ok(
      row.slice(1).every((value, x) => Math.abs(value - row[x]) < 20),
      String(row),
    );
  });

  it("replaces neither an input nor someone's video, and refuses what it cannot do", () => {
    copyFileSync(walk, scratch('theirs.mp4'));
    for (const [args, message] of [
      [[walk, '--draw', walk, '--overwrite'], /it is an input/],
      [[walk, '--draw', scratch('theirs.mp4')], /Give --overwrite/],
      [[walk, walk, '--draw', scratch('two.mp4')], /takes one video/],
      [[SAMPLE_IMAGE, '--track'], /a video or a camera/],
      [[walk, '--line', '0,0.5,1,0.5'], /Give pixels/],
      [[walk, '--zone', '0,0,9,9'], /three or more points/],
    ]) {
      const { stderr, status } = detect(...args);
      assert.deepEqual([status, message.test(stderr)], [1, true], stderr);
    }
    assert.deepEqual(readFileSync(scratch('theirs.mp4')), readFileSync(walk));
  });

  it('still sums up when the drawn video cannot be written', () => {
    symlinkSync('/dev/full', scratch('full.mp4'));
    const flags = ['--line', '315,300,315,0', '--draw', scratch('full.mp4')];
    const { stdout, stderr, status } = detect(walk, ...flags);
    assert.match(stderr, /FILE_UNWRITABLE/);
    assert.deepEqual([status, jsonLines(stdout).at(-1).type], [1, 'summary']);
  });

  it('follows a live URL until Ctrl-C, and leaves a summary, a video and no password', async () => {
    const bytes = ffmpeg('-i', walk, '-c', 'copy', '-f', 'mpegts', '-');
    const server = createServer((_, response) => {
      response.write(bytes);
      response.end();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const address = `127.0.0.1:${server.address().port}`;
    const flags = [
      '--live',
      '--line',
      '315,300,315,0',
      '--draw',
      scratch('live.mp4'),
      '-o',
      scratch('live.jsonl'),
    ];
    const args = [
      'bin/halfbox.js',
      'detect',
      SAMPLE_MODEL,
      `http://me:hunter2@${address}/cam`,
      ...flags,
    ];
    const child = spawn(process.execPath, args, { cwd: ROOT, detached: true });
    const [stdout, ended] = [text(child.stdout), once(child, 'close')];
    let stderr = '';
    child.stderr.on('data', (chunk) => (stderr += chunk));
    const hasReconnected = () =>
      /Trying again in 0.5 s/.test(stderr) && readFileSync(scratch('live.jsonl')).length > 0;
    await until(() => hasReconnected() || child.exitCode !== null);
    process.kill(-child.pid, 'SIGINT');
    const [status] = await ended;
    server.close().closeAllConnections();

    assert.match(stderr, /Saved .*live\.mp4/);
    const entries = jsonLines(readFileSync(scratch('live.jsonl'), 'utf8'));
    const { type, file, frames } = jsonLines(await stdout).at(-1);
    assert.deepEqual([status, type, file], [130, 'summary', `http://***@${address}/cam`]);
    assert.deepEqual([entries.length, probe(scratch('live.mp4')).times.length], [frames, frames]);
    assert.doesNotMatch(stderr + JSON.stringify(entries), /hunter2/);
    await until(() => ffmpegsWith(address).length === 0);
  });
});

// The parts of `npm run check:cuda` that a passing rehearsal never reaches: failures and figures.
const assert = require('node:assert/strict');
const { existsSync, mkdirSync, readFileSync, writeFileSync } = require('node:fs');
const { homedir, hostname } = require('node:os');
const { rowOf } = require('../../bench/cuda/table');
const { runSuite } = require('../../scripts/check-cuda/mocha-suite');
const { formatReport } = require('../../scripts/check-cuda/report');
const { runnerFor } = require('../../scripts/check-cuda/run-program');
const { runSteps } = require('../../scripts/check-cuda/run-steps');
const { scratchFolder } = require('../helpers/data');
const { ROOT, runNode } = require('../helpers/process');

const isLinuxX64 = process.platform === 'linux' && process.arch === 'x64';

(isLinuxX64 ? describe : describe.skip)('npm run check:cuda', () => {
  const scratch = scratchFolder();
  const step = (name, script, more) => ({
    name,
    title: name,
    minutes: 1,
    run: (_, run) => run([process.execPath, '-e', script]).then(() => ({ status: 'passed' })),
    ...more,
  });
  const runAll = (steps, options) =>
    runSteps(steps, {}, { logs: scratch(), onProgress() {}, say() {}, ...options });

  it('refuses a machine with no GPU, and bad arguments, before it writes anything', () => {
    // A driver that does not load hides a real one.
    mkdirSync(scratch('none'));
    writeFileSync(scratch('none/libcuda.so.1'), '');
    for (const [args, expected] of [
      [[], /no CUDA driver[^]*--emulate \[CUDA_UNAVAILABLE\]/],
      [['absent.onnx'], /absent\.onnx.*no such file/],
      [['sample/qr-codes.onnx'], /models and --image together/],
      [['README.md', '--image', 'sample/parcels.jpg'], /INVALID_MODEL|UNSUPPORTED_MODEL/],
      [['sample/qr-codes.onnx', '--image', 'README.md'], /INVALID_IMAGE/],
      [['--only', 'models,modles'], /Choose from kernels, /],
    ]) {
      const command = ['scripts/check-cuda/main.js', '--out', scratch('out'), ...args];
      const { status, stderr } = runNode(command, {
        LD_LIBRARY_PATH: scratch('none'),
        INIT_CWD: ROOT,
      });
      assert.equal(status, 1);
      assert.match(stderr, expected);
    }
    assert.ok(!existsSync(scratch('out')));
  });

  it('goes on after a step fails, crashes or hangs, and skips only what needs it', async () => {
    const results = await runAll([
      step('fails', 'console.error("the cause"); process.exit(3)'),
      step('crashes', 'process.kill(process.pid, "SIGKILL")'),
      step('hangs', 'setInterval(() => {}, 1000)', { minutes: 0.002 }),
      step('absent', '', { run: (_, run) => run([scratch('absent')]) }),
      step('dependent', '', { needs: ['fails'] }),
      step('free', ''),
    ]);
    assert.deepEqual(
      results.map(({ status }) => status),
      ['failed', 'failed', 'failed', 'failed', 'skipped', 'passed'],
    );
    [/status 3/, /SIGKILL/, /stopped after/, /cannot be started/, /needs the step fails/].forEach(
      (expected, i) => assert.match(results[i].summary, expected),
    );
    assert.equal(results[0].details, 'the cause\n');
    assert.match(readFileSync(scratch('fails.log'), 'utf8'), /\nthe cause\n$/);
  });

  it('gives up on a process that outlives its step', async () => {
    const script = `
      const options = { detached: true, stdio: 'inherit' };
      console.log(child_process.spawn('sleep', ['600'], options).pid);
      process.exit(1);`;
    const [{ status, details }] = await runAll([step('leaves', script)]);
    assert.ok(process.kill(Number(details)));
    assert.equal(status, 'failed');
  });

  it('runs the chosen steps and those that prepare, and never shows a running one as passed', async () => {
    const seen = [];
    await runAll([step('first', '', { prepares: true }), step('second', ''), step('third', '')], {
      only: ['third'],
      onProgress: (results) => seen.push(results.map(({ status }) => status).join()),
    });
    assert.deepEqual(seen, [
      'failed,not run,not run',
      'passed,not run,failed',
      'passed,not run,passed',
    ]);
  });

  it('ends at an interrupt, with the results so far', () => {
    const { stdout } = runNode([
      '-e',
      `const step = (name, script) => ({ name, minutes: 1, run: (_, run) => run(['sh', '-c', script]).then(() => ({ status: 'passed' })) });
      const steps = [step('a', 'true'), step('b', 'kill -INT $PPID; sleep 600 & wait'), step('c', 'true')];
      require('./scripts/check-cuda/run-steps')
        .runSteps(steps, {}, { logs: ${JSON.stringify(scratch())}, onProgress() {}, say() {} })
        .then((results) => console.log(results.map((each) => each.status).join()));`,
    ]);
    assert.equal(stdout, 'passed,interrupted,not run\n');
  });

  describe('reading a suite', () => {
    function outcomeOf(tests) {
      writeFileSync(scratch('suite.js'), `describe('all', () => { ${tests} });`);
      const run = runnerFor(scratch('suite.log'), new AbortController().signal);
      return runSuite(scratch('suite.js'), run, { cwd: ROOT, env: process.env });
    }

    it('counts the tests, and gives the whole message of each failure', async () => {
      const outcome = await outcomeOf(`
        it('good', () => {});
        it.skip('later');
        it('bad', () => require('node:assert').fail('one\\n\\ntwo'));
        it('coded', () => { throw new (require(${JSON.stringify(ROOT)}).HalfboxError)('RUN_FAILED', 'three'); });`);
      assert.deepEqual(outcome, {
        status: 'failed',
        summary: '1 passed, 2 failed, 1 skipped.',
        skipped: ['1 test, from "all later" on'],
        details: 'all bad\n  one\n  \n  two\n\nall coded\n  three',
      });
    });

    it('keeps the results ahead of a crash, and does not pass a suite that ran nothing', async () => {
      const crash = await outcomeOf(`
        it('good', () => {});
        it('fatal', () => { console.error('last words'); process.kill(process.pid, 'SIGKILL'); });`);
      assert.equal(crash.status, 'failed');
      assert.match(crash.summary, /^1 passed, 0 failed.*SIGKILL/);
      assert.match(crash.details, /last words/);
      assert.equal((await outcomeOf("it.skip('later')")).status, 'skipped');
    });
  });

  describe('its report', () => {
    const reportOn = (result, emulate = false) =>
      formatReport(
        { facts: {}, results: [{ name: 'a', title: 'A', ...result }], emulate },
        '/clone',
        ['/data/secret project'],
      );

    it('says first what failed or was left out, and whether a GPU was used', () => {
      assert.match(reportOn({ status: 'failed' }), /\*\*0 steps passed, 1 failed\.\*\*/);
      const partial = reportOn({ status: 'passed', skipped: ['the corpus'] }, true);
      assert.match(partial, /nothing ran on a GPU: 1 step passed \(1 with parts skipped\)/);
      assert.match(partial, /### Skipped\n\n- `a`: the corpus\n/);
    });

    it('keeps what programs print as text, short, and free of private names', () => {
      const details = `\`\`\`\n/clone/lib /data/secret project/m.onnx ${homedir()}/x hostname=${hostname()} ; https://me:secret@mirror/ ${'.'.repeat(99_999)}end`;
      const report = reportOn({ status: 'failed', summary: 'a | <b>\n*c*', details });
      assert.ok(report.includes('| a \\| \\<b\\> \\*c\\* |'));
      assert.ok(
        report.includes('````text\n```\n./lib …/m.onnx ~/x hostname=… ; https://…@mirror/'),
      );
      assert.ok(report.length < 5000 && report.endsWith('end\n````\n'));
    });

    it('gives the ratios, and names each target that is missed', () => {
      const row = (name, times, frames = 1) =>
        rowOf({ name, frames, batchSize: 1, arithmetic: 'fp16', times }, false);
      assert.equal(
        row('yolov8n.onnx', [1, 3, 1.5]),
        '| yolov8n.onnx | 1 | fp16 | 1.00 | 3.00 | 3.00 | 1.50 | 1.50 | met |',
      );
      assert.match(row('yolov8n.onnx', [1.5, 4, 2]), /missed: Node, Python, time/);
      assert.match(row('yolov8n-seg.onnx', [9]), /cannot run it .* none \|$/);
      assert.match(row('yolort', [2, 8, 4]), /\| met \|$/);
      assert.match(row('yolort', [2, 8]), /not run .* not all measured/);
      assert.match(row('a|b', [2, 1, 1], 16), /^\| a\\\|b \| 16, one by one .* none \|$/);
    });
  });
});

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { writeFileSync } = require('node:fs');
const { needsProgram, scratchFolder } = require('../helpers/data');

(process.platform === 'linux' ? describe : describe.skip)(
  "the verdict on compute-sanitizer's tools",
  () => {
    const scratch = scratchFolder();
    needsProgram('python3');

    /** A stand-in runs `racecheck` for that tool, and `others` for the other three. */
    function verdictOn(racecheck, others = '', seconds = 60) {
      const script = `#!/bin/sh
      echo '========= COMPUTE-SANITIZER'
      case "$*" in *racecheck*) ${racecheck} ;; *) ${others} ;; esac`;
      writeFileSync(scratch('compute-sanitizer'), script, { mode: 0o755 });
      const program = `import sanitizer; sanitizer.SECONDS = ${seconds}; sanitizer.sanitize('tests')`;
      const env = { ...process.env, PATH: `${scratch()}:${process.env.PATH}` };
      const { status, stdout, stderr } = spawnSync('python3', ['-B', '-c', program], {
        cwd: __dirname,
        env,
        encoding: 'utf8',
      });
      return `${status} ${stdout}${stderr}`;
    }

    const HANG = 'printf "NMS ... "; exec sleep 60';

    it('is a pass if all end well, and names one that does not', () => {
      assert.equal(verdictOn("echo '========= RACECHECK SUMMARY: 0 hazards'"), '0 ');
      assert.match(
        verdictOn('echo a race; exit 1'),
        /^1 racecheck:[^]*a race\n.*failed: racecheck\n$/,
      );
    });

    it('is a failure for a finding, even of a tool that then runs out of time', () =>
      assert.match(
        verdictOn(`echo '========= Error: Race reported'; ${HANG}`, '', 2),
        /^1 [^]*Race reported/,
      ));

    it('says where a tool was cut short, and is no pass if all were', () => {
      assert.match(verdictOn(HANG, '', 2), /^0 Cut short: racecheck.* at: NMS\n$/);
      assert.match(verdictOn(HANG, HANG, 0.1), /^0 (Skipped: the rest of .*\n){4}$/);
    });
  },
);

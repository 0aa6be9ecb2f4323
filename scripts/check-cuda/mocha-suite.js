// Runs a file of tests. They report in TAP, line by line, so that a crash loses none of the results.
const { counted } = require('../../dist/base/words');
const { ProgramFailure } = require('./run-program');

const MOCHA = [require.resolve('mocha/bin/mocha.js'), '--no-config', '--no-package', '--exit'];

/** `ending` says how mocha failed, if it did. @type {(printed: import('./run-program').Printed, ending?: string) => import('./run-steps').Outcome} */
function outcomeOf({ stdout, all }, ending) {
  const tests = [
    ...stdout.matchAll(/^(not )?ok \d+ (.*?)( # SKIP -)?$((?:\n {2}.*|\n(?=\n* {2}))*)/gm),
  ];
  const failed = tests.filter(([, not]) => not);
  const pending = tests.filter(([, , , skip]) => skip).map(([, , title]) => title);
  const skipped =
    pending.length > 0 ? [`${counted(pending.length, 'test')}, from "${pending[0]}" on`] : [];
  const passed = tests.length - failed.length - pending.length;
  const summary = `${passed} passed, ${failed.length} failed, ${pending.length} skipped.`;
  if (!ending) return { status: passed > 0 ? 'passed' : 'skipped', summary, skipped };
  // Mocha prints a failure's message, and then its stack, which repeats that.
  const details = failed.map(
    ([, , title, , said = '']) => `${title}${said.split(/\n {2}\w*Error\b/)[0]}`,
  );
  if (failed.length > 0 && /^# fail \d+$/m.test(stdout))
    return { status: 'failed', summary, skipped, details: details.join('\n\n') };
  const lastLines = all.trimEnd().split('\n').slice(-20).join('\n');
  return {
    status: 'failed',
    summary: `${summary} Then ${ending}`,
    skipped,
    details: [...details, lastLines].join('\n\n'),
  };
}

/** @type {(file: string, run: import('./run-program').Run, options: { cwd: string, env: NodeJS.ProcessEnv }) => Promise<import('./run-steps').Outcome>} */
const runSuite = (file, run, options) =>
  run(
    [process.execPath, ...MOCHA, '--reporter=tap', '--require=test/helpers/setup.js', file],
    options,
  ).then(
    (printed) => outcomeOf(printed),
    (error) => {
      if (!(error instanceof ProgramFailure)) throw error;
      return outcomeOf(error.printed, error.message);
    },
  );

module.exports = { runSuite };

// Tries mutants in another process, so that a crash or a hang can be traced to its seed.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { createInterface } = require('node:readline');
const { text } = require('node:stream/consumers');

const MAX_MILLISECONDS_EACH = 60_000;

/** A standard operator allocates whatever a mutant asks for, so a huge allocation must fail. */
function startBounded() {
  const node = [process.execPath, require.resolve('./mutant-trial')];
  // ASan reserves terabytes, and so needs a limit of its own.
  const canLimit = process.platform === 'linux' && !process.env.LD_PRELOAD?.includes('asan');
  const [program, ...args] = canLimit
    ? ['sh', '-c', 'ulimit -d 2500000; exec "$@"', 'sh', ...node]
    : node;
  const ASAN_OPTIONS = `${process.env.ASAN_OPTIONS ?? ''}:allocator_may_return_null=1:max_allocation_size_mb=1024`;
  return spawn(program, args, {
    env: { ...process.env, ASAN_OPTIONS },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
}

/** Gives the outcomes up to the first fault, and what is known of that. */
async function tryUntilFault(mutants) {
  const child = startBounded();
  const [closed, log] = [once(child, 'close'), text(child.stderr)];
  const watchdog = setTimeout(() => child.kill('SIGKILL'), MAX_MILLISECONDS_EACH);
  child.send(mutants);
  const outcomes = [];
  for await (const line of createInterface({ input: child.stdout })) {
    outcomes.push(line);
    watchdog.refresh();
  }
  const [status, signal] = await closed;
  clearTimeout(watchdog);
  if (status === 0 && outcomes.length === mutants.length) return { outcomes };
  const ending = child.killed ? 'took too long' : `ended with ${signal ?? `status ${status}`}`;
  return { outcomes, fault: `${ending}\n${(await log).slice(-6000)}` };
}

/**
 * A subject is an operator's name, a sketch of mutant-trial.js or a model's path. Each one gets
 * `rounds` seeds. Gives the faults, and how often each subject had each outcome.
 */
async function tryMutants(roundsBySubject, firstSeed) {
  let pending = Object.entries(roundsBySubject).flatMap(([subject, rounds]) =>
    Array.from({ length: rounds }, () => [subject, firstSeed++]),
  );
  const [faults, counts] = [[], {}];
  while (pending.length > 0) {
    const { outcomes, fault } = await tryUntilFault(pending);
    outcomes.forEach((outcome, i) => {
      const count = (counts[pending[i][0]] ??= {});
      count[outcome] = (count[outcome] ?? 0) + 1;
    });
    const [subject, seed] = pending[outcomes.length] ?? pending.at(-1);
    if (fault) faults.push(`"node test/slow/mutants.js 1 ${seed} ${subject}" ${fault}`);
    pending = pending.slice(outcomes.length + 1);
  }
  return { faults, counts };
}

module.exports = { tryMutants };

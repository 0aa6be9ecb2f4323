// Runs the steps in order. One that fails stops only those that need it.
const { rmSync } = require('node:fs');
const { join } = require('node:path');
const { messageOf } = require('../../dist/base/errors');
const { ProgramFailure, runnerFor } = require('./run-program');

/**
 * @typedef {object} Outcome
 * @property {'passed' | 'failed' | 'interrupted' | 'skipped' | 'not run'} status
 * @property {string} [summary] A few words for the report's table.
 * @property {string[]} [skipped] What it left out.
 * @property {string} [figures] In Markdown.
 * @property {string} [details] Of a failure, in plain text.
 */

/** @typedef {Outcome & { name: string, title: string, seconds?: number }} Result */

/**
 * @template Context
 * @typedef {object} Step
 * @property {string} name
 * @property {string} title
 * @property {boolean} [prepares] It runs whichever steps are chosen.
 * @property {string[]} [needs] Earlier steps that must have passed.
 * @property {number} minutes Its limit, as a faulty kernel may never end.
 * @property {(context: Context, run: import('./run-program').Run) => Promise<Outcome>} run
 */

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** @type {(error: unknown) => Outcome} */
const failureOf = (error) => ({
  status: 'failed',
  summary: messageOf(error),
  details: error instanceof ProgramFailure ? error.printed.all : undefined,
});

/**
 * @template Context
 * @param {Step<Context>[]} steps
 * @param {Context} context
 * @param {{ only?: string[], logs: string, say(text: string): void, onProgress(results: Result[]): void }} options
 */
async function runSteps(steps, context, { only, logs, say, onProgress }) {
  /** @type {Result[]} */
  const results = steps.map(({ name, title }) => ({ name, title, status: 'not run' }));
  const hasPassed = (/** @type {string} */ name) =>
    results.some((each) => each.name === name && each.status === 'passed');
  for (const { name } of steps) rmSync(join(logs, `${name}.log`), { force: true });

  let stop = new AbortController();
  let isInterrupted = false;
  const interrupt = () => {
    isInterrupted = true;
    stop.abort('was interrupted');
  };
  for (const signal of ENDING_SIGNALS) process.on(signal, interrupt);

  for (const [i, step] of steps.entries()) {
    const { name, title, prepares, needs = [], minutes } = step;
    if (isInterrupted || (only && !prepares && !only.includes(name))) continue;
    const lacking = needs.find((each) => !hasPassed(each));
    if (lacking) {
      results[i] = { name, title, status: 'skipped', summary: `It needs the step ${lacking}.` };
      continue;
    }
    onProgress(results.with(i, { name, title, status: 'failed', summary: 'It never ended.' }));
    say(`${title} ... `);
    stop = new AbortController();
    const timer = setTimeout(
      () => stop.abort(`was stopped after ${minutes} minutes`),
      minutes * 60_000,
    );
    const start = performance.now();
    const outcome = await step
      .run(context, runnerFor(join(logs, `${name}.log`), stop.signal))
      .catch(failureOf);
    clearTimeout(timer);
    if (isInterrupted && outcome.status === 'failed') outcome.status = 'interrupted';
    results[i] = {
      name,
      title,
      ...outcome,
      seconds: Math.round((performance.now() - start) / 1000),
    };
    say(`${outcome.status}\n`);
  }

  for (const signal of ENDING_SIGNALS) process.off(signal, interrupt);
  onProgress(results);
  return results;
}

module.exports = { runSteps };

// A pipeline in a process of its own. Its first line of input is its Setup, in JSON. Each further
// line is a number of calls to make, and gets a Turn as one line of answer.
const { spawn } = require('node:child_process');
const { createInterface } = require('node:readline');

/**
 * @typedef {object} Setup
 * @property {string} model halfbox's file.
 * @property {import('../../dist').DetectorOptions} options
 * @property {string} peerModel
 * @property {'cuda' | 'cpu'} peerDevice
 * @property {import('../../dist/compile/plan').DetectorPlan} plan
 * @property {import('../../dist/geometry/placement').Placement} placement Where the frame goes.
 * @property {string} framePath A file of RGB pixels.
 * @property {import('../../dist/base/types').Size} frame
 * @property {number} frames How many one call is given.
 * @property {number} batchSize How many of them go through the network together.
 */

/**
 * @typedef {object} Turn
 * @property {number[]} milliseconds For each call.
 * @property {Pick<import('../../dist/cli/bench/baseline-pipeline').Outcome, 'boxes'>[]} outcomes For each frame of the last call.
 */

class Contender {
  #process;
  #answers;
  /** @type {Promise<string>} */
  #ending;

  /** @param {string} name @param {[string, ...string[]]} command @param {Setup} setup @param {NodeJS.ProcessEnv} env */
  constructor(name, [program, ...args], setup, env = {}) {
    this.name = name;
    const child = spawn(program, args, {
      env: { ...process.env, ...env },
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.#process = child;
    this.#answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    this.#ending = new Promise((resolve) => {
      child.on('error', ({ message }) => resolve(message));
      child.on('close', (status, signal) => resolve(signal ?? `exit status ${status}`));
    });
    // A pipeline that has died is reported when its answer is missed.
    child.stdin.on('error', () => undefined);
    child.stdin.write(`${JSON.stringify(setup)}\n`);
  }

  /** @param {number} calls @returns {Promise<Turn>} */
  async run(calls) {
    this.#process.stdin.write(`${calls}\n`);
    for (;;) {
      const { value, done } = await this.#answers.next();
      if (done) throw new Error(`The ${this.name} pipeline ended early (${await this.#ending}).`);
      // ONNX Runtime prints some of its warnings here.
      if (value.startsWith('{')) return JSON.parse(value);
      console.error(value);
    }
  }

  async stop() {
    this.#process.stdin.end();
    await this.#ending;
  }
}

module.exports = { Contender };

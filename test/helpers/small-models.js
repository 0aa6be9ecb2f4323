// Starting a worker costs far more than preparing one of the tests' thousand small graphs, so those
// are prepared on this thread. The sample, real models and child processes keep their workers.
const { statSync } = require('node:fs');
const { toError } = require('../../dist/base/reply');
const threads = require('../../dist/base/run-once');
const { perform } = require('../../dist/loader/perform');

const SMALL = 256 * 1024;

function isSmall(source) {
  if (typeof source !== 'string') return source?.bytes?.length < SMALL;
  const file = statSync(source, { throwIfNoEntry: false });
  return !!file?.isFile() && file.size < SMALL;
}

const { runOnce } = threads;
threads.runOnce = async (script, options, ...rest) => {
  if (!isSmall(options.workerData.source)) return runOnce(script, options, ...rest);
  const reply = structuredClone(await perform(structuredClone(options.workerData)));
  if ('result' in reply) return reply.result;
  throw toError(reply);
};

// usage: REDIS_URL=redis://host:6379 node examples/queue-worker.js MODEL
// Start one on each machine, and add jobs with new Queue('detect').add('photo', { path }).
// A job whose worker dies goes to another, so every image gets its result.
const { UnrecoverableError, Worker } = require('bullmq');
const { Detector, HalfboxError } = require('halfbox');
const { Redis } = require('ioredis');

// halfbox leaves the event loop free to renew the lock, so that can be short.
const LOCK_MS = Number(process.env.LOCK_MS ?? 10_000);
const HOPELESS = ['INVALID_IMAGE', 'IMAGE_TOO_LARGE'];

async function main() {
  const detector = new Detector(String(process.argv[2]));
  await detector.ready;
  const connection = new Redis(process.env.REDIS_URL ?? 'redis://localhost:6379', {
    maxRetriesPerRequest: null,
  });

  /** @type {(job: import('bullmq').Job<{ path: string }>) => Promise<import('halfbox').DetectResult>} */
  const detect = (job) =>
    detector.detect(job.data.path).catch((error) => {
      const isHopeless = error instanceof HalfboxError && HOPELESS.includes(error.code);
      throw isHopeless ? new UnrecoverableError(error.message) : error;
    });
  // With two jobs at once, one image is decoded while the other runs.
  const worker = new Worker('detect', detect, {
    connection,
    concurrency: 2,
    lockDuration: LOCK_MS,
    stalledInterval: LOCK_MS,
  });
  worker.on('active', ({ id }) => console.log(`Started job ${id}`));
  worker.on('error', (error) => console.error(error));

  process.once('SIGTERM', async () => {
    await worker.close();
    await Promise.all([detector.close(), connection.quit()]);
  });
}

main();

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const { writeFileSync } = require('node:fs');
const { copyFile, rename } = require('node:fs/promises');
const { Queue, QueueEvents } = require('bullmq');
const { Redis } = require('ioredis');
const { children } = require('../helpers/children');
const { needsProgram, scratchFolder } = require('../helpers/data');
const { assertFindsCodes, SAMPLE_MODEL, SAMPLE_IMAGE } = require('../helpers/sample');

// It needs a Unix socket, a named pipe and signals.
(process.platform === 'win32' ? describe.skip : describe)('the BullMQ example', () => {
  const scratch = scratchFolder();
  const start = children();
  needsProgram('redis-server');

  it('gives every image its result when one of two workers is killed mid-job', async () => {
    const socket = scratch('redis.sock');
    await start('redis-server', [
      '--port',
      '0',
      '--unixsocket',
      socket,
      '--save',
      '',
      '--dir',
      scratch(),
    ]).prints(/ready to accept/i);
    const connection = new Redis(socket, { maxRetriesPerRequest: null });
    const [queue, events] = [
      new Queue('detect', { connection }),
      new QueueEvents('detect', { connection }),
    ];
    const startWorker = () =>
      start(process.execPath, ['examples/queue-worker.js', SAMPLE_MODEL], {
        REDIS_URL: socket,
        LOCK_MS: '1500',
      });
    try {
      // Reading a pipe with no writer never ends, so the kill is sure to come mid-job.
      execFileSync('mkfifo', [scratch('held.jpg')]);
      const held = await queue.add('photo', { path: scratch('held.jpg') });
      const doomed = startWorker();
      await doomed.prints(/Started job 1$/);

      const survivor = startWorker();
      const working = survivor.prints(/Started job/);
      const others = await queue.addBulk(
        Array(12).fill({ name: 'photo', data: { path: SAMPLE_IMAGE } }),
      );
      await Promise.race([working, others.at(-1).waitUntilFinished(events)]);
      doomed.kill('SIGKILL');
      await copyFile(SAMPLE_IMAGE, scratch('ready.jpg'));
      await rename(scratch('ready.jpg'), scratch('held.jpg'));

      for (const job of [held, ...others])
        assertFindsCodes((await job.waitUntilFinished(events)).detections);
      assert.equal((await queue.getJob(held.id)).attemptsStarted, 2);

      writeFileSync(scratch('empty.jpg'), '');
      const bad = await queue.add('photo', { path: scratch('empty.jpg') }, { attempts: 3 });
      await assert.rejects(bad.waitUntilFinished(events), /empty/);
      assert.equal((await queue.getJob(bad.id)).attemptsStarted, 1);

      survivor.kill('SIGTERM');
      assert.deepEqual(await once(survivor, 'exit'), [0, null]);
    } finally {
      await Promise.all([queue.close(), events.close()]);
      connection.disconnect();
    }
  });
});

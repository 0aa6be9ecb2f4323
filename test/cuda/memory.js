// These tests read and fill the whole GPU's memory, so only `npm run check:cuda` runs them.
const assert = require('node:assert/strict');
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const { join } = require('node:path');
const { BLOB_OPTIONS, blobModel } = require('../helpers/blobs');
const { needsCuda } = require('../helpers/cuda');
const { scratchFolder } = require('../helpers/data');
const { infoOf, withDetector } = require('../helpers/detect');
const { assertFindsCodes, SAMPLE_IMAGE, SAMPLE_MODEL } = require('../helpers/sample');

const ON_GPU = { device: 'cuda' };
const MIB = 2 ** 20;
/** A GPU hands out memory in pages of 2 MiB. The sample's weights, lost 100 times, would be 37. */
const FLAT_MIB = 16;

const findsCodes = async (detector) =>
  assertFindsCodes((await detector.detect(SAMPLE_IMAGE)).detections);

/** Any other error is shown whole, since its words are what the provider must learn to recognise. */
function isOutOfMemory({ code, message }) {
  assert.equal(code, 'OUT_OF_MEMORY', `${code}: ${message}`);
  return true;
}

describe("the GPU's memory", function () {
  this.timeout(600_000);
  const scratch = scratchFolder();
  needsCuda();
  before(() =>
    execFileSync('cc', ['-o', scratch('gpu-memory'), join(__dirname, 'gpu-memory.c'), '-ldl']),
  );

  const freeMib = () => Number(execFileSync(scratch('gpu-memory'))) / MIB;

  /** Another process takes all that is free, as another program on the machine might. */
  async function whileFull(use) {
    const filler = spawn(scratch('gpu-memory'), ['fill'], { stdio: ['pipe', 'pipe', 'inherit'] });
    const closed = once(filler, 'close');
    try {
      await Promise.race([once(filler.stdout, 'data'), closed]);
      assert.equal(filler.exitCode, null, 'The GPU could not be filled.');
      await use();
    } finally {
      filler.stdin.end();
      await closed;
    }
  }

  it('stays flat over 100 reloads', async () => {
    // CUDA keeps its context, and the code that it has loaded.
    for (let load = 0; load < 5; load++) await withDetector(SAMPLE_MODEL, ON_GPU, findsCodes);
    const before = freeMib();
    await withDetector(SAMPLE_MODEL, ON_GPU, async (detector) => {
      await findsCodes(detector);
      assert.ok(freeMib() < before, 'An open detector does not show in the free memory.');
    });
    for (let load = 0; load < 100; load++) await withDetector(SAMPLE_MODEL, ON_GPU, findsCodes);
    const lost = before - freeMib();
    assert.ok(lost <= FLAT_MIB, `${lost} MiB less are free. Is another program using the GPU?`);
  });

  it('gives OUT_OF_MEMORY for a run that does not fit, and the detector still works', () =>
    withDetector(SAMPLE_MODEL, ON_GPU, async (detector) => {
      // The whole frame goes to the GPU, and is far more than the detector holds in reserve.
      const huge = { data: new Uint8Array(12_000 * 12_000 * 3), width: 12_000, height: 12_000 };
      await findsCodes(detector);
      await whileFull(async () => {
        for (let run = 0; run < 2; run++)
          await assert.rejects(detector.detect(huge), isOutOfMemory);
      });
      await findsCodes(detector);
      assert.equal((await detector.detect(huge)).width, 12_000);
    }));

  it('gives OUT_OF_MEMORY for a new detector, and a later one works', async () => {
    const batched = { ...BLOB_OPTIONS, ...ON_GPU, batchSize: 16 };
    await whileFull(async () => {
      await assert.rejects(withDetector(SAMPLE_MODEL, ON_GPU, findsCodes), isOutOfMemory);
      await assert.rejects(infoOf(blobModel({ batch: 'dynamic' }), batched), isOutOfMemory);
    });
    await withDetector(SAMPLE_MODEL, ON_GPU, findsCodes);
  });
});

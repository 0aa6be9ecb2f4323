// test/slow/mutants.js does the same to the corpus.
const assert = require('node:assert/strict');
const fc = require('fast-check');
const { prepareMutant } = require('../helpers/mutate');
const { yolortSketch } = require('../helpers/yolort');

describe('a damaged graph', () => {
  it('is prepared or refused with a code', async () => {
    const originals = await Promise.all(
      [{ preprocess: 32 }, { type: 'float16' }].map((options) => yolortSketch(options).bytes()),
    );
    const outcomes = new Set();
    const property = async (original, seed) => {
      const result = await prepareMutant(original, seed);
      outcomes.add(typeof result === 'string' ? result : 'prepared');
    };
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...originals), fc.noBias(fc.nat()), property),
      {
        numRuns: 300,
        endOnFailure: true,
      },
    );
    for (const outcome of ['prepared', 'INVALID_MODEL', 'UNKNOWN_FAMILY'])
      assert.ok(outcomes.has(outcome));
  });
});

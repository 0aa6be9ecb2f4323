// test/slow/mutants.js tries many more, and the corpus too.
const assert = require('node:assert/strict');
const fc = require('fast-check');
const { addon } = require('../../dist/runtime/addon');
const { tryMutants } = require('../helpers/mutants');
const { NODES } = require('../helpers/operator-nodes');

describe('damaged graphs', () => {
  const operators = Object.keys(NODES).sort();

  it('are made from every operator that is registered', () => {
    assert.deepEqual(operators, addon().operatorNames());
  });

  it('run or are refused with a code, in bounded time and memory', async () => {
    const rounds = Object.fromEntries(operators.map((op) => [op, 40]));
    const { faults, counts } = await tryMutants(
      { ...rounds, yolort: 30, 'yolort-half': 30 },
      fc.readConfigureGlobal().seed,
    );
    assert.equal(faults.length, 0, faults.join('\n'));
    for (const op of operators) assert.ok(counts[op].ran > 0, op);
    assert.ok(counts.yolort.ran > 0 || counts['yolort-half'].ran > 0);
    const outcomes = Object.values(counts).flatMap(Object.keys);
    for (const code of ['INVALID_MODEL', 'MODEL_LOAD_FAILED', 'RUN_FAILED'])
      assert.ok(outcomes.includes(code), code);
  });
});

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
    const rounds = Object.fromEntries(operators.map((op) => [op, 25]));
    const { faults, counts } = await tryMutants(
      { ...rounds, yolort: 20, 'yolort-half': 20 },
      fc.readConfigureGlobal().seed,
    );
    assert.equal(faults.length, 0, faults.join('\n'));
    for (const op of operators) assert.ok(counts[op].ran > 0 && counts[op].ran < rounds[op], op);
    assert.ok({ ...counts.yolort, ...counts['yolort-half'] }.ran > 0);
  });
});

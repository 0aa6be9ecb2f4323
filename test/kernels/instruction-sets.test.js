const assert = require('node:assert/strict');
const { getInstructionSet, instructionSets, setInstructionSet } = require('../..');
const { runScript } = require('../helpers/process');

describe('instruction sets', () => {
  const chosenWith = (name) =>
    runScript('console.log(halfbox.getInstructionSet())', { HALFBOX_INSTRUCTION_SET: name });

  it('defaults to the fastest that the processor has', () => {
    const sets = instructionSets();
    assert.deepEqual(
      sets.map(({ name }) => name),
      ['avx512', 'avx2', 'neon', 'scalar'],
    );
    assert.equal(chosenWith('').stdout, `${sets.find(({ supported }) => supported).name}\n`);
  });

  it('can be forced by an environment variable', () => {
    assert.equal(chosenWith('scalar').stdout, 'scalar\n');
    assert.match(chosenWith('sse9').stderr, /HALFBOX_INSTRUCTION_SET is 'sse9'/);
  });

  it('refuses one that the processor lacks', () => {
    const before = getInstructionSet();
    const { name } = instructionSets().find(({ supported }) => !supported);
    assert.throws(() => setInstructionSet(name), { code: 'UNSUPPORTED_INSTRUCTION_SET' });
    assert.equal(getInstructionSet(), before);
  });
});

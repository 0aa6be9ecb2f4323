const { getInstructionSet, instructionSets, setInstructionSet } = require('../..');

function withInstructionSet(name, action) {
  const previous = getInstructionSet();
  setInstructionSet(name);
  return Promise.resolve()
    .then(action)
    .finally(() => setInstructionSet(previous));
}

/** Declares the test once for each instruction set. One that the processor lacks is skipped. */
function itOnEachSet(title, test) {
  for (const { name, supported } of instructionSets()) {
    (supported ? it : it.skip)(`${title} [${name}]`, () => withInstructionSet(name, test));
  }
}

const onReference = (action) => withInstructionSet('scalar', action);

module.exports = { itOnEachSet, onReference };

// usage: mutants.js ROUNDS [FIRST_SEED [SUBJECT...]]
// Loads and runs damaged graphs, ROUNDS of each subject. Without subjects it takes every operator,
// and with fewer rounds the sketches and the corpus.
const { readdirSync } = require('node:fs');
const { corpus } = require('../helpers/data');
const { tryMutants } = require('../helpers/mutants');
const { NODES } = require('../helpers/operator-nodes');

const modelsIn = (folder) =>
  readdirSync(corpus(folder))
    .filter((name) => name.endsWith('.onnx'))
    .map((name) => corpus(folder, name));

const each = (subjects, rounds) =>
  Object.fromEntries(subjects.map((subject) => [subject, Math.ceil(rounds)]));

const everything = (rounds) => ({
  ...each(Object.keys(NODES), rounds),
  ...each(['yolort', 'yolort-half'], rounds / 4),
  ...each(modelsIn('legacy'), rounds / 25),
  ...each(modelsIn('models'), rounds / 500),
});

async function main(rounds, firstSeed = 1, ...subjects) {
  const plan = subjects.length > 0 ? each(subjects, rounds) : everything(rounds);
  const { faults, counts } = await tryMutants(plan, Number(firstSeed));
  for (const [subject, count] of Object.entries(counts))
    console.log(subject, JSON.stringify(count));
  for (const fault of faults) console.error(fault);
  if (faults.length > 0) process.exitCode = 1;
}

main(...process.argv.slice(2));

// usage: mutants.js ROUNDS [FIRST_SEED]. Prepares damaged copies of every corpus model.
const { readdirSync, readFileSync } = require('node:fs');
const { corpus } = require('../helpers/data');
const { prepareMutant } = require('../helpers/mutate');

async function main(rounds, firstSeed = 1) {
  const outcomes = {};
  let [seed, slowest] = [firstSeed, 0];
  for (const folder of ['legacy', 'models']) {
    for (const file of readdirSync(corpus(folder)).filter((name) => name.endsWith('.onnx'))) {
      const original = readFileSync(corpus(folder, file));
      for (let round = 0; round < rounds; round++) {
        const start = performance.now();
        const result = await prepareMutant(original, seed++).catch((error) => {
          console.error(file, error.message);
          process.exitCode = 1;
          return 'fault';
        });
        slowest = Math.max(slowest, performance.now() - start);
        const outcome = typeof result === 'string' ? result : 'prepared';
        outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
      }
    }
  }
  console.log(outcomes, `The slowest took ${Math.round(slowest)} ms.`);
}

main(...process.argv.slice(2).map(Number));

const fc = require('fast-check');

process.env.ORT_DISABLE_TELEMETRY = '1';
// Child processes inherit this, so that no test reads or fills the user's cache.
process.env.HALFBOX_CACHE = '0';
fc.configureGlobal({ seed: Number(process.env.HALFBOX_TEST_SEED ?? 20261225), numRuns: 100 });
if (process.env.HALFBOX_TEST_WORKERS !== '1') require('./small-models');

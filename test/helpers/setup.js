const fc = require('fast-check');

process.env.ORT_DISABLE_TELEMETRY = '1';
fc.configureGlobal({ seed: Number(process.env.HALFBOX_TEST_SEED ?? 20261225), numRuns: 100 });
if (process.env.HALFBOX_TEST_WORKERS !== '1') require('./small-models');

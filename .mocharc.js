module.exports = {
  recursive: true,
  extension: ['test.js'],
  require: 'test/helpers/setup.js',
  parallel: true,
  jobs: require('node:os').availableParallelism(),
  timeout: 120_000,
};

// Lets `npm start` and `npm test` work from a fresh clone.
const { execSync } = require('node:child_process');
const { existsSync } = require('node:fs');

if (!existsSync('node_modules/.bin/mocha')) {
  execSync('npm ci --ignore-scripts --include=dev', { stdio: 'inherit' });
}

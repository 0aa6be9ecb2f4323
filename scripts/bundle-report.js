// Part of the build. The page of `halfbox eval --report` is one file that needs no network, so its
// script and its styles are each bundled with those of the charting library.
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { buildSync } = require('esbuild');

const ROOT = join(__dirname, '..');
const licence = readFileSync(join(ROOT, 'node_modules/uplot/LICENSE'), 'utf8');

buildSync({
  absWorkingDir: ROOT,
  entryPoints: ['main.ts', 'page.css'].map((file) => ({
    in: `lib/eval/report/page/${file}`,
    out: 'page',
  })),
  outdir: 'dist/eval/report',
  bundle: true,
  minify: true,
  target: 'es2022',
  // The page allows its script by a hash, and a browser drops each CR before it checks that.
  banner: { js: `/* This includes uPlot.\n${licence.replaceAll('\r', '')}*/` },
});

// Part of the build, after tsc. Every load starts the loader's worker, and one file starts it far
// sooner than three hundred. This replaces what tsc wrote, which does the same, only without the cache.
// usage: node scripts/bundle-worker.js [DIST]
const { createHash } = require('node:crypto');
const { readdirSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { buildSync } = require('esbuild');

const ROOT = join(__dirname, '..');
const read = (...path) => readFileSync(join(ROOT, ...path), 'utf8');

/** A package's licence file, or else the notices at the top of its sources. */
function noticeOf(folder, sources) {
  const { name, version, license } = JSON.parse(read(folder, 'package.json'));
  const files = readdirSync(join(ROOT, folder)).filter((file) => /^licen[cs]e/i.test(file));
  const headers = sources.map((file) => /^(\/\/.*\n)*/.exec(read(file))[0]);
  const texts = files.length > 0 ? files.map((file) => read(folder, file)) : new Set(headers);
  return [`${name} ${version}, under ${license}\n`, ...texts].join('\n');
}

function noticesOf(inputs) {
  const folderOf = (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0];
  const sourcesIn = (folder) => inputs.filter((file) => folderOf(file) === folder);
  const folders = [...new Set(inputs.map(folderOf))].filter(Boolean);
  return folders.map((folder) => noticeOf(folder, sourcesIn(folder))).join('\n\n');
}

const outfile = join(process.argv[2] ?? join(ROOT, 'dist'), 'loader', 'worker.js');
const { outputFiles, metafile } = buildSync({
  absWorkingDir: ROOT,
  entryPoints: ['lib/loader/worker.ts'],
  outfile,
  bundle: true,
  platform: 'node',
  target: 'node20.9',
  external: ['onnxruntime-node', 'onnxruntime-common', 'node-gyp-build'],
  // Less text to parse. Names stay, for stack traces and profiles.
  minifyWhitespace: true,
  lineLimit: 200,
  preserveSymlinks: true,
  metafile: true,
  write: false,
});
const code = `// worker.js.LICENSE.txt has the licences of the packages in this file.\n${outputFiles[0].text}`;
const { version } = JSON.parse(read('package.json'));
const build = createHash('sha256').update(version).update(code).digest('hex');
writeFileSync(outfile, `${code}// halfbox build ${build}\n`);
writeFileSync(`${outfile}.LICENSE.txt`, noticesOf(Object.keys(metafile.inputs)));

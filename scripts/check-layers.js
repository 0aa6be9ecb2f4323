// Part of `npm run lint`. A file may use its own folder and those listed before it, and no files
// may use each other in a circle. Imports of types count too.
const { readdirSync, readFileSync } = require('node:fs');
const { join, posix, sep } = require('node:path');

const TREES = {
  lib: {
    layers: `base geometry tracking onnx graph/analysis graph/edit graph/symbolic graph/match graph/nchwc
      graph/passes tasks families compile quantise hub runtime image video loader serve api eval cli index.ts`,
    sources: /\.ts$/,
    reference: /(?:from |import\()'(\.[^']*)'/g,
    resolve: (file, name) =>
      posix.join(posix.dirname(file), name.endsWith('.json') ? name : `${name}.ts`),
  },
  native: {
    layers: 'base simd cuda kernels backends ort addon test',
    sources: /\.(cc|cu|cuh|h|inc)$/,
    reference: /#include "([^"]*)"/g,
    resolve: (_, name) => name,
  },
};

/** Maps each file to those that it uses. */
function readUses(folder, { sources, reference, resolve }) {
  const files = readdirSync(folder, { recursive: true }).map((file) => file.replaceAll(sep, '/'));
  const usesOf = (file) =>
    Array.from(readFileSync(join(folder, file), 'utf8').matchAll(reference), ([, name]) =>
      resolve(file, name),
    );
  return new Map(files.filter((file) => sources.test(file)).map((file) => [file, usesOf(file)]));
}

function* layerFaults(uses, layers) {
  const rankOf = (file) =>
    layers.findIndex((layer) => file === layer || file.startsWith(`${layer}/`));
  for (const [file, used] of uses) {
    if (rankOf(file) < 0) yield `${file} is in no layer. Move it, or list its folder.`;
    else
      for (const other of used.filter((each) => rankOf(each) > rankOf(file)))
        yield `${file} uses ${other}, which is in a higher layer.`;
  }
}

function* cycles(uses, files = uses.keys(), path = [], done = new Set()) {
  for (const file of files) {
    if (path.includes(file))
      yield `${[...path.slice(path.indexOf(file)), file].join(' > ')} is a cycle.`;
    else if (!done.has(file))
      yield* cycles(uses, uses.get(file) ?? [], [...path, file], done.add(file));
  }
}

const root = process.argv[2] ?? join(__dirname, '..');
for (const [name, tree] of Object.entries(TREES)) {
  const uses = readUses(join(root, name), tree);
  for (const fault of [...layerFaults(uses, tree.layers.split(/\s+/)), ...cycles(uses)]) {
    console.error(`${name}: ${fault}`);
    process.exitCode = 1;
  }
}

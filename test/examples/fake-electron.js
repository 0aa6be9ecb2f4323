// usage: node fake-electron.js ARCHIVE IMAGE
// Runs a packaged app as Electron would, and prints what its 'detect' handler gives. Node cannot
// see into an archive, so the scripts are extracted into a folder of its name. Models and libraries
// are not: as in Electron, only fs.readFile finds a model, and a library loads only if unpacked.
const fs = require('node:fs');
const Module = require('node:module');
const { dirname, join, relative } = require('node:path');
const asar = require('@electron/asar');

const [root, image] = process.argv.slice(2);
const archive = `${root}.packed`;
fs.renameSync(root, archive);
const entries = asar.listPackage(archive).map((name) => name.slice(1));
for (const name of entries) {
  const { files, unpacked } = asar.statFile(archive, name);
  if (files) continue;
  fs.mkdirSync(dirname(join(root, name)), { recursive: true });
  if (unpacked && /\.(node|[cm]?js|json)$/.test(name)) {
    // Electron redirects require() to the unpacked copy, which is what a link does here.
    if (name.endsWith('.node')) fs.symlinkSync(join(`${root}.unpacked`, name), join(root, name));
    else fs.copyFileSync(join(`${root}.unpacked`, name), join(root, name));
  } else {
    fs.writeFileSync(
      join(root, name),
      /\.([cm]?js|json)$/.test(name) ? asar.extractFile(archive, name) : '',
    );
  }
}

const { readFile } = fs.promises;
fs.promises.readFile = async (path, ...rest) =>
  String(path).startsWith(root)
    ? asar.extractFile(archive, relative(root, path))
    : readFile(path, ...rest);

const handlers = {};
const listen = (name, handler) => (handlers[name] = handler);
const electron = {
  app: { whenReady: async () => undefined, on: listen, quit: () => console.log('quit') },
  ipcMain: { handle: listen },
  BrowserWindow: class {
    loadFile = (path) => fs.accessSync(path);
  },
};
const load = Module._load;
Module._load = (name, ...rest) => (name === 'electron' ? electron : load(name, ...rest));

require(join(root, 'main.js'));
handlers.detect(undefined, fs.readFileSync(image)).then(
  ({ detections }) => {
    console.log(JSON.stringify(detections));
    handlers['window-all-closed']();
  },
  ({ code, message }) => console.log(code, message),
);

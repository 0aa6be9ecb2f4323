const { mkdirSync, writeFileSync } = require('node:fs');
const { dirname, join } = require('node:path');

/** Returns a function that saves files, given by their paths, in a new folder, and returns that. */
function folderSaver(scratch) {
  let count = 0;
  return (files) => {
    const folder = scratch(`${++count}`, 'set');
    for (const [name, contents] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), contents);
    }
    return folder;
  };
}

module.exports = { folderSaver };

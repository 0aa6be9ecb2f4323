// usage: electron electron.js APP
// Starts the Electron example from its folder or its archive, gives its page the sample photo, and
// exits with whether the page found the codes.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { readFileSync } = require('node:fs');
const { resolve } = require('node:path');
const { app } = require('electron');
const { SAMPLE_IMAGE } = require('../helpers/sample');

/* global document, DataTransfer */
/** Runs in the page. */
async function choosePhoto(bytes) {
  const [input, output] = document.querySelectorAll('input, output');
  const transfer = new DataTransfer();
  transfer.items.add(new File([Uint8Array.from(bytes)], 'photo.jpg'));
  input.files = transfer.files;
  await input.onchange();
  return output.textContent;
}

async function check(main) {
  const created = once(app, 'browser-window-created');
  require(main);
  const [, window] = await created;
  await once(window.webContents, 'did-finish-load');
  const shown = await window.webContents.executeJavaScript(
    `(${choosePhoto})([${readFileSync(SAMPLE_IMAGE).join()}])`,
  );
  assert.equal(shown, '3 found');
  console.log(`In Electron ${process.versions.electron}, the page says "${shown}".`);
  // The example quits by itself once its detector has closed.
  window.close();
}

check(resolve(process.argv.at(-1), 'main.js')).catch((error) => {
  console.error(error);
  app.exit(1);
});

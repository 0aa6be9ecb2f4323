// In this folder:
//   npm install onnxruntime-node path/to/halfbox-0.1.0.tgz
//   npm install --save-dev electron electron-builder
//   npm start
const { join } = require('node:path');
const { app, BrowserWindow, ipcMain } = require('electron');
const { Detector } = require('halfbox');

// The main process can hold the detector, as it never blocks. The model stays inside the archive.
const detector = new Detector(require.resolve('halfbox/sample/qr-codes.onnx'));

ipcMain.handle('detect', (_event, /** @type {unknown} */ bytes) => {
  // A string would let the page name any file.
  if (!(bytes instanceof Uint8Array)) throw new TypeError("Expected an image's bytes.");
  return detector.detect(bytes);
});

app.whenReady().then(() => {
  const window = new BrowserWindow({ webPreferences: { preload: join(__dirname, 'preload.js') } });
  return window.loadFile(join(__dirname, 'index.html'));
});
app.on('window-all-closed', () => detector.close().then(() => app.quit()));

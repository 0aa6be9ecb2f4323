const { contextBridge, ipcRenderer } = require('electron');

contextBridge.exposeInMainWorld('detect', (/** @type {Uint8Array} */ bytes) =>
  ipcRenderer.invoke('detect', bytes),
);

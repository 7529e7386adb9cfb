// What a thread of worker.js runs: it makes the global object a worker's, and runs the script.
'use strict';

const fs = require('node:fs');
const { createRequire } = require('node:module');
const { fileURLToPath } = require('node:url');
const vm = require('node:vm');
const { workerData } = require('node:worker_threads');

require('./register');
const { baseUrl } = require('./fetch');
const { notSupported } = require('./idl');

const { url, type, name, source, port } = workerData;
const isFile = url.startsWith('file:');
const base = isFile ? url : baseUrl();

/** @param {string[]} scripts */
function importScripts(...scripts) {
  for (const script of scripts.map((each) => new URL(each, base))) {
    if (script.protocol !== 'file:') throw notSupported(`importScripts of ${script}`, 'use a file');
    vm.runInThisContext(fs.readFileSync(script, 'utf8'), { filename: script.href });
  }
}

// Scripts tell a worker from a page by these.
for (const absent of ['document', 'window']) Reflect.deleteProperty(globalThis, absent);
Object.assign(globalThis, {
  close: () => port.close(),
  importScripts,
  name,
  onmessage: null,
  postMessage: port.postMessage.bind(port),
  // Emscripten's output sees `process`, and then expects these too.
  require: createRequire(base),
  __dirname: fileURLToPath(new URL('.', base)),
});

async function run() {
  if (type === 'classic') vm.runInThisContext(source, { filename: url });
  else await import(isFile ? url : `data:text/javascript,${encodeURIComponent(source)}`);
  port.on('message', (/** @type {unknown} */ data) => {
    const event = new MessageEvent('message', { data });
    globalThis.onmessage?.call(globalThis.self, event);
    globalThis.dispatchEvent(event);
  });
}

run();

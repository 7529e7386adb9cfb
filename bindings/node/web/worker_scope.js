// What a thread of worker.js runs: it makes the global object a worker's, and runs the script.
'use strict';

const fs = require('node:fs');
const { createRequire } = require('node:module');
const { fileURLToPath } = require('node:url');
const vm = require('node:vm');
const { parentPort, workerData } = require('node:worker_threads');

const { base, baseUrl } = require('./fetch');
const { defineHandlers, notSupported } = require('./idl');
const { listen, post } = require('./messages');

const { url, type, name, source, port } = workerData;
const isFile = url.startsWith('file:');
if (isFile) base.url = url;

require('./register');

/** Runs a classic script, which may call import(). @type {(text: string, filename: string) => void} */
function runScript(text, filename) {
  const importModuleDynamically = vm.constants?.USE_MAIN_CONTEXT_DEFAULT_LOADER; // From Node 20.12.
  vm.runInThisContext(text, { filename, importModuleDynamically });
}

/** @param {string[]} scripts */
function importScripts(...scripts) {
  for (const script of scripts.map((each) => new URL(each, baseUrl()))) {
    if (script.protocol !== 'file:') throw notSupported(`importScripts of ${script}`, 'use a file');
    runScript(fs.readFileSync(script, 'utf8'), script.href);
  }
}

// Scripts tell a worker from a page by these.
for (const absent of ['document', 'window']) Reflect.deleteProperty(globalThis, absent);
Object.assign(globalThis, {
  close: () => void setImmediate(() => process.exit()),
  importScripts,
  location: new URL(url),
  name,
  postMessage: post.bind(undefined, port),
  // Emscripten's output sees `process`, and then expects these too.
  require: createRequire(baseUrl()),
  __dirname: fileURLToPath(new URL('.', baseUrl())),
});

// As in a browser, the worker goes on after an exception, so a loader's pool outlives a bad file.
// Debian's builds of Node raise this event twice for each exception of a worker, which a trial shows.
const trial = Symbol('trial');
let eventsOfTrial = 0;
process.nextTick(() => {
  throw trial;
});
const justReported = new Set();
process.on('uncaughtException', (/** @type {unknown} */ error) => {
  if (error === trial) return void ++eventsOfTrial;
  if (eventsOfTrial > 1 && justReported.delete(error)) return;
  justReported.add(error);
  process.nextTick(() => justReported.clear());
  parentPort?.postMessage(`${error}`);
});

// Messages wait until the script listens, which a module may do before it has run to its end.
const { addEventListener, dispatchEvent } = globalThis;
let isListening = false;
/** @param {Parameters<typeof addEventListener>} args */
globalThis.addEventListener = (...args) => {
  addEventListener(...args);
  if (args[0] !== 'message' || isListening) return;
  isListening = true;
  listen(port, dispatchEvent);
};
defineHandlers({ prototype: globalThis }, ['message']);

// The trial has ended by then.
setImmediate(() => {
  if (type === 'classic') runScript(source, url);
  else import(isFile ? url : `data:text/javascript,${encodeURIComponent(source)}`);
});

// Worker, on Node's threads. Loaders decompress meshes and textures in these.
'use strict';

const path = require('node:path');
const threads = require('node:worker_threads');

const webidl = require('../lib/webidl');
const { abbreviate, expectOk, fetcherOf, reasonOf, resolve } = require('./fetch');
const { defineHandlers, expose, toChoice } = require('./idl');
const { listen, post } = require('./messages');

class Worker extends EventTarget {
  /** Messages wait here until the script has run. */
  #channel = new threads.MessageChannel();
  /** @type {threads.Worker | undefined} */
  #thread;
  #isTerminated = false;

  /** @param {unknown} scriptUrl @param {unknown} [options] */
  constructor(scriptUrl, options) {
    super();
    const url = resolve(scriptUrl);
    const from = webidl.toDictionary(options, 'Worker: options');
    const type = toChoice(from.type, 'WorkerOptions.type', ['classic', 'module']);
    this.#start(url, type, `${from.name ?? ''}`).catch((error) => this.#fail(url, error));
  }

  /** @param {string} url @param {string} type @param {string} name */
  async #start(url, type, name) {
    const source = await expectOk(await fetcherOf(url)()).text();
    if (this.#isTerminated) return;
    const { port1: ours, port2: port } = this.#channel;
    listen(ours, (event) => this.dispatchEvent(event));
    this.#thread = new threads.Worker(path.join(__dirname, 'worker_scope.js'), {
      workerData: { url, type, name, source, port },
      transferList: [port],
    });
    // The thread's own channel has the exceptions that it has outlived.
    this.#thread.on('message', (error) => this.#fail(url, error));
    this.#thread.on('error', (error) => this.#fail(url, error));
  }

  /** @param {string} url @param {unknown} error */
  #fail(url, error) {
    const message = `The worker ${abbreviate(url)} failed: ${reasonOf(error) ?? error}`;
    const event = Object.assign(new Event('error', { cancelable: true }), { message, error });
    if (this.dispatchEvent(event)) console.error(message);
  }

  /** @param {unknown} message @param {any} [transfer] A list, or options that have one. */
  postMessage(message, transfer) {
    post(this.#channel.port1, message, transfer);
  }

  terminate() {
    this.#isTerminated = true;
    this.#channel.port1.close();
    this.#thread?.terminate();
  }
}

defineHandlers(Worker, ['error', 'message']);
expose(Worker);

// Bun and Deno have their own.
module.exports = { Worker: globalThis.Worker ?? Worker };

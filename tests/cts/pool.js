// Worker processes. Each answers one request at a time, so a crash or a hang is charged to exactly
// one case, and the next request starts a new process.
'use strict';

const { fork } = require('node:child_process');
const path = require('node:path');

const KEPT_OUTPUT = 2000;
/** Loading the provider or a file may take this long, however short the timeout for a case. */
const LEAST_SETUP_MS = 120_000;

class Worker {
  #options;
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #process;
  /** @type {(reply: any) => void} */
  #answer = () => {};
  /** The end of what the process printed during this request. */
  #output = '';
  /** Whether this process has loaded the provider. */
  connected = false;

  /** @param {import('./options').Options} options */
  constructor(options) {
    this.#options = options;
  }

  /**
   * Resolves to the reply. If the process gave none, that is `{ status, fault }`.
   * @param {import('./worker').Request} request
   * @returns {Promise<any>}
   */
  ask(request) {
    const timeoutMs = Math.max(this.#options.timeoutMs, request.run ? 0 : LEAST_SETUP_MS);
    return new Promise((resolve) => {
      const timer = setTimeout(
        () => this.end('hang', `no result in ${timeoutMs / 1000} s`),
        timeoutMs,
      );
      this.#output = '';
      this.#answer = (reply) => {
        clearTimeout(timer);
        this.#answer = () => {};
        if (reply.retire) this.end();
        resolve(reply);
      };
      // A process that cannot be reached is about to report that it has closed.
      (this.#process ??= this.#start()).send(request, () => {});
    });
  }

  /** Ends the process, and answers any request in its name. */
  end(status = 'stopped', reason = 'stopped') {
    this.#process?.kill('SIGKILL');
    this.#process = undefined;
    this.connected = false;
    this.#answer({ status, fault: `${status}: ${reason}\n${this.#output}`.trim() });
  }

  #start() {
    const { dir, provider, flags, verbose } = this.#options;
    const settings = JSON.stringify({ dir, provider, flags, verbose });
    const child = fork(path.join(__dirname, 'worker.js'), [settings], {
      execArgv: ['--expose-gc'],
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    });
    /** @type {(action: (...args: any[]) => void) => (...args: any[]) => void} */
    const whileCurrent =
      (action) =>
      (...args) =>
        child === this.#process && action(...args);
    const record = whileCurrent((data) => {
      if (verbose) process.stderr.write(data);
      this.#output = (this.#output + data).slice(-KEPT_OUTPUT);
    });
    child.stdout?.on('data', record);
    child.stderr?.on('data', record);
    child.on(
      'message',
      whileCurrent((reply) => this.#answer(reply)),
    );
    child.on(
      'error',
      whileCurrent((error) => this.end('crash', error.message)),
    );
    child.on(
      'close',
      whileCurrent((code, signal) => this.end('crash', signal ?? `exit ${code}`)),
    );
    return child;
  }
}

class Pool {
  stopped = false;
  #workers;

  /** @param {import('./options').Options} options */
  constructor(options) {
    this.#workers = Array.from({ length: options.jobs }, () => new Worker(options));
  }

  /**
   * Does a task for each item. A worker takes items that follow each other, since they share loaded
   * code and data. One that runs out takes half of the longest run that is left.
   * @template T
   * @param {T[]} items
   * @param {(worker: Worker, item: T) => Promise<void>} task
   */
  async each(items, task) {
    const runs = this.#workers.map((_, i) => ({ next: 0, end: i === 0 ? items.length : 0 }));
    const work = async (/** @type {Worker} */ worker, /** @type {number} */ i) => {
      const own = runs[i];
      while (!this.stopped) {
        if (own.next === own.end) {
          const longest = runs.reduce((a, b) => (b.end - b.next > a.end - a.next ? b : a));
          if (longest.next === longest.end) return;
          own.end = longest.end;
          own.next = longest.end = Math.floor((longest.next + longest.end) / 2);
        }
        await task(worker, items[own.next++]);
      }
    };
    await Promise.all(this.#workers.map(work));
  }

  stop() {
    this.stopped = true;
    for (const worker of this.#workers) worker.end();
  }
}

module.exports = { Pool };

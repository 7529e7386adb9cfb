// The results file: one JSON object on each line, written as soon as it is known, so that a
// killed run loses nothing. A line names the driver or gives a case; the last for a case counts.
'use strict';

const fs = require('node:fs');
const path = require('node:path');

const { RunnerError } = require('./options');

/**
 * @typedef {object} Result
 * @property {string} case
 * @property {'pass' | 'skip' | 'fail' | 'crash' | 'hang'} status
 * @property {number} ms
 * @property {string} [message]
 */

/** @type {(result: Result | undefined) => boolean} */
const isFailure = (result) => result !== undefined && !['pass', 'skip'].includes(result.status);

class Results {
  driver = '';
  /** @type {Map<string, Result>} */
  byCase = new Map();
  #file;
  #keep;
  /** @type {number | undefined} */
  #descriptor;
  #endsMidLine = false;

  /** @param {string} file @param {boolean} keep Whether to go on from what the file has. */
  constructor(file, keep) {
    this.#file = file;
    this.#keep = keep;
    if (!keep || !fs.existsSync(file)) return;
    const lines = fs.readFileSync(file, 'utf8').split('\n');
    this.#endsMidLine = lines.at(-1) !== '';
    for (const line of lines) {
      try {
        const entry = JSON.parse(line);
        if (entry.case) this.byCase.set(entry.case, entry);
        else this.driver = entry.driver;
      } catch {
        // A line that was cut short: its case will run again.
      }
    }
  }

  /** @param {string} driver */
  setDriver(driver) {
    if (driver === this.driver) return;
    if (this.byCase.size > 0) {
      throw new RunnerError(`${this.#file} is from '${this.driver}', not '${driver}'.`);
    }
    this.driver = driver;
    this.#write({ driver });
  }

  /** @param {Result} result */
  add(result) {
    this.byCase.set(result.case, result);
    this.#write(result);
  }

  /** @param {object} entry */
  #write(entry) {
    if (this.#descriptor === undefined) {
      fs.mkdirSync(path.dirname(this.#file), { recursive: true });
      this.#descriptor = fs.openSync(this.#file, this.#keep ? 'a' : 'w');
      if (this.#endsMidLine) fs.writeSync(this.#descriptor, '\n');
    }
    fs.writeSync(this.#descriptor, `${JSON.stringify(entry)}\n`);
  }
}

module.exports = { Results, isFailure };

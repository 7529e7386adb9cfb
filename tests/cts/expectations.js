// The known failures. expectations.txt describes its own format.
'use strict';

const fs = require('node:fs');

const { RunnerError } = require('./options');
const { Query } = require('./queries');

/** @typedef {{ query: Query, driver: string, place: string }} Expectation */

/** @type {(file: string | undefined) => Expectation[]} */
function readExpectations(file) {
  if (file === undefined) return [];
  if (!fs.existsSync(file)) throw new RunnerError(`There is no file ${file}.`);
  const lines = fs.readFileSync(file, 'utf8').split('\n');
  return lines.flatMap((line, index) => {
    if (/^\s*(#|$)/.test(line)) return [];
    const place = `${file}:${index + 1}`;
    const [query, driver, reason] = line.split('|').map((field) => field.trim());
    if (!driver || !reason) throw new RunnerError(`${place}: expected 'case | driver | reason'.`);
    return [{ query: new Query(query), driver, place }];
  });
}

/** Those that hold for a driver. @type {(all: Expectation[], driver: string) => Expectation[]} */
function forDriver(all, driver) {
  const name = driver.toLowerCase();
  return all.filter((each) => each.driver === '*' || name.includes(each.driver.toLowerCase()));
}

module.exports = { forDriver, readExpectations };

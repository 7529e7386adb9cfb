#!/usr/bin/env node
// Runs the WebGPU conformance suite. See --help, and docs/conformance.md.
'use strict';

const { selectCases } = require('./cases');
const { forDriver, readExpectations } = require('./expectations');
const { RunnerError, USAGE, parseOptions } = require('./options');
const { Pool } = require('./pool');
const { Progress, printReport } = require('./report');
const { Results, isFailure } = require('./results');

/**
 * @typedef {import('./cases').Case} Case
 * @typedef {import('./options').Options} Options
 */

const Exit = { asExpected: 0, surprises: 1, broken: 2, cutShort: 3 };

/** @type {(cases: Case[], results: Results, options: Options) => Case[]} */
function casesToRun(cases, results, { report, resume, failed }) {
  if (report) return [];
  if (!resume && !failed) return cases;
  return cases.filter(({ name }) => {
    const result = results.byCase.get(name);
    return result === undefined ? resume : failed && isFailure(result);
  });
}

/**
 * Returns how many have run.
 * @type {(cases: Case[], pool: Pool, results: Results, options: Options) => Promise<number>}
 */
async function runCases(cases, pool, results, options) {
  const progress = new Progress(cases.length);
  let done = 0;
  await pool
    .each(cases, async (worker, testCase) => {
      if (!worker.connected) {
        const { driver, fault } = await worker.ask({ connect: true });
        if (pool.stopped) return;
        if (fault) throw new RunnerError(`Cannot use ${options.provider}\n${fault}`);
        results.setDriver(driver);
        worker.connected = true;
      }
      const start = performance.now();
      const { status, message, fault } = await worker.ask({ run: testCase });
      if (status === 'stopped') return;
      const ms = Math.round((performance.now() - start) * 10) / 10;
      const result = { case: testCase.name, status, ms, message: fault ?? message };
      results.add(result);
      progress.count(result);
      done++;
      if (options.verbose && isFailure(result)) {
        progress.clear();
        console.log(`[${status}] ${result.case}\n${result.message}\n`);
      }
    })
    .finally(() => progress.end());
  return done;
}

/** @type {(options: Options, pool: Pool) => Promise<number>} */
async function run(options, pool) {
  const expectations = readExpectations(options.expectations);
  const cases = await selectCases(options, pool);
  if (options.list) {
    for (const { name } of cases) console.log(name);
    return Exit.asExpected;
  }

  const results = new Results(options.results, options.resume || options.failed || options.report);
  if ((options.failed || options.report) && results.byCase.size === 0) {
    throw new RunnerError(`There are no results in ${options.results}.`);
  }
  const due = casesToRun(cases, results, options);
  const left = due.length - (await runCases(due, pool, results, options));

  const known = cases.flatMap(({ name }) => results.byCase.get(name) ?? []);
  console.log(`Driver: ${results.driver}\nResults: ${options.results}\n`);
  const asExpected = printReport(known, forDriver(expectations, results.driver), options);
  if (left > 0) console.log(`\nStopped with ${left} of ${due.length} cases left to run.`);
  if (!asExpected) return Exit.surprises;
  return left > 0 ? Exit.cutShort : Exit.asExpected;
}

async function main() {
  const options = parseOptions(process.argv.slice(2));
  if (!options) {
    console.log(USAGE);
    return Exit.asExpected;
  }
  const pool = new Pool(options);
  const stop = () => pool.stop();
  process.once('SIGINT', stop).once('SIGTERM', stop);
  if (options.timeLimitMs < 2 ** 31) setTimeout(stop, options.timeLimitMs).unref();
  return run(options, pool).finally(stop);
}

// The reader of a pipe may have seen enough, as in `--list | head`.
process.stdout.on('error', () => process.exit(Exit.cutShort));

/**
 * Ends once the output is written. Under Wine the loop may wait for a killed worker for good.
 * @param {number} status
 */
function exit(status) {
  process.stdout.write('', () => process.stderr.write('', () => process.exit(status)));
}

main().then(exit, (error) => {
  console.error(error instanceof RunnerError ? `error: ${error.message}` : error);
  exit(Exit.broken);
});

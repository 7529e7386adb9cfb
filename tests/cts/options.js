// The runner's command line.
'use strict';

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');

const ROOT = path.resolve(__dirname, '../..');

const USAGE = `Runs the WebGPU conformance suite.

usage: ./dev cts --dir READY_CTS [OPTION...] [QUERY...]

A query is the suite's own, such as 'webgpu:api,validation,buffer,*'. The default is 'webgpu:*'.

Which cases
  --dir FOLDER          the suite as CommonJS (default: $SKUA_CTS_DIR)
  --exclude QUERY       leave these out; may be repeated
  --per-test N          at most N cases of each test, the same on every run
  --sample N            N cases in all, the same on every run
  --shard I/N           the Ith of N equal parts, counted from 1
  --resume              only those that the results file lacks
  --failed              only those that the results file shows failing
  --report              none: print what the results file has
  --list                none: print their names

How
  -j, --jobs N          worker processes (default: one for each core)
  --timeout SECONDS     a case that takes longer has hung (default: 120)
  --time-limit SECONDS  then stop, and print the table; --resume goes on from there
  --provider PATH       run another WebGPU package in place of Skua
  --flag FLAG           passed to the provider's create(); may be repeated

Output
  --results FILE        one JSON line for each case (default: build/cts/results.jsonl)
  --cache FOLDER        where lists of cases are kept (default: build/cts/cache)
  --expectations FILE   known failures (default, for Skua: tests/cts/expectations.txt)
  --depth N             how many levels of folders the table shows (default: 3)
  --messages N          how many of the commonest failures to show (default: 15)
  -v, --verbose         print each failure in full, with its stack, as it happens

Exit status: 0 if all is as expected, 1 if not, 2 if the run failed, 3 if it was cut short.`;

/** A fault in how the runner was called or set up, which needs no stack trace. */
class RunnerError extends Error {}

const OPTIONS = /** @type {const} */ ({
  dir: { type: 'string' },
  exclude: { type: 'string', multiple: true },
  'per-test': { type: 'string' },
  sample: { type: 'string' },
  shard: { type: 'string' },
  resume: { type: 'boolean' },
  failed: { type: 'boolean' },
  report: { type: 'boolean' },
  list: { type: 'boolean' },
  jobs: { type: 'string', short: 'j' },
  timeout: { type: 'string' },
  'time-limit': { type: 'string' },
  provider: { type: 'string' },
  flag: { type: 'string', multiple: true },
  results: { type: 'string' },
  cache: { type: 'string' },
  expectations: { type: 'string' },
  depth: { type: 'string' },
  messages: { type: 'string' },
  verbose: { type: 'boolean', short: 'v' },
  help: { type: 'boolean', short: 'h' },
});

/** @param {string[]} args */
function split(args) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw new RunnerError(`${Object(error).message}\nSee --help.`);
  }
}

/** @param {string | undefined} folder */
function findSuite(folder) {
  if (!folder) throw new RunnerError('Give --dir, the folder of a ready copy of the suite.');
  const marker = 'common/internal/test_group.js';
  const found = [folder, path.join(folder, 'out-node')].find((candidate) =>
    fs.existsSync(path.join(candidate, marker)),
  );
  if (!found) throw new RunnerError(`${folder} is not a ready suite: it lacks ${marker}.`);
  return fs.realpathSync(found);
}

/** @param {string} [text] */
function parseShard(text = '1/1') {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [0, 0];
  if (index < 1 || index > count) throw new RunnerError(`--shard takes I/N, not '${text}'.`);
  return { index: index - 1, count };
}

/** The options, or undefined if help was asked for. @param {string[]} args */
function parseOptions(args) {
  const { values, positionals } = split(args);
  if (values.help) return undefined;
  /** @type {(name: keyof values, otherwise: number) => number} */
  const count = (name, otherwise) => {
    const text = values[name];
    if (text === undefined) return otherwise;
    if (/^[1-9]\d*$/.test(`${text}`)) return Number(text);
    throw new RunnerError(`--${name} takes a positive whole number, not '${text}'.`);
  };
  const ownExpectations = values.provider ? undefined : path.join(__dirname, 'expectations.txt');
  return {
    dir: findSuite(values.dir ?? process.env.SKUA_CTS_DIR),
    queries: positionals.length > 0 ? positionals : ['webgpu:*'],
    excluded: values.exclude ?? [],
    perTest: count('per-test', Infinity),
    sample: count('sample', Infinity),
    shard: parseShard(values.shard),
    resume: Boolean(values.resume),
    failed: Boolean(values.failed),
    report: Boolean(values.report),
    list: Boolean(values.list),
    jobs: count('jobs', os.availableParallelism()),
    timeoutMs: count('timeout', 120) * 1000,
    timeLimitMs: count('time-limit', Infinity) * 1000,
    provider: path.resolve(values.provider ?? path.join(ROOT, 'bindings/node')),
    // The suite asks for every feature that an adapter lists, and expects only standard behaviour.
    flags: [...(values.provider ? [] : ['features=standard']), ...(values.flag ?? [])],
    results: values.results ?? path.join(ROOT, 'build/cts/results.jsonl'),
    cache: values.cache ?? path.join(ROOT, 'build/cts/cache'),
    expectations: values.expectations ?? ownExpectations,
    depth: count('depth', 3),
    messages: count('messages', 15),
    verbose: Boolean(values.verbose),
  };
}

/** @typedef {NonNullable<ReturnType<typeof parseOptions>>} Options */

module.exports = { RunnerError, USAGE, parseOptions };

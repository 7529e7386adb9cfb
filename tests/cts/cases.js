// Finds the cases that a run is about. Listing a file means loading it, which takes a while for the
// whole suite, so workers do it side by side and each file's list is kept in a cache.
'use strict';

const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');

const { RunnerError } = require('./options');
const { Query } = require('./queries');

/**
 * @typedef {import('./options').Options} Options
 * @typedef {{ test: string, params: string[] }[]} Listing The cases of a file.
 * @typedef {object} Case
 * @property {string} name
 * @property {string} file As in `suite:a,b:`.
 * @property {string} test
 * @property {number} index Its place among the test's cases.
 */

const SUFFIX = '.spec.js';

/** @type {(dir: string, file: string) => string} */
const pathOf = (dir, file) => path.join(dir, ...file.split(/[:,]/)) + SUFFIX;

/** @type {(folder: string, prefix: string) => string[]} */
function filesIn(folder, prefix) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.isDirectory())
      return filesIn(path.join(folder, entry.name), `${prefix}${entry.name},`);
    return entry.name.endsWith(SUFFIX) ? [`${prefix}${path.basename(entry.name, SUFFIX)}:`] : [];
  });
}

/** @type {(options: Options, file: string) => string} */
function cachePath({ dir, cache }, file) {
  const source = pathOf(dir, file);
  const { size, mtimeMs } = fs.statSync(source);
  const key = createHash('sha1').update(`${source} ${size} ${mtimeMs}`).digest('hex');
  return path.join(cache, `${key}.json`);
}

/** @type {(options: Options, files: string[], pool: import('./pool').Pool) => Promise<void>} */
async function fillCache(options, files, pool) {
  fs.mkdirSync(options.cache, { recursive: true });
  const absent = files.filter((file) => !fs.existsSync(cachePath(options, file)));
  if (process.stderr.isTTY && absent.length > 0) console.error(`Listing ${absent.length} files...`);
  await pool.each(absent, async (worker, file) => {
    const reply = await worker.ask({ list: file });
    if (reply.fault) throw new RunnerError(`Cannot list ${file}*\n${reply.fault}`);
    const target = cachePath(options, file);
    fs.writeFileSync(`${target}.${process.pid}`, JSON.stringify(reply.listing));
    fs.renameSync(`${target}.${process.pid}`, target);
  });
}

/**
 * FNV-1a, with a last mix for the sake of names that differ only at their end.
 * @param {string} name
 */
function hash(name) {
  let bits = 0x811c9dc5;
  for (let i = 0; i < name.length; i++) bits = Math.imul(bits ^ name.charCodeAt(i), 0x01000193);
  bits = Math.imul(bits ^ (bits >>> 15), 0x2c1b3c6d);
  return (bits ^ (bits >>> 13)) >>> 0;
}

/**
 * The `count` cases with the lowest hashes, in order: a sample includes every smaller one.
 * @type {(cases: Case[], count: number) => Case[]}
 */
function sample(cases, count) {
  if (cases.length <= count) return cases;
  const hashes = Uint32Array.from(cases, ({ name }) => hash(name));
  const highest = hashes.slice().sort()[count - 1];
  return cases.filter((_, i) => hashes[i] <= highest).slice(0, count);
}

/** @type {(options: Options, pool: import('./pool').Pool) => Promise<Case[]>} */
async function selectCases(options, pool) {
  const queries = options.queries.map((text) => new Query(text));
  const excluded = options.excluded.map((text) => new Query(text));
  const files = [...new Set(queries.map(({ suite }) => suite))]
    .filter((suite) => fs.existsSync(path.join(options.dir, suite)))
    .flatMap((suite) => filesIn(path.join(options.dir, suite), `${suite}:`))
    .filter((file) => queries.some((query) => query.reaches(file)))
    .sort();
  await fillCache(options, files, pool);
  if (pool.stopped) throw new RunnerError('Stopped while listing the cases.');

  const unmatched = new Set(queries);
  const cases = files.flatMap((file) => {
    /** @type {Listing} */
    const listing = JSON.parse(fs.readFileSync(cachePath(options, file), 'utf8'));
    return listing.flatMap(({ test, params }) => {
      const all = params.map((text, index) => ({
        name: `${file}${test}:${text}`,
        file,
        test,
        index,
      }));
      for (const query of unmatched) {
        if (all.some(({ name }) => query.matches(name))) unmatched.delete(query);
      }
      const wanted = all.filter(
        ({ name }) =>
          queries.some((q) => q.matches(name)) && !excluded.some((q) => q.matches(name)),
      );
      return sample(wanted, options.perTest);
    });
  });
  for (const { text } of unmatched) throw new RunnerError(`No case matches '${text}'.`);
  const { index, count } = options.shard;
  return sample(cases, options.sample).filter((_, i) => i % count === index);
}

module.exports = { pathOf, selectCases };

// A worker process: lists the suite's files and runs its cases, one request at a time.
// This is the only file that knows the suite's own modules.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');

const { pathOf } = require('./cases');
const { cannotRun, providePage } = require('./page');

/** @typedef {{ list?: string, connect?: true, run?: import('./cases').Case }} Request */

/** A process that has grown past this is replaced, so that many can run side by side. */
const MOST_RESIDENT_BYTES = 1.5 * 2 ** 30;
const LONGEST_MESSAGE = 1000;

const { dir, provider, flags, verbose } = JSON.parse(process.argv[2]);
const suite = (/** @type {string} */ name) => require(path.join(dir, 'common', name));

const { TestCaseRecorder } = suite('internal/logging/test_case_recorder');
const { TestQuerySingleCase } = suite('internal/query/query');

// The suite makes several errors in every subcase, and most of their cost is their stacks.
if (!verbose) Error.stackTraceLimit = 0;
// The suite's own timeouts misfire on a busy machine; the runner has one for the whole case.
suite('framework/test_config').globalTestConfig.noRaceWithRejectOnTimeout = true;
suite('framework/resources').setBaseResourcePath(path.join(dir, 'resources'));
suite('framework/data_cache').dataCache.setStore({
  load: (/** @type {string} */ name) =>
    fs.promises.readFile(path.join(dir, 'resources/cache', name)),
});

/** @type {(file: string) => any[]} */
const testsOf = (file) => [...require(pathOf(dir, file)).g.iterate()];

/** @type {(file: string, testCase: any) => any} */
function queryOf(file, { id }) {
  const [suiteName, filePath] = file.split(':');
  return new TestQuerySingleCase(suiteName, filePath.split(','), id.test, id.params);
}

/** @param {string} file */
function list(file) {
  const listing = testsOf(file).map((each) => {
    const test = each.testPath.join(',');
    const names = Array.from(each.iterate(null), (testCase) => `${queryOf(file, testCase)}`);
    return { test, params: names.map((name) => name.split(':').slice(3).join(':')) };
  });
  return { listing };
}

/** Counts the members of the provider's interfaces. */
let countMembers = () => 0;
let usualMembers = 0;

/** Loads the provider, and names its driver. */
async function connect() {
  const loaded = await import(pathToFileURL(require.resolve(provider)).href);
  const { create, globals } = loaded.create ? loaded : loaded.default;
  Object.assign(globalThis, globals);
  providePage(provider);
  const prototypes = Object.values(globals).flatMap((each) => each.prototype ?? []);
  countMembers = () => prototypes.reduce((sum, each) => sum + Reflect.ownKeys(each).length, 0);
  usualMembers = countMembers();
  /** @type {GPU} */
  const gpu = create(flags);
  suite('util/navigator_gpu').setGPUProvider(() => gpu);
  const adapter = await gpu.requestAdapter();
  if (!adapter) throw new Error('The provider has no adapter.');
  const { vendor, architecture, device, description } = adapter.info;
  return { driver: [vendor, architecture, device, description].filter(Boolean).join(' ') };
}

let current = { key: '', cases: /** @type {any[]} */ ([]) };

/** @param {import('./cases').Case} wanted */
function find({ name, file, test, index }) {
  if (current.key !== file + test) {
    const found = testsOf(file).find(({ testPath }) => testPath.join(',') === test);
    current = { key: file + test, cases: [...(found?.iterate(null) ?? [])] };
  }
  const testCase = current.cases[index];
  const query = testCase && queryOf(file, testCase);
  if (`${query}` !== name) throw new Error('The suite has changed: remove the cache folder.');
  return { testCase, query };
}

/** Errors that nothing caught, which count against the case that is running. @type {string[]} */
const strays = [];

/** What went wrong first, or with --verbose everything that did. @type {(logs: any[]) => string} */
function explain(logs) {
  const faults = logs.filter(({ name }) => !/(INFO|DEBUG|SKIP)$/.test(name));
  if (verbose) return [...faults.map((log) => log.toJSON()), ...strays].join('\n');
  const first = faults.find(({ name }) => !name.endsWith('WARN')) ?? faults[0];
  return (first ? `${first.name}: ${first.message}` : `${strays[0]}`).slice(0, LONGEST_MESSAGE);
}

/** @param {import('./cases').Case} wanted */
async function run(wanted) {
  if (cannotRun(wanted.name)) return { status: 'skip' };
  const { testCase, query } = find(wanted);
  const result = { status: 'running', timems: -1, logs: [] };
  await testCase.run(new TestCaseRecorder(result, false), query, []);

  const fine = ['pass', 'skip'].includes(result.status) && strays.length === 0;
  const message = fine ? undefined : explain(result.logs);
  strays.length = 0;
  return { status: fine ? result.status : 'fail', message, retire: isSpent(message) };
}

/** Whether the next case needs a new process. @param {string | undefined} message */
function isSpent(message) {
  return (
    // The suite never tries again once it has failed to get a device.
    message?.includes('not retrying') ||
    // A test of shims has left a copy of an inherited method behind, hiding later changes to it.
    countMembers() !== usualMembers ||
    process.memoryUsage.rss() > MOST_RESIDENT_BYTES
  );
}

/** @type {(error: unknown) => string} */
const describe = (error) => (verbose && Object(error).stack) || String(error);

/** @param {object} reply */
function answer(reply) {
  process.channel?.ref();
  process.send?.(reply);
}

process.on('message', async (/** @type {Request} */ request) => {
  process.channel?.unref(); // So that a case that waits for nothing is seen at once, below.
  try {
    if (request.list) answer(list(request.list));
    else answer(await (request.run ? run(request.run) : connect()));
  } catch (error) {
    answer({ status: 'fail', fault: describe(error), retire: true });
  }
});
process.on('beforeExit', () => {
  answer({
    status: 'hang',
    fault: 'hang: waits for a promise that nothing will settle',
    retire: true,
  });
});
process.on('disconnect', () => process.exit());
// A test may attach its handler to a rejected promise later, as browsers allow.
process.on('unhandledRejection', () => {});
process.on('uncaughtException', (error) => strays.push(`UNCAUGHT: ${describe(error)}`));
// Ctrl-C reaches the whole process group. It is for the runner to act on.
process.on('SIGINT', () => {});

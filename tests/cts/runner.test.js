// The runner, on a made-up suite and provider: just enough of each for cases to go wrong on demand.
'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { after, test } = require('node:test');

const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'skua-cts-'));
after(() => fs.rmSync(dir, { recursive: true }));

const GROUP = JSON.stringify(path.join(dir, 'common/internal/test_group'));
const spec = (tests) => `exports.g = require(${GROUP}).group(${tests})`;
const FILES = {
  'common/internal/test_group.js': `exports.group = (tests) => ({
    iterate: () => Object.entries(tests).map(([name, [count, body]]) => ({
      testPath: [name],
      iterate: () => Array.from({ length: count }, (_, n) => ({
        id: { test: [name], params: { n } },
        async run({ result }) {
          result.status = (await body(n)) ?? 'pass';
          result.logs = [{ name: 'EXPECTATION FAILED', message: 'got ' + n }];
        },
      })),
    })),
  })`,
  'common/internal/logging/test_case_recorder.js':
    'exports.TestCaseRecorder = class { constructor(result) { this.result = result } }',
  'common/internal/query/query.js': `exports.TestQuerySingleCase = class {
    constructor(suite, file, test, { n }) {
      this.toString = () => [suite, file, test, 'n=' + n].join(':');
    }
  }`,
  'common/framework/test_config.js': 'exports.globalTestConfig = {}',
  'common/framework/resources.js': 'exports.setBaseResourcePath = () => {}',
  'common/framework/data_cache.js': 'exports.dataCache = { setStore() {} }',
  'common/util/navigator_gpu.js': 'exports.setGPUProvider = () => {}',
  'provider.js': `exports.globals = {};
    exports.create = ([vendor = 'Made Up']) =>
      ({ requestAdapter: async () => vendor === 'none' ? null : { info: { vendor } } })`,
  'webgpu/good.spec.js': spec(`{ many: [40, () => {}], skips: [2, () => 'skip'] }`),
  'webgpu/goodness.spec.js': spec(
    `{ odd: [4, (n) => n % 2 && !process.env.FIXED ? 'fail' : 'pass'] }`,
  ),
  'webgpu/bad/ends.spec.js': spec(`{
    crash: [1, () => { console.error('last words'); process.kill(process.pid, 'SIGKILL') }],
    idle: [1, () => new Promise(() => {})],
    spin: [1, () => { for (;;); }],
    fine: [1, () => {}],
  }`),
};
for (const [name, text] of Object.entries(FILES)) {
  fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
  fs.writeFileSync(path.join(dir, name), text);
}

const RESULTS = path.join(dir, 'results.jsonl');

function run(args, env = {}) {
  const fixed = ['--dir', dir, '--provider', `${dir}/provider.js`, '--results', RESULTS];
  const command = [path.join(__dirname, 'run.js'), ...fixed, '--cache', `${dir}/cache`, '-j2'];
  const options = { encoding: 'utf8', env: { ...process.env, ...env } };
  const { status, stdout, stderr } = spawnSync(process.execPath, [...command, ...args], options);
  // pass, fail, crash, hang, known, skip
  const total = /^total +(.*) \S+$/m.exec(stdout)?.[1].trim().split(/ +/).map(Number);
  return { status, total, output: stdout + stderr };
}

const list = (...args) =>
  run(['--list', ...args])
    .output.trim()
    .split('\n');
const recorded = () => fs.readFileSync(RESULTS, 'utf8').match(/"case"/g).length;

test('queries select whole names, files and folders', () => {
  assert.equal(list('webgpu:good,*').length, 42);
  assert.deepEqual(list('webgpu:good:many:n=1;*'), ['webgpu:good:many:n=1']);
  assert.deepEqual(list('webgpu:*:n=3', '--exclude', 'webgpu:good:*'), ['webgpu:goodness:odd:n=3']);
  assert.match(run(['webgpu:good:*', 'webgpu:goo,*']).output, /No case matches 'webgpu:goo,\*'/);
});

test('samples nest, and shards partition', () => {
  const [small, large] = ['5', '20'].map((count) => list('--sample', count));
  assert.deepEqual([small.length, large.length], [5, 20]);
  assert.ok(small.every((name) => large.includes(name)));
  assert.equal(list('--per-test', '1').length, 7);
  assert.deepEqual(['1/2', '2/2'].flatMap((shard) => list('--shard', shard)).sort(), list().sort());
});

test('a crash or a hang costs one case', () => {
  const { status, total, output } = run(['--timeout', '3']);
  assert.deepEqual([status, total], [1, [43, 2, 1, 2, 0, 2]]);
  assert.match(output, /2 {2}EXPECTATION FAILED: got N/);
  // Windows has no signals, and gives a process that was killed the status 1.
  const end = process.platform === 'win32' ? 'exit N' : 'SIGKILL';
  assert.match(output, new RegExp(`${end} / last words`));
  assert.match(output, /nothing will settle/);
});

test('a run resumes after a torn line, and reruns only failures', () => {
  run(['webgpu:goodness:*']);
  fs.appendFileSync(RESULTS, '{"cas');
  const queries = ['webgpu:good:*', 'webgpu:goodness:*'];
  assert.deepEqual(run(['--resume', ...queries]).total, [42, 2, 0, 0, 0, 2]);
  assert.equal(recorded(), 46);
  assert.equal(run(['--failed', ...queries], { FIXED: '1' }).status, 0);
  assert.equal(recorded(), 48);
  assert.deepEqual(run(['--report']).total, [44, 0, 0, 0, 0, 2]);
  assert.match(run(['--resume', '--flag', 'Other']).output, /is from 'Made Up', not 'Other'/);
});

test('the time limit stops a run, and charges no case', () => {
  list(); // Fills the cache.
  const { status, output } = run(['--time-limit', '3', 'webgpu:bad,ends:spin:*']);
  assert.equal(status, 3);
  assert.match(output, /Stopped with 1 of 1 cases left/);
});

test('expectations hold for their driver, and a pass is a surprise', () => {
  const file = path.join(dir, 'expectations.txt');
  fs.writeFileSync(
    file,
    [1, 3].map((n) => `webgpu:goodness:odd:n=${n} | made up | Odd.\n`).join(''),
  );
  const args = ['--expectations', file, 'webgpu:goodness:*'];
  assert.deepEqual(run(args).total, [2, 0, 0, 0, 2, 0]);
  assert.equal(run(args).status, 0);
  assert.equal(run([...args, '--flag', 'Other']).status, 1);
  const fixed = run(args, { FIXED: '1' });
  assert.equal(fixed.status, 1);
  assert.match(fixed.output, /2 passed but were expected to fail:\n.*expectations.txt:1: /);
});

test('a provider without an adapter stops the run', () => {
  const { status, output } = run(['--flag', 'none']);
  assert.equal(status, 2);
  assert.match(output, /has no adapter/);
});

test("the project's expectations are well formed", () => {
  const { readExpectations } = require('./expectations');
  assert.ok(readExpectations(path.join(__dirname, 'expectations.txt')).length > 0);
});

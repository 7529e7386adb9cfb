// Worker. Bun and Deno have their own, which only the first test is for.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');
const vm = require('node:vm');

const { ImageData, OffscreenCanvas, Worker, createImageBitmap } = require('../web');
const { RED, colorsOf } = require('./pictures');
const { runProgram } = require('./support');

const testOurs = Worker === globalThis.Worker ? test.skip : test;
const next = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve));
const urlOf = (script) => URL.createObjectURL(new Blob([script], { type: 'text/javascript' }));

function start(t, url, options) {
  const worker = new Worker(url, options);
  t.after(() => worker.terminate());
  return worker;
}

async function ask(worker, ...args) {
  worker.postMessage(...args);
  const event = await Promise.race([next(worker, 'message'), next(worker, 'error')]);
  assert.equal(event.type, 'message', event.message);
  return event.data;
}

test('a worker answers, and has no window', async (t) => {
  const script = 'self.onmessage = ({ data }) => postMessage([data[0] * 2, typeof window]);';
  const worker = start(t, urlOf(script), { type: 'module' });
  const bytes = Uint8Array.of(21);
  const answer = await ask(worker, bytes, [bytes.buffer]);
  assert.deepEqual([...answer, bytes.length], [42, 'undefined', 0]);
});

testOurs('a classic worker finds the files beside its script', async (t) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'skua-worker-'));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries({
    'main.js': `importScripts('more.js');
      onmessage = async () => postMessage([more, await (await fetch('data.txt')).text(), location.href]);`,
    'more.js': 'var more = 1;',
    'data.txt': 'two',
  })) {
    fs.writeFileSync(path.join(folder, name), text);
  }
  const [more, data, location] = await ask(start(t, path.join(folder, 'main.js')), 0);
  assert.deepEqual([more, data, path.basename(location)], [1, 'two', 'main.js']);
});

const skip = !vm.constants && 'Node.js is older than 20.12';
testOurs('a classic worker can import a module', { skip }, async (t) => {
  const module = 'data:text/javascript,export default 5';
  const script = `onmessage = async ({ data }) => postMessage((await import(data)).default);`;
  assert.equal(await ask(start(t, urlOf(script)), module), 5);
});

testOurs('a listener sees the worker as this and as the target, and can be removed', async (t) => {
  const script = `const removed = () => postMessage('removed');
    addEventListener('message', removed);
    removeEventListener('message', removed);
    addEventListener('message', function ({ target, currentTarget }) {
      this.postMessage([target === self, currentTarget === self]);
    });`;
  assert.deepEqual(await ask(start(t, urlOf(script)), 0, null), [true, true]);
});

testOurs('a worker reports an exception, and goes on', async (t) => {
  const worker = start(t, urlOf('onmessage = ({ data }) => postMessage(BigInt(data));'));
  worker.onerror = (event) => event.preventDefault();
  worker.postMessage('bad');
  assert.match((await next(worker, 'error')).message, /SyntaxError: .*bad/);
  assert.equal(await ask(worker, '7'), 7n);
});

testOurs('a worker reports each of several equal exceptions', async (t) => {
  const script = `for (let i = 0; i < 3; ++i) setImmediate(() => { throw 'bad'; });
    setImmediate(() => { throw 'last'; });`;
  const worker = start(t, urlOf(script));
  const errors = [];
  await new Promise((resolve) => {
    worker.onerror = (event) => {
      event.preventDefault();
      errors.push(event.error);
      if (event.error === 'last') resolve();
    };
  });
  assert.deepEqual(errors, ['bad', 'bad', 'bad', 'last']);
});

testOurs('a module may await its first message, and gets the ports in it', async (t) => {
  const script = `const { data, ports } = await new Promise((go) => addEventListener('message', go));
    postMessage([ports.length, data.port === ports[0]]);`;
  const worker = start(t, urlOf(script), { type: 'module' });
  const port = new MessageChannel().port2;
  assert.deepEqual(await ask(worker, { port }, { transfer: [port] }), [1, true]);
});

testOurs('images travel both ways, and a canvas is refused', async (t) => {
  const worker = start(t, urlOf('onmessage = ({ data }) => postMessage(data);'));
  const data = new ImageData(Uint8ClampedArray.from(RED), 1);
  const bitmap = await createImageBitmap(data);
  const sent = { list: [bitmap, bitmap], data };
  const got = await ask(worker, Object.assign(sent, { sent }), [bitmap]);
  assert.deepEqual([...colorsOf(got.list[0]), [...got.data.data]], [RED, RED]);
  assert.ok(got.data instanceof ImageData && got.list[0] === got.list[1] && got.sent === got);
  assert.equal(bitmap.width, 0);

  const canvas = new OffscreenCanvas(1, 1);
  assert.throws(
    () => worker.postMessage({ canvas }, [canvas]),
    /an OffscreenCanvas cannot be sent/,
  );
});

testOurs('an image travels inside a map, a set and an instance of a class', async (t) => {
  const worker = start(t, urlOf('onmessage = ({ data }) => postMessage(data);'));
  const bitmap = await createImageBitmap(new ImageData(Uint8ClampedArray.from(RED), 1));
  class Job {
    map = new Map([[bitmap, new Set([bitmap])]]);
    date = new Date(7);
  }
  const { map, date } = await ask(worker, new Job(), [bitmap]);
  const [[key, [member]]] = map;
  assert.deepEqual([colorsOf(key), key === member, date], [[RED], true, new Date(7)]);
});

testOurs('a worker that closes lets the program end', () => {
  const program = () => {
    const { Worker } = require(process.env.WEB);
    const script = 'setInterval(() => {}, 10); close(); postMessage("last");';
    new Worker(URL.createObjectURL(new Blob([script]))).onmessage = ({ data }) => console.log(data);
  };
  assert.equal(runProgram(program, { WEB: require.resolve('../web') }).stdout, 'last');
});

// What skua-webgpu/register puts on the global object, and how a page loads things.
/* global FileReader, GPUBufferUsage, Image, OffscreenCanvas, XMLHttpRequest */
/* global createImageBitmap, document, self, window */
'use strict';

const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');
const { pathToFileURL } = require('node:url');

const runtime = { fetch, Request };
const { BLUE, GREEN, QUARTERS_JPEG, RED, WHITE, ...pictures } = require('./pictures');
const { isUnderWine, runProgram } = require('./support');

const { clear, colorsOf, quartersPng } = pictures;
const testWithServer = isUnderWine ? test.skip : test;

require('../web/register');

const isNode = !process.versions.bun && !process.versions.deno;
const QUARTERS = [RED, GREEN, BLUE, WHITE];
const next = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve));

/** Works in a new folder that has these files, until the test ends. */
function enterFolder(t, files) {
  const [before, folder] = [process.cwd(), fs.mkdtempSync(path.join(os.tmpdir(), 'skua-page-'))];
  for (const [name, bytes] of Object.entries(files))
    fs.writeFileSync(path.join(folder, name), bytes);
  process.chdir(folder);
  t.after(() => {
    process.chdir(before);
    fs.rmSync(folder, { recursive: true });
  });
}

/** Starts a server on this machine, and gives its URL. */
async function serve(t, listener) {
  const server = http.createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/** The warnings that are printed until the test ends. */
function warningsOf(t) {
  const [warnings, { warn }] = [[], console];
  console.warn = (text) => warnings.push(text);
  t.after(() => void (console.warn = warn));
  return warnings;
}

test('without register no global changes, even when a JPEG is decoded', () => {
  const program = async () => {
    const snapshot = () =>
      new Map(
        Object.getOwnPropertyNames(globalThis).map((name) => [
          name,
          Object.getOwnPropertyDescriptor(globalThis, name).value,
        ]),
      );
    await new Promise(setImmediate); // Node takes back the globals that it gave to this script.
    const before = snapshot();
    const file = new Blob([Buffer.from(process.env.JPEG, 'base64')]);
    const { width } = await require(process.env.WEB).createImageBitmap(file);
    // A global that the runtime makes on first use has no value before that.
    const changed = [...snapshot()].filter(
      ([name, value]) => !before.has(name) || !Object.is(before.get(name) ?? value, value),
    );
    console.log(JSON.stringify([width, ...changed.map(([name]) => name)]));
  };
  const variables = { WEB: require.resolve('../web'), JPEG: QUARTERS_JPEG.toString('base64') };
  assert.equal(runProgram(program, variables).stdout, '[16]');
});

test('with register a page can draw', async () => {
  assert.ok(window === globalThis && self === globalThis && GPUBufferUsage.VERTEX === 32);

  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const context = new OffscreenCanvas(1, 1).getContext('webgpu');
  context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
  clear(device, context.getCurrentTexture(), [1, 0, 0, 1]);
  assert.deepEqual(colorsOf(context.canvas), [RED]);
  device.destroy();
});

test('register keeps what is there, and a waiting frame keeps the program running', () => {
  const program = () => {
    const navigator = (globalThis.navigator ??= {});
    globalThis.document = 'mine';
    require(process.env.REGISTER);
    const facts = [document, navigator === globalThis.navigator, 'gpu' in navigator];
    globalThis.requestAnimationFrame(() => console.log(facts.join()));
  };
  const { stdout } = runProgram(program, { REGISTER: require.resolve('../web/register') });
  assert.equal(stdout, 'mine,true,true');
});

test(
  'the event loop is held while WebAssembly loads, and no longer',
  { skip: !isNode },
  async () => {
    const timers = () =>
      process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length;
    const before = timers();
    const loading = WebAssembly.instantiate(Buffer.from('\0asm\x01\0\0\0'));
    assert.equal(timers(), before + 1);
    assert.ok((await loading).instance instanceof WebAssembly.Instance);
    await assert.rejects(WebAssembly.compile(Buffer.from('text')), WebAssembly.CompileError);
    assert.equal(timers(), before);
  },
);

test('files, data and blobs load by fetch, Image and XMLHttpRequest', async (t) => {
  const file = quartersPng();
  enterFolder(t, { 'a b.png': file });
  const origin = await serve(t, (_, response) => response.end(file));
  for (const url of [
    'a b.png',
    './a%20b.png?version=2',
    path.resolve('a b.png'),
    pathToFileURL('a b.png').href,
    `data:image/png;base64,${file.toString('base64')}`,
    URL.createObjectURL(new Blob([file])),
    ...(isUnderWine ? [] : [`${origin}/a.png`]),
  ]) {
    const response = await fetch(new Request(url));
    assert.deepEqual(colorsOf(await createImageBitmap(await response.blob())), QUARTERS);

    const image = Object.assign(new Image(), { src: url });
    await new Promise((resolve) => (image.onload = resolve));
    assert.deepEqual(colorsOf(image), QUARTERS);

    const request = Object.assign(new XMLHttpRequest(), { responseType: 'arraybuffer' });
    request.open('GET', url);
    request.send();
    const { loaded } = await next(request, 'load');
    assert.deepEqual([request.status, request.readyState, loaded], [200, 4, file.length]);
    assert.deepEqual(Buffer.from(request.response), file);
  }
  assert.equal((await fetch('a b.png')).headers.get('content-type'), 'image/png');
});

test("a blob's URL may be revoked once its image or request has it", async () => {
  const url = URL.createObjectURL(new Blob([quartersPng()]));
  const image = Object.assign(new Image(), { src: url });
  const request = Object.assign(new XMLHttpRequest(), { responseType: 'arraybuffer' });
  request.open('GET', url);
  URL.revokeObjectURL(url);
  request.send();
  await Promise.all([image.decode(), next(request, 'load')]);
  assert.deepEqual(colorsOf(image), QUARTERS);
  assert.deepEqual(Buffer.from(request.response), quartersPng());
});

test('elements keep their order and their classes', () => {
  const [parent, a, b, c] = ['div', 'a', 'b', 'i'].map((tag) => document.createElement(tag));
  parent.append(a);
  parent.prepend(b);
  parent.insertBefore(c, a);
  assert.deepEqual(
    parent.children.map(({ tagName }) => tagName),
    ['B', 'I', 'A'],
  );
  assert.equal(parent.firstChild, b);
  assert.throws(() => a.insertBefore(b, c), { name: 'NotFoundError' });

  a.className = 'one two';
  a.classList.add('three', 'one');
  assert.deepEqual([a.classList.toggle('two'), a.className], [false, 'one three']);
});

testWithServer("other requests are still the runtime's", async (t) => {
  const origin = await serve(t, (request, response) => request.pipe(response));
  const request = new runtime.Request(origin, { method: 'POST', body: 'echo' });
  assert.ok(request instanceof Request && new Request(origin) instanceof runtime.Request);
  assert.equal(await (await fetch(request)).text(), 'echo');
});

testWithServer('what fails to load is reported', async (t) => {
  enterFolder(t, { 'a.gif': 'GIF89a' });
  const warnings = warningsOf(t);
  await assert.rejects(fetch('absent.png'), /cannot read .*absent\.png: .*(ENOENT|No such)/);
  await assert.rejects(fetch('a.gif', { method: 'PUT' }), /cannot PUT/);

  const image = Object.assign(new Image(), { src: 'a.gif' });
  await next(image, 'error');
  await assert.rejects(createImageBitmap(image), /is GIF/);
  image.src = await serve(t, (_, response) => response.writeHead(404).end());
  await assert.rejects(image.decode(), { name: 'EncodingError', message: /answered 404/ });

  const request = new XMLHttpRequest();
  request.open('GET', 'absent.bin');
  request.send();
  await next(request, 'error');
  assert.equal(warnings.length, 2);
  assert.match(warnings.join('\n'), /a\.gif: the image is GIF.*\n.*absent\.bin/);
  assert.throws(() => document.createElement('video'), { name: 'NotSupportedError' });
});

testWithServer('an XMLHttpRequest can time out, or be aborted', async (t) => {
  const origin = await serve(t, () => {});
  for (const ending of ['timeout', 'abort']) {
    const request = Object.assign(new XMLHttpRequest(), { timeout: 20, onload: assert.fail });
    const ended = next(request, ending);
    request.open('GET', origin);
    request.send();
    if (ending === 'abort') request.abort();
    await ended;
    assert.equal(request.status, 0);
  }
});

testWithServer('an image that only decorates the page is not fetched', async (t) => {
  const asked = [];
  const origin = await serve(t, (request, response) => {
    asked.push(request.url);
    response.end(quartersPng());
  });
  const [logo, other] = ['logo', 'other'].map((id) =>
    Object.assign(new Image(), { id, src: `${origin}/${id}` }),
  );
  document.body.appendChild(document.createElement('div')).append(logo);
  await other.decode();
  assert.deepEqual(asked, ['/other']);
  await document.querySelector('img#logo').decode();
  assert.deepEqual(colorsOf(logo), QUARTERS);
});

test('a FileReader reads a blob', async () => {
  const reader = new FileReader();
  reader.readAsDataURL(new Blob(['hi'], { type: 'image/png' }));
  await next(reader, 'loadend');
  assert.equal(reader.result, 'data:image/png;base64,aGk=');
});

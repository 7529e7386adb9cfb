// skua-webgpu/register: makes the global object look like a page's.
// What the runtime or another package has put there stays, except where `replace` is called.
'use strict';

const os = require('node:os');
const { clearInterval, setInterval } = require('node:timers');

const { create, globals } = require('..');
const web = require('.');
const { WINDOW_SIZE } = require('./elements');
const { baseUrl } = require('./fetch');
const globalEvents = require('./global_events');

/** @type {(target: object, values: object) => void} */
function replace(target, values) {
  for (const [name, value] of Object.entries(values)) {
    Object.defineProperty(target, name, { value, writable: true, configurable: true });
  }
}

/** @type {(target: object, values: object) => void} */
function supply(target, values) {
  const absent = Object.entries(values).filter(([name]) => Reflect.get(target, name) === undefined);
  replace(target, Object.fromEntries(absent));
}

const { Request, fetch, ...page } = web;
Reflect.deleteProperty(page, 'animationFrames'); // No page has it.
const { ImageBitmap, ImageBitmapRenderingContext, OffscreenCanvas, createImageBitmap } = page;
const { cancelAnimationFrame, requestAnimationFrame } = page;

// Another implementation's objects, such as Deno's, cannot be given to a device of this one.
replace(globalThis, {
  ...globals,
  ImageBitmap,
  ImageBitmapRenderingContext,
  OffscreenCanvas,
  cancelAnimationFrame,
  createImageBitmap,
  requestAnimationFrame,
});
// These pass on to the runtime's own whatever is not a local file.
replace(globalThis, { Request, fetch });

// When its event loop has nothing to wait for, Node stops until the engine's background work is done.
// That can be minutes of optimising a large module, so the loop is held while one is being loaded.
for (const name of ['compile', 'compileStreaming', 'instantiate', 'instantiateStreaming']) {
  const original = Reflect.get(WebAssembly, name);
  if (original === undefined) continue;
  const holding = new Proxy(original, {
    apply(target, receiver, args) {
      const timer = setInterval(() => {}, 2 ** 30);
      return target.apply(receiver, args).finally(() => clearInterval(timer));
    },
  });
  replace(WebAssembly, { [name]: holding });
}

supply(globalThis, {
  ...page,
  ...globalEvents,
  ...WINDOW_SIZE,
  devicePixelRatio: 1,
  getComputedStyle: (/** @type {HTMLElement} */ element) => element.style,
  // A URL calls its origin 'null', which libraries cannot use as a base.
  location: Object.defineProperty(baseUrl(), 'origin', { value: 'file://' }),
  navigator: {},
  scrollX: 0,
  scrollY: 0,
  self: globalThis,
  window: globalThis,
});

supply(navigator, {
  hardwareConcurrency: os.availableParallelism(),
  platform: process.platform,
  userAgent: `Node.js/${parseInt(process.versions.node)}`,
});
replace(navigator, { gpu: create([]) });

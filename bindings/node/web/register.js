// skua-webgpu/register: makes the global object look like a page's.
// What the runtime or another package has put there stays, except where `replace` is called.
'use strict';

const os = require('node:os');

const { create, globals } = require('..');
const web = require('.');
const { WINDOW_SIZE } = require('./elements');
const { baseUrl } = require('./fetch');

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

const events = new EventTarget();
supply(globalThis, {
  ...page,
  ...WINDOW_SIZE,
  addEventListener: events.addEventListener.bind(events),
  devicePixelRatio: 1,
  dispatchEvent: events.dispatchEvent.bind(events),
  getComputedStyle: (/** @type {HTMLElement} */ element) => element.style,
  // A URL calls its origin 'null', which libraries cannot use as a base.
  location: Object.defineProperty(baseUrl(), 'origin', { value: 'file://' }),
  navigator: {},
  removeEventListener: events.removeEventListener.bind(events),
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

// The image element, which loads a PNG or a JPEG from a URL.
// One that has been put into another element is not loaded until the program shows an interest in
// it. Nobody can see the page, and libraries decorate it with logos from their own servers.
'use strict';

const { decode } = require('./codecs');
const { HTMLElement } = require('./elements');
const { abbreviate, expectOk, fetcherOf, reasonOf, resolve } = require('./fetch');
const { defineHandlers, expose, invalidState } = require('./idl');
const { readers, unmanagedPixels } = require('./sources');

/** @param {Promise<Response>} response */
async function load(response) {
  const bytes = await expectOk(await response).arrayBuffer();
  const { stored, managed } = await decode(Buffer.from(bytes));
  return { stored, pixels: managed() };
}

/**
 * @typedef {object} ImageRequest One value of `src`, and what has come of it.
 * @property {string} url
 * @property {() => Promise<Response>} fetch
 * @property {Promise<void>} [ended]
 * @property {import('./pixels').Pixels} [pixels]
 * @property {string} [failure]
 * @property {boolean} [isAwaited] Whether decode() will report a failure.
 */

/** @type {(url: string) => ImageRequest} */
const requestFor = (url) => ({ url, fetch: fetcherOf(url) });

class HTMLImageElement extends HTMLElement {
  /** @type {ImageRequest} */
  #request = requestFor('');
  /** The size that the program has given. @type {{ width?: number, height?: number }} */
  #size = {};
  #isWanted = false;

  /** @param {number} [width] @param {number} [height] */
  constructor(width, height) {
    super('img');
    if (width !== undefined) this.width = width;
    if (height !== undefined) this.height = height;
    readers.set(this, (what) => {
      const { pixels, failure } = this.#want();
      if (failure) throw invalidState(`${what}: ${failure}`);
      return pixels;
    });
  }

  get src() {
    return this.#request.url;
  }

  set src(value) {
    unmanagedPixels.delete(this);
    this.#request = requestFor(value && resolve(value));
    queueMicrotask(() => {
      if (this.#isWanted || this.parentNode === null) this.#want();
    });
  }

  /** The request, which is now under way. */
  #want() {
    const request = this.#request;
    this.#isWanted = true;
    if (request.url) request.ended ??= this.#load(request);
    return request;
  }

  /** @param {Parameters<EventTarget['addEventListener']>} args */
  addEventListener(...args) {
    super.addEventListener(...args);
    this.#want();
  }

  /** @param {ImageRequest} request */
  async #load(request) {
    const loaded = await load(request.fetch()).catch((error) => {
      request.failure = `Cannot load the image ${abbreviate(request.url)}: ${reasonOf(error)}`;
    });
    if (request !== this.#request) return;
    if (loaded) {
      request.pixels = loaded.pixels;
      unmanagedPixels.set(this, loaded.stored);
      this.dispatchEvent(new Event('load'));
      return;
    }
    // Loaders often listen for this event only to drop it, and would then draw black.
    const event = Object.assign(new Event('error', { cancelable: true }), {
      message: request.failure,
    });
    if (this.dispatchEvent(event) && !request.isAwaited) console.warn(request.failure);
  }

  async decode() {
    const request = this.#want();
    request.isAwaited = true;
    await request.ended;
    if (request.pixels) return;
    const reason = request.url ? 'The image was given another src' : 'The image has no src';
    throw new DOMException(request.failure ?? reason, 'EncodingError');
  }

  /** @param {string} name @param {unknown} value */
  setAttribute(name, value) {
    super.setAttribute(name, value);
    if (['src', 'width', 'height'].includes(name)) Reflect.set(this, name, `${value}`);
  }

  /** @param {boolean} [deep] */
  cloneNode(deep) {
    return Object.assign(super.cloneNode(deep), this.#size, { src: this.src });
  }

  get currentSrc() {
    return this.src;
  }

  get complete() {
    const { url, pixels, failure } = this.#want();
    return Boolean(!url || pixels || failure);
  }

  get naturalWidth() {
    return this.#want().pixels?.width ?? 0;
  }

  get naturalHeight() {
    return this.#want().pixels?.height ?? 0;
  }

  get width() {
    return this.#size.width ?? this.naturalWidth;
  }

  set width(value) {
    this.#size.width = value >>> 0;
  }

  get height() {
    return this.#size.height ?? this.naturalHeight;
  }

  set height(value) {
    this.#size.height = value >>> 0;
  }
}

defineHandlers(HTMLImageElement, ['load', 'error']);
expose(HTMLImageElement);

module.exports = { HTMLImageElement };

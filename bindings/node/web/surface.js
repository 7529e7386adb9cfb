// What both kinds of canvas have: a size, and at most one context, which holds the picture.
'use strict';

const { createBitmapContext } = require('./bitmap_context');
const { encode } = require('./codecs');
const { createContext2d } = require('./context_2d');
const { createGpuContext } = require('./gpu_context');
const { invalidState } = require('./idl');
const { blank } = require('./pixels');
const { copyChecks, readers } = require('./sources');

/**
 * @typedef {object} Context
 * @property {object} object What getContext returns.
 * @property {() => import('./pixels').Pixels} read The picture, which later drawing may change.
 * @property {() => void} clear Starts a new picture, leaving what `read` gave as it is.
 * @property {() => void} reset Follows a change of the canvas's size.
 *
 * @typedef {(surface: Surface, options: unknown) => Context} ContextFactory
 */

const FACTORIES = new Map([
  ['webgpu', createGpuContext],
  ['2d', createContext2d],
  ['bitmaprenderer', createBitmapContext],
]);

class Surface {
  /** @type {Context | undefined} */
  context;
  #contextId = '';

  /** @param {object} canvas @param {number} width @param {number} height */
  constructor(canvas, width, height) {
    this.canvas = canvas;
    this.width = width;
    this.height = height;
    readers.set(canvas, (what) => this.#readAsSource(what));
    copyChecks.set(canvas, (what) => {
      if (this.context || this.isEmpty) return;
      throw new DOMException(`${what}: the canvas has no context`, 'OperationError');
    });
  }

  /** @param {'width' | 'height'} side @param {number} length */
  resize(side, length) {
    this[side] = length;
    this.context?.reset();
  }

  get isEmpty() {
    return this.width === 0 || this.height === 0;
  }

  /** Null is how a program learns that a kind is absent. @param {string} id @param {unknown} options */
  getContext(id, options) {
    if (this.context === undefined) {
      this.context = FACTORIES.get(id)?.(this, options);
      this.#contextId = id;
    }
    return (id === this.#contextId && this.context?.object) || null;
  }

  read() {
    return this.context?.read() ?? blank(this.width, this.height);
  }

  /** @param {string} what */
  #readAsSource(what) {
    if (this.isEmpty) throw invalidState(`${what}: the canvas is ${this.width} x ${this.height}`);
    return this.read();
  }

  /** @param {unknown} type @param {unknown} quality */
  toBlob(type, quality) {
    const file = encode(this.read(), type, quality);
    return new Blob([/** @type {BlobPart} */ (file.bytes)], { type: file.type });
  }

  /** @param {unknown} type @param {unknown} quality */
  toDataUrl(type, quality) {
    const file = encode(this.read(), type, quality);
    return `data:${file.type};base64,${file.bytes.toString('base64')}`;
  }
}

module.exports = { Surface };

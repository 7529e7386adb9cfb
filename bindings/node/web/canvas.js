// OffscreenCanvas and the canvas element.
'use strict';

const webidl = require('../lib/webidl');
const { HTMLElement, cssPixels } = require('./elements');
const { expose, invalidState, toChoice } = require('./idl');
const { bitmapOf } = require('./image_bitmap');
const { copyChecks, readers } = require('./sources');
const { Surface } = require('./surface');

const CONTEXT_IDS = ['2d', 'bitmaprenderer', 'webgl', 'webgl2', 'webgpu'];
const DEFAULT_SIZE = { width: 300, height: 150 };

/** @type {(canvas: OffscreenCanvas) => Surface} */
let surfaceOf;

class OffscreenCanvas extends EventTarget {
  #surface;

  /** @param {number} width @param {number} height */
  constructor(width, height) {
    super();
    webidl.requireArguments(arguments.length, 2, 'OffscreenCanvas');
    this.#surface = new Surface(
      this,
      webidl.toU32(width, 'OffscreenCanvas: width'),
      webidl.toU32(height, 'OffscreenCanvas: height'),
    );
  }

  get width() {
    return this.#surface.width;
  }

  set width(value) {
    this.#surface.resize('width', webidl.toU32(value, 'OffscreenCanvas.width'));
  }

  get height() {
    return this.#surface.height;
  }

  set height(value) {
    this.#surface.resize('height', webidl.toU32(value, 'OffscreenCanvas.height'));
  }

  /** @param {unknown} id @param {unknown} [options] */
  getContext(id, options) {
    const what = 'OffscreenCanvas.getContext: contextId';
    return this.#surface.getContext(toChoice(`${id}`, what, CONTEXT_IDS), options);
  }

  transferToImageBitmap() {
    const { context, isEmpty } = this.#surface;
    if (context === undefined || isEmpty) {
      const lack = context ? 'pixels' : 'context';
      throw invalidState(`OffscreenCanvas.transferToImageBitmap: the canvas has no ${lack}`);
    }
    const bitmap = bitmapOf(context.read());
    context.clear();
    return bitmap;
  }

  /** @param {unknown} [options] */
  async convertToBlob(options) {
    const what = 'OffscreenCanvas.convertToBlob';
    const { type, quality } = webidl.toDictionary(options, `${what}: options`);
    if (!this.#surface.isEmpty) return this.#surface.toBlob(type, quality);
    throw new DOMException(`${what}: the canvas has no pixels`, 'IndexSizeError');
  }

  static {
    surfaceOf = (canvas) => canvas.#surface;
  }
}

class HTMLCanvasElement extends HTMLElement {
  /** After transferControlToOffscreen, this is the other canvas's. */
  #surface = new Surface(this, DEFAULT_SIZE.width, DEFAULT_SIZE.height);

  constructor() {
    super('canvas');
  }

  /** The surface, unless its control has been given away. @param {string} what */
  #own(what) {
    if (this.#surface.canvas === this) return this.#surface;
    throw invalidState(`${what}: the canvas has passed its control to an OffscreenCanvas`);
  }

  /** @param {'width' | 'height'} side @param {number} value */
  #resize(side, value) {
    const length = value >>> 0 < 2 ** 31 ? value >>> 0 : DEFAULT_SIZE[side];
    this.#own(`HTMLCanvasElement.${side}`).resize(side, length);
  }

  get width() {
    return this.#surface.width;
  }

  set width(value) {
    this.#resize('width', value);
  }

  get height() {
    return this.#surface.height;
  }

  set height(value) {
    this.#resize('height', value);
  }

  get clientWidth() {
    return cssPixels(this.style.width) ?? this.width;
  }

  get clientHeight() {
    return cssPixels(this.style.height) ?? this.height;
  }

  /** @param {string} name @param {unknown} value */
  setAttribute(name, value) {
    super.setAttribute(name, value);
    if (name === 'width' || name === 'height') this.#resize(name, parseInt(`${value}`));
  }

  /** @param {boolean} [deep] */
  cloneNode(deep) {
    return Object.assign(super.cloneNode(deep), { width: this.width, height: this.height });
  }

  /** @param {unknown} id @param {unknown} [options] */
  getContext(id, options) {
    return this.#own('HTMLCanvasElement.getContext').getContext(`${id}`, options);
  }

  /** @param {unknown} [type] @param {unknown} [quality] */
  toDataURL(type, quality) {
    return this.#surface.isEmpty ? 'data:,' : this.#surface.toDataUrl(type, quality);
  }

  /** @param {BlobCallback} callback @param {unknown} [type] @param {unknown} [quality] */
  toBlob(callback, type, quality) {
    if (typeof callback !== 'function') {
      throw new TypeError('HTMLCanvasElement.toBlob: the callback is not a function');
    }
    setTimeout(callback, 0, this.#surface.isEmpty ? null : this.#surface.toBlob(type, quality));
  }

  transferControlToOffscreen() {
    const what = 'HTMLCanvasElement.transferControlToOffscreen';
    if (this.#own(what).context) throw invalidState(`${what}: the canvas has a context`);
    const offscreen = new OffscreenCanvas(this.width, this.height);
    this.#surface = surfaceOf(offscreen);
    readers.set(this, (reader) => readers.get(offscreen)?.(reader));
    copyChecks.set(this, (reader) => this.#own(reader));
    return offscreen;
  }
}

expose(OffscreenCanvas, HTMLCanvasElement);

module.exports = { HTMLCanvasElement, OffscreenCanvas };

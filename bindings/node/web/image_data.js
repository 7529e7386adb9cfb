// ImageData: pixels that a program can read and write.
'use strict';

const { types } = require('node:util');

const webidl = require('../lib/webidl');
const { expose, invalidState, toChoice, toColorSpace } = require('./idl');
const { checkSize } = require('./pixels');

/** @param {string} message */
const indexSizeError = (message) => new DOMException(`ImageData: ${message}`, 'IndexSizeError');

/** @type {(data: Uint8ClampedArray, width: number, height: any) => number} */
function heightOf({ length }, width, height) {
  if (length === 0 || length % 4 !== 0) {
    throw invalidState(`ImageData: ${length} bytes are not a whole number of pixels above 0`);
  }
  const rows = length / 4 / width;
  if (Number.isInteger(rows) && (height === undefined || height >>> 0 === rows)) return rows;
  throw indexSizeError(`${length / 4} pixels do not make ${height ?? 'whole'} rows of ${width}`);
}

class ImageData {
  #width;
  #height;
  #data;
  #colorSpace;

  /** @param {any[]} args The data if there is any, then the width, the height and the settings. */
  constructor(...args) {
    webidl.requireArguments(args.length, 2, 'ImageData');
    if (webidl.isObject(args[0]) && !types.isUint8ClampedArray(args[0])) {
      throw new TypeError('ImageData: the data is not a Uint8ClampedArray');
    }
    /** @type {Uint8ClampedArray | undefined} */
    const data = webidl.isObject(args[0]) ? args.shift() : undefined;
    const { colorSpace, pixelFormat } = webidl.toDictionary(args[2], 'ImageData: settings');
    this.#colorSpace = toColorSpace(colorSpace, 'ImageDataSettings.colorSpace');
    toChoice(pixelFormat, 'ImageDataSettings.pixelFormat', ['rgba-unorm8']);
    this.#width = args[0] >>> 0;
    this.#height = data ? heightOf(data, this.#width, args[1]) : args[1] >>> 0;
    if (this.#width * this.#height === 0) throw indexSizeError('the width or the height is 0');
    checkSize(this.#width, this.#height);
    this.#data = data ?? new Uint8ClampedArray(this.#width * this.#height * 4);
  }

  get width() {
    return this.#width;
  }

  get height() {
    return this.#height;
  }

  get data() {
    return this.#data;
  }

  get colorSpace() {
    return this.#colorSpace;
  }

  get pixelFormat() {
    return 'rgba-unorm8';
  }
}

expose(ImageData);

// Deno has its own, which its other interfaces know.
module.exports = { ImageData: globalThis.ImageData ?? ImageData };

// ImageBitmap, whose pixels never change, and createImageBitmap.
'use strict';

const webidl = require('../lib/webidl');
const { decode } = require('./codecs');
const { crop, flipY, rectangle, resize } = require('./geometry');
const { expose, invalidState, toChoice } = require('./idl');
const { convert, copyOf, depthOf } = require('./pixels');
const { loadedPixelsOf, readers, unmanagedPixels } = require('./sources');

/** @typedef {import('./pixels').Pixels} Pixels */

const INTERNAL = Symbol();

class ImageBitmap {
  /** @type {Pixels | undefined} */
  #pixels;

  /** @param {symbol} key @param {Pixels} pixels */
  constructor(key, pixels) {
    if (key !== INTERNAL) throw new TypeError('ImageBitmap has no constructor');
    this.#pixels = pixels;
    readers.set(this, this.#read.bind(this));
  }

  /** @param {string} what */
  #read(what) {
    if (this.#pixels) return this.#pixels;
    throw invalidState(`${what}: the ImageBitmap is closed`);
  }

  get width() {
    return this.#pixels?.width ?? 0;
  }

  get height() {
    return this.#pixels?.height ?? 0;
  }

  close() {
    this.#pixels = undefined;
  }
}

expose(ImageBitmap);

/** @param {Pixels} pixels Nothing may change these afterwards. */
const bitmapOf = (pixels) => new ImageBitmap(INTERNAL, pixels);

/** @param {unknown} value */
function toOptions(value) {
  const from = webidl.toDictionary(value, 'createImageBitmap: options');
  /** @type {(name: string, choices: string[]) => string} */
  const choice = (name, choices) => toChoice(from[name], `ImageBitmapOptions.${name}`, choices);
  /** @type {(name: string) => number | undefined} */
  const side = (name) => {
    const size = from[name] === undefined ? undefined : webidl.toU32(from[name], name);
    if (size === 0) throw invalidState(`createImageBitmap: ${name} is 0`);
    return size;
  };
  return {
    usesProfile: choice('colorSpaceConversion', ['default', 'none']) === 'default',
    // 'none' is the old name of 'from-image', which browsers still take.
    flips: choice('imageOrientation', ['from-image', 'flipY', 'none']) === 'flipY',
    alpha: choice('premultiplyAlpha', ['default', 'premultiply', 'none']),
    width: side('resizeWidth'),
    height: side('resizeHeight'),
    isSmooth: choice('resizeQuality', ['low', 'medium', 'high', 'pixelated']) !== 'pixelated',
  };
}

/** @type {(pixels: Pixels, options: ReturnType<typeof toOptions>) => Pixels} */
function format(pixels, { width, height, isSmooth, flips, alpha }) {
  width ??= height ? Math.ceil((pixels.width * height) / pixels.height) : pixels.width;
  height ??= Math.ceil((pixels.height * width) / pixels.width);
  pixels = resize(pixels, width, height, isSmooth);
  if (flips) pixels = flipY(pixels);
  if (alpha === 'default') return pixels;
  const encoding = { colorSpace: pixels.colorSpace, premultiplied: alpha === 'premultiply' };
  return convert(pixels, encoding, depthOf(pixels));
}

/** @type {(blob: Blob, usesProfile: boolean) => Promise<Pixels>} */
async function decodeBlob(blob, usesProfile) {
  const bytes = Buffer.from(await blob.arrayBuffer());
  try {
    const { stored, managed } = await decode(bytes);
    return usesProfile ? managed() : stored;
  } catch (error) {
    throw invalidState(`createImageBitmap: ${Object(error).message}`);
  }
}

/**
 * @param {unknown} source
 * @param {any[]} args The options, alone or after the x, y, width and height of a crop.
 */
async function createImageBitmap(source, ...args) {
  const what = 'createImageBitmap';
  if (args.length > 1) webidl.requireArguments(args.length + 1, 5, what);
  const area = args.length > 1 && rectangle(args[0] | 0, args[1] | 0, args[2] | 0, args[3] | 0);
  if (area && area.width * area.height === 0) throw new RangeError(`${what}: the crop is empty`);
  const options = toOptions(args[area ? 4 : 0]);

  /** @type {(whole: Pixels) => Pixels} */
  const finish = (whole) => format(area ? crop(whole, area) : whole, options);
  if (source instanceof Blob) {
    return bitmapOf(finish(await decodeBlob(source, options.usesProfile)));
  }
  const unmanaged = options.usesProfile ? undefined : unmanagedPixels.get(Object(source));
  const whole = unmanaged ?? loadedPixelsOf(source, what);
  const pixels = finish(whole);
  return bitmapOf(pixels === whole ? copyOf(pixels) : pixels);
}

module.exports = { ImageBitmap, bitmapOf, createImageBitmap };

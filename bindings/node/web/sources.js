// Gets the pixels of whatever can be drawn or copied: an image, a bitmap, a canvas or an ImageData.
'use strict';

const { invalidState } = require('./idl');
const { toSamples } = require('./pixels');

/** @typedef {import('./pixels').Pixels} Pixels */

/**
 * Each source's way to its pixels, which gives undefined for an image that has not loaded yet.
 * The pixels of a canvas may change after the call, so whoever keeps them must copy them.
 * @type {WeakMap<object, (what: string) => Pixels | undefined>}
 */
const readers = new WeakMap();

/**
 * As in browsers, copyExternalImageToTexture refuses some canvases that can be drawn. These throw.
 * @type {WeakMap<object, (what: string) => void>}
 */
const copyChecks = new WeakMap();

/** For each loaded image, its pixels without its colour profile. @type {WeakMap<object, Pixels>} */
const unmanagedPixels = new WeakMap();

/** Goes by the class string, since the runtime may have an ImageData of its own. @param {any} value */
const isImageData = (value) => value?.[Symbol.toStringTag] === 'ImageData';

/** @type {(image: ImageData, what: string) => Pixels} */
function pixelsOfImageData({ width, height, data, colorSpace }, what) {
  if (data.length === 0) throw invalidState(`${what}: the ImageData's buffer is detached`);
  const samples = data.BYTES_PER_ELEMENT === 1 ? toSamples(data) : Float32Array.from(data);
  return { width, height, data: samples, colorSpace, premultiplied: false };
}

/** @type {(source: any, what: string) => Pixels | undefined} */
function pixelsOf(source, what) {
  if (isImageData(source)) return pixelsOfImageData(source, what);
  const read = readers.get(source);
  if (read) return read(what);
  const kinds = 'an ImageBitmap, an ImageData, an image or a canvas from skua-webgpu';
  throw new TypeError(`${what}: ${Object.prototype.toString.call(source)} is not ${kinds}`);
}

/** @type {(source: unknown, what: string) => Pixels} */
function loadedPixelsOf(source, what) {
  const pixels = pixelsOf(source, what);
  if (pixels) return pixels;
  throw invalidState(`${what}: the image has not loaded; await its decode() first`);
}

module.exports = {
  copyChecks,
  isImageData,
  loadedPixelsOf,
  pixelsOf,
  pixelsOfImageData,
  readers,
  unmanagedPixels,
};

// ImageBitmapRenderingContext: a canvas whose picture is the last bitmap that it was given.
'use strict';

const { expose } = require('./idl');
const { ImageBitmap } = require('./image_bitmap');
const { blank } = require('./pixels');
const { loadedPixelsOf } = require('./sources');

/** @typedef {{ canvas: object, pixels?: import('./pixels').Pixels }} State */

class ImageBitmapRenderingContext {
  #state;

  /** @param {State} state */
  constructor(state) {
    this.#state = state;
  }

  get canvas() {
    return this.#state.canvas;
  }

  /** @param {ImageBitmap | null} bitmap */
  transferFromImageBitmap(bitmap) {
    const what = 'ImageBitmapRenderingContext.transferFromImageBitmap';
    if (bitmap !== null && !(bitmap instanceof ImageBitmap)) {
      throw new TypeError(`${what}: the argument is not an ImageBitmap or null`);
    }
    this.#state.pixels = bitmap ? loadedPixelsOf(bitmap, what) : undefined;
    bitmap?.close();
  }
}

expose(ImageBitmapRenderingContext);

/** @type {import('./surface').ContextFactory} */
function createBitmapContext(surface) {
  /** @type {State} */
  const state = { canvas: surface.canvas };
  return {
    object: new ImageBitmapRenderingContext(state),
    read: () => state.pixels ?? blank(surface.width, surface.height),
    clear: () => void (state.pixels = undefined),
    reset() {},
  };
}

module.exports = { ImageBitmapRenderingContext, createBitmapContext };

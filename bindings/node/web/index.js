// skua-webgpu/web: what a page has around WebGPU. Loading this changes no global.
'use strict';

const { ImageBitmapRenderingContext } = require('./bitmap_context');
const { HTMLCanvasElement, OffscreenCanvas } = require('./canvas');
const { CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D } = require('./context_2d');
const { document } = require('./document');
const { HTMLElement } = require('./elements');
const { Request, fetch } = require('./fetch');
const { FileReader } = require('./file_reader');
const { animationFrames, cancelAnimationFrame, requestAnimationFrame } = require('./frames');
const { HTMLImageElement } = require('./image');
const { ImageBitmap, createImageBitmap } = require('./image_bitmap');
const { ImageData } = require('./image_data');
const { ProgressEvent } = require('./progress');
const { Worker } = require('./worker');
const { XMLHttpRequest } = require('./xhr');

const Image = HTMLImageElement;

// Node finds the names for `import` in this statement.
module.exports = {
  CanvasRenderingContext2D,
  FileReader,
  HTMLCanvasElement,
  HTMLElement,
  HTMLImageElement,
  Image,
  ImageBitmap,
  ImageBitmapRenderingContext,
  ImageData,
  OffscreenCanvas,
  OffscreenCanvasRenderingContext2D,
  ProgressEvent,
  Request,
  Worker,
  XMLHttpRequest,
  animationFrames,
  cancelAnimationFrame,
  createImageBitmap,
  document,
  fetch,
  requestAnimationFrame,
};

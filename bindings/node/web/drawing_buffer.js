// The image behind a GPUCanvasContext. While the program may write to it, it is the current texture.
// That texture is destroyed when it expires, so its contents first move to one that is kept.
'use strict';

const { namespaces } = require('../lib/generated/enums');
const native = require('../lib/native');
const objects = require('../lib/objects');
const { fromHalf } = require('./floats');
const { expiryOf } = require('./frames');
const { invalidState } = require('./idl');
const { blank, makeOpaque, swapRedAndBlue } = require('./pixels');

/** @typedef {Required<GPUCanvasConfiguration> & { viewFormats: GPUTextureFormat[] }} Configuration */

const { GPUBufferUsage, GPUTextureUsage } = namespaces;
const ROW_ALIGNMENT = 256;
/** A picture is read in bands of about this size, which every device allows a buffer. */
const BAND_BYTES = 16 << 20;

/** @param {GPUTexture} texture */
const destroy = (texture) => objects.interfaces.GPUTexture.prototype.destroy.call(texture);

/**
 * Submits commands of the canvas's own. They are invalid only if the current texture is, which the
 * program has been told of already.
 * @type {(device: GPUDevice, record: (encoder: GPUCommandEncoder) => void) => void}
 */
function submitQuietly(device, record) {
  device.pushErrorScope('validation');
  const encoder = device.createCommandEncoder({ label: 'canvas' });
  record(encoder);
  device.queue.submit([encoder.finish()]);
  device.popErrorScope();
}

/**
 * Fills `samples` from a texture, waiting for the GPU.
 * @type {(device: GPUDevice, texture: GPUTexture, samples: import('./pixels').Samples) => void}
 */
function readTexture(device, texture, samples) {
  const { width, height } = texture;
  const isFloat = texture.format === 'rgba16float';
  const bytesPerRow = Math.ceil((width * (isFloat ? 8 : 4)) / ROW_ALIGNMENT) * ROW_ALIGNMENT;
  const bandHeight = Math.min(height, Math.ceil(BAND_BYTES / bytesPerRow));
  const band = new Uint8Array(bytesPerRow * bandHeight);
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  for (let top = 0; top < height; top += bandHeight) {
    const rows = Math.min(bandHeight, height - top);
    const buffer = device.createBuffer({ label: 'canvas', size: band.length, usage });
    submitQuietly(device, (encoder) => {
      const origin = [0, top];
      encoder.copyTextureToBuffer({ texture, origin }, { buffer, bytesPerRow }, [width, rows]);
    });
    const { handle } = objects.recordOf(buffer, 'GPUBuffer');
    const isRead = native.readBufferNow(handle, band, band.length);
    buffer.destroy();
    if (!isRead) {
      throw invalidState('The canvas cannot be read: its device is lost, or out of memory');
    }
    for (let y = 0, length = width * 4; y < rows; y++) {
      const at = (top + y) * length;
      if (isFloat) {
        const halves = new Uint16Array(band.buffer, y * bytesPerRow, length);
        for (let i = 0; i < length; i++) samples[at + i] = fromHalf(halves[i]);
      } else {
        samples.set(new Uint8ClampedArray(band.buffer, y * bytesPerRow, length), at);
      }
    }
  }
}

/** One configuration and size of a canvas. */
class DrawingBuffer {
  /** @type {GPUTexture | undefined} */
  #current;
  /** @type {GPUTexture | undefined} */
  #kept;
  /** The one of those two that has the picture, if any. @type {GPUTexture | undefined} */
  #picture;
  #expireAtNextFrame = expiryOf(this);

  /** @param {Configuration} configuration @param {number} width @param {number} height */
  constructor(configuration, width, height) {
    this.configuration = configuration;
    this.size = [width, height];
  }

  /** Raises the error that getCurrentTexture would. */
  validate() {
    destroy(this.#createTexture());
  }

  #createTexture() {
    const { device, format, usage, viewFormats } = this.configuration;
    // A usage of 0 must stay the error that it is.
    const readable = usage && usage | GPUTextureUsage.COPY_SRC;
    const { size } = this;
    return device.createTexture({ label: 'canvas', size, format, usage: readable, viewFormats });
  }

  currentTexture() {
    if (this.#current) return this.#current;
    const texture = this.#createTexture();
    Object.defineProperties(texture, {
      usage: { value: this.configuration.usage },
      destroy: { value: () => this.#retire(texture), writable: true, configurable: true },
    });
    this.#expireAtNextFrame();
    return (this.#picture = this.#current = texture);
  }

  /** @param {GPUTexture} texture */
  #retire(texture) {
    if (this.#picture === texture) {
      const { device, format } = this.configuration;
      const { size } = this;
      const usage = GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST;
      submitQuietly(device, (encoder) => {
        this.#kept ??= device.createTexture({ label: 'canvas', size, format, usage });
        encoder.copyTextureToTexture({ texture }, { texture: this.#kept }, size);
      });
      this.#picture = this.#kept;
    }
    destroy(texture);
  }

  expire() {
    if (this.#current) this.#retire(this.#current);
    this.#current = undefined;
  }

  /** Leaves the buffer transparent, and holding no memory. */
  clear() {
    this.#picture = undefined;
    this.expire();
    this.#kept?.destroy();
    this.#kept = undefined;
  }

  read() {
    const { device, format, colorSpace, alphaMode } = this.configuration;
    const [width, height] = this.size;
    const encoding = { colorSpace, premultiplied: alphaMode === 'premultiplied' };
    const depth = format === 'rgba16float' ? Float32Array : Uint8ClampedArray;
    const pixels = blank(width, height, encoding, depth);
    if (this.#picture) readTexture(device, this.#picture, pixels.data);
    if (format === 'bgra8unorm') swapRedAndBlue(pixels.data);
    if (alphaMode === 'opaque') makeOpaque(pixels.data);
    return pixels;
  }
}

module.exports = { DrawingBuffer };

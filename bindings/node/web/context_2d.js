// The part of the '2d' context that moves pixels: images, ImageData and filled rectangles, on whole
// pixels. Libraries use it to read, scale and flip images. The rest of the interface throws.
'use strict';

const { colord, extend } = require('colord');

const webidl = require('../lib/webidl');
const { crop, flipX, flipY, paste, rectangle, resize, within } = require('./geometry');
const { expose, notSupported, toColorSpace } = require('./idl');
const { ImageData } = require('./image_data');
const { PLAIN_SRGB, blank, convert, copyOf, makeOpaque } = require('./pixels');
const { isImageData, loadedPixelsOf, pixelsOfImageData } = require('./sources');

/**
 * @typedef {import('./pixels').Pixels} Pixels
 * @typedef {import('./geometry').Rectangle} Rectangle
 */

extend([/** @type {any} */ (require('colord/plugins/names'))]);

/** @type {(value: unknown) => Uint8ClampedArray} */
function parseColor(value) {
  const color = colord(`${value}`.trim());
  if (!color.isValid()) {
    throw notSupported(`the fillStyle '${value}'`, 'give a name, #rrggbb, rgb() or hsl()');
  }
  const { r, g, b, a } = color.toRgb();
  return Uint8ClampedArray.of(r, g, b, Math.round(a * 0xff));
}

const newState = () => ({
  fillStyle: '#000000',
  globalAlpha: 1,
  imageSmoothingEnabled: true,
  transform: { scaleX: 1, scaleY: 1, x: 0, y: 0 },
});

/** The picture of a context, which takes no memory until it is used, and its drawing state. */
class Easel {
  /** @type {Pixels | undefined} */
  #pixels;
  state = newState();
  /** @type {ReturnType<typeof newState>[]} */
  saved = [];

  /** @param {import('./surface').Surface} surface @param {any} options */
  constructor(surface, { colorSpace, alpha = true }) {
    this.surface = surface;
    this.hasAlpha = Boolean(alpha);
    this.colorSpace = toColorSpace(colorSpace, 'getContext: options.colorSpace');
  }

  get pixels() {
    if (this.#pixels) return this.#pixels;
    const { width, height } = this.surface;
    this.#pixels = blank(width, height, { colorSpace: this.colorSpace, premultiplied: false });
    if (!this.hasAlpha) makeOpaque(this.#pixels.data);
    return this.#pixels;
  }

  clear() {
    this.#pixels = undefined;
  }

  reset() {
    this.clear();
    this.state = newState();
    this.saved = [];
  }

  /** The whole pixels that a rectangle covers under the transform. @param {Rectangle} area */
  place({ x, y, width, height }) {
    const { scaleX, scaleY, ...shift } = this.state.transform;
    const [left, right] = [x, x + width].map((edge) => Math.round(edge * scaleX + shift.x));
    const [top, bottom] = [y, y + height].map((edge) => Math.round(edge * scaleY + shift.y));
    return rectangle(left, top, right - left, bottom - top);
  }

  /** Replaces pixels. @param {Pixels} source @param {number} x @param {number} y */
  put(source, x, y) {
    source = convert(source, this.pixels);
    if (!this.hasAlpha) makeOpaque((source = copyOf(source)).data);
    paste(this.pixels, source, x, y);
  }

  /** Lays an image over the picture. @param {Pixels} source @param {number} left @param {number} top */
  blend(source, left, top) {
    const [from, to] = [convert(source, this.pixels).data, this.pixels.data];
    const { x, y, width, height } = within({ ...source, x: left, y: top }, this.pixels);
    const { globalAlpha } = this.state;
    for (let row = y; row < y + height; row++) {
      let i = ((row - top) * source.width + x - left) * 4;
      let at = (row * this.pixels.width + x) * 4;
      for (const end = at + width * 4; at < end; at += 4, i += 4) {
        const over = from[i + 3] * globalAlpha;
        if (over === 0) continue;
        const under = to[at + 3] * (1 - over / 255);
        for (let channel = 0; channel < 3; channel++) {
          to[at + channel] = (from[i + channel] * over + to[at + channel] * under) / (over + under);
        }
        to[at + 3] = over + under;
      }
    }
  }
}

/** As HTML says, a rectangle that is not finite is empty. @param {unknown[]} values */
function toRectangle(values) {
  const [x, y, width, height] = values.map(Number);
  return Number.isFinite(x + y + width + height)
    ? rectangle(x, y, width, height)
    : rectangle(0, 0, 0, 0);
}

/** @type {(values: unknown[], what: string) => Rectangle} */
const toWholeRectangle = (values, what) => toRectangle(values.map((v) => webidl.toI32(v, what)));

/**
 * The whole pixels of `image` that `from` touches, and where they go when `from` goes to `to`.
 * @type {(image: Pixels, from: Rectangle, to: Rectangle) => [Rectangle, Rectangle]}
 */
function clipSource(image, from, to) {
  const [left, top] = [Math.round(from.x), Math.round(from.y)];
  const [width, height] = [Math.ceil(from.width), Math.ceil(from.height)];
  const part = within(rectangle(left, top, width, height), image);
  const [scaleX, scaleY] = [to.width / width, to.height / height];
  const corner = [to.x + (part.x - left) * scaleX, to.y + (part.y - top) * scaleY];
  return [part, toRectangle([...corner, part.width * scaleX, part.height * scaleY])];
}

class Context2d {
  #easel;

  /** @param {Easel} easel */
  constructor(easel) {
    this.#easel = easel;
  }

  get canvas() {
    return this.#easel.surface.canvas;
  }

  getContextAttributes() {
    return { alpha: this.#easel.hasAlpha, colorSpace: this.#easel.colorSpace };
  }

  get fillStyle() {
    return this.#easel.state.fillStyle;
  }

  set fillStyle(value) {
    parseColor(value);
    this.#easel.state.fillStyle = `${value}`;
  }

  get globalAlpha() {
    return this.#easel.state.globalAlpha;
  }

  set globalAlpha(value) {
    if (value >= 0 && value <= 1) this.#easel.state.globalAlpha = Number(value);
  }

  get imageSmoothingEnabled() {
    return this.#easel.state.imageSmoothingEnabled;
  }

  set imageSmoothingEnabled(value) {
    this.#easel.state.imageSmoothingEnabled = Boolean(value);
  }

  save() {
    this.#easel.saved.push({ ...this.#easel.state });
  }

  restore() {
    this.#easel.state = this.#easel.saved.pop() ?? this.#easel.state;
  }

  reset() {
    this.#easel.reset();
  }

  /** @param {number[]} matrix */
  transform(...matrix) {
    webidl.requireArguments(matrix.length, 6, 'transform');
    const [a, b, c, d, e, f] = matrix.map(Number);
    if (!Number.isFinite(a + b + c + d + e + f)) return;
    if (b !== 0 || c !== 0) throw notSupported('a 2D transform that rotates or skews');
    const { scaleX, scaleY, x, y } = this.#easel.state.transform;
    const shift = { x: x + e * scaleX, y: y + f * scaleY };
    this.#easel.state.transform = { scaleX: scaleX * a, scaleY: scaleY * d, ...shift };
  }

  /** @param {number[]} matrix */
  setTransform(...matrix) {
    this.resetTransform();
    if (matrix.length > 0) this.transform(...matrix);
  }

  resetTransform() {
    this.#easel.state.transform = newState().transform;
  }

  /** @param {number} x @param {number} y */
  translate(x, y) {
    this.transform(1, 0, 0, 1, x, y);
  }

  /** @param {number} x @param {number} y */
  scale(x, y) {
    this.transform(x, 0, 0, y, 0, 0);
  }

  /** @param {number[]} area */
  clearRect(...area) {
    webidl.requireArguments(area.length, 4, 'clearRect');
    const easel = this.#easel;
    const { x, y, width, height } = within(easel.place(toRectangle(area)), easel.pixels);
    easel.put(blank(width, height, easel.pixels), x, y);
  }

  /** @param {number[]} area */
  fillRect(...area) {
    webidl.requireArguments(area.length, 4, 'fillRect');
    const easel = this.#easel;
    const { x, y, width, height } = within(easel.place(toRectangle(area)), easel.pixels);
    const dot = { width: 1, height: 1, data: parseColor(this.fillStyle), ...PLAIN_SRGB };
    easel.blend(resize(convert(dot, easel.pixels), width, height), x, y);
  }

  /** @param {unknown} source @param {number[]} numbers */
  drawImage(source, ...numbers) {
    if (![2, 4, 8].includes(numbers.length) || isImageData(source)) {
      throw new TypeError('drawImage takes an image or a canvas, and 2, 4 or 8 numbers');
    }
    const easel = this.#easel;
    let image = loadedPixelsOf(source, 'drawImage');
    const whole = [0, 0, image.width, image.height];
    const [x, y, width = image.width, height = image.height] = numbers.slice(-4);
    const from = toRectangle(numbers.length === 8 ? numbers.slice(0, 4) : whole);
    const [part, target] = clipSource(image, from, toRectangle([x, y, width, height]));
    const to = easel.place(target);
    const seen = within(to, easel.pixels);
    if (seen.width === 0) return;

    image = crop(image, part);
    if (easel.state.transform.scaleX < 0) image = flipX(image);
    if (easel.state.transform.scaleY < 0) image = flipY(image);
    const kept = { ...seen, x: seen.x - to.x, y: seen.y - to.y };
    image = resize(image, to.width, to.height, this.imageSmoothingEnabled, kept);
    easel.blend(image === easel.pixels ? copyOf(image) : image, seen.x, seen.y);
  }

  /** @param {any} width Or an ImageData to take after. @param {number} height @param {any} settings */
  createImageData(width, height, settings) {
    if (isImageData(width)) return new ImageData(width.width, width.height, width);
    const colorSpace = settings?.colorSpace ?? this.#easel.colorSpace;
    return new ImageData(Math.abs(width), Math.abs(height), { ...settings, colorSpace });
  }

  /** @param {any[]} args A rectangle, and perhaps settings. */
  getImageData(...args) {
    webidl.requireArguments(args.length, 4, 'getImageData');
    const area = toWholeRectangle(args.slice(0, 4), 'getImageData: the rectangle');
    const image = this.createImageData(area.width, area.height, args[4]);
    const encoding = { colorSpace: image.colorSpace, premultiplied: false };
    if (image.data.BYTES_PER_ELEMENT > 1) throw notSupported('getImageData with floats');
    image.data.set(convert(crop(this.#easel.pixels, area), encoding).data);
    return image;
  }

  /** @param {any} image @param {number} x @param {number} y @param {number[]} dirty */
  putImageData(image, x, y, ...dirty) {
    const what = 'putImageData';
    if (!isImageData(image)) throw new TypeError(`${what}: the image is not an ImageData`);
    if (dirty.length > 0) webidl.requireArguments(dirty.length + 3, 7, what);
    const pixels = pixelsOfImageData(image, what);
    const wanted = dirty.length > 0 ? dirty : [0, 0, pixels.width, pixels.height];
    const area = within(toWholeRectangle(wanted, `${what}: the rectangle`), pixels);
    const [left, top] = [webidl.toI32(x, `${what}: dx`), webidl.toI32(y, `${what}: dy`)];
    this.#easel.put(crop(pixels, area), left + area.x, top + area.y);
  }
}

const ABSENT_METHODS = `arc arcTo beginPath bezierCurveTo clip closePath createConicGradient
  createLinearGradient createPattern createRadialGradient ellipse fill fillText getLineDash
  getTransform isPointInPath isPointInStroke lineTo measureText moveTo quadraticCurveTo rect rotate
  roundRect setLineDash stroke strokeRect strokeText`.split(/\s+/);

/** The attributes that would change what the methods above draw, with the one value each may have. */
const FIXED_ATTRIBUTES = {
  filter: 'none',
  globalCompositeOperation: 'source-over',
  shadowBlur: 0,
  shadowOffsetX: 0,
  shadowOffsetY: 0,
};

/** @type {(what: string) => never} */
function refuse(what) {
  throw notSupported(`${what} on a 2D context`, 'it has only images and filled rectangles');
}

for (const name of ABSENT_METHODS) {
  Object.assign(Context2d.prototype, { [name]: () => refuse(`${name}()`) });
}
for (const [name, only] of Object.entries(FIXED_ATTRIBUTES)) {
  Object.defineProperty(Context2d.prototype, name, {
    get: () => only,
    set(value) {
      if (value !== only) refuse(`the ${name} '${value}'`);
    },
  });
}

class CanvasRenderingContext2D extends Context2d {}
class OffscreenCanvasRenderingContext2D extends Context2d {}

expose(CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D);

/** @type {import('./surface').ContextFactory} */
function createContext2d(surface, options) {
  const easel = new Easel(surface, Object(options));
  const isElement = 'tagName' in surface.canvas;
  return {
    object: new (isElement ? CanvasRenderingContext2D : OffscreenCanvasRenderingContext2D)(easel),
    read: () => easel.pixels,
    clear: () => easel.clear(),
    reset: () => easel.reset(),
  };
}

module.exports = { CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D, createContext2d };

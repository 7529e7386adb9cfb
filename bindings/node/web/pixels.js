// The pixels behind every image and canvas, and conversion between their encodings.
// Pixels are RGBA, in rows from the top with no padding. No function here changes its argument, and
// each may return it, so whoever goes on to write to the result must copy it first.
'use strict';

/**
 * @typedef {Uint8ClampedArray | Uint16Array | Float32Array} Samples
 * @typedef {Uint8ClampedArrayConstructor | Uint16ArrayConstructor | Float32ArrayConstructor} Depth
 * @typedef {{ colorSpace: PredefinedColorSpace, premultiplied: boolean }} Encoding
 * @typedef {Encoding & { width: number, height: number, data: Samples }} Pixels
 */

/** A square of 16,384, which is as much as browsers allow a canvas. */
const MOST_PIXELS = 2 ** 28;

/** @type {readonly PredefinedColorSpace[]} */
const COLOR_SPACES = ['srgb', 'display-p3'];

/** @type {Encoding} */
const PLAIN_SRGB = { colorSpace: 'srgb', premultiplied: false };

/** For each colour space, the matrix to it from the other, in linear light and by rows. */
const FROM_OTHER_SPACE = {
  srgb: [
    1.2249401763, -0.2249401763, 0, -0.0420569547, 1.0420569547, 0, -0.0196375546, -0.0786360456,
    1.0982736001,
  ],
  'display-p3': [
    0.8224619687, 0.1775380313, 0, 0.0331941989, 0.9668058011, 0, 0.0170826307, 0.0723974407,
    0.9105199286,
  ],
};

/** The sample that stands for 1. @param {Samples} data */
const unitOf = (data) => [0xff, 0xffff, 1][data.BYTES_PER_ELEMENT >> 1];

/** @param {Pixels} pixels */
const depthOf = ({ data }) => /** @type {Depth} */ (data.constructor);

/** The same memory as samples. @param {ArrayBufferView} bytes */
const toSamples = (bytes) =>
  new Uint8ClampedArray(bytes.buffer, bytes.byteOffset, bytes.byteLength);

/** @type {(width: number, height: number) => void} */
function checkSize(width, height) {
  if (width * height <= MOST_PIXELS) return;
  throw new RangeError(`An image of ${width} x ${height} has more than ${MOST_PIXELS} pixels`);
}

/**
 * Transparent black.
 * @type {(width: number, height: number, encoding?: Encoding, depth?: Depth) => Pixels}
 */
function blank(width, height, encoding = PLAIN_SRGB, depth = Uint8ClampedArray) {
  checkSize(width, height);
  const { colorSpace, premultiplied } = encoding;
  return { width, height, data: new depth(width * height * 4), colorSpace, premultiplied };
}

/** Both colour spaces have sRGB's curve, mirrored below 0. @param {number} value */
function toLinear(value) {
  const size = Math.abs(value);
  return size <= 0.04045 ? value / 12.92 : Math.sign(value) * ((size + 0.055) / 1.055) ** 2.4;
}

const LINEAR_BYTES = Float64Array.from({ length: 256 }, (_, byte) => toLinear(byte / 0xff));

/** @param {number} value */
function fromLinear(value) {
  const size = Math.abs(value);
  return size <= 0.0031308 ? value * 12.92 : Math.sign(value) * (1.055 * size ** (1 / 2.4) - 0.055);
}

/**
 * Multiplies linear colours by a matrix, and gives them sRGB's curve.
 * @type {(row: Float64Array, matrix: number[]) => void}
 */
function mixLinear(row, matrix) {
  for (let i = 0; i < row.length; i += 4) {
    const [red, green, blue] = [row[i], row[i + 1], row[i + 2]];
    for (let channel = 0, at = 0; channel < 3; channel++, at += 3) {
      row[i + channel] = fromLinear(
        matrix[at] * red + matrix[at + 1] * green + matrix[at + 2] * blue,
      );
    }
  }
}

/** @type {(row: Float64Array, direction: 'multiply' | 'divide') => void} */
function applyAlpha(row, direction) {
  for (let i = 0; i < row.length; i += 4) {
    const alpha = row[i + 3];
    const factor = direction === 'multiply' ? alpha : 1 / (alpha || 1);
    row[i] *= factor;
    row[i + 1] *= factor;
    row[i + 2] *= factor;
  }
}

/**
 * Calls `visit` with each row in an encoding, as numbers in which 1 is full. The array is reused.
 * @type {(pixels: Pixels, to: Encoding, visit: (row: Float64Array, y: number) => void) => void}
 */
function forEachRow({ width, height, data, colorSpace, premultiplied }, to, visit) {
  const row = new Float64Array(width * 4);
  const unit = unitOf(data);
  const changesSpace = colorSpace !== to.colorSpace;
  const isInTable = unit === 0xff && !premultiplied;
  for (let y = 0, at = 0; y < height; y++, at += row.length) {
    for (let i = 0; i < row.length; i++) row[i] = data[at + i] / unit;
    if (premultiplied && (changesSpace || !to.premultiplied)) applyAlpha(row, 'divide');
    if (changesSpace) {
      for (let i = 0; i < row.length; i++) {
        if (i % 4 !== 3) row[i] = isInTable ? LINEAR_BYTES[data[at + i]] : toLinear(row[i]);
      }
      mixLinear(row, FROM_OTHER_SPACE[to.colorSpace]);
    }
    if (to.premultiplied && (changesSpace || !premultiplied)) applyAlpha(row, 'multiply');
    visit(row, y);
  }
}

/** The nearest integer of a range whose top stands for 1. @type {(v: number, top: number) => number} */
const quantize = (value, top) => (value > 0 ? Math.floor(Math.min(value, 1) * top + 0.5) : 0);

/** @type {(pixels: Pixels, row: Float64Array, y: number) => void} */
function writeRow({ data }, row, y) {
  const [unit, at] = [unitOf(data), y * row.length];
  if (unit === 1) data.set(row, at);
  else for (let i = 0; i < row.length; i++) data[at + i] = quantize(row[i], unit);
}

/** @type {(a: Encoding, b: Encoding) => boolean} */
const isSameEncoding = (a, b) =>
  a.colorSpace === b.colorSpace && a.premultiplied === b.premultiplied;

/** @type {(pixels: Pixels, to: Encoding, depth?: Depth) => Pixels} */
function convert(pixels, to, depth = Uint8ClampedArray) {
  if (isSameEncoding(pixels, to) && depthOf(pixels) === depth) return pixels;
  const result = blank(pixels.width, pixels.height, to, depth);
  forEachRow(pixels, to, (row, y) => writeRow(result, row, y));
  return result;
}

/** @type {(pixels: Pixels) => Pixels} */
const copyOf = (pixels) => ({ ...pixels, data: pixels.data.slice() });

/** Turns RGBA into BGRA or back, in place. @param {Samples} data */
function swapRedAndBlue(data) {
  for (let i = 0; i < data.length; i += 4) {
    const red = data[i];
    data[i] = data[i + 2];
    data[i + 2] = red;
  }
}

/** Sets alpha to 1, in place. @param {Samples} data */
function makeOpaque(data) {
  const unit = unitOf(data);
  for (let i = 3; i < data.length; i += 4) data[i] = unit;
}

module.exports = {
  COLOR_SPACES,
  PLAIN_SRGB,
  blank,
  checkSize,
  convert,
  copyOf,
  depthOf,
  forEachRow,
  isSameEncoding,
  makeOpaque,
  mixLinear,
  quantize,
  swapRedAndBlue,
  toLinear,
  toSamples,
  unitOf,
  writeRow,
};

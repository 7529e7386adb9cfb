// Packs pixels in each format that copyExternalImageToTexture can write.
'use strict';

const { toHalf, toUnsignedFloat } = require('./floats');
const {
  convert,
  forEachRow,
  isSameEncoding,
  quantize,
  swapRedAndBlue,
  unitOf,
} = require('./pixels');

/**
 * @typedef {import('./pixels').Pixels} Pixels
 * @typedef {import('./pixels').Encoding} Encoding
 * @typedef {(pixels: Pixels, encoding: Encoding) => ArrayBufferView} Packer
 * @typedef {Uint8ArrayConstructor | Uint16ArrayConstructor | Float32ArrayConstructor} Component
 */

/** @type {(count: number, component: Component, encode: (value: number) => number) => Packer} */
const components = (count, component, encode) => (pixels, encoding) => {
  const texels = new component(pixels.width * pixels.height * count);
  const { data } = pixels;
  let at = 0;
  // Most images are bytes that need no conversion, so each of the 256 is encoded only once.
  if (unitOf(data) === 0xff && isSameEncoding(pixels, encoding)) {
    const table = new component(256).map((_, byte) => encode(byte / 0xff));
    for (let i = 0; i < data.length; i += 4) {
      for (let channel = 0; channel < count; channel++) texels[at++] = table[data[i + channel]];
    }
    return texels;
  }
  forEachRow(pixels, encoding, (row) => {
    for (let i = 0; i < row.length; i += 4) {
      for (let channel = 0; channel < count; channel++) texels[at++] = encode(row[i + channel]);
    }
  });
  return texels;
};

/** @type {(encode: (r: number, g: number, b: number, a: number) => number) => Packer} */
const words = (encode) => (pixels, encoding) => {
  const texels = new Uint32Array(pixels.width * pixels.height);
  let at = 0;
  forEachRow(pixels, encoding, (row) => {
    for (let i = 0; i < row.length; i += 4) {
      texels[at++] = encode(row[i], row[i + 1], row[i + 2], row[i + 3]);
    }
  });
  return texels;
};

/** @type {Packer} */
const rgba8 = (pixels, encoding) => convert(pixels, encoding).data;

/** @type {Packer} */
function bgra8(pixels, encoding) {
  const { data } = convert(pixels, encoding);
  const texels = data === pixels.data ? data.slice() : data;
  swapRedAndBlue(texels);
  return texels;
}

/** @type {(count: number) => Packer} */
const unorm8 = (count) => components(count, Uint8Array, (value) => quantize(value, 0xff));
/** @type {(count: number) => Packer} */
const unorm16 = (count) => components(count, Uint16Array, (value) => quantize(value, 0xffff));
/** @type {(count: number) => Packer} */
const float16 = (count) => components(count, Uint16Array, toHalf);
/** @type {(count: number) => Packer} */
const float32 = (count) => components(count, Float32Array, (value) => value);

/**
 * An `-srgb` format gets the same bytes as its twin, as the specification says.
 * @type {Partial<Record<GPUTextureFormat, Packer>>}
 */
const PACKERS = {
  r8unorm: unorm8(1),
  rg8unorm: unorm8(2),
  rgba8unorm: rgba8,
  'rgba8unorm-srgb': rgba8,
  bgra8unorm: bgra8,
  'bgra8unorm-srgb': bgra8,
  r16unorm: unorm16(1),
  rg16unorm: unorm16(2),
  rgba16unorm: unorm16(4),
  r16float: float16(1),
  rg16float: float16(2),
  rgba16float: float16(4),
  r32float: float32(1),
  rg32float: float32(2),
  rgba32float: float32(4),
  rgb10a2unorm: words(
    (r, g, b, a) =>
      quantize(r, 1023) |
      (quantize(g, 1023) << 10) |
      (quantize(b, 1023) << 20) |
      (quantize(a, 3) << 30),
  ),
  rg11b10ufloat: words(
    (r, g, b) =>
      toUnsignedFloat(r, 6) | (toUnsignedFloat(g, 6) << 11) | (toUnsignedFloat(b, 5) << 22),
  ),
};

module.exports = { PACKERS };

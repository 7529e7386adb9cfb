// Image files: tells their format by their first bytes, and applies what their metadata says.
'use strict';

const { orient } = require('./geometry');
const { applyProfile } = require('./icc');
const jpeg = require('./jpeg');
const png = require('./png');

/**
 * @typedef {import('./pixels').Pixels} Pixels
 * @typedef {object} Decoded
 * @property {Pixels} pixels As stored, and called sRGB.
 * @property {Buffer} [exif] From its TIFF header on.
 * @property {Buffer} [profile] An ICC profile.
 * @property {PredefinedColorSpace} [colorSpace] Takes the place of the profile.
 */

/** How files start, read as Latin-1. Those with no codec are here to be named in the error. */
const FORMATS = [
  { name: 'PNG', start: /^\x89PNG\r\n/, codec: png },
  { name: 'JPEG', start: /^\xff\xd8\xff/, codec: jpeg },
  { name: 'WebP', start: /^RIFF.{4}WEBP/s },
  { name: 'AVIF', start: /^.{4}ftypavi/s },
  { name: 'GIF', start: /^GIF8/ },
  { name: 'BMP', start: /^BM/ },
  { name: 'KTX', start: /^\xabKTX/ },
  { name: 'SVG or HTML', start: /^\s*</ },
];

const ORIENTATION_TAG = 0x112;

/** As in browsers, damaged metadata counts as none. @param {Buffer | undefined} exif */
function orientationIn(exif) {
  if (exif === undefined || exif.length < 8) return 1;
  const view = new DataView(exif.buffer, exif.byteOffset, exif.length);
  const isLittle = exif.toString('latin1', 0, 2) === 'II';
  const start = view.getUint32(4, isLittle) + 2;
  const count = start <= exif.length ? view.getUint16(start - 2, isLittle) : 0;
  for (let at = start; at + 12 <= Math.min(start + count * 12, exif.length); at += 12) {
    if (view.getUint16(at, isLittle) === ORIENTATION_TAG) return view.getUint16(at + 8, isLittle);
  }
  return 1;
}

/**
 * The upright image: with the values that the file stores, and with the colours that they stand for.
 * @type {(bytes: Buffer) => Promise<{ stored: Pixels, managed: () => Pixels }>}
 */
async function decode(bytes) {
  const format = FORMATS.find(({ start }) => start.test(bytes.toString('latin1', 0, 16)));
  if (!format?.codec) {
    const found = format?.name ?? (bytes.length > 0 ? 'of an unknown format' : 'empty');
    throw new Error(`the image is ${found}, and only PNG and JPEG can be decoded`);
  }
  let decoded;
  try {
    decoded = await format.codec.decode(bytes);
  } catch (cause) {
    throw new Error(`the ${format.name} cannot be decoded: ${Object(cause).message}`, { cause });
  }
  const { pixels, exif, profile, colorSpace } = decoded;
  const stored = orient(pixels, orientationIn(exif));
  const managed = () => {
    if (colorSpace) return { ...stored, colorSpace };
    return profile ? applyProfile(stored, profile) : stored;
  };
  return { stored, managed };
}

/**
 * As HTML says, a type that cannot be written gives a PNG.
 * @type {(pixels: Pixels, type: unknown, quality: unknown) => { type: string, bytes: Buffer }}
 */
function encode(pixels, type, quality) {
  return `${type}`.toLowerCase() === 'image/jpeg'
    ? { type: 'image/jpeg', bytes: jpeg.encode(pixels, quality) }
    : { type: 'image/png', bytes: png.encode(pixels) };
}

module.exports = { decode, encode };

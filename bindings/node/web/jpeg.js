// JPEG, through jpeg-js. This adds the segments that it passes over.
'use strict';

const jpeg = require('jpeg-js');

const { PLAIN_SRGB, convert, toSamples } = require('./pixels');

/** The decoder keeps an object for each block, so more could exhaust the engine's heap. */
const MOST_PIXELS = 100e6;
const DEFAULT_QUALITY = 0.92;

const Marker = { startOfScan: 0xda, exif: 0xe1, profile: 0xe2, adobe: 0xee };
/** The markers of baseline, extended and progressive frames. */
const HUFFMAN_FRAMES = [0xc0, 0xc1, 0xc2];

/** The segments before the first scan. @param {Buffer} file */
function* segmentsOf(file) {
  for (let at = 2; at + 4 <= file.length && file[at + 1] !== Marker.startOfScan;) {
    if (file[at] !== 0xff || file[at + 1] === 0xff) {
      at++; // Padding.
      continue;
    }
    const end = at + 2 + file.readUInt16BE(at + 2);
    yield { marker: file[at + 1], body: file.subarray(at + 4, end) };
    at = end;
  }
}

/** @type {(frame: Buffer | undefined, fileBytes: number) => asserts frame} */
function checkFrame(frame, fileBytes) {
  if (frame === undefined || frame.length < 6) {
    throw new Error('it has no baseline or progressive frame with Huffman coding');
  }
  const [depth, height, width] = [frame[0], frame.readUInt16BE(1), frame.readUInt16BE(3)];
  if (depth !== 8) throw new Error(`it has samples of ${depth} bits, not 8`);
  if (width * height === 0 || width * height > MOST_PIXELS) {
    throw new Error(`its size is ${width} x ${height}, which is not 1 to ${MOST_PIXELS} pixels`);
  }
  // Each block of 64 pixels takes at least a bit.
  if (width * height > fileBytes * 8 * 64) {
    throw new Error(`${fileBytes} bytes are too few for an image of ${width} x ${height}`);
  }
}

/** @type {(file: Buffer) => import('./codecs').Decoded} */
function decode(file) {
  const segments = [...segmentsOf(file)];
  /** What follows a name in each segment that has it. @type {(m: number, n: string) => Buffer[]} */
  const named = (wanted, name) =>
    segments
      .filter(({ marker, body }) => marker === wanted && body.indexOf(name) === 0)
      .map(({ body }) => body.subarray(name.length));

  const frame = segments.find(({ marker }) => HUFFMAN_FRAMES.includes(marker))?.body;
  checkFrame(frame, file.length);
  const isRgb =
    named(Marker.adobe, 'Adobe')[0]?.[6] === 0 ||
    String.fromCharCode(frame[6], frame[9], frame[12]) === 'RGB';
  const { width, height, data } = jpeg.decode(file, {
    useTArray: true,
    colorTransform: !isRgb,
    maxMemoryUsageInMB: Infinity,
  });
  // Each part of a profile starts with its number and the count of parts.
  const parts = named(Marker.profile, 'ICC_PROFILE\0').map((part) => part.subarray(2));
  return {
    pixels: { width, height, data: toSamples(data), ...PLAIN_SRGB },
    exif: named(Marker.exif, 'Exif\0\0')[0],
    profile: parts.length > 0 ? Buffer.concat(parts) : undefined,
  };
}

/** In sRGB, on black. @type {(pixels: import('./pixels').Pixels, quality: unknown) => Buffer} */
function encode(pixels, quality) {
  const isValid = typeof quality === 'number' && quality >= 0 && quality <= 1;
  const percent = Math.max(1, Math.round((isValid ? quality : DEFAULT_QUALITY) * 100));
  return jpeg.encode(convert(pixels, { colorSpace: 'srgb', premultiplied: true }), percent).data;
}

module.exports = { decode, encode };

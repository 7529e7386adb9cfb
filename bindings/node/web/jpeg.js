// JPEG. MozJPEG decodes it, on a thread, and jpeg-js encodes it. This reads the metadata.
'use strict';

const path = require('node:path');
const { Worker } = require('node:worker_threads');

const jpeg = require('jpeg-js');

const { PLAIN_SRGB, convert, toSamples } = require('./pixels');

/** More could exhaust the decoder's memory. */
const MOST_PIXELS = 100e6;
const DEFAULT_QUALITY = 0.92;

const Marker = { startOfScan: 0xda, exif: 0xe1, profile: 0xe2 };
const END_OF_IMAGE = Buffer.of(0xff, 0xd9);
/** The markers of baseline, extended and progressive frames. */
const HUFFMAN_FRAMES = [0xc0, 0xc1, 0xc2];

/** @typedef {{ width: number, height: number, data: Uint8Array }} Image */

/** It keeps the program running only while it has work. @type {Worker | undefined} */
let thread;
/** The thread's work, oldest first. @type {((reply: { image?: Image, failure?: string }) => void)[]} */
const waiting = [];

function startThread() {
  // The program's flags could preload a page, or a script to evaluate, into it.
  const started = new Worker(path.join(__dirname, 'jpeg_thread.js'), { execArgv: [] });
  started.on('message', (reply) => {
    waiting.shift()?.(reply);
    if (waiting.length === 0) started.unref();
  });
  started.on('error', ({ message }) => {
    thread = undefined;
    for (const settle of waiting.splice(0)) settle({ failure: message });
  });
  return started;
}

/** @type {(file: Buffer, isCmyk: boolean) => Promise<Image>} */
function decodeOnThread(file, isCmyk) {
  // Some writers leave out the last marker. With one, the decoder complains only of lost pixels.
  const whole = new Uint8Array(file.length + END_OF_IMAGE.length);
  whole.set(file);
  whole.set(END_OF_IMAGE, file.length);
  thread ??= startThread();
  thread.ref();
  thread.postMessage({ file: whole, isCmyk }, [whole.buffer]);
  return new Promise((resolve, reject) => {
    waiting.push(({ image, failure }) => (image ? resolve(image) : reject(new Error(failure))));
  });
}

/** The segments before the first scan. @param {Buffer} file */
function* segmentsOf(file) {
  for (let at = 2; file[at] !== 0xff || file[at + 1] !== Marker.startOfScan;) {
    if (at + 4 > file.length) throw new Error('the file ends too early');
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

/** @type {(file: Buffer) => Promise<import('./codecs').Decoded>} */
async function decode(file) {
  const segments = [...segmentsOf(file)];
  /** What follows a name in each segment that has it. @type {(m: number, n: string) => Buffer[]} */
  const named = (wanted, name) =>
    segments
      .filter(({ marker, body }) => marker === wanted && body.indexOf(name) === 0)
      .map(({ body }) => body.subarray(name.length));

  const frame = segments.find(({ marker }) => HUFFMAN_FRAMES.includes(marker))?.body;
  checkFrame(frame, file.length);
  const { width, height, data } = await decodeOnThread(file, frame[5] === 4);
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

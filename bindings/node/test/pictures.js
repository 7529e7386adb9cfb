// What the tests of canvases and images share: ways to make pictures, and to read them back.
'use strict';

const assert = require('node:assert/strict');
const zlib = require('node:zlib');

const { OffscreenCanvas } = require('../web');
const { globals } = require('./support');

const { GPUBufferUsage, GPUMapMode, GPUTextureUsage } = globals;

const [RED, GREEN, BLUE, WHITE, CLEAR] = [
  [255, 0, 0, 255],
  [0, 255, 0, 255],
  [0, 0, 255, 255],
  [255, 255, 255, 255],
  [0, 0, 0, 0],
];

/** A progressive JPEG of 16 x 16, whose quarters are red, green, blue and white. */
const QUARTERS_JPEG = Buffer.from(
  `/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAAMCAgMCAgMDAwMEAwMEBQgFBQQEBQoHBwYIDAoMDAsKCwsNDhIQDQ4RDgsL
  EBYQERMUFRUVDA8XGBYUGBIUFRT/2wBDAQMEBAUEBQkFBQkUDQsNFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQU
  FBQUFBQUFBQUFBQUFBQUFBQUFBT/wgARCAAQABADAREAAhEBAxEB/8QAFgABAQEAAAAAAAAAAAAAAAAABwgJ/8QAGAEA
  AwEBAAAAAAAAAAAAAAAABggJBQf/2gAMAwEAAhADEAAAATkFaljCZjy9Rnuelqrbn//EABQQAQAAAAAAAAAAAAAAAAAA
  ACD/2gAIAQEAAQUCH//EABQRAQAAAAAAAAAAAAAAAAAAACD/2gAIAQMBAT8BH//EABQRAQAAAAAAAAAAAAAAAAAAACD/
  2gAIAQIBAT8BH//EABQQAQAAAAAAAAAAAAAAAAAAACD/2gAIAQEABj8CH//EABQQAQAAAAAAAAAAAAAAAAAAACD/2gAI
  AQEAAT8hH//aAAwDAQACAAMAAAAQ9U//xAAUEQEAAAAAAAAAAAAAAAAAAAAg/9oACAEDAQE/EB//xAAUEQEAAAAAAAAA
  AAAAAAAAAAAg/9oACAECAQE/EB//xAAUEAEAAAAAAAAAAAAAAAAAAAAg/9oACAEBAAE/EB//2Q==`,
  'base64',
);

/** A red JPEG of 16 x 16, in CMYK. */
const CMYK_JPEG = Buffer.from(
  `/9j/7gAOQWRvYmUAZAAAAAAA/9sAQwAIBgYHBgUIBwcHCQkICgwUDQwLCwwZEhMPFB0aHx4dGhwcICQuJyAiLCMcHCg3KS
  wwMTQ0NB8nOT04MjwuMzQy/8AAFAgAEAAQBEMRAE0RAFkRAEsRAP/EABYAAQEBAAAAAAAAAAAAAAAAAAAHCP/EABQQAQAA
  AAAAAAAAAAAAAAAAAAD/2gAOBEMATQBZAEsAAD8Av7P7P6/gAAAP/9k=`,
  'base64',
);

function bigEndian(...words) {
  return Buffer.from(Uint32Array.from(words).buffer).swap32();
}

function chunk(type, contents) {
  const body = Buffer.concat([Buffer.from(type), Buffer.from(contents)]);
  // A gzip stream ends with the same checksum, and then the length.
  const checksum = zlib.gzipSync(body).subarray(-8).readUInt32LE();
  return Buffer.concat([bigEndian(contents.length), body, bigEndian(checksum)]);
}

/** A PNG with these rows of bytes, unfiltered, and with `chunks` before them. */
function png({ size, depth = 8, colorType = 6, interlace = 0, chunks = {}, rows }) {
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', [...bigEndian(...size), depth, colorType, 0, 0, interlace]),
    ...Object.entries(chunks).map(([type, contents]) => chunk(type, contents)),
    chunk('IDAT', zlib.deflateSync(Buffer.from(rows.flatMap((row) => [0, ...row])))),
    chunk('IEND', []),
  ]);
}

/** A PNG of 2 x 2, in red, green, blue and white. */
const quartersPng = (chunks) =>
  png({ size: [2, 2], chunks, rows: [[RED, GREEN].flat(), [BLUE, WHITE].flat()] });

const inFours = (samples) =>
  Array.from({ length: samples.length / 4 }, (_, i) => [...samples.slice(i * 4, i * 4 + 4)]);

/** The pixels of an image or a canvas, as a 2D context sees them. */
function colorsOf(image, colorSpace) {
  const context = new OffscreenCanvas(image.width, image.height).getContext('2d', { colorSpace });
  context.drawImage(image, 0, 0);
  return inFours(context.getImageData(0, 0, image.width, image.height).data);
}

function assertNear(actual, expected, tolerance) {
  const [have, want] = [[...actual].flat(), expected.flat()];
  const isNear = have.every((value, i) => Math.abs(value - want[i]) <= tolerance);
  assert.ok(isNear && have.length === want.length, `${have} is not near ${want}`);
}

function textureFor(device, size, format = 'rgba8unorm', more = {}) {
  const { COPY_SRC, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
  const usage = COPY_SRC | COPY_DST | RENDER_ATTACHMENT;
  return device.createTexture({ size, format, usage, ...more });
}

/** The first `length` elements of a row of a texture, as the typed array `Type`. */
async function readRow(device, source, width, Type, length) {
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const buffer = device.createBuffer({ size: 256, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer(source, { buffer }, [width]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  return [...new Type(buffer.getMappedRange(), 0, length)];
}

function clear(device, view, clearValue) {
  const encoder = device.createCommandEncoder();
  const colorAttachments = [{ view, clearValue, loadOp: 'clear', storeOp: 'store' }];
  encoder.beginRenderPass({ colorAttachments }).end();
  device.queue.submit([encoder.finish()]);
}

module.exports = {
  BLUE,
  CLEAR,
  CMYK_JPEG,
  GREEN,
  QUARTERS_JPEG,
  RED,
  WHITE,
  assertNear,
  bigEndian,
  clear,
  colorsOf,
  inFours,
  png,
  quartersPng,
  readRow,
  textureFor,
};

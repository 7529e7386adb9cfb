// PNG, through pngjs. This adds the chunks that it passes over, and the checks that it lacks.
'use strict';

const zlib = require('node:zlib');

const { PNG } = require('pngjs');

const { PLAIN_SRGB, checkSize, convert, toSamples } = require('./pixels');

const SIGNATURE_BYTES = 8;
/** The signature and the IHDR chunk. */
const HEADER_BYTES = 33;
const MOST_PROFILE_BYTES = 4 << 20;

/** For each colour type, its channels. */
const CHANNELS = [1, 0, 3, 1, 2, 0, 4];

/** The contents of a cICP chunk, in hex, for each colour space. @type {Record<string, any>} */
const CODE_POINTS = { '010d0001': 'srgb', '0c0d0001': 'display-p3' };
const DISPLAY_P3_CHUNK = Buffer.from('00000004634943500c0d00016e03e3ef', 'hex');

/** The contents of the chunks by type, and where the last ends. @param {Buffer} file */
function split(file) {
  /** @type {Map<string, Buffer[]>} */
  const chunks = new Map();
  let at = SIGNATURE_BYTES;
  while (!chunks.has('IEND')) {
    const end = at + 12 + (at + 4 <= file.length ? file.readUInt32BE(at) : 0);
    if (end > file.length) throw new Error('the file ends too early');
    const type = file.toString('latin1', at + 4, at + 8);
    if (!chunks.has(type)) chunks.set(type, []);
    chunks.get(type)?.push(file.subarray(at + 8, end - 4));
    at = end;
  }
  return { chunks, end: at };
}

/**
 * pngjs fills what is missing from the image data with whatever was in memory, and inflates an
 * interlaced image with no bound.
 * @type {(header: Buffer | undefined, data: Buffer[]) => void}
 */
function checkData(header, data) {
  if (header?.length !== 13) throw new Error('it has no header');
  const [width, height] = [header.readUInt32BE(0), header.readUInt32BE(4)];
  if (width * height === 0) throw new Error(`its size is ${width} x ${height}`);
  checkSize(width, height);
  const bits = header[8] * CHANNELS[header[9]];
  if (!bits) throw new Error(`it has the depth ${header[8]} and the colour type ${header[9]}`);
  const least = (Math.ceil((width * bits) / 8) + 1) * height;
  // Interlacing makes under twice the rows, each with a filter byte and some spare bits.
  const maxOutputLength = least + 4 * height + 1024;
  const { length } = zlib.inflateSync(Buffer.concat(data), { maxOutputLength });
  if (length < least) throw new Error(`it has ${length} bytes of image data, and needs ${least}`);
}

/** As in browsers, a damaged profile counts as none. @param {Buffer | undefined} chunk */
function profileIn(chunk) {
  if (chunk === undefined) return undefined;
  try {
    const afterName = chunk.subarray(chunk.indexOf(0) + 2);
    return zlib.inflateSync(afterName, { maxOutputLength: MOST_PROFILE_BYTES });
  } catch {
    return undefined;
  }
}

/** @type {(file: Buffer) => import('./codecs').Decoded} */
function decode(file) {
  const { chunks, end } = split(file);
  const first = (/** @type {string} */ type) => chunks.get(type)?.[0];
  checkData(first('IHDR'), chunks.get('IDAT') ?? []);
  const isDeep = first('IHDR')?.[8] === 16;
  const { width, height, data } = PNG.sync.read(file.subarray(0, end), { skipRescale: isDeep });
  const samples = data instanceof Uint16Array ? data : toSamples(data);
  return {
    pixels: { width, height, data: samples, ...PLAIN_SRGB },
    exif: first('eXIf'),
    profile: profileIn(first('iCCP')),
    colorSpace: CODE_POINTS[`${first('cICP')?.toString('hex')}`],
  };
}

/** Eight bits for each of RGBA, in the image's own colour space. @param {import('./pixels').Pixels} pixels */
function encode(pixels) {
  const { width, height, colorSpace } = pixels;
  const { data } = convert(pixels, { colorSpace, premultiplied: false });
  const image = { width, height, data: Buffer.from(data.buffer, data.byteOffset, data.length) };
  // Paeth's filter suits rendered pictures, and trying each on every row is slow.
  const file = PNG.sync.write(/** @type {PNG} */ (image), { filterType: 4 });
  if (colorSpace === 'srgb') return file;
  const [header, rest] = [file.subarray(0, HEADER_BYTES), file.subarray(HEADER_BYTES)];
  return Buffer.concat([header, DISPLAY_P3_CHUNK, rest]);
}

module.exports = { decode, encode };

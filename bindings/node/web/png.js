// PNG, through pngjs. This adds the chunks that it passes over, and the checks that it lacks.
'use strict';

const { promisify } = require('node:util');
const zlib = require('node:zlib');

const { PNG } = require('pngjs');

const { PLAIN_SRGB, checkSize, convert, toSamples } = require('./pixels');

const SIGNATURE_BYTES = 8;
/** The signature and the IHDR chunk. */
const HEADER_BYTES = 33;
const MOST_PROFILE_BYTES = 4 << 20;

/** For each colour type, its channels. */
const CHANNELS = [1, 0, 3, 1, 2, 0, 4];
const DEPTHS = [1, 2, 4, 8, 16];

/** For each interlace method, its passes: the first column and row, and the steps to the next. */
const PASSES = [
  [[0, 0, 1, 1]],
  [
    [0, 0, 8, 8],
    [4, 0, 8, 8],
    [0, 4, 4, 8],
    [2, 0, 4, 4],
    [0, 2, 2, 4],
    [1, 0, 2, 2],
    [0, 1, 1, 2],
  ],
];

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
 * @type {(header: Buffer | undefined, data: Buffer[]) => Promise<void>}
 */
async function checkData(header, data) {
  if (header?.length !== 13) throw new Error('it has no header');
  const [width, height] = [header.readUInt32BE(0), header.readUInt32BE(4)];
  if (width * height === 0) throw new Error(`its size is ${width} x ${height}`);
  checkSize(width, height);
  const [depth, colorType, , , interlace] = header.subarray(8);
  if (!DEPTHS.includes(depth) || !CHANNELS[colorType] || !PASSES[interlace]) {
    throw new Error(`it has depth ${depth}, colour type ${colorType} and interlace ${interlace}`);
  }
  let needed = 0;
  for (const [left, top, stepX, stepY] of PASSES[interlace]) {
    const [columns, rows] = [Math.ceil((width - left) / stepX), Math.ceil((height - top) / stepY)];
    if (columns > 0) needed += (Math.ceil((columns * depth * CHANNELS[colorType]) / 8) + 1) * rows;
  }
  const inflated = promisify(zlib.inflate)(Buffer.concat(data), { maxOutputLength: needed });
  const { length } = await inflated.catch((error) => {
    const isLong = error.code === 'ERR_BUFFER_TOO_LARGE';
    throw new Error(`its image data: ${isLong ? 'more than its size allows' : error.message}`);
  });
  if (length < needed) throw new Error(`it has ${length} bytes of image data, and needs ${needed}`);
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

/**
 * Not pngjs's asynchronous reader, which throws some of its errors where they cannot be caught.
 * @type {(file: Buffer, skipRescale: boolean) => PNG}
 */
function parse(file, skipRescale) {
  try {
    return PNG.sync.read(file, { skipRescale });
  } catch (cause) {
    // Of a chunk that it refuses, it mostly says only that it could not read on.
    if (cause instanceof RangeError || /stream$/.test(Object(cause).message)) {
      throw new Error('a chunk has a wrong checksum, or is not valid', { cause });
    }
    throw cause;
  }
}

/** @type {(file: Buffer) => Promise<import('./codecs').Decoded>} */
async function decode(file) {
  const { chunks, end } = split(file);
  const first = (/** @type {string} */ type) => chunks.get(type)?.[0];
  await checkData(first('IHDR'), chunks.get('IDAT') ?? []);
  const isDeep = first('IHDR')?.[8] === 16;
  const { width, height, data } = parse(file.subarray(0, end), isDeep);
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

// Decoding images, the options of createImageBitmap, and copies to textures.
'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const zlib = require('node:zlib');

const { Image, ImageData, OffscreenCanvas, createImageBitmap, document } = require('../web');
const { BLUE, CLEAR, GREEN, QUARTERS_JPEG, RED, WHITE, ...pictures } = require('./pictures');
const { deviceFor, globals, validationError } = require('./support');

const { assertNear, bigEndian, colorsOf, inFours, png, quartersPng, readRow, textureFor } =
  pictures;

const decode = (bytes, ...args) => createImageBitmap(new Blob([bytes]), ...args);
const colorsIn = async (bytes, ...args) => colorsOf(await decode(bytes, ...args));
const imageOf = (width, ...colors) => new ImageData(Uint8ClampedArray.from(colors.flat()), width);
const grey = (value, alpha = 255) => [value, value, value, alpha];

/** EXIF data with only an orientation. */
const exif = (orientation) =>
  bigEndian(0x4d4d002a, 8, 0x00010112, 0x00030000, 0x00010000 + orientation, 0, 0);

/** An ICC profile with sRGB's primaries and this gamma. */
function profile(gamma) {
  const fixed = (values) => values.map((value) => Math.round(value * 0x10000));
  const curve = [Buffer.from('para').readUInt32BE(), 0, 0, ...fixed([gamma, 0])];
  const tags = Object.entries({
    rXYZ: [0, 0, ...fixed([0.43607, 0.22249, 0.01392])],
    gXYZ: [0, 0, ...fixed([0.38515, 0.71687, 0.09708])],
    bXYZ: [0, 0, ...fixed([0.14307, 0.06061, 0.7141])],
    ...{ rTRC: curve, gTRC: curve, bTRC: curve },
  });
  const table = tags.flatMap(([name], i) => [Buffer.from(name).readUInt32BE(), 204 + i * 20, 20]);
  return bigEndian(...Array(32).fill(0), 6, ...table, ...tags.flatMap(([, words]) => words));
}

/** A baseline JPEG with much image data. */
async function noisyJpeg() {
  const context = new OffscreenCanvas(16, 16).getContext('2d');
  const noise = Uint8ClampedArray.from({ length: 16 * 16 * 4 }, (_, i) => (i * i) % 251);
  context.putImageData(new ImageData(noise, 16), 0, 0);
  const blob = await context.canvas.convertToBlob({ type: 'image/jpeg' });
  return Buffer.from(await blob.arrayBuffer());
}

/** The one row that a copy of `source` leaves in a texture. */
function copied(device, source, format, Type, length, options = {}) {
  const texture = textureFor(device, [source.width], format);
  device.queue.copyExternalImageToTexture({ source }, { texture, ...options }, [source.width]);
  return readRow(device, { texture }, source.width, Type, length);
}

test('each kind of PNG is decoded', async () => {
  const row = (fields, bytes) => colorsIn(png({ size: [2, 1], ...fields, rows: [bytes] }));
  assert.deepEqual(await row({ colorType: 0, depth: 2 }, [0b01110000]), [grey(85), WHITE]);
  assert.deepEqual(await row({ colorType: 4 }, [9, 255, 7, 8]), [grey(9), grey(7, 8)]);
  const keyed = { colorType: 2, chunks: { tRNS: [0, 1, 0, 2, 0, 3] } };
  assert.deepEqual(await row(keyed, [255, 0, 0, 1, 2, 3]), [RED, CLEAR]);
  const palette = { colorType: 3, depth: 4, chunks: { PLTE: [9, 9, 9, 0, 0, 255], tRNS: [128] } };
  assert.deepEqual(await row(palette, [0x10]), [BLUE, grey(9, 128)]);

  const interlaced = png({ size: [2, 2], interlace: 1, rows: [RED, GREEN, [BLUE, WHITE].flat()] });
  assert.deepEqual(await colorsIn(interlaced), [RED, GREEN, BLUE, WHITE]);
  assert.deepEqual(await colorsIn(quartersPng({ IDAT: [] })), [RED, GREEN, BLUE, WHITE]);
  const padded = Buffer.concat([quartersPng(), Buffer.from('more')]);
  assert.deepEqual(await colorsIn(padded), [RED, GREEN, BLUE, WHITE]);
});

test('a PNG of 16 bits keeps them', async (t) => {
  const image = await decode(png({ size: [1, 1], depth: 16, colorType: 0, rows: [[0x12, 0x34]] }));
  const [value] = await copied(await deviceFor(t), image, 'r32float', Float32Array, 1);
  assert.equal(Math.round(value * 0xffff), 0x1234);
});

test('a progressive JPEG is decoded, and turned as its EXIF data says', async () => {
  const small = { resizeWidth: 2, resizeQuality: 'pixelated' };
  assertNear(await colorsIn(QUARTERS_JPEG, small), [RED, GREEN, BLUE, WHITE], 3);
  const segment = [Buffer.of(0xff, 0xe1, 0, 36), Buffer.from('Exif\0\0'), exif(6)];
  const [start, rest] = [QUARTERS_JPEG.subarray(0, 2), QUARTERS_JPEG.subarray(2)];
  const turned = Buffer.concat([start, ...segment, rest]);
  assertNear(await colorsIn(turned, small), [BLUE, RED, WHITE, GREEN], 3);
});

test('a JPEG in CMYK is decoded', async () => {
  assertNear(await colorsIn(pictures.CMYK_JPEG, 0, 0, 1, 1), [RED], 3);
});

test('a JPEG with padding, or without its last marker, gives the same pixels', async () => {
  for (const file of [QUARTERS_JPEG, await noisyJpeg()]) {
    const tables = file.indexOf(Buffer.of(0xff, 0xdb));
    const padded = Buffer.concat([
      file.subarray(0, tables),
      Buffer.alloc(3),
      file.subarray(tables),
    ]);
    const files = [file, padded, file.subarray(0, -2), Buffer.concat([file, Buffer.from('more')])];
    const [clean, ...others] = await Promise.all(files.map((each) => colorsIn(each)));
    assert.deepEqual(others, [clean, clean, clean]);
  }
});

test('each of the eight orientations is put upright', async () => {
  const upright = ['123456', '321654', '654321', '456123', '142536', '415263', '635241', '362514'];
  for (const [i, expected] of upright.entries()) {
    const rows = [Buffer.of(1, 2, 3), Buffer.of(4, 5, 6)];
    const chunks = { eXIf: exif(i + 1) };
    const image = await decode(png({ size: [3, 2], colorType: 0, chunks, rows }));
    const reds = colorsOf(image).map(([red]) => red);
    assert.deepEqual([image.width, reds.join('')], [i < 4 ? 3 : 2, expected]);
  }
});

test('a colour profile is applied, unless the options say not', async () => {
  const fileWith = (bytes) => {
    const iCCP = Buffer.concat([Buffer.from('name\0\0'), zlib.deflateSync(bytes)]);
    return png({ size: [1, 1], chunks: { iCCP }, rows: [grey(128)] });
  };
  const linear = fileWith(profile(1));
  assertNear(await colorsIn(linear), [grey(188)], 1);
  assert.deepEqual(await colorsIn(linear, { colorSpaceConversion: 'none' }), [grey(128)]);
  assert.deepEqual(await colorsIn(fileWith(profile(1).subarray(0, 210))), [grey(128)]);
});

test('a file that cannot be decoded gets the reason', async () => {
  const flipped = quartersPng();
  flipped[30] ^= 1;
  const frame = QUARTERS_JPEG.indexOf(Buffer.of(0xff, 0xc2));
  const jpegOfSide = (high) => Buffer.from(QUARTERS_JPEG).fill(high, frame + 5, frame + 9);
  for (const [bytes, message] of [
    [Buffer.alloc(0), /is empty/],
    [Buffer.from('RIFF0000WEBP'), /is WebP, and only PNG and JPEG/],
    [quartersPng().subarray(0, 50), /PNG cannot be decoded: the file ends too early/],
    [flipped, /PNG cannot be decoded: a chunk has a wrong checksum/],
    [png({ size: [1, 1], depth: 3, rows: [RED] }), /it has depth 3/],
    [
      png({ size: [2, 2], interlace: 1, rows: [[RED, GREEN].flat(), [BLUE, WHITE].flat()] }),
      /18 .* needs 19/,
    ],
    [png({ size: [2, 2], rows: [RED] }), /5 bytes of image data, and needs 18/],
    [png({ size: [1, 1], interlace: 1, rows: [Buffer.alloc(1e5)] }), /more than its size allows/],
    [png({ size: [1e5, 1e5], rows: [] }), /100000 x 100000 has more than/],
    [QUARTERS_JPEG.subarray(0, 100), /JPEG cannot be decoded: the file ends too early/],
    [(await noisyJpeg()).subarray(0, -30), /JPEG cannot be decoded: .*premature end/],
    [jpegOfSide(0xff), /its size is 65535 x 65535/],
    [jpegOfSide(0x20), /too few for an image of 8224 x 8224/],
  ]) {
    await assert.rejects(decode(bytes), { name: 'InvalidStateError', message });
  }
});

test('createImageBitmap crops, resizes and flips a copy', async () => {
  const source = imageOf(2, RED, GREEN, BLUE, WHITE);
  const colors = async (...args) => colorsOf(await createImageBitmap(source, ...args));
  assert.deepEqual(await colors({ imageOrientation: 'flipY' }), [BLUE, WHITE, RED, GREEN]);
  assert.deepEqual(await colors(3, 1, -2, 1), [WHITE, CLEAR]);
  assert.deepEqual(await colors({ resizeHeight: 1 }), [grey(128)]);
  const stretched = await colors(0, 0, 2, 1, { resizeWidth: 4, resizeHeight: 1 });
  assert.deepEqual(stretched, [RED, [191, 64, 0, 255], [64, 191, 0, 255], GREEN]);
  await assert.rejects(colors(0, 0, 0, 1), RangeError);
  await assert.rejects(colors({ resizeWidth: 1e6 }), /more than \d+ pixels/);
  await assert.rejects(colors({ premultiplyAlpha: 'yes' }), TypeError);

  const bitmap = await createImageBitmap(source);
  source.data.fill(0);
  assert.deepEqual(colorsOf(bitmap), [RED, GREEN, BLUE, WHITE]);
});

test('a copy writes each kind of format', async (t) => {
  const device = await deviceFor(t);
  const source = imageOf(1, [255, 51, 0, 85]);
  for (const [format, Type, expected] of [
    ['rg8unorm', Uint8Array, [255, 51]],
    ['rgba8unorm-srgb', Uint8Array, [255, 51, 0, 85]],
    ['bgra8unorm', Uint8Array, [0, 51, 255, 85]],
    ['rgba16float', Uint16Array, [0x3c00, 0x3266, 0, 0x3555]],
    ['rg32float', Float32Array, [1, Math.fround(0.2)]],
    ['rgb10a2unorm', Uint32Array, [1023 | (205 << 10) | (1 << 30)]],
  ]) {
    assert.deepEqual(await copied(device, source, format, Type, expected.length), expected, format);
  }
});

test('a copy writes the 16-bit unorm formats', async (t) => {
  const device = await deviceFor(t, { requiredFeatures: ['skua-norm16-texture-formats'] });
  const source = imageOf(1, [255, 51, 0, 85]);
  for (const [format, count] of Object.entries({ r16unorm: 1, rg16unorm: 2, rgba16unorm: 4 })) {
    const expected = [0xffff, 0x3333, 0, 0x5555].slice(0, count);
    assert.deepEqual(await copied(device, source, format, Uint16Array, count), expected, format);
  }
});

test('a copy converts alpha and colour space', async (t) => {
  const device = await deviceFor(t);
  const bytes = (source, options) => copied(device, source, 'rgba8unorm', Uint8Array, 4, options);
  const faint = imageOf(1, [255, 100, 0, 51]);
  assert.deepEqual(await bytes(faint, { premultipliedAlpha: true }), [51, 20, 0, 51]);
  const premultiplied = await createImageBitmap(faint, { premultiplyAlpha: 'premultiply' });
  assert.deepEqual(await bytes(premultiplied), [255, 100, 0, 51]);
  assert.deepEqual(await bytes(imageOf(1, grey(9, 0))), grey(9, 0));
  assert.deepEqual(await bytes(imageOf(1, RED), { colorSpace: 'display-p3' }), [234, 51, 35, 255]);

  const wide = new ImageData(Uint8ClampedArray.from(RED), 1, 1, { colorSpace: 'display-p3' });
  const floats = await copied(device, wide, 'rgba32float', Float32Array, 4);
  assertNear(floats, [1.093, -0.227, -0.15, 1], 0.001);
});

test('a copy takes a part, flips it, and puts it in a level and a layer', async (t) => {
  const device = await deviceFor(t);
  const source = imageOf(2, CLEAR, CLEAR, RED, GREEN, BLUE, WHITE);
  const texture = textureFor(device, [4, 4, 2], 'rgba8unorm', { mipLevelCount: 2 });
  device.queue.copyExternalImageToTexture(
    { source, origin: [1, 1], flipY: true },
    { texture, mipLevel: 1, origin: [1, 0, 1] },
    [1, 2],
  );
  const row = (y) => readRow(device, { texture, mipLevel: 1, origin: [0, y, 1] }, 2, Uint8Array, 8);
  assert.deepEqual(inFours([...(await row(0)), ...(await row(1))]), [CLEAR, WHITE, CLEAR, GREEN]);
});

test('a copy that cannot be made says why', async (t) => {
  const device = await deviceFor(t);
  const good = textureFor(device, [1]);
  const copy = (source, texture = good, size = [1]) =>
    device.queue.copyExternalImageToTexture({ source }, { texture }, size);
  const dot = imageOf(1, RED);
  assert.throws(() => copy(dot, good, [2]), { name: 'OperationError', message: /image is 1 x 1/ });
  assert.throws(() => copy(new Image()), /has not loaded/);
  assert.throws(() => copy(new OffscreenCanvas(1, 1)), /has no context/);
  assert.throws(() => copy({ width: 1, height: 1, data: dot.data }), TypeError);

  const messageFor = async (...args) =>
    (await validationError(device, () => copy(dot, textureFor(device, [1], ...args)))).message;
  assert.equal(
    await messageFor('r8unorm', { label: 'map', usage: globals.GPUTextureUsage.COPY_DST }),
    'GPUQueue.copyExternalImageToTexture: texture "map" lacks the usage RENDER_ATTACHMENT',
  );
  assert.match(await messageFor('rgba8uint'), /has the format 'rgba8uint'/);
  assert.match(await messageFor('rgba8unorm', { dimension: '3d' }), /has the dimension '3d'/);
  const overrun = await validationError(device, () => copy(imageOf(2, RED, RED), good, [2]));
  assert.match(overrun.message, /ImageToTexture: the texture is 1 x 1 x 1 .* ends at \(2, 1, 1\)/);

  const element = document.createElement('canvas');
  element.transferControlToOffscreen().getContext('2d').fillRect(0, 0, 1, 1);
  assert.deepEqual(colorsOf(await createImageBitmap(element, 0, 0, 1, 1)), [grey(0)]);
  assert.throws(() => copy(element), { name: 'InvalidStateError' });
});

// Canvases, their contexts and animation frames.
'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const web = require('../web');
const { BLUE, CLEAR, GREEN, RED, WHITE, ...pictures } = require('./pictures');
const { deviceFor, globals, requestDevice, validationError } = require('./support');

const { ImageData, OffscreenCanvas, animationFrames, createImageBitmap, document } = web;
const { cancelAnimationFrame, requestAnimationFrame } = web;
const { assertNear, clear, colorsOf, quartersPng } = pictures;
const { COPY_DST, RENDER_ATTACHMENT, TRANSIENT_ATTACHMENT } = globals.GPUTextureUsage;

function contextFor(device, configuration, canvas = new OffscreenCanvas(1, 1)) {
  const context = canvas.getContext('webgpu');
  context.configure({ device, format: 'bgra8unorm', ...configuration });
  return context;
}

test('each format and alpha mode reaches a PNG', async (t) => {
  const device = await deviceFor(t);
  const expected = { opaque: [102, 51, 0, 255], premultiplied: [170, 85, 0, 153] };
  for (const format of ['bgra8unorm', 'rgba8unorm', 'rgba16float']) {
    for (const [alphaMode, color] of Object.entries(expected)) {
      const context = contextFor(device, { format, alphaMode }, new OffscreenCanvas(3, 2));
      clear(device, context.getCurrentTexture(), [0.4, 0.2, 0, 0.6]);
      const blob = await context.canvas.convertToBlob();
      assert.equal(blob.type, 'image/png');
      assert.deepEqual(colorsOf(await createImageBitmap(blob)), Array(6).fill(color));
    }
  }
});

test('a picture that is read in several bands keeps its rows', async (t) => {
  const device = await deviceFor(t);
  const [width, height] = [2049, 2100];
  const canvas = new OffscreenCanvas(width, height);
  const texture = contextFor(device, { usage: COPY_DST }, canvas).getCurrentTexture();
  const origin = [width - 1, height - 1];
  device.queue.writeTexture({ texture, origin }, Uint8Array.from(RED), {}, [1]);
  const corner = await createImageBitmap(canvas, width - 1, height - 2, 1, 2);
  assert.deepEqual(colorsOf(corner), [[0, 0, 0, 255], BLUE]);
});

test('a Display P3 canvas keeps its colours in a PNG', async (t) => {
  const device = await deviceFor(t);
  const context = contextFor(device, { colorSpace: 'display-p3' });
  clear(device, context.getCurrentTexture(), [234 / 255, 51 / 255, 35 / 255, 1]);
  const image = await createImageBitmap(await context.canvas.convertToBlob());
  assert.deepEqual(colorsOf(image, 'display-p3'), [[234, 51, 35, 255]]);
  assertNear(colorsOf(image, 'srgb'), [RED], 1);
});

test('a view may have the sRGB format that was configured', async (t) => {
  const device = await deviceFor(t);
  const format = 'bgra8unorm-srgb';
  const context = contextFor(device, { viewFormats: [format] });
  clear(device, context.getCurrentTexture().createView({ format }), [0.5, 0, 0, 1]);
  assertNear(colorsOf(context.canvas), [[188, 0, 0, 255]], 1);
});

test('the configuration is checked, and given back with its defaults', async (t) => {
  const device = await deviceFor(t);
  const context = contextFor(device);
  context.getConfiguration().viewFormats.push('r8unorm');
  const { device: given, ...rest } = context.getConfiguration();
  assert.equal(given, device);
  assert.deepEqual(rest, {
    alphaMode: 'opaque',
    colorSpace: 'srgb',
    format: 'bgra8unorm',
    toneMapping: { mode: 'standard' },
    usage: RENDER_ATTACHMENT,
    viewFormats: [],
  });
  assert.equal(context.getCurrentTexture().usage, RENDER_ATTACHMENT);

  assert.throws(() => contextFor(device, { format: 'r8unorm' }), /not one of 'bgra8unorm'/);
  assert.throws(() => contextFor(device, { usage: TRANSIENT_ATTACHMENT }), TypeError);
  for (const wrong of [{ usage: 0 }, { viewFormats: ['r8unorm'] }]) {
    assert.match(
      (await validationError(device, () => contextFor(device, wrong))).message,
      /canvas/,
    );
  }
  context.unconfigure();
  assert.equal(context.getConfiguration(), null);
  assert.throws(() => context.getCurrentTexture(), { name: 'InvalidStateError' });
  assert.deepEqual(colorsOf(context.canvas), [CLEAR]);
});

test('the texture expires with the frame, and the picture stays', async (t) => {
  const device = await deviceFor(t);
  const canvas = Object.assign(document.createElement('canvas'), { width: 1, height: 1 });
  const context = contextFor(device, { alphaMode: 'premultiplied' }, canvas);
  let texture;
  requestAnimationFrame(async () => {
    texture = context.getCurrentTexture();
    await Promise.resolve();
    clear(device, texture, [0, 1, 0, 1]);
  });
  await animationFrames.step(2);
  const error = await validationError(device, () => clear(device, texture, [1, 1, 1, 1]));
  assert.match(error.message, /destroyed/);
  const image = Object.assign(new web.Image(), { src: canvas.toDataURL() });
  await image.decode();
  assert.deepEqual(colorsOf(image), [GREEN]);

  assert.notEqual(context.getCurrentTexture(), texture);
  assert.deepEqual(colorsOf(canvas), [CLEAR]);
  clear(device, context.getCurrentTexture(), [0, 0, 1, 1]);
  context.getCurrentTexture().destroy();
  const blob = await new Promise((resolve) => canvas.toBlob(resolve, 'image/jpeg'));
  assert.equal(blob.type, 'image/jpeg');
  assertNear(colorsOf(await createImageBitmap(blob)), [BLUE], 3);
});

test('resizing and transferring start a new picture', async (t) => {
  const device = await deviceFor(t);
  const context = contextFor(device, { alphaMode: 'premultiplied' });
  clear(device, context.getCurrentTexture(), [1, 0, 0, 1]);
  context.canvas.width = 2;
  assert.deepEqual(colorsOf(context.canvas), [CLEAR, CLEAR]);
  clear(device, context.getCurrentTexture(), [0, 0, 1, 1]);
  const bitmap = context.canvas.transferToImageBitmap();
  assert.deepEqual(colorsOf(context.canvas), [CLEAR, CLEAR]);

  const shown = new OffscreenCanvas(2, 1);
  shown.getContext('bitmaprenderer').transferFromImageBitmap(bitmap);
  assert.deepEqual(colorsOf(shown), [BLUE, BLUE]);
  assert.throws(() => colorsOf(bitmap), /closed/);
});

test('a canvas that cannot be read says why', async () => {
  const device = await requestDevice();
  const context = contextFor(device);
  clear(device, context.getCurrentTexture(), [1, 0, 0, 1]);
  device.destroy();
  await assert.rejects(context.canvas.convertToBlob(), /its device is lost/);
  await assert.rejects(new OffscreenCanvas(0, 1).convertToBlob(), { name: 'IndexSizeError' });
  await assert.rejects(new OffscreenCanvas(1e6, 1e6).convertToBlob(), /more than \d+ pixels/);
});

test('a canvas has one context, and no WebGL', () => {
  const element = document.createElement('canvas');
  assert.equal(element.getContext('webgl2'), null);
  const offscreen = element.transferControlToOffscreen();
  assert.throws(() => element.getContext('2d'), { name: 'InvalidStateError' });
  assert.ok(offscreen.getContext('webgpu') instanceof globals.GPUCanvasContext);
  assert.equal(offscreen.getContext('webgpu'), offscreen.getContext('webgpu'));
  assert.equal(offscreen.getContext('2d'), null);
});

test('a 2D context crops, scales, flips, fills and blends', async () => {
  const image = await createImageBitmap(new Blob([quartersPng()]));
  const context = new OffscreenCanvas(2, 2).getContext('2d');
  context.save();
  context.translate(0, 2);
  context.scale(1, -1);
  context.drawImage(image, 0, 0);
  context.restore();
  assert.deepEqual(colorsOf(context.canvas), [BLUE, WHITE, RED, GREEN]);

  context.drawImage(image, 1, 0, 1, 1, 0, 0, 2, 1);
  context.fillStyle = 'rgba(0, 0, 255, 0.2)';
  context.fillRect(-5, 1, 6, 9);
  context.clearRect(1, 1, 1, 1);
  context.putImageData(new ImageData(Uint8ClampedArray.of(...RED, 1, 2, 3, 4), 2), -1, 0);
  assert.deepEqual(colorsOf(context.canvas), [[1, 2, 3, 4], GREEN, [204, 0, 51, 255], CLEAR]);
});

test('a 2D context fills with each form of colour', () => {
  for (const [fillStyle, expected] of Object.entries({
    SkyBlue: [135, 206, 235, 255],
    transparent: CLEAR,
    '#01020381': [1, 2, 3, 129],
    'rgb(1.2, 2.7, 3)': [1, 3, 3, 255],
    'hsl(120 100% 50% / 20%)': [0, 255, 0, 51],
  })) {
    const context = Object.assign(new OffscreenCanvas(1, 1).getContext('2d'), { fillStyle });
    context.fillRect(0, 0, 1, 1);
    assertNear(colorsOf(context.canvas), [expected], 1);
  }
});

test('a 2D context scales only the part of an image that lands on it', async () => {
  const image = await createImageBitmap(new Blob([quartersPng()]));
  const context = new OffscreenCanvas(2, 1).getContext('2d');
  context.drawImage(image, -1, 0, 4, 4);
  assert.deepEqual(colorsOf(context.canvas), [
    [191, 64, 0, 255],
    [64, 191, 0, 255],
  ]);
  context.imageSmoothingEnabled = false;
  context.scale(-1, 1);
  context.drawImage(image, -1e6 - 1, -1e6, 2e6, 2e6);
  assert.deepEqual(colorsOf(context.canvas), [WHITE, BLUE]);
});

test('a 2D context refuses what it cannot draw', () => {
  const context = new OffscreenCanvas(1, 1).getContext('2d');
  for (const action of [
    () => context.fillText('a', 0, 0),
    () => context.beginPath(),
    () => context.transform(0, 1, 1, 0, 0, 0),
    () => (context.fillStyle = 'oklch(0 0 0)'),
    () => (context.globalCompositeOperation = 'multiply'),
  ]) {
    assert.throws(action, { name: 'NotSupportedError' });
  }
});

test('frames can be stepped, and then left to the timer', async () => {
  const times = [];
  const loop = (time) => times.push(time) < 4 && requestAnimationFrame(loop);
  animationFrames.pause();
  requestAnimationFrame(loop);
  requestAnimationFrame(() => cancelAnimationFrame(cancelled));
  const cancelled = requestAnimationFrame(assert.fail);
  await new Promise((resolve) => setTimeout(resolve, 40));
  assert.deepEqual(times, []);
  await animationFrames.step(3, 5000);
  assertNear([times[1] - times[0], times[2] - times[1], times.length], [5000, 5000, 3], 1e-6);

  animationFrames.resume();
  assert.equal(await new Promise(requestAnimationFrame), times[3]);
  assert.ok(times[3] > times[2]);

  requestAnimationFrame(() => assert.fail('from the frame'));
  await assert.rejects(animationFrames.step(), /from the frame/);
});

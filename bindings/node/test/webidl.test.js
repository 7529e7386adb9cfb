// The shape of the interfaces, and how arguments are converted.
'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { pathToFileURL } = require('node:url');

const { create } = require('..');
const { deviceFor, globals, requestDevice, validationError } = require('./support');

const { GPUBuffer, GPUBufferUsage, GPUPipelineError, GPUTextureUsage } = globals;
const usage = GPUBufferUsage.COPY_DST;
const TEXTURE = { size: [4, 4], format: 'rgba8unorm', usage: GPUTextureUsage.TEXTURE_BINDING };

test('import gives what require does', async () => {
  const imported = await import(pathToFileURL(require.resolve('..')));
  assert.equal(imported.create, create);
  assert.equal(imported.globals, globals);
});

test('objects have the shape of WebIDL interfaces', async (t) => {
  const device = await deviceFor(t);
  const buffer = device.createBuffer({ size: 4, usage });
  assert.equal(String(buffer), '[object GPUBuffer]');
  assert.deepEqual(Reflect.ownKeys(buffer), []);
  assert.ok(Object.keys(GPUBuffer.prototype).includes('mapAsync'));
  assert.equal(GPUBuffer.prototype.mapAsync.length, 1);
  assert.ok(device instanceof EventTarget);
  assert.throws(() => new GPUBuffer(), TypeError);
  assert.throws(() => (buffer.size = 8), TypeError);
  assert.throws(() => (GPUBufferUsage.COPY_DST = 0), TypeError);
});

test('a receiver or an argument of the wrong interface is a TypeError', async (t) => {
  const device = await deviceFor(t);
  for (const wrong of [device.createSampler(), Object.create(GPUBuffer.prototype), null, 1]) {
    assert.throws(() => GPUBuffer.prototype.destroy.call(wrong), TypeError);
    await assert.rejects(GPUBuffer.prototype.mapAsync.call(wrong, 1), TypeError);
    assert.throws(() => device.queue.writeBuffer(wrong, 0, new Uint8Array(4)), /not a GPUBuffer/);
  }
});

test('integers are coerced, and their range is enforced', async (t) => {
  const device = await deviceFor(t);
  for (const size of ['16', 16.9, { valueOf: () => 16 }]) {
    assert.equal(device.createBuffer({ size, usage }).size, 16);
  }
  for (const size of [-1, NaN, Infinity, 2 ** 53, 16n, Symbol(), undefined]) {
    assert.throws(() => device.createBuffer({ size, usage }), TypeError);
  }
  assert.throws(() => device.createBuffer({ size: 4, usage: 2 ** 32 }), /Descriptor\.usage/);
  assert.throws(() => device.createSampler({ lodMaxClamp: 1e39 }), /not finite/);
});

test('members are read once each, inherited ones first', async (t) => {
  const device = await deviceFor(t);
  const read = [];
  const get = (target, key) => (read.push(key), target[key]);
  device.createBuffer(new Proxy({ size: 4, usage }, { get }));
  assert.deepEqual(read, ['label', 'mappedAtCreation', 'size', 'usage']);
});

test('a getter may call the API while its dictionary is being read', async (t) => {
  const device = await deviceFor(t);
  const texture = device.createTexture({
    ...TEXTURE,
    get viewFormats() {
      device.createTexture({ ...TEXTURE, size: [64, 64] });
      return [];
    },
  });
  assert.equal(texture.width, 4);
});

test('an extent is any iterable or a dictionary', async (t) => {
  const device = await deviceFor(t);
  for (const size of [[2, 3], new Set([2, 3]), Uint32Array.of(2, 3, 1), { width: 2, height: 3 }]) {
    const { width, height, depthOrArrayLayers } = device.createTexture({ ...TEXTURE, size });
    assert.deepEqual([width, height, depthOrArrayLayers], [2, 3, 1]);
  }
  for (const size of [[], [1, 1, 1, 1], {}, '1']) {
    assert.throws(() => device.createTexture({ ...TEXTURE, size }), TypeError);
  }
});

test('a string that is unknown, or needs an absent feature, is a TypeError', async (t) => {
  const device = await deviceFor(t);
  const withFormat = (format) => () => device.createTexture({ ...TEXTURE, format });
  assert.throws(withFormat('toString'), /not a GPUTextureFormat/);
  assert.throws(withFormat('bc1-rgba-unorm'), /needs the device feature 'texture-compression-bc'/);
  assert.throws(() => device.createQuerySet({ type: 'timestamp', count: 1 }), TypeError);
  assert.throws(() => device.createTexture(TEXTURE).createView({ swizzle: 'rgbx' }), TypeError);
});

test("C's value for an absent member is an error when it is given", async (t) => {
  const device = await deviceFor(t);
  const texture = device.createTexture(TEXTURE);
  assert.ok(await validationError(device, () => texture.createView({ mipLevelCount: 0xffffffff })));
});

test('labels are USVStrings', async (t) => {
  const device = await deviceFor(t, { label: 'd', defaultQueue: { label: 'q' } });
  const sampler = device.createSampler({ label: 'a\0\ud800' });
  assert.deepEqual([device.label, device.queue.label, sampler.label], ['d', 'q', 'a\0\ufffd']);
  sampler.label = 7;
  assert.equal(sampler.label, '7');
});

test('requests reject with the errors that the specification names', async () => {
  await assert.rejects(requestDevice({ requiredFeatures: ['none'] }), TypeError);
  for (const requiredLimits of [{ none: 1 }, { maxBindGroups: 2 ** 32 + 4 }]) {
    await assert.rejects(requestDevice({ requiredLimits }), { name: 'OperationError' });
  }
  assert.equal(await create().requestAdapter({ featureLevel: 'none' }), null);
});

test('an async pipeline fails with a GPUPipelineError', async (t) => {
  const device = await deviceFor(t);
  const module = device.createShaderModule({ code: '' });
  await assert.rejects(
    device.createComputePipelineAsync({ layout: 'auto', compute: { module } }),
    (error) => error instanceof GPUPipelineError && error.reason === 'validation',
  );
});

test('diagnostics count UTF-16 code units', async (t) => {
  const device = await deviceFor(t);
  const code = '// é\n/* 🐦 */ const a = größe;';
  let module;
  assert.ok(await validationError(device, () => (module = device.createShaderModule({ code }))));
  const [{ type, lineNum, linePos, offset, length }] = (await module.getCompilationInfo()).messages;
  assert.deepEqual([type, lineNum, linePos], ['error', 2, 20]);
  assert.equal(code.slice(offset, offset + length), 'größe');
});

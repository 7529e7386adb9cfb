// Mapping, uploads, compute and rendering, checked by what is read back.
'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { deviceFor, globals, readWords, requestDevice, validationError } = require('./support');

const { GPUMapMode, GPUShaderStage, GPUTextureUsage } = globals;
const { COPY_DST, COPY_SRC, MAP_READ, MAP_WRITE, STORAGE } = globals.GPUBufferUsage;

test('unmap writes each range back and detaches it', async (t) => {
  const device = await deviceFor(t);
  const usage = MAP_WRITE | COPY_SRC;
  const buffer = device.createBuffer({ size: 16, usage, mappedAtCreation: true });
  const ranges = [buffer.getMappedRange(0, 4), buffer.getMappedRange(8)];
  assert.throws(() => buffer.getMappedRange(0, 8), { name: 'OperationError' });
  for (const range of ranges) new Uint32Array(range).fill(range.byteLength);
  buffer.unmap();
  for (const range of ranges) assert.equal(range.byteLength, 0);

  await buffer.mapAsync(GPUMapMode.WRITE);
  new Uint32Array(buffer.getMappedRange())[3]++;
  buffer.unmap();
  assert.deepEqual(await readWords(device, buffer), [4, 0, 8, 9]);
});

test('among thousands of ranges, each overlap is refused and each gap is free', async (t) => {
  const device = await deviceFor(t);
  const count = 5000;
  const buffer = device.createBuffer({ size: 16 * count, usage: COPY_SRC, mappedAtCreation: true });
  const order = Array.from({ length: count }, (_, i) => (i * 2111) % count);
  for (const i of order) new Uint32Array(buffer.getMappedRange(16 * i, 8)).fill(1);
  for (const i of order.slice(0, 100).filter((each) => each > 0)) {
    assert.throws(() => buffer.getMappedRange(16 * i - 8, 12), { name: 'OperationError' });
  }
  assert.throws(() => buffer.getMappedRange(8), { name: 'OperationError' });
  for (const i of order) new Uint32Array(buffer.getMappedRange(16 * i + 8, 8)).fill(2);
  buffer.unmap();
  const expected = order.flatMap(() => [1, 1, 2, 2]);
  assert.deepEqual(await readWords(device, buffer), expected);
});

test('a mapping that cannot be had is a RangeError, and no device error', async (t) => {
  const device = await deviceFor(t);
  for (const size of [2, 2 ** 52]) {
    const descriptor = { size, usage: COPY_SRC, mappedAtCreation: true };
    assert.throws(() => device.createBuffer(descriptor), RangeError);
  }
});

test('changes to a read mapping are discarded', async (t) => {
  const device = await deviceFor(t);
  const buffer = device.createBuffer({ size: 4, usage: MAP_READ });
  for (let round = 0; round < 2; round++) {
    await buffer.mapAsync(GPUMapMode.READ);
    assert.equal(new Uint32Array(buffer.getMappedRange())[0]++, 0);
    buffer.unmap();
  }
});

test('a second request while one is pending fails, even if the first is going to', async (t) => {
  const device = await deviceFor(t);
  const buffer = device.createBuffer({ size: 4, usage: MAP_READ });
  const requests = [];
  const errors = [GPUMapMode.WRITE, GPUMapMode.READ].map((mode) =>
    validationError(device, () => requests.push(buffer.mapAsync(mode).catch(({ name }) => name))),
  );
  assert.ok((await Promise.all(errors)).every(Boolean));
  assert.deepEqual(await Promise.all(requests), ['OperationError', 'OperationError']);
  await buffer.mapAsync(GPUMapMode.READ);
});

test('destroying the device ends every mapping', async () => {
  const device = await requestDevice();
  const buffers = [true, true, false].map((mappedAtCreation) =>
    device.createBuffer({ size: 4, usage: MAP_READ, mappedAtCreation }),
  );
  const range = buffers[0].getMappedRange();
  const pending = buffers[2].mapAsync(GPUMapMode.READ);
  device.destroy();
  assert.equal(range.byteLength, 0);
  for (const buffer of buffers) assert.equal(buffer.mapState, 'unmapped');
  await assert.rejects(pending, { name: 'AbortError' });
  assert.equal((await device.lost).reason, 'destroyed');
});

test('writeBuffer counts in the elements of its source', async (t) => {
  const device = await deviceFor(t);
  const buffer = device.createBuffer({ size: 16, usage: COPY_DST | COPY_SRC });
  const words = new Uint32Array(new SharedArrayBuffer(20));
  words.set([1, 2, 3, 4, 5]);
  device.queue.writeBuffer(buffer, 0, words.subarray(1), 1, 2);
  device.queue.writeBuffer(buffer, 8, words.buffer, 16);
  device.queue.writeBuffer(buffer, 12, new DataView(words.buffer, 4, 4));
  assert.deepEqual(await readWords(device, buffer), [3, 4, 5, 2]);

  for (const rest of [[words, 6], [words, 2, 4], [new Uint8Array(3)]]) {
    assert.throws(() => device.queue.writeBuffer(buffer, 0, ...rest), { name: 'OperationError' });
  }
  assert.throws(() => device.queue.writeBuffer(buffer, 0, [1, 2, 3, 4]), TypeError);
});

test('a large shader runs with constants and both forms of dynamic offsets', async (t) => {
  const device = await deviceFor(t);
  const code = `// ${'é'.repeat(300_000)}
    override amount: u32;
    @group(0) @binding(0) var<storage, read_write> word: u32;
    @compute @workgroup_size(1) fn main() { word += amount; }`;
  const dynamic = { type: 'storage', hasDynamicOffset: true };
  const layout = device.createBindGroupLayout({
    entries: [{ binding: 0, visibility: GPUShaderStage.COMPUTE, buffer: dynamic }],
  });
  const pipeline = await device.createComputePipelineAsync({
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout, null] }),
    compute: { module: device.createShaderModule({ code }), constants: { amount: 7 } },
  });
  const buffer = device.createBuffer({ size: 516, usage: STORAGE | COPY_SRC });
  const entries = [{ binding: 0, resource: { buffer, size: 4 } }];
  const group = device.createBindGroup({ layout, entries });

  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  for (const offsets of [[[256]], [Uint32Array.of(0, 512), 1, 1]]) {
    pass.setBindGroup(0, group, ...offsets);
    pass.dispatchWorkgroups(1);
  }
  assert.throws(() => pass.setBindGroup(0, group, new Uint32Array(1), 1, 1), RangeError);
  pass.end();
  device.queue.submit([encoder.finish()]);
  const words = await readWords(device, buffer);
  assert.deepEqual([words[0], words[64], words[128]], [0, 7, 7]);
});

test('a bundle draws past a null attachment, into a texture given for a view', async (t) => {
  const device = await deviceFor(t);
  const module = device.createShaderModule({
    code: `
      @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
      }
      @fragment fn paint() -> @location(1) u32 { return 9; }`,
  });
  const format = 'r32uint';
  const bundle = device.createRenderBundleEncoder({ colorFormats: [null, format] });
  bundle.setPipeline(
    device.createRenderPipeline({
      layout: 'auto',
      vertex: { module, buffers: [null] },
      fragment: { module, targets: [null, { format }] },
    }),
  );
  bundle.draw(3);

  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const texture = device.createTexture({ size: [2], format, usage });
  const buffer = device.createBuffer({ size: 8, usage: COPY_DST | COPY_SRC });
  const encoder = device.createCommandEncoder();
  const attachment = { view: texture, loadOp: 'clear', storeOp: 'store', clearValue: [5, 0, 0, 0] };
  const pass = encoder.beginRenderPass({ colorAttachments: [null, attachment] });
  pass.setScissorRect(1, 0, 1, 1);
  pass.executeBundles([bundle.finish()]);
  pass.end();
  encoder.copyTextureToBuffer({ texture }, { buffer }, [2]);
  device.queue.submit([encoder.finish()]);
  assert.deepEqual(await readWords(device, buffer), [5, 9]);
});

// Binding arrays, whose elements are a JavaScript array in the place of an entry's resource.
'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { create, deviceFor, globals, readWords, validationError } = require('./support');

const { GPUBufferUsage, GPUShaderStage } = globals;

const layoutOf = (device) =>
  device.createBindGroupLayout({
    entries: [
      {
        binding: 0,
        visibility: GPUShaderStage.COMPUTE,
        bindingArraySize: 4,
        buffer: { type: 'storage' },
      },
    ],
  });

test('bindingArraySize needs its feature', async (t) => {
  const device = await deviceFor(t);
  const error = await validationError(device, () => layoutOf(device));
  assert.match(error.message, /skua-binding-arrays/);
});

test('a shader writes to each buffer of an array that has a gap', async (t) => {
  const adapter = await create([]).requestAdapter();
  if (!adapter.features.has('skua-binding-arrays')) return t.skip('no binding arrays');
  const device = await deviceFor(t, {
    requiredFeatures: ['skua-binding-arrays'],
    requiredLimits: { maxBindingArrayResources: 16384 },
  });
  assert.ok(device.limits.maxBindingArraySamplers >= 1024);
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
  const [a, b] = [4, 260].map((size) => device.createBuffer({ size, usage }));
  const layout = layoutOf(device);
  const groupOf = (resource) =>
    device.createBindGroup({ layout, entries: [{ binding: 0, resource }] });
  assert.throws(() => groupOf([a, device.createSampler()]), TypeError);

  const code = `@group(0) @binding(0) var<storage, read_write> words: binding_array<u32>;
    @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
      words[i] = 10 + i;
    }`;
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(
    device.createComputePipeline({
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module: device.createShaderModule({ code }) },
    }),
  );
  pass.setBindGroup(0, groupOf([a, null, { buffer: b, offset: 256 }]));
  pass.dispatchWorkgroups(1);
  pass.end();
  device.queue.submit([encoder.finish()]);
  assert.deepEqual(await readWords(device, a), [10]);
  assert.equal((await readWords(device, b))[64], 12);
});

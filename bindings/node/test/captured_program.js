// For tests/capture: it writes and reads a small mapping, which is copied, and a large, lent one.
'use strict';

const assert = require('node:assert');
const { create, globals } = require('..');

const { GPUBufferUsage: Usage, GPUMapMode } = globals;

async function main() {
  const device = await (await create([]).requestAdapter()).requestDevice();
  for (const size of [64, 1 << 20]) {
    const source = device.createBuffer({ size, usage: Usage.COPY_SRC, mappedAtCreation: true });
    new Uint8Array(source.getMappedRange()).fill(7);
    source.unmap();
    const readable = device.createBuffer({ size, usage: Usage.MAP_READ | Usage.COPY_DST });
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(source, readable);
    device.queue.submit([encoder.finish()]);
    // What is written to a mapping for reading is discarded, so it is no part of a read-back.
    for (let round = 0; round < 2; ++round) {
      await readable.mapAsync(GPUMapMode.READ);
      const bytes = new Uint8Array(readable.getMappedRange());
      assert.strictEqual(bytes[size - 1], 7);
      bytes.fill(9);
      readable.unmap();
    }
  }
}

main();

'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');

const { create, globals } = require('..');

async function requestDevice(descriptor) {
  const adapter = await create([]).requestAdapter();
  assert.ok(adapter, 'no adapter');
  return adapter.requestDevice(descriptor);
}

/** A new device, which is destroyed after the test. The test fails if it leaves an error. */
async function deviceFor(t, descriptor) {
  const device = await requestDevice(descriptor);
  device.pushErrorScope('validation');
  t.after(async () => {
    const error = await device.popErrorScope();
    device.destroy();
    assert.equal(error?.message, undefined);
  });
  return device;
}

async function validationError(device, action) {
  device.pushErrorScope('validation');
  action();
  return device.popErrorScope();
}

/** The words of a buffer that has COPY_SRC usage. */
async function readWords(device, buffer) {
  const { MAP_READ, COPY_DST } = globals.GPUBufferUsage;
  const staging = device.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, staging);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(globals.GPUMapMode.READ);
  return [...new Uint32Array(staging.getMappedRange())];
}

/** Gives the collector, and whatever follows from it, time to run. It needs --expose-gc. */
async function collect() {
  for (let i = 0; i < 4; i++) {
    await new Promise((resolve) => setTimeout(resolve, 10));
    globalThis.gc();
  }
}

/** A range of 40 MiB from each kind of mapping, with its buffer. */
function largeRanges(device) {
  const { MAP_READ, MAP_WRITE, VERTEX } = globals.GPUBufferUsage;
  const { READ, WRITE } = globals.GPUMapMode;
  const map = async ([usage, mode]) => {
    const buffer = device.createBuffer({ size: 40 << 20, usage, mappedAtCreation: !mode });
    if (mode) await buffer.mapAsync(mode);
    return { buffer, range: buffer.getMappedRange() };
  };
  return Promise.all([[MAP_READ, READ], [MAP_WRITE, WRITE], [VERTEX]].map(map));
}

/** Moves the contents of an ArrayBuffer to a new one. A byte stream can, in every runtime. */
async function moveContents(bytes) {
  const start = (controller) => controller.enqueue(new Uint8Array(bytes));
  const { value } = await new ReadableStream({ type: 'bytes', start }).getReader().read();
  return value.buffer;
}

/** The source of a script that calls `program` with this module. */
const scriptOf = (program) => `(${program})(require(${JSON.stringify(__filename)}))`;

/** Runs a program in a process of its own, which must end by itself. */
function runProgram(program, variables = {}) {
  const args = ['--expose-gc', '-e', scriptOf(program)];
  const options = { encoding: 'utf8', timeout: 120_000, env: { ...process.env, ...variables } };
  const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
  assert.equal(status, 0, stderr);
  return { stdout: stdout.trim(), stderr };
}

// There Node cannot connect a socket, and Vulkan's loader sees only Wine's own environment.
const isUnderWine = process.platform === 'win32' && 'WINEPREFIX' in process.env;

module.exports = {
  collect,
  create,
  deviceFor,
  globals,
  isUnderWine,
  largeRanges,
  moveContents,
  readWords,
  requestDevice,
  runProgram,
  scriptOf,
  validationError,
};

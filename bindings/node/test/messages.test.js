// What a program is told: why it has no adapter, and errors in JavaScript's own names.
'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { create } = require('..');
const { deviceFor, globals, isUnderWine, runProgram, validationError } = require('./support');

const { GPUBufferUsage, GPUTextureUsage } = globals;

const firstWordOfName = async () => (await create([]).requestAdapter()).info.device.split('-')[0];

const testOutsideWine = isUnderWine ? test.skip : test;

testOutsideWine('with no driver the adapter is null, and the reason is printed once', () => {
  const program = async ({ create }) => {
    console.log(`${await create([]).requestAdapter()} ${await create([]).requestAdapter()}`);
  };
  const absent = `${__filename}.absent.json`;
  const variables = { VK_ICD_FILENAMES: absent, VK_DRIVER_FILES: absent };
  const { stdout, stderr } = runProgram(program, variables);
  assert.equal(stdout, 'null null');
  assert.equal(
    stderr.match(/There is no WebGPU adapter: [^]*?install a Vulkan/g)?.length,
    1,
    stderr,
  );
});

test('the flag adapter= picks by a part of the name, in either case', async () => {
  const name = await firstWordOfName();
  const part = name.slice(1).toUpperCase();
  const adapter = await create(['adapter=none such', `adapter=${part}`]).requestAdapter();
  assert.equal(adapter.info.device.split('-')[0], name);

  await assert.rejects(
    create(['adapter=none such']).requestAdapter(),
    ({ message }) =>
      /"none such", which matches no adapter/.test(message) && message.toLowerCase().includes(name),
  );
});

test('the flag adapter= comes before SKUA_ADAPTER', async () => {
  const name = await firstWordOfName();
  const program = async ({ create }) => {
    const flagged = await create([`adapter=${process.env.NAME}`]).requestAdapter();
    console.log(`${await create([]).requestAdapter()} ${flagged.info.device.split('-')[0]}`);
  };
  const { stdout, stderr } = runProgram(program, { NAME: name, SKUA_ADAPTER: 'none such' });
  assert.equal(stdout, `null ${name}`);
  assert.match(stderr, /SKUA_ADAPTER is "none such"/);
});

test("methods, strings and flags have JavaScript's names", async (t) => {
  const device = await deviceFor(t);
  const messageOf = async (action) => (await validationError(device, action)).message;

  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_SRC;
  assert.equal(
    await messageOf(() => device.createBuffer({ size: 4, usage })),
    'GPUDevice.createBuffer: unlabelled 4-byte buffer: usage is ' +
      'GPUBufferUsage.MAP_READ|GPUBufferUsage.COPY_SRC, but GPUBufferUsage.MAP_READ goes only ' +
      "with GPUBufferUsage.COPY_DST without the feature 'skua-extended-map-usages' " +
      '(the adapter has it, if requiredFeatures asks for it)',
  );
  const texture = { size: [1], format: 'rgba8unorm-srgb', usage: GPUTextureUsage.STORAGE_BINDING };
  assert.match(
    await messageOf(() => device.createTexture(texture)),
    /usage has GPUTextureUsage\.STORAGE_BINDING, which the format 'rgba8unorm-srgb' does not/,
  );
  const encoder = device.createCommandEncoder();
  encoder.clearBuffer(device.createBuffer({ size: 4, usage: GPUBufferUsage.UNIFORM }));
  assert.match(
    await messageOf(() => encoder.finish()),
    /^GPUCommandEncoder\.finish: GPUCommandEncoder\.clearBuffer: [^]*size = undefined/,
  );
});

test("labels and WGSL that look like C's names stay as they are", async (t) => {
  const device = await deviceFor(t);
  const label = 'wgpuDeviceCreateBuffer" CopyDst RGBA8Unorm';
  const labelled = await validationError(device, () =>
    device.createTexture({ label, size: [0], format: 'r8uint', usage: 0 }),
  );
  assert.ok(labelled.message.includes(`"${label}"`), labelled.message);

  const code = 'const CopyDst = RGBA8Unorm; // wgpuDeviceCreateBuffer';
  const { message } = await validationError(device, () => device.createShaderModule({ code }));
  assert.ok(message.includes(code) && message.includes("'RGBA8Unorm'"), message);
});

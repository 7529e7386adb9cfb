// Skua's additions as features, methods, members and strings, checked by what is read back.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');

const { create } = require('..');
const { deviceFor, globals, readWords, runProgram, validationError } = require('./support');

const { GPUBufferUsage, GPUSkuaShaderCheck, GPUSkuaStatistic, GPUTextureUsage } = globals;
const WHITE = 0xffffffff;

// Skua withholds statistics queries on Debian 12's lavapipe, where one can crash in a compute pass.
// These tests make them only in a render pass. The first call of create() reads the variable.
process.env.SKUA_WORKAROUNDS ??= '';
process.env.SKUA_WORKAROUNDS += ',-withhold_pipeline_statistics';

function bufferWith(device, words, usage) {
  usage |= GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const buffer = device.createBuffer({ size: 4 * words.length, usage });
  device.queue.writeBuffer(buffer, 0, new Uint32Array(words));
  return buffer;
}

function submit(device, record) {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
}

/** A row of four texels. Vertex `n` is a white point on texel `n`. */
function paint(device, draw, primitive = { topology: 'point-list' }) {
  const module = device.createShaderModule({
    code: `
      @vertex fn place(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
        return vec4f(f32(n) / 2 - 0.75, f32(n % 2) / 8, 0, 1);
      }
      @fragment fn shade() -> @location(0) vec4f { return vec4f(1); }`,
  });
  const format = 'rgba8unorm';
  const fragment = { module, targets: [{ format }] };
  const descriptor = { layout: 'auto', vertex: { module }, fragment, primitive };
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const row = device.createTexture({ size: [4], format, usage });
  submit(device, (encoder) => {
    const colorAttachments = [{ view: row, loadOp: 'clear', storeOp: 'store' }];
    const pass = encoder.beginRenderPass({ colorAttachments });
    pass.setPipeline(device.createRenderPipeline(descriptor));
    draw(pass);
    pass.end();
  });
  return row;
}

function texelsOf(device, texture) {
  const buffer = bufferWith(device, [1, 1, 1, 1], 0);
  submit(device, (encoder) => encoder.copyTextureToBuffer({ texture }, { buffer }, [4]));
  return readWords(device, buffer);
}

/** The colour at `x` of a one-texel texture, as four bytes in a word. */
async function sample(device, texture, samplerDescriptor, x) {
  const code = `
    @group(0) @binding(0) var image: texture_2d<f32>;
    @group(0) @binding(1) var filtering: sampler;
    @group(0) @binding(2) var<storage, read_write> color: u32;
    @compute @workgroup_size(1) fn main() {
      color = pack4x8unorm(textureSampleLevel(image, filtering, vec2f(${x}, 0.5), 0));
    }`;
  const compute = { module: device.createShaderModule({ code }) };
  const pipeline = device.createComputePipeline({ layout: 'auto', compute });
  const color = bufferWith(device, [1], GPUBufferUsage.STORAGE);
  const resources = [texture, device.createSampler(samplerDescriptor), color];
  const entries = resources.map((resource, binding) => ({ binding, resource }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  submit(device, (encoder) => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(1);
    pass.end();
  });
  return (await readWords(device, color))[0];
}

function texelTexture(device, format, data) {
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const texture = device.createTexture({ size: [1], format, usage });
  device.queue.writeTexture({ texture }, data, {}, [1]);
  return texture;
}

test("an adapter lists Skua's features, and a device has those that it asks for", async (t) => {
  const { features } = await create([]).requestAdapter();
  const own = [...features].filter((name) => name.startsWith('skua-'));
  assert.ok(own.includes('skua-multi-draw-indirect') && own.includes('skua-polygon-modes'));
  for (const name of own) {
    const device = await deviceFor(t, { requiredFeatures: [name] });
    assert.ok(device.features.has(name), name);
  }
  assert.deepEqual([...(await deviceFor(t)).features], ['core-features-and-limits']);
});

test("with features=standard an adapter neither lists nor grants Skua's features", async () => {
  const all = [...(await create([]).requestAdapter()).features];
  const adapter = await create(['features=standard']).requestAdapter();
  const standard = all.filter((name) => !/^(skua|chromium)-/.test(name));
  assert.deepEqual([...adapter.features], standard);
  await assert.rejects(adapter.requestDevice({ requiredFeatures: ['skua-polygon-modes'] }), {
    name: 'TypeError',
    message: "The adapter lacks the feature 'skua-polygon-modes'",
  });
});

test('the newer parts of WGSL have their standard names', async (t) => {
  const gpu = create(['features=standard']);
  const device = await deviceFor(t);
  for (const name of ['swizzle_assignment', 'buffer_view', 'fragment_depth', 'skua_print']) {
    assert.ok(gpu.wgslLanguageFeatures.has(name), name);
    device.createShaderModule({ code: `requires ${name};` });
  }
});

test('a shader prints, and reports the faults that its device asks for', () => {
  const { stderr } = runProgram(async ({ create, globals }) => {
    const adapter = await create([]).requestAdapter();
    const faults = globals.GPUSkuaShaderFault.DIVISION;
    const device = await adapter.requestDevice({ skuaShaderReportOptions: { faults } });
    const code = `enable skua_print;
      @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) { print(7 / id.x); }`;
    const module = device.createShaderModule({ code, label: 'divide' });
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(device.createComputePipeline({ layout: 'auto', compute: { module } }));
    pass.dispatchWorkgroups(1);
    pass.end();
    device.queue.submit([encoder.finish()]);
    await device.queue.onSubmittedWorkDone();
  });
  assert.match(stderr, /divide:2:\d+: print: 7 \/ id.x = 7/);
  assert.match(stderr, /divide:2:\d+: fault: division by zero: 7 by 0/);
});

test('bitcast<u32>(-1) compiles, with a warning', async (t) => {
  const device = await deviceFor(t);
  const module = device.createShaderModule({ code: 'const all = bitcast<u32>(-1);' });
  const { messages } = await module.getCompilationInfo();
  assert.deepEqual(
    messages.map((message) => message.type),
    ['warning'],
  );
});

test("'atomic-vec2u-min-max' counts as a standard feature", async (t) => {
  const name = 'atomic-vec2u-min-max';
  const { features } = await create([]).requestAdapter();
  if (!features.has(name)) return t.skip('the adapter has no 64-bit atomics');
  assert.ok((await create(['features=standard']).requestAdapter()).features.has(name));
  assert.ok((await deviceFor(t, { requiredFeatures: [name] })).features.has(name));
});

test('an adapter lists matrix products only if it has their feature', async () => {
  const standard = await create(['features=standard']).requestAdapter();
  assert.deepEqual(standard.info.subgroupMatrixConfigs, []);
  const { features, info } = await create([]).requestAdapter();
  assert.equal(info.subgroupMatrixConfigs.length > 0, features.has('skua-subgroup-matrix'));
  assert.equal(info.subgroupMatrixConfigs, info.subgroupMatrixConfigs);
  assert.ok(Object.isFrozen(info.subgroupMatrixConfigs));
});

test("subgroup matrices can be had by Skua's name or by Dawn's", async (t) => {
  const names = ['skua-subgroup-matrix', 'chromium-experimental-subgroup-matrix'];
  const { features, info } = await create([]).requestAdapter();
  if (!features.has(names[0])) return t.skip('the adapter has no subgroup matrices');
  const rowsOf = ({ subgroupMatrixConfigs }) =>
    subgroupMatrixConfigs.map((config) => {
      assert.ok(config instanceof globals.GPUSubgroupMatrixConfig);
      const { componentType, resultComponentType, M, N, K } = config;
      return `${componentType} ${resultComponentType} ${M} ${N} ${K}`;
    });
  for (const row of rowsOf(info)) assert.match(row, /^([fui]\d+ ){2}\d+ \d+ \d+$/);
  for (const name of names) {
    assert.ok(features.has(name), name);
    const device = await deviceFor(t, { requiredFeatures: [name] });
    for (const each of [...names, 'subgroups']) assert.ok(device.features.has(each), each);
    assert.deepEqual(rowsOf(device.adapterInfo), rowsOf(info));
  }
});

test('a multi-draw takes its count from a buffer if it has one', async (t) => {
  const device = await deviceFor(t, { requiredFeatures: ['skua-multi-draw-indirect'] });
  const draws = bufferWith(device, [1, 1, 0, 0, 1, 1, 3, 0], GPUBufferUsage.INDIRECT);
  const counts = bufferWith(device, [1, 0], GPUBufferUsage.INDIRECT);
  const painted = (...count) =>
    texelsOf(
      device,
      paint(device, (pass) => pass.skuaMultiDrawIndirect(draws, 0, 2, ...count)),
    );
  assert.deepEqual(await painted(), [WHITE, 0, 0, WHITE]);
  assert.deepEqual(await painted(null), [WHITE, 0, 0, WHITE]);
  assert.deepEqual(await painted(counts), [WHITE, 0, 0, 0]);
  assert.deepEqual(await painted(counts, 4), [0, 0, 0, 0]);
  assert.throws(() => painted(7), /countBuffer is not a GPUBuffer/);
});

test('a member chains its struct, which needs its feature', async (t) => {
  const primitive = { skuaPolygonState: { mode: 'point' } };
  const draw = (device) => paint(device, (pass) => pass.draw(3), primitive);
  const device = await deviceFor(t, { requiredFeatures: ['skua-polygon-modes'] });
  assert.deepEqual(await texelsOf(device, draw(device)), [WHITE, WHITE, WHITE, 0]);

  const plain = await deviceFor(t);
  assert.match((await validationError(plain, () => draw(plain))).message, /'skua-polygon-modes'/);
  primitive.skuaPolygonState.mode = 'dots';
  assert.throws(() => draw(device), /'dots' is not a GPUSkuaPolygonMode/);
});

test('a sampler clamps to the border that it is given', async (t) => {
  const device = await deviceFor(t);
  const texture = texelTexture(device, 'rgba8unorm', new Uint32Array([0x01020304]));
  const addressModeU = 'skua-clamp-to-border';
  const white = { addressModeU, skuaSamplerBorder: { color: 'opaque-white' } };
  assert.equal(await sample(device, texture, white, 0.5), 0x01020304);
  assert.equal(await sample(device, texture, white, 3), WHITE);
  assert.equal(await sample(device, texture, { addressModeU }, 3), 0);
});

test('the 16-bit norm formats come with their feature, and can be filtered', async (t) => {
  const data = new Uint16Array([0x8080]);
  const device = await deviceFor(t, { requiredFeatures: ['skua-norm16-texture-formats'] });
  const texture = texelTexture(device, 'r16unorm', data);
  assert.equal(await sample(device, texture, { magFilter: 'linear' }, 0.5), 0xff000080);
  const plain = await deviceFor(t);
  assert.throws(() => texelTexture(plain, 'r16unorm', data), TypeError);
});

test('a texture is cleared whole, and a range beyond it is an error', async (t) => {
  const device = await deviceFor(t);
  const row = paint(device, (pass) => pass.draw(4));
  const clear = (range) => submit(device, (encoder) => encoder.skuaClearTexture(row, range));
  const { message } = await validationError(device, () => clear({ baseMipLevel: 2 }));
  assert.match(message, /range = \{aspect 'all', baseMipLevel 2, mipLevelCount undefined, /);
  assert.deepEqual(await texelsOf(device, row), [WHITE, WHITE, WHITE, WHITE]);
  clear();
  assert.deepEqual(await texelsOf(device, row), [0, 0, 0, 0]);
});

test('a timestamp is written inside a pass', async (t) => {
  const device = await deviceFor(t, { requiredFeatures: ['timestamp-query'] });
  const querySet = device.createQuerySet({ type: 'timestamp', count: 2 });
  paint(device, (pass) => pass.skuaWriteTimestamp(querySet, 1));
  const times = bufferWith(device, [1, 1, 0, 0], GPUBufferUsage.QUERY_RESOLVE);
  submit(device, (encoder) => encoder.resolveQuerySet(querySet, 0, 2, times, 0));
  const words = await readWords(device, times);
  assert.deepEqual(words.slice(0, 2), [0, 0]);
  assert.notDeepEqual(words.slice(2), [0, 0]);
});

test('a statistics query needs its feature, and counts vertices', async (t) => {
  const type = 'skua-pipeline-statistics';
  const statistics = GPUSkuaStatistic.VERTEX_SHADER_INVOCATIONS;
  const descriptor = { type, count: 1, skuaQuerySetStatistics: { statistics } };
  const plain = await deviceFor(t);
  const { message } = await validationError(plain, () => plain.createQuerySet(descriptor));
  assert.match(message, /need the feature 'skua-pipeline-statistics'/);

  const device = await deviceFor(t, { requiredFeatures: [type] });
  const querySet = device.createQuerySet(descriptor);
  assert.equal(querySet.type, type);
  paint(device, (pass) => {
    pass.skuaBeginStatisticsQuery(querySet, 0);
    pass.draw(3);
    pass.skuaEndStatisticsQuery();
  });
  const counts = bufferWith(device, [9, 9], GPUBufferUsage.QUERY_RESOLVE);
  submit(device, (encoder) => encoder.resolveQuerySet(querySet, 0, 1, counts, 0));
  assert.deepEqual(await readWords(device, counts), [3, 0]);
});

test("an adapter that lacks one of Skua's features refuses a device with it", () => {
  const program = `async ({ requestDevice }) => {
    const requiredFeatures = ['skua-pipeline-statistics'];
    await requestDevice({ requiredFeatures }).catch((error) => console.log(String(error)));
  }`;
  const { stdout } = runProgram(program, { SKUA_WORKAROUNDS: 'withhold_pipeline_statistics' });
  assert.equal(stdout, "TypeError: The adapter lacks the feature 'skua-pipeline-statistics'");
});

test('the memory report is a plain object with its lists and its extension', async (t) => {
  const device = await deviceFor(t);
  const buffer = device.createBuffer({ label: 'é', size: 1 << 20, usage: GPUBufferUsage.STORAGE });
  const { liveBytes, resources, tallies, skuaSpareMemory } = device.skuaGetMemoryReport(8);
  assert.ok(liveBytes >= buffer.size);
  assert.deepEqual(resources, [{ type: 'buffer', label: 'é', bytes: liveBytes }]);
  const tally = tallies.find(({ type }) => type === 'buffer');
  assert.deepEqual(tally, { type: 'buffer', typeName: 'buffer', count: 1 });
  const { totalBytes, ...kinds } = skuaSpareMemory;
  assert.equal(Object.keys(kinds).length, 8);
  const sum = Object.values(kinds).reduce((total, bytes) => total + bytes);
  assert.equal(totalBytes, sum);
  assert.deepEqual(device.skuaGetMemoryReport().resources, []);
  buffer.destroy();
});

test('a budget refuses a larger buffer until Infinity or nothing lifts it', async (t) => {
  const device = await deviceFor(t);
  const refusal = () => {
    device.pushErrorScope('out-of-memory');
    device.createBuffer({ size: 2 << 20, usage: GPUBufferUsage.STORAGE }).destroy();
    return device.popErrorScope();
  };
  for (const none of [[Infinity], []]) {
    device.skuaSetMemoryBudget(1 << 20);
    assert.equal(device.skuaGetMemoryReport().budgetBytes, 1 << 20);
    assert.match((await refusal()).message, /budget/);
    device.skuaSetMemoryBudget(...none);
    assert.equal(device.skuaGetMemoryReport().budgetBytes, Infinity);
    assert.equal(await refusal(), null);
  }
  assert.throws(() => device.skuaSetMemoryBudget(-1), TypeError);
});

test('a reusable command buffer runs at each submit, and no other does', async (t) => {
  const device = await deviceFor(t);
  const [source, copy] = [bufferWith(device, [0], 0), bufferWith(device, [0], 0)];
  const finish = (reusable) => {
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(source, copy);
    return encoder.finish({ skuaCommandBufferReuse: { reusable } });
  };
  const submitted = (commands) => validationError(device, () => device.queue.submit([commands]));
  const [again, once] = [finish(true), finish(false)];
  for (const value of [7, 8]) {
    device.queue.writeBuffer(source, 0, new Uint32Array([value]));
    assert.equal(await submitted(again), null);
    assert.equal((await readWords(device, copy))[0], value);
  }
  assert.equal(await submitted(once), null);
  assert.match((await submitted(once)).message, /submitted already/);
  source.destroy();
  assert.match((await submitted(again)).message, /is destroyed/);
});

test('the shader checks to omit reach the library', async (t) => {
  const device = await deviceFor(t);
  const moduleWithout = (omitted) =>
    validationError(device, () =>
      device.createShaderModule({ code: '', skuaShaderCheckOptions: { omitted } }),
    );
  assert.equal(await moduleWithout(GPUSkuaShaderCheck.WORKGROUP_ZEROING), null);
  assert.match((await moduleWithout(0x100)).message, /the omitted checks 0x100 have unknown bits/);
});

test('a device keeps its pipelines in the folder that it names', (t) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'skua-node-'));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  runProgram(`async ({ requestDevice }) => {
    const skuaPipelineCacheOptions = { directory: ${JSON.stringify(folder)} };
    const device = await requestDevice({ skuaPipelineCacheOptions });
    const module = device.createShaderModule({ code: '@compute @workgroup_size(1) fn f() {}' });
    await device.createComputePipelineAsync({ layout: 'auto', compute: { module } });
    device.destroy();
  }`);
  assert.notDeepEqual(fs.readdirSync(folder), []);
});

test('a mappable storage buffer keeps what is written for writing, and no more', async (t) => {
  const device = await deviceFor(t, { requiredFeatures: ['skua-extended-map-usages'] });
  const { MAP_READ, MAP_WRITE, STORAGE } = GPUBufferUsage;
  const { READ, WRITE } = globals.GPUMapMode;
  const code = `@group(0) @binding(0) var<storage, read_write> word: u32;
    @compute @workgroup_size(1) fn main() { word += 1; }`;
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  // A large range is lent, and a small one is copied.
  for (const size of [4, 1 << 22]) {
    for (const usage of [MAP_READ, MAP_READ | MAP_WRITE]) {
      const buffer = device.createBuffer({ size, usage: usage | STORAGE });
      const exchange = async (mode, word) => {
        await buffer.mapAsync(mode);
        const words = new Uint32Array(buffer.getMappedRange());
        const old = words[0];
        words[0] = word;
        buffer.unmap();
        return old;
      };
      const start = usage & MAP_WRITE ? 41 : 0;
      if (usage & MAP_WRITE) assert.equal(await exchange(WRITE, start), 0);
      const entries = [{ binding: 0, resource: { buffer } }];
      const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
      submit(device, (encoder) => {
        const pass = encoder.beginComputePass();
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        pass.dispatchWorkgroups(1);
        pass.end();
      });
      assert.equal(await exchange(READ, 99), start + 1);
      assert.equal(await exchange(READ, 99), start + 1);
    }
  }
});

test('an adapter tells of its formats and its views', async () => {
  const adapter = await create([]).requestAdapter();
  const { abilities, sampleCounts } = adapter.skuaGetFormatInfo('rgba8unorm');
  assert.ok(abilities & globals.GPUSkuaFormatAbility.STORAGE_READ_WRITE);
  assert.equal(sampleCounts & 5, 5);
  assert.equal(adapter.skuaGetFormatInfo('bc1-rgba-unorm').sampleCounts, 1);
  const { maxViewCount } = adapter.info.skuaMultiviewInfo;
  assert.equal(maxViewCount > 1, adapter.features.has('skua-multiview'));
});

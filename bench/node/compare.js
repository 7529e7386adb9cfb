// What a call costs from JavaScript, on Skua and on another WebGPU package, in one run.
// usage: node bench/node/compare.js PATH/TO/node_modules/webgpu [TEXT IN THE NAMES OF THE ROWS]
/* global GPUBufferUsage, GPUMapMode, GPUTextureUsage */
'use strict';

const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { pathToFileURL } = require('node:url');

const COUNT = 2000;
const WARM_UP_ROUNDS = 10;
const ROUNDS = 21;

const SHADER = `
  @group(0) @binding(0) var<uniform> place: vec4f;
  @vertex fn vertex() -> @builtin(position) vec4f { return place; }
  @fragment fn fragment() -> @location(0) vec4f { return vec4f(); }`;

/** @type {<T>(action: () => T) => T[]} */
const repeat = (action) => Array.from({ length: COUNT }, action);

/**
 * Each workload does its operation COUNT times.
 * @type {(device: GPUDevice) => Record<string, () => unknown>}
 */
function workloads(device) {
  const format = 'rgba8unorm';
  const module = device.createShaderModule({ code: SHADER });
  const pipeline = device.createRenderPipeline({
    layout: 'auto',
    vertex: { module },
    fragment: { module, targets: [{ format }] },
  });
  const layout = pipeline.getBindGroupLayout(0);
  const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
  const buffer = device.createBuffer({ size: 256, usage });
  const data = new Float32Array(64);
  const target = device.createTexture({
    size: [1, 1],
    format,
    usage: GPUTextureUsage.RENDER_ATTACHMENT,
  });
  const view = target.createView();
  const makeGroup = () =>
    device.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer } }] });
  const groups = repeat(makeGroup);

  return {
    'setBindGroup and draw, through submit'() {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginRenderPass({
        colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }],
      });
      pass.setPipeline(pipeline);
      for (const group of groups) {
        pass.setBindGroup(0, group);
        pass.draw(3);
      }
      pass.end();
      device.queue.submit([encoder.finish()]);
    },
    createBindGroup: () => repeat(makeGroup),
    'createBuffer and destroy': () =>
      repeat(() => device.createBuffer({ size: 4096, usage }).destroy()),
    'writeBuffer of 256 bytes, through submit'() {
      repeat(() => device.queue.writeBuffer(buffer, 0, data));
      device.queue.submit([]);
    },
    async 'popErrorScope, awaited'() {
      for (let i = 0; i < COUNT; i++) {
        device.pushErrorScope('validation');
        await device.popErrorScope();
      }
    },
    async 'submit and onSubmittedWorkDone, awaited'() {
      for (let i = 0; i < COUNT; i++) {
        const encoder = device.createCommandEncoder();
        encoder.clearBuffer(buffer);
        device.queue.submit([encoder.finish()]);
        await device.queue.onSubmittedWorkDone();
      }
    },
  };
}

/**
 * Each workload moves one 4K frame, and returns the milliseconds of the part that its name gives.
 * @type {(device: GPUDevice) => Record<string, () => Promise<number>>}
 */
function frameWorkloads(device) {
  const size = [3840, 2160];
  const bytesPerRow = 4 * size[0];
  const { COPY_DST, COPY_SRC, MAP_READ, MAP_WRITE } = GPUBufferUsage;
  const usages = [MAP_READ | COPY_DST, MAP_READ | COPY_DST, MAP_WRITE | COPY_SRC];
  const [download, later, upload] = usages.map((usage) =>
    device.createBuffer({ size: bytesPerRow * size[1], usage }),
  );
  const usage = GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST;
  const texture = device.createTexture({ size, format: 'rgba8unorm', usage });

  /** @type {(action: () => unknown) => Promise<number>} */
  const timed = async (action) => {
    const start = performance.now();
    await action();
    return performance.now() - start;
  };
  const submitCopy = (/** @type {GPUBuffer} */ buffer) => {
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, size);
    device.queue.submit([encoder.finish()]);
  };
  const copyOut = () => {
    submitCopy(download);
    return download.mapAsync(GPUMapMode.READ);
  };
  // A word of every page is touched, so that nothing gains by putting its work off until then.
  const touch = (/** @type {GPUBuffer} */ buffer) => {
    const words = new Uint32Array(buffer.getMappedRange());
    let sum = 0;
    for (let i = 0; i < words.length; i += 1024) sum += buffer === upload ? words[i]++ : words[i];
    buffer.unmap();
    return sum;
  };

  return {
    async '4K frame: getMappedRange and unmap'() {
      await copyOut();
      return timed(() => touch(download));
    },
    '4K frame: read back, from the copy to unmap': () =>
      timed(() => copyOut().then(() => touch(download))),
    // A ring of read-back buffers maps one frame after it has submitted the next.
    async '4K frame: map, with a later frame submitted'() {
      submitCopy(download);
      await device.queue.onSubmittedWorkDone();
      submitCopy(later);
      const time = await timed(() =>
        download.mapAsync(GPUMapMode.READ).then(() => touch(download)),
      );
      await device.queue.onSubmittedWorkDone();
      return time;
    },
    '4K frame: upload, from the map to the copy done': () =>
      timed(async () => {
        await upload.mapAsync(GPUMapMode.WRITE);
        touch(upload);
        const encoder = device.createCommandEncoder();
        encoder.copyBufferToTexture({ buffer: upload, bytesPerRow }, { texture }, size);
        device.queue.submit([encoder.finish()]);
        await device.queue.onSubmittedWorkDone();
      }),
  };
}

/** @type {(times: number[]) => number} */
const median = (times) => times.slice(WARM_UP_ROUNDS).sort((a, b) => a - b)[ROUNDS >> 1];

/**
 * The adapter's name, and the median nanoseconds of each operation whose name has `text`.
 * @param {string} provider
 * @param {string} text
 */
async function measure(provider, text) {
  const { create, globals } = await import(pathToFileURL(require.resolve(provider)).href);
  Object.assign(globalThis, globals);
  /** @type {GPU} */
  const gpu = create([]);
  const device = await (await gpu.requestAdapter())?.requestDevice();
  if (!device) throw new Error(`${provider} has no adapter`);
  device.pushErrorScope('validation');

  /** @type {Record<string, number>} */
  const medians = {};
  for (const [name, run] of Object.entries(workloads(device))) {
    if (!name.includes(text)) continue;
    const times = [];
    for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
      const start = performance.now();
      await run();
      times.push(((performance.now() - start) * 1e6) / COUNT);
      await device.queue.onSubmittedWorkDone();
    }
    medians[name] = median(times);
  }
  for (const [name, run] of Object.entries(frameWorkloads(device))) {
    if (!name.includes(text)) continue;
    const times = [];
    for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) times.push((await run()) * 1e6);
    medians[name] = median(times);
  }
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  const adapter = `${device.adapterInfo.device} (${device.adapterInfo.description})`;
  device.destroy();
  Object.assign(globalThis, { gpu }); // Some packages need it to outlive the device.
  return { adapter, medians };
}

/** @param {string} peer @param {string} text */
function compare(peer, text) {
  const [ours, theirs] = [path.join(__dirname, '../../bindings/node'), peer].map((provider) => {
    const args = [__filename, '--measure', path.resolve(provider), text];
    return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
  });
  const rows = Object.entries(ours.medians).map(([name, time]) => [
    name,
    {
      'Skua (ns)': Math.round(time),
      'peer (ns)': Math.round(theirs.medians[name]),
      'peer / Skua': Number((theirs.medians[name] / time).toFixed(2)),
    },
  ]);
  if (rows.length === 0) {
    console.error(`error: no row has '${text}' in its name`);
    process.exitCode = 2;
    return;
  }
  console.log(`Skua ran on ${ours.adapter}, and the peer on ${theirs.adapter}.`);
  console.table(Object.fromEntries(rows));
}

const [first, second, third] = process.argv.slice(2);
if (first === '--measure') {
  measure(second, third).then((result) => console.log(JSON.stringify(result)));
} else if (first && !first.startsWith('-')) {
  compare(first, second ?? '');
} else {
  console.error('usage: node bench/node/compare.js PATH/TO/node_modules/webgpu [TEXT]');
  process.exitCode = 2;
}

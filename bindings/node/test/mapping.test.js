// Large mapped ranges, which point into the buffer's memory and are no copies.
'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const {
  deviceFor,
  globals,
  moveContents,
  readWords,
  runProgram,
  validationError,
} = require('./support');

const { READ, WRITE } = globals.GPUMapMode;
const { COPY_DST, COPY_SRC, MAP_READ, MAP_WRITE } = globals.GPUBufferUsage;

const SIZE = 1 << 20;
const COUNTING = Uint32Array.from({ length: SIZE / 4 }, (_, i) => i);

test('large and small ranges of one mapping are all written', async (t) => {
  const device = await deviceFor(t);
  for (const usage of [COPY_SRC, COPY_SRC | MAP_WRITE]) {
    const buffer = device.createBuffer({ size: SIZE, usage, mappedAtCreation: true });
    const [small, large] = [buffer.getMappedRange(0, 8), buffer.getMappedRange(8)];
    assert.ok(new Uint8Array(large).every((byte) => byte === 0));
    assert.throws(() => buffer.getMappedRange(SIZE / 2), { name: 'OperationError' });
    new Uint32Array(small).set(COUNTING.subarray(0, 2));
    new Uint32Array(large).set(COUNTING.subarray(2));
    buffer.unmap();
    assert.deepEqual([small.byteLength, large.byteLength], [0, 0]);
    assert.deepEqual(await readWords(device, buffer), [...COUNTING]);
  }
});

test('a large range is no copy', async (t) => {
  const device = await deviceFor(t);
  const buffer = device.createBuffer({ size: SIZE, usage: COPY_SRC, mappedAtCreation: true });
  // unmap() cannot reach contents that have moved, so it could not write a copy back.
  new Uint32Array(await moveContents(buffer.getMappedRange())).set(COUNTING);
  buffer.unmap();
  assert.deepEqual(await readWords(device, buffer), [...COUNTING]);
});

test('a mapping for writing shows what the last one wrote', async (t) => {
  const device = await deviceFor(t);
  const buffer = device.createBuffer({ size: SIZE, usage: MAP_WRITE | COPY_SRC });
  for (let round = 0; round < 3; round++) {
    await buffer.mapAsync(WRITE);
    assert.equal(new Uint32Array(buffer.getMappedRange())[1000]++, round);
    buffer.unmap();
  }
});

test('changes to a large mapping for reading are discarded', async (t) => {
  const device = await deviceFor(t);
  for (const mappedAtCreation of [false, true]) {
    const usage = MAP_READ | COPY_DST;
    const buffer = device.createBuffer({ size: SIZE, usage, mappedAtCreation });
    const expected = mappedAtCreation ? COUNTING.slice() : new Uint32Array(SIZE / 4);
    if (mappedAtCreation) new Uint32Array(buffer.getMappedRange()).set(expected);
    buffer.unmap();
    for (const offset of [0, 0, SIZE / 2, 8, SIZE - 8, 0]) {
      await buffer.mapAsync(READ, offset);
      const words = new Uint32Array(buffer.getMappedRange(offset));
      assert.ok(words.every((word, i) => word === expected[offset / 4 + i]));
      words.fill(0xdead);
      buffer.unmap();
      device.queue.writeBuffer(buffer, offset, Uint32Array.of(++expected[offset / 4]));
    }
  }
});

test('a map that follows an aborted one sees the write between them', async (t) => {
  const device = await deviceFor(t);
  const buffer = device.createBuffer({ size: SIZE, usage: MAP_READ | COPY_DST });
  const aborted = assert.rejects(buffer.mapAsync(READ), { name: 'AbortError' });
  buffer.unmap();
  device.queue.writeBuffer(buffer, 0, COUNTING);
  await Promise.all([aborted, buffer.mapAsync(READ)]);
  assert.deepEqual(new Uint32Array(buffer.getMappedRange()), COUNTING);
});

test('an invalid buffer that is mapped at creation has a large range too', async (t) => {
  const device = await deviceFor(t);
  let buffer;
  const create = () =>
    (buffer = device.createBuffer({ size: SIZE, usage: 0, mappedAtCreation: 1 }));
  assert.ok(await validationError(device, create));
  const words = new Uint32Array(buffer.getMappedRange()).fill(1);
  assert.equal(words.at(-1), 1);
  buffer.destroy();
  assert.equal(words.length, 0);
});

// The programs below use buffers so large that their memory goes back to the system once it is
// freed. To touch it then is a crash.

test('contents that a program keeps outlive their buffer and their device', () => {
  const { stdout } = runProgram(async ({ collect, largeRanges, moveContents, requestDevice }) => {
    const { markAsUntransferable } = require('node:worker_threads');
    const ways = [
      moveContents,
      (range) => range.transfer?.() ?? moveContents(range),
      (range) => structuredClone(range, { transfer: [range] }),
    ];
    const endings = [
      (buffer) => (buffer.unmap(), buffer.destroy()),
      (buffer) => buffer.destroy(),
      (_buffer, device) => device.destroy(),
    ];
    const keep = async (way, end) => {
      const device = await requestDevice();
      const kept = [];
      const mapped = await largeRanges(device);
      for (const { range } of mapped) {
        new Uint8Array(range).fill(7);
        // A runtime may refuse to move a range, which is then detached as usual.
        kept.push(await (async () => way(range))().catch(() => range));
      }
      for (const { buffer } of mapped) end(buffer, device);
      return kept.filter((each) => each.byteLength > 0);
    };
    const pin = (range) => (markAsUntransferable(range), range);
    const cases = [
      ...ways.map((way, i) => [way, endings[i]]),
      ...endings.slice(1).map((end) => [moveContents, end]),
      [(range) => range, () => {}],
      [pin, endings[0]],
    ];
    let count = 0;
    for (const [way, end] of cases) {
      const kept = await keep(way, end);
      await collect();
      for (const contents of kept) {
        const bytes = new Uint8Array(contents);
        if (bytes[0] !== 7 || bytes.at(-1) !== 7) throw new Error('the contents have changed');
        bytes.fill(8);
        count++;
      }
    }
    console.log(count);
    // Node 24 aborts if it tidies up with an addon's ArrayBuffer that has been made untransferable.
    process.exit(0);
  });
  // Every runtime lets a byte stream move a range, and leaves one that is never unmapped.
  assert.ok(Number(stdout) >= 12, stdout);
});

test('contents that a worker has sent away outlive it', () => {
  const { stdout } = runProgram(async ({ collect, scriptOf }) => {
    const { once } = require('node:events');
    const { Worker } = require('node:worker_threads');
    const script = scriptOf(async ({ largeRanges, moveContents, requestDevice }) => {
      const { parentPort, workerData } = require('node:worker_threads');
      const sent = [];
      for (const { range } of await largeRanges(await requestDevice())) {
        new Uint8Array(range).fill(7);
        sent.push(await moveContents(range));
      }
      parentPort.postMessage(sent, sent);
      if (workerData) setInterval(() => {}, 1000);
    });
    for (const isTerminated of [false, true]) {
      const worker = new Worker(script, { eval: true, workerData: isTerminated });
      const exited = once(worker, 'exit');
      const [received] = await once(worker, 'message');
      if (isTerminated) worker.terminate();
      await exited;
      await collect();
      console.log(received.map((contents) => new Uint8Array(contents).at(-1)).join());
      for (const contents of received) new Uint8Array(contents).fill(8);
    }
  });
  assert.equal(stdout, '7,7,7\n7,7,7');
});

test('the memory of a range is freed, however the program lets go of it', () => {
  const { stdout } = runProgram(async ({ collect, globals, largeRanges, ...support }) => {
    const { once } = require('node:events');
    const { Worker } = require('node:worker_threads');
    const device = await support.requestDevice();
    const script = support.scriptOf(async ({ largeRanges, requestDevice }) => {
      globalThis.ranges = await largeRanges(await requestDevice());
      for (const { range } of globalThis.ranges) new Uint8Array(range).fill(7);
    });
    const each = (use) => async () => {
      for (const { buffer, range } of await largeRanges(device)) {
        new Uint8Array(range).fill(7);
        await use(buffer, range);
      }
    };
    const ways = {
      dropped: each(() => {}),
      moved: each((buffer, range) => support.moveContents(range).then(() => buffer.destroy())),
      worker: () => once(new Worker(script, { eval: true }), 'exit'),
    };
    const mebibytes = () => process.memoryUsage.rss() / 2 ** 20;
    const growth = {};
    for (const [name, way] of Object.entries(ways)) {
      const sizes = [];
      for (let round = 0; round < 8; round++) {
        await way();
        await collect();
        sizes.push(mebibytes());
      }
      // Memory levels off only in the third round in Bun, and in the second in Node.
      growth[name] = sizes[7] - sizes[2];
    }
    const before = mebibytes();
    for (let i = 0; i < 30; i++) {
      const usage = globals.GPUBufferUsage.MAP_WRITE;
      const buffer = device.createBuffer({ size: 20 << 20, usage, mappedAtCreation: true });
      buffer.getMappedRange();
      buffer.destroy();
    }
    growth.destroyedWithoutYielding = mebibytes() - before;
    console.log(JSON.stringify(growth));
  });
  // A leak would be of 600 MiB.
  for (const [way, growth] of Object.entries(JSON.parse(stdout))) {
    assert.ok(growth < 300, `${way}: memory grew by ${growth} MiB`);
  }
});

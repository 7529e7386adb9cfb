// The event loop, garbage collection and worker threads. Each test is a program of its own.
'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { runProgram } = require('./support');

test('a program waits for its promises, but not for device.lost', () => {
  const { stdout } = runProgram(async ({ requestDevice }) => {
    const device = await requestDevice();
    device.lost.then(() => console.log('lost'));
    await device.queue.onSubmittedWorkDone();
    console.log('done');
  });
  assert.equal(stdout, 'done');
});

test('a program hears of the loss that it caused', () => {
  const { stdout } = runProgram(async ({ requestDevice }) => {
    const device = await requestDevice();
    device.lost.then(({ reason }) => console.log(reason));
    device.destroy();
  });
  assert.equal(stdout, 'destroyed');
});

test('the reactions to one promise run before the next promise settles', () => {
  const { stdout } = runProgram(async ({ requestDevice }) => {
    const device = await requestDevice();
    const order = [];
    const note = async (name) => {
      device.pushErrorScope('validation');
      await device.popErrorScope();
      for (let step = 0; step < 3; step++) await order.push(name);
    };
    await Promise.all(['a', 'b', 'c'].map(note));
    console.log(order.join(''));
  });
  assert.equal(stdout, 'aaabbbccc');
});

test('an endless chain of requests leaves the timers their turn', () => {
  const { stdout } = runProgram(async ({ requestDevice }) => {
    const device = await requestDevice();
    let rang = false;
    setTimeout(() => (rang = true), 20);
    while (!rang) {
      device.pushErrorScope('validation');
      await device.popErrorScope();
    }
    console.log('rang');
  });
  assert.equal(stdout, 'rang');
});

test('a chain of requests lets the event loop go round every few links', () => {
  const { stdout } = runProgram(async ({ requestDevice }) => {
    const device = await requestDevice();
    let longest = 0;
    for (let round = 0; round < 5; round++) {
      let wentRound = false;
      let links = 0;
      setImmediate(() => (wentRound = true));
      for (; !wentRound; links++) await device.queue.onSubmittedWorkDone();
      longest = Math.max(longest, links);
    }
    console.log(longest);
  });
  // Bun goes on with tasks from other threads for longer than the others do.
  const most = 'bun' in process.versions ? 100 : 4;
  assert.ok(Number(stdout) >= 1 && Number(stdout) <= most, `${stdout} links`);
});

test('a program can exit in mid-request, and a worker can end with events undelivered', () => {
  const { stdout } = runProgram(async ({ requestDevice, scriptOf }) => {
    const { once } = require('node:events');
    const { Worker } = require('node:worker_threads');
    const script = scriptOf(async ({ requestDevice }) => {
      const device = await requestDevice();
      device.queue.submit([device.createCommandEncoder().finish()]);
      for (let i = 0; i < 100; i++) device.queue.onSubmittedWorkDone();
      requestDevice();
      process.exit(7);
    });
    const [status] = await once(new Worker(script, { eval: true }), 'exit');
    const device = await requestDevice();
    device.queue.submit([device.createCommandEncoder().finish()]);
    device.queue.onSubmittedWorkDone().then(() => console.log('late'));
    console.log(status);
    process.exit(0);
  });
  assert.equal(stdout, '7');
});

test('an idle device never wakes the event loop', () => {
  const { stdout } = runProgram(async ({ requestDevice }) => {
    const device = await requestDevice();
    device.lost.then(() => {});
    await device.queue.onSubmittedWorkDone();
    const turns = () => performance.nodeTiming?.uvMetricsInfo?.loopCount;
    // Of this thread alone, since NVIDIA's driver has threads that wake by themselves.
    const status = () => require('node:fs').readFileSync('/proc/thread-self/status', 'utf8');
    const sleeps = () => Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(status())[1]);
    const count = process.platform === 'linux' ? () => (turns() ?? 0) + sleeps() : turns;
    const before = count();
    await new Promise((resolve) => setTimeout(resolve, 1000));
    console.log(count() - before, device.label);
  });
  assert.ok(Number(stdout) < 20, `woke ${stdout} times`);
});

test('an error in the last call is dispatched, and printed unless that is prevented', () => {
  const { stdout, stderr } = runProgram(async ({ requestDevice }) => {
    const device = await requestDevice();
    device.onuncapturederror = (event) => {
      console.log(event.error.constructor.name);
      if (event.error.message.includes('quiet')) event.preventDefault();
    };
    for (const label of ['quiet', 'loud']) device.createBuffer({ label, size: 4, usage: 0 });
  });
  assert.equal(stdout, 'GPUValidationError\nGPUValidationError');
  assert.match(stderr, /loud/);
  assert.doesNotMatch(stderr, /quiet/);
});

test('an error reaches the listener of a device that nothing else refers to', () => {
  const { stdout } = runProgram(async ({ requestDevice }) => {
    const provoke = (device) => {
      device.onuncapturederror = (event) => console.log(event.type);
      setImmediate(() => device.createBuffer({ size: 4, usage: 0 }));
    };
    await requestDevice().then(provoke);
    setImmediate(globalThis.gc);
  });
  assert.equal(stdout, 'uncapturederror');
});

const needsProc = { skip: process.platform !== 'linux' && 'it counts threads in /proc' };

test('destroyed devices do not pile up in the driver', needsProc, () => {
  const { stdout } = runProgram(async ({ requestDevice }) => {
    const fs = require('node:fs');
    const isOurs = (task) => {
      try {
        return /skua-complete/.test(fs.readFileSync(`/proc/self/task/${task}/comm`));
      } catch {
        return false; // The thread has ended.
      }
    };
    let most = 0;
    for (let i = 0; i < 40; i++) {
      (await requestDevice()).destroy();
      most = Math.max(most, fs.readdirSync('/proc/self/task').filter(isOurs).length);
    }
    console.log(most);
  });
  assert.ok(Number(stdout) > 0 && Number(stdout) < 16, `${stdout} devices were alive at once`);
});

test('objects that a loop drops are released without its yielding', () => {
  const { stdout } = runProgram(async ({ globals, requestDevice }) => {
    const device = await requestDevice();
    const usage = globals.GPUBufferUsage.MAP_WRITE;
    const growth = (count, make) => {
      const sizes = Array.from({ length: 10 }, () => {
        for (let i = 0; i < count / 10; i++) make();
        return process.memoryUsage.rss() / 2 ** 20;
      });
      return Math.min(...sizes.slice(7)) - Math.max(...sizes.slice(0, 3));
    };
    const small = growth(1_000_000, () => device.createCommandEncoder());
    const large = growth(2000, () =>
      device.createBuffer({ size: 1 << 20, usage, mappedAtCreation: true }),
    );
    console.log(Math.max(small, large));
  });
  // Deno collects less often. If nothing were released, the growth would be 1000.
  const most = 'deno' in process.versions ? 300 : 50;
  assert.ok(Number(stdout) < most, `memory grew by ${stdout} MiB`);
});

test('a dropped device is collected, but not while one of its objects lives', () => {
  const { stdout } = runProgram(async ({ collect, globals, requestDevice }) => {
    const make = async () => {
      const device = await requestDevice();
      device.lost.then(() => device);
      const buffer = device.createBuffer({ size: 4, usage: globals.GPUBufferUsage.MAP_READ });
      return { weak: new WeakRef(device), buffer };
    };
    const made = await make();
    await collect();
    await made.buffer.mapAsync(globals.GPUMapMode.READ);
    console.log(made.buffer.mapState);
    made.buffer = undefined;
    await collect();
    console.log(made.weak.deref());
  });
  assert.equal(stdout, 'mapped\nundefined');
});

test('workers use devices of their own, and can be terminated in mid-request', () => {
  const { stdout } = runProgram(async ({ scriptOf }) => {
    const { once } = require('node:events');
    const { Worker } = require('node:worker_threads');
    const script = scriptOf(async ({ globals, readWords, requestDevice }) => {
      const { parentPort, workerData } = require('node:worker_threads');
      const device = await requestDevice();
      const { COPY_SRC, COPY_DST } = globals.GPUBufferUsage;
      const buffer = device.createBuffer({ size: 4, usage: COPY_SRC | COPY_DST });
      device.queue.writeBuffer(buffer, 0, Uint32Array.of(workerData));
      parentPort.postMessage(await readWords(device, buffer));
      while (workerData % 2) await readWords(device, buffer);
    });
    const run = async (workerData) => {
      const worker = new Worker(script, { eval: true, workerData });
      const exited = once(worker, 'exit');
      const [[word]] = await once(worker, 'message');
      if (workerData % 2) worker.terminate();
      await exited;
      return word;
    };
    console.log([...(await Promise.all([1, 2, 3].map(run))), await run(4)].join());
  });
  assert.equal(stdout, '1,2,3,4');
});

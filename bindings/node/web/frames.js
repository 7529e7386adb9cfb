// Animation frames. A timer starts one 60 times a second while a callback waits, unless a test has
// taken over. Canvas textures expire before the callbacks of a frame, and after them.
'use strict';

const { performance } = require('node:perf_hooks');
// These are not the globals, which a test may have replaced with a false clock.
const { clearTimeout, setImmediate, setTimeout } = require('node:timers');

const webidl = require('../lib/webidl');

const FRAME_MS = 1000 / 60;

/** @type {Map<number, FrameRequestCallback>} */
const callbacks = new Map();
/**
 * The drawing buffers that have a current texture. They are held weakly, because a program that
 * asks for no frame may make canvases without end.
 * @type {Set<WeakRef<{ expire(): void }>>}
 */
const drawnTo = new Set();
const forgotten = new FinalizationRegistry((/** @type {any} */ weak) => drawnTo.delete(weak));

let lastHandle = 0;
let isPaused = false;
/** @type {NodeJS.Timeout | undefined} */
let timer;
/** The time of the last frame, and how far steps have put the frames' clock from the real one. */
let [frameTime, clockOffset] = [0, 0];
/** Settles when the steps that have been asked for are over. @type {Promise<unknown>} */
let stepping = Promise.resolve();

/** Returns a function that has the next frame call `expire`. @param {{ expire(): void }} buffer */
function expiryOf(buffer) {
  const weak = new WeakRef(buffer);
  forgotten.register(buffer, weak);
  return () => void drawnTo.add(weak);
}

function expireTextures() {
  for (const weak of drawnTo) weak.deref()?.expire();
  drawnTo.clear();
}

/**
 * Each callback is a task, so that the promises that it resolves go on within the frame.
 * @type {(time: number, onError: (error: unknown) => void) => Promise<void>}
 */
function runFrame(time, onError) {
  frameTime = time;
  setImmediate(expireTextures);
  for (const handle of callbacks.keys()) {
    setImmediate(() => {
      const callback = callbacks.get(handle);
      callbacks.delete(handle);
      try {
        callback?.(time);
      } catch (error) {
        onError(error);
      }
    });
  }
  return new Promise((resolve) => setImmediate(() => resolve(expireTextures())));
}

/** @param {unknown} error */
function rethrow(error) {
  throw error;
}

function updateTimer() {
  if (isPaused || callbacks.size === 0) {
    clearTimeout(timer);
    timer = undefined;
    return;
  }
  const now = () => performance.now() + clockOffset;
  const start = () => {
    timer = undefined;
    runFrame(now(), rethrow);
  };
  timer ??= setTimeout(start, Math.max(0, frameTime + FRAME_MS - now()));
}

/** @param {FrameRequestCallback} callback */
function requestAnimationFrame(callback) {
  if (typeof callback !== 'function') {
    throw new TypeError('requestAnimationFrame: the callback is not a function');
  }
  callbacks.set(++lastHandle, callback);
  updateTimer();
  return lastHandle;
}

/** @param {number} handle */
function cancelAnimationFrame(handle) {
  callbacks.delete(handle);
  updateTimer();
}

/** @type {(count: number, milliseconds: number) => Promise<void>} */
async function runSteps(count, milliseconds) {
  /** @type {unknown[]} */
  const errors = [];
  for (let i = 0; i < count && errors.length === 0; i++) {
    await runFrame(frameTime + milliseconds, (error) => errors.push(error));
  }
  if (errors.length > 0) throw errors[0];
}

const animationFrames = {
  pause() {
    isPaused = true;
    updateTimer();
  },

  resume() {
    isPaused = false;
    clockOffset = Math.max(clockOffset, frameTime - performance.now());
    updateTimer();
  },

  async step(count = 1, milliseconds = FRAME_MS) {
    count = webidl.toU32(count, 'animationFrames.step: count');
    milliseconds = webidl.toDouble(milliseconds, 'animationFrames.step: milliseconds');
    if (milliseconds < 0) throw new RangeError(`animationFrames.step: ${milliseconds} is below 0`);
    animationFrames.pause();
    const steps = stepping.then(() => runSteps(count, milliseconds));
    stepping = steps.catch(() => {});
    await steps;
  },
};

module.exports = { animationFrames, cancelAnimationFrame, expiryOf, requestAnimationFrame };

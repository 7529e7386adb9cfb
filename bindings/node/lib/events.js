// Routes the addon's events to whoever asked for them, and holds the event loop open while an
// answer is due. A device's own events are not due, so an idle program exits by itself.
'use strict';

const native = require('./native');

/** @typedef {(status: number, value: any, message: string) => void} Handler */

/** A mapped range of this many bytes or more is lent, and a smaller one is copied. */
const SMALLEST_LOAN = 256 << 10;
/** Requests and devices have the ids below this one. */
const LOANS_ID = 2 ** 30;

/** @type {Map<number, Handler>} */
const handlers = new Map();
const held = new Set();
let lastId = 0;
let holds = 0;
/** @type {{ handle: number } | undefined} */
let instanceRecord;

/** @type {(id: number, ...event: Parameters<Handler>) => void} */
const route = (id, status, value, message) => handlers.get(id)?.(status, value, message);

/** This thread's instance. */
function instance() {
  return (instanceRecord ??= { handle: native.start(route, SMALLEST_LOAN, LOANS_ID) });
}

/** @param {() => void} handler */
function onLoansFinalized(handler) {
  handlers.set(LOANS_ID, handler);
}

function hold() {
  if (holds++ === 0) native.keepAlive(1);
}

function letGo() {
  if (--holds === 0) native.keepAlive(0);
}

/**
 * Keeps the event loop and `record` alive until a promise that an event resolves has resolved.
 * @type {(resolved: Promise<unknown>, record: object) => void}
 */
function holdUntil(resolved, record) {
  hold();
  held.add(record);
  resolved.then(() => {
    held.delete(record);
    letGo();
  });
}

/**
 * Starts a request that is answered once. Its id is even, and the next is free for watch().
 * @type {(start: (id: number) => void, handler: Handler) => void}
 */
function request(start, handler) {
  do lastId = (lastId + 2) % LOANS_ID;
  while (handlers.has(lastId) || handlers.has(lastId + 1));
  const id = lastId;
  start(id);
  hold();
  handlers.set(id, (status, value, message) => {
    handlers.delete(id);
    letGo();
    handler(status, value, message);
  });
}

/**
 * A request as a promise, which settles as `finish` returns or throws.
 * @template T
 * @param {(id: number) => void} start
 * @param {(status: number, value: any, message: string) => T} finish
 * @returns {Promise<T>}
 */
function promise(start, finish) {
  return new Promise((resolve, reject) => {
    request(start, (status, value, message) => {
      try {
        resolve(finish(status, value, message));
      } catch (error) {
        reject(error);
      }
    });
  });
}

/**
 * Runs the body of a method that returns a promise: what it throws becomes a rejection.
 * @template T
 * @param {() => Promise<T>} body
 */
function rejecting(body) {
  try {
    return body();
  } catch (error) {
    return Promise.reject(error);
  }
}

/**
 * Sends a device's events to `listener` for as long as something else keeps it alive, or an error
 * is on its way. They are uncaptured errors, with status 0, and last of all its loss.
 * @type {(id: number, listener: { handle: Handler }) => void}
 */
function watch(id, listener) {
  const weak = new WeakRef(listener);
  handlers.set(id, watcher(id, weak));
}

/** @type {(id: number, weak: WeakRef<{ handle: Handler }>) => Handler} */
function watcher(id, weak) {
  /** @type {unknown[]} The listener, once for each error that is announced and not delivered. */
  const pins = [];
  return (status, value, message) => {
    const listener = weak.deref();
    if (status === undefined) {
      pins.push(listener);
      return;
    }
    if (status === 0) pins.pop();
    else handlers.delete(id);
    listener?.handle(status, value, message);
  };
}

module.exports = {
  SMALLEST_LOAN,
  holdUntil,
  instance,
  onLoansFinalized,
  promise,
  rejecting,
  request,
  watch,
};

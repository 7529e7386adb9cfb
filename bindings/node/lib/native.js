// Loads the addon. Its functions trust their arguments, so they never leave this package.
'use strict';

const path = require('node:path');

/**
 * @typedef {(id: number, status: number, value: any, message: string) => void} Listener
 *
 * @typedef {object} Services
 * @property {(listener: Listener, smallestLoan: number, loansId: number) => number} start
 *   Makes this thread's instance. The listener hears under `loansId` of loans that can be ended.
 * @property {(alive: 0 | 1) => void} keepAlive Whether events hold the event loop open.
 * @property {(owner: object, kind: number, handle: number, weight: number) => number} own
 *   Releases the handle once the owner is collected, and returns a slot.
 * @property {(slot: number, weight: number) => void} reweigh Changes the bytes that an owner holds.
 * @property {(buffer: ArrayBuffer) => number} addressOf
 * @property {(buffer: ArrayBuffer) => void} detach
 * @property {(buffer: number, into: Uint8Array, size: number) => boolean} readBufferNow
 *   Maps a buffer, blocking until it can be read, and copies its start. The buffer stays mapped.
 * @property {(loan: number, buffer: number, start: number, size: number) => ArrayBuffer | undefined}
 *   lend Points an ArrayBuffer at a range of a mapped buffer.
 * @property {(device: number, text: Uint8Array, size: number) => void} raiseValidationError
 * @property {(loan: number) => void} endLoans Ends this one, and those that have been finalized.
 */

/** @returns {Services & Record<string, (...args: any[]) => any>} */
function load() {
  const file = path.resolve(process.env.SKUA_NODE_ADDON || path.join(__dirname, '..', 'skua.node'));
  // Not through require(): each copy of this package needs an instance of its own.
  const addon = { exports: {} };
  try {
    process.dlopen(addon, file);
  } catch (cause) {
    const advice = "Build it with 'npm install' in Skua's bindings/node.";
    throw new Error(`Skua's addon did not load: ${Object(cause).message}\n${advice}`, { cause });
  }
  return /** @type {any} */ (addon.exports);
}

module.exports = load();

// The ArrayBuffers that getMappedRange() returns. A large one points into the buffer's mapped
// memory, as a loan: see src/loans.h. A small one is a copy, which is quicker to make.
'use strict';

const { isMainThread, markAsUntransferable } = require('node:worker_threads');

const events = require('./events');
const calls = require('./generated/calls');
const native = require('./native');

/** @typedef {{ start: number, end: number, bytes: ArrayBuffer, loan: number }} MappedRange */

const NO_LOAN = 0;

// The built-in functions: a program could give its range a false `byteLength`.
/** @type {any} */
const byteLengthOf = Object.getOwnPropertyDescriptor(ArrayBuffer.prototype, 'byteLength')?.get;
/** @type {Function | undefined} */
const transfer = Reflect.get(ArrayBuffer.prototype, 'transfer');

/** Whether an ArrayBuffer can still be detached once postMessage has been told not to move it. */
const CAN_PIN = (() => {
  const probe = new ArrayBuffer(4);
  try {
    markAsUntransferable(probe); // Older versions of Bun throw.
    transfer?.call(probe);
    return true;
  } catch {
    return false;
  }
})();

/**
 * Deno's I/O keeps the contents of an ArrayBuffer that is detached while it is in progress. Node's
 * holds only a pointer, and nothing says when that is dropped, so there the program has to wait.
 */
const DETACHING_ENDS_LOAN = !('deno' in process.versions);

let lastLoan = NO_LOAN;

/** A worker's open loans, which it must end before it does. @type {Map<number, WeakRef<any>>} */
const loansOfWorker = new Map();

/** Whether this call has detached it. @param {ArrayBuffer} bytes */
function detach(bytes) {
  const hadContents = byteLengthOf.call(bytes) > 0;
  try {
    // Where the program has made it untransferable, transfer() throws and Node-API would abort.
    if (transfer) transfer.call(bytes, 0);
    else native.detach(bytes);
  } catch {
    return false;
  }
  return hadContents && byteLengthOf.call(bytes) === 0;
}

/** Takes a range away from the program. @param {{ bytes: ArrayBuffer, loan: number }} range */
function revoke({ bytes, loan }) {
  const isDetached = detach(bytes);
  if (loan === NO_LOAN) return;
  loansOfWorker.delete(loan);
  native.endLoans(isDetached && DETACHING_ENDS_LOAN ? loan : NO_LOAN);
}

function endFinalizedLoans() {
  native.endLoans(NO_LOAN);
  for (const [loan, weak] of loansOfWorker) if (!weak.deref()) loansOfWorker.delete(loan);
}

function endLoansOfWorker() {
  endFinalizedLoans();
  for (const [loan, weak] of loansOfWorker) revoke({ bytes: weak.deref(), loan });
}

events.onLoansFinalized(endFinalizedLoans);
if (!isMainThread) process.on('exit', endLoansOfWorker);

/**
 * A range of a mapped buffer.
 * @param {{ handle: number }} buffer
 * @param {number} start
 * @param {number} size
 * @param {boolean} isZero Whether it is known to hold only zeros.
 * @returns {MappedRange}
 */
function take(buffer, start, size, isZero) {
  const isLarge = size >= events.SMALLEST_LOAN;
  const lent = isLarge ? native.lend(++lastLoan, buffer.handle, start, size) : undefined;
  const bytes = lent ?? new ArrayBuffer(size);
  if (CAN_PIN) markAsUntransferable(bytes);
  if (lent && !isMainThread) loansOfWorker.set(lastLoan, new WeakRef(lent));
  if (!lent && !isZero && size > 0) calls.bufferReadMappedRange(buffer, start, bytes, size);
  return { start, end: start + size, bytes, loan: lent ? lastLoan : NO_LOAN };
}

/** Gives the buffer what the program wrote. @type {(buffer: object, range: MappedRange) => void} */
function writeBack(buffer, { start, bytes, loan }) {
  // A range that was transferred away is empty.
  const size = byteLengthOf.call(bytes);
  if (loan === NO_LOAN && size > 0) calls.bufferWriteMappedRange(buffer, start, bytes, size);
}

module.exports = { revoke, take, writeBack };

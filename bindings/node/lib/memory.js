// The scratch memory in which a call's structs, arrays and strings are laid out for C.
// It holds one call at a time: nothing between begin() and the call may run the program's code.
// Typed arrays ignore writes past their end, so writers never check for room. Instead a caller asks
// grew() afterwards, and writes everything again if it did.
'use strict';

const native = require('./native');

/** @typedef {(at: number, value: any) => void} Writer Writes a value at an offset. */

/** Stands for a 64-bit integer with every bit set, which a number cannot hold. */
const WHOLE = -1;
/** A dictionary with every member absent. */
const DEFAULTS = Object.freeze(Object.create(null));

const USUAL_CAPACITY = 1 << 18;
const UNDEFINED_U32 = 0xffffffff;

/** @param {number} capacity */
function allocate(capacity) {
  const buffer = new ArrayBuffer(capacity);
  return {
    capacity,
    address: native.addressOf(buffer),
    u8: Buffer.from(buffer),
    u16: new Uint16Array(buffer),
    u32: new Uint32Array(buffer),
    f32: new Float32Array(buffer),
    f64: new Float64Array(buffer),
  };
}

const usual = allocate(USUAL_CAPACITY);
let block = usual;
let top = 0;

function begin() {
  block = usual;
  top = 0;
}

/** Moves to a larger block if what was written since begin() did not fit. */
function grew() {
  if (top <= block.capacity) return false;
  block = allocate(top);
  top = 0;
  return true;
}

/** @param {number} size */
function reserve(size) {
  const at = top;
  top += Math.ceil(size / 8) * 8;
  return at;
}

/** @type {Writer} */
function u16(at, value) {
  block.u16[at >>> 1] = value;
}

/** @type {Writer} */
function u32(at, value) {
  block.u32[at >>> 2] = value;
}

/**
 * For a member whose largest value means "absent" in C. JavaScript may give that very value, which
 * is always too large: it becomes the one below, so that it is still an error.
 * @type {Writer}
 */
function optionalU32(at, value) {
  u32(at, value === undefined ? UNDEFINED_U32 : Math.min(value, UNDEFINED_U32 - 1));
}

/** @type {Writer} */
function u64(at, value) {
  u32(at, value);
  u32(at + 4, Math.floor(value / 2 ** 32));
}

/** @type {Writer} */
function f32(at, value) {
  block.f32[at >>> 2] = value;
}

/** @type {Writer} */
function f64(at, value) {
  block.f64[at >>> 3] = value;
}

/** @type {Writer} */
function handle(at, record) {
  u64(at, record === undefined ? 0 : record.handle);
}

/** @type {(at: number, size: number) => void} */
function zero(at, size) {
  for (let offset = 0; offset < size; offset += 4) u32(at + offset, 0);
}

/** Writes a WGPUStringView. @type {Writer} */
function string(at, text) {
  if (text === undefined) {
    u64(at, 0);
    u64(at + 8, WHOLE);
    return;
  }
  const start = reserve(text.length * 3 + 1);
  u64(at, block.address + start);
  u64(at + 8, top <= block.capacity ? block.u8.write(text, start) : 0);
}

/**
 * Lays out a value, and returns its address: null if it is absent.
 * @type {(value: any, size: number, write: Writer) => number}
 */
function place(value, size, write) {
  if (value === undefined) return 0;
  const at = reserve(size);
  write(at, value);
  return block.address + at;
}

/** @type {(items: ArrayLike<any>, size: number, write: Writer) => number} */
function placeAll(items, size, write) {
  const at = reserve(size * items.length);
  for (let i = 0; i < items.length; i++) write(at + i * size, items[i]);
  return block.address + at;
}

/**
 * Writes a count, then the address of the items.
 * @type {(at: number, items: any[] | undefined, size: number, write: Writer) => void}
 */
function array(at, items, size, write) {
  u64(at, items === undefined ? 0 : items.length);
  u64(at + 8, items === undefined ? 0 : placeAll(items, size, write));
}

/**
 * Puts an extension at the head of the chain of the struct at `at`.
 * @type {(at: number, value: any, size: number, write: Writer) => void}
 */
function chain(at, value, size, write) {
  const link = reserve(size);
  write(link, value);
  u64(link, read(at, 8));
  u64(at, block.address + link);
}

/** Reads an unsigned integer of 4 or 8 bytes. @type {(at: number, size: number) => number} */
function read(at, size) {
  return block.u32[at >>> 2] + (size === 8 ? block.u32[(at >>> 2) + 1] * 2 ** 32 : 0);
}

module.exports = {
  DEFAULTS,
  WHOLE,
  array,
  begin,
  chain,
  f32,
  f64,
  grew,
  handle,
  optionalU32,
  place,
  placeAll,
  read,
  string,
  u16,
  u32,
  u64,
  zero,
};

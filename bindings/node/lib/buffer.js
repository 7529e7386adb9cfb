// GPUBuffer, and its map state as the specification's content timeline sees it.
// A mapped range is an ordinary ArrayBuffer, filled when it is asked for and written back by
// unmap(). Node cannot stop a program from transferring an ArrayBuffer, so one that pointed at the
// GPU's memory could outlive it.
'use strict';

const { markAsUntransferable } = require('node:worker_threads');

const events = require('./events');
const calls = require('./generated/calls');
const converters = require('./generated/converters');
const { BufferMapState, GPUMapMode, MapAsyncStatus } = require('./generated/enums');
const members = require('./generated/members');
const { MappedRanges } = require('./mapped_ranges');
const native = require('./native');
const objects = require('./objects');
const webidl = require('./webidl');

/** @typedef {objects.ObjectRecord<{ size: number, mapping?: Mapping }>} BufferRecord */

/** The built-in getter: a program could give its range a false `byteLength`. @type {any} */
const byteLengthOf = Object.getOwnPropertyDescriptor(ArrayBuffer.prototype, 'byteLength')?.get;

/** Whether an ArrayBuffer can still be detached once postMessage has been told not to move it. */
const CAN_PIN = (() => {
  /** @type {any} */
  const probe = new ArrayBuffer(4);
  try {
    markAsUntransferable(probe); // Older versions of Bun throw.
    probe.transfer?.();
    return true;
  } catch {
    return false;
  }
})();

/** One mapping of a buffer, from its request to its end. It does not keep the buffer alive. */
class Mapping {
  /** @type {GPUBufferMapState} */
  state = 'mapped';
  /** @type {((error: Error) => void) | undefined} */
  rejectPending;
  ranges = new MappedRanges();

  /**
   * @param {'read' | 'write' | 'creation'} access
   * @param {number} start
   * @param {number} end
   * @param {{ mappings: Set<Mapping>, destroyed: boolean }} device
   */
  constructor(access, start, end, device) {
    this.access = access;
    this.start = start;
    this.end = end;
    /** The device's mappings that have a promise or a range to end. */
    this.others = device.mappings;
    this.afterDestroy = device.destroyed;
  }

  close() {
    if (this.state === 'pending') {
      this.rejectPending?.(new DOMException('The buffer was unmapped first', 'AbortError'));
    }
    this.state = 'unmapped';
    if (this.ranges.all.length > 0) abandoned.unregister(this);
    for (const { bytes } of this.ranges.all) native.detach(bytes);
    this.ranges = new MappedRanges();
    this.others.delete(this);
  }
}

/** Forgets the ranges of a buffer that was collected while mapped. They stay usable. */
const abandoned = new FinalizationRegistry((/** @type {Mapping} */ mapping) => {
  mapping.others.delete(mapping);
});

/** @type {(self: unknown) => BufferRecord} */
const bufferOf = (self) => objects.recordOf(self, 'GPUBuffer');

/** The buffer's mapping, unless it has ended. @param {BufferRecord} buffer */
function mappingOf(buffer) {
  const { mapping } = buffer.state;
  if (mapping === undefined || mapping.state === 'unmapped') return undefined;
  // unmapAll() does not reach a mapping that has handed out nothing.
  return buffer.device.state.destroyed && !mapping.afterDestroy ? undefined : mapping;
}

/** @type {(device: objects.ObjectRecord, descriptor: unknown) => GPUBuffer} */
function createBuffer(device, descriptor) {
  const converted = converters.toBufferDescriptor(descriptor, 'GPUDevice.createBuffer: descriptor');
  const { label, size, mappedAtCreation } = converted;
  if (mappedAtCreation && size % 4 !== 0) {
    throw new RangeError(`A buffer mapped at creation has size ${size}, not a multiple of 4`);
  }
  const handle = calls.deviceCreateBuffer(device, converted);
  const mapping = mappedAtCreation ? new Mapping('creation', 0, size, device.state) : undefined;
  return objects.wrap('GPUBuffer', handle, device, label, { size, mapping }, size);
}

/** @type {(buffer: BufferRecord, mode: number, offset: number, size: number) => Promise<void>} */
function refuseMap(buffer, mode, offset, size) {
  // C raises the validation error. If it has already failed the request that is pending here, it
  // would grant this one, so it is given a mode that it cannot.
  const busy = calls.bufferGetMapState(buffer) !== BufferMapState.Unmapped;
  events.request(
    (id) => calls.bufferMapAsync(buffer, busy ? mode : 0, offset, size, id),
    () => {},
  );
  return Promise.reject(webidl.operationError('The buffer is already mapped, or about to be'));
}

/** @type {(buffer: BufferRecord, mode: number, offset: number, size: number) => Promise<void>} */
function map(buffer, mode, offset, size) {
  const access = mode === GPUMapMode.WRITE ? 'write' : 'read';
  const mapping = new Mapping(access, offset, offset + size, buffer.device.state);
  return new Promise((resolve, reject) => {
    events.request(
      (id) => calls.bufferMapAsync(buffer, mode, offset, size, id),
      (status, _value, message) => {
        if (mappingOf(buffer) !== mapping) return;
        mapping.others.delete(mapping);
        mapping.state = status === MapAsyncStatus.Success ? 'mapped' : 'unmapped';
        if (status === MapAsyncStatus.Success) resolve();
        else if (status === MapAsyncStatus.Error) reject(webidl.operationError(message));
        else reject(new DOMException(message, 'AbortError'));
      },
    );
    mapping.state = 'pending';
    mapping.rejectPending = reject;
    mapping.others.add(mapping);
    buffer.state.mapping = mapping;
  });
}

/**
 * Why a range cannot be had, if it cannot.
 * @type {(mapping: Mapping, start: number, end: number) => string}
 */
function objection(mapping, start, end) {
  if (start % 8 !== 0) return 'does not start at a multiple of 8';
  if (end % 4 !== 0) return 'is not a multiple of 4 bytes long';
  if (start < mapping.start || end > mapping.end) {
    return `is outside the mapping [${mapping.start}, ${mapping.end})`;
  }
  const other = mapping.ranges.findOverlap(start, end);
  return other ? `overlaps [${other.start}, ${other.end}), which was taken earlier` : '';
}

/** @type {(buffer: BufferRecord, start: number, size: number) => ArrayBuffer} */
function takeRange(buffer, start, size) {
  const mapping = mappingOf(buffer);
  if (mapping?.state !== 'mapped') throw webidl.operationError('The buffer is not mapped');
  const end = start + size;
  const fault = objection(mapping, start, end);
  if (fault) throw webidl.operationError(`The range [${start}, ${end}) ${fault}`);

  const bytes = new ArrayBuffer(size);
  if (CAN_PIN) markAsUntransferable(bytes);
  if (mapping.access !== 'creation' && size > 0) {
    calls.bufferReadMappedRange(buffer, start, bytes, size);
  }
  if (mapping.ranges.all.push({ start, end, bytes }) === 1) {
    mapping.others.add(mapping);
    abandoned.register(buffer, mapping, mapping);
  }
  return bytes;
}

/** @type {(buffer: BufferRecord, offset: number, size: unknown, what: string) => number} */
function sizeOrRest(buffer, offset, size, what) {
  return size === undefined ? Math.max(0, buffer.state.size - offset) : webidl.toU64(size, what);
}

objects.define('GPUBuffer', members.GPUBuffer, {
  get mapState() {
    return mappingOf(bufferOf(this))?.state ?? 'unmapped';
  },

  /** @param {any} mode @param {any} offset @param {any} size */
  mapAsync(mode, offset = 0, size = undefined) {
    return events.rejecting(() => {
      const buffer = bufferOf(this);
      mode = webidl.toU32(mode, 'GPUBuffer.mapAsync: mode');
      offset = webidl.toU64(offset, 'GPUBuffer.mapAsync: offset');
      size = sizeOrRest(buffer, offset, size, 'GPUBuffer.mapAsync: size');
      return (mappingOf(buffer) ? refuseMap : map)(buffer, mode, offset, size);
    });
  },

  /** @param {any} offset @param {any} size */
  getMappedRange(offset = 0, size = undefined) {
    const buffer = bufferOf(this);
    offset = webidl.toU64(offset, 'GPUBuffer.getMappedRange: offset');
    size = sizeOrRest(buffer, offset, size, 'GPUBuffer.getMappedRange: size');
    return takeRange(buffer, offset, size);
  },

  unmap() {
    const buffer = bufferOf(this);
    const mapping = mappingOf(buffer);
    if (mapping === undefined) return;
    for (const { start, bytes } of mapping.access === 'read' ? [] : mapping.ranges.all) {
      // A range that was transferred away is empty.
      const size = byteLengthOf.call(bytes);
      if (size > 0) calls.bufferWriteMappedRange(buffer, start, bytes, size);
    }
    mapping.close();
    calls.bufferUnmap(buffer);
  },

  destroy() {
    const buffer = bufferOf(this);
    mappingOf(buffer)?.close();
    calls.bufferDestroy(buffer);
    objects.destroyed(buffer);
  },
});

/** Ends the mappings of a device that is being destroyed. @param {objects.ObjectRecord} device */
function unmapAll(device) {
  for (const mapping of device.state.mappings) mapping.close();
}

module.exports = { createBuffer, sizeOrRest, unmapAll };

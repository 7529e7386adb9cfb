// GPUBuffer, and its map state as the specification's content timeline sees it.
'use strict';

const events = require('./events');
const calls = require('./generated/calls');
const converters = require('./generated/converters');
const { BufferMapState, GPUMapMode, MapAsyncStatus } = require('./generated/enums');
const members = require('./generated/members');
const { MappedRanges } = require('./mapped_ranges');
const objects = require('./objects');
const contents = require('./range_contents');
const webidl = require('./webidl');

/** @typedef {objects.ObjectRecord<{ size: number, mapping?: Mapping }>} BufferRecord */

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
    for (const range of this.ranges.all) contents.revoke(range);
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

  const range = contents.take(buffer, start, size, mapping.access === 'creation');
  if (mapping.ranges.all.push(range) === 1) {
    mapping.others.add(mapping);
    abandoned.register(buffer, mapping, mapping);
  }
  return range.bytes;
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
    if (mapping.access !== 'read') {
      for (const range of mapping.ranges.all) contents.writeBack(buffer, range);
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

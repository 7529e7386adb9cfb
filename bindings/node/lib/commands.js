// Encoders and the queue: the methods that have overloads, or take the program's bytes.
'use strict';

const { types } = require('node:util');

const { copyExternalImage } = require('../web/copy_image');
const { sizeOrRest } = require('./buffer');
const events = require('./events');
const calls = require('./generated/calls');
const converters = require('./generated/converters');
const members = require('./generated/members');
const objects = require('./objects');
const webidl = require('./webidl');

const NO_BYTES = new Uint8Array(0);
/** @type {readonly number[]} */
const NO_OFFSETS = [];

/**
 * Part of a buffer source, given in its own elements. The new view is checked by the engine, so it
 * lies within real memory whatever the source's properties claim.
 * @type {(source: any, first: number, count: number | undefined, what: string) => Uint8Array}
 */
function bytesOf(source, first, count, what) {
  const elementSize = source.BYTES_PER_ELEMENT ?? 1;
  const available = source.byteLength / elementSize;
  count ??= available - first;
  if (!(count >= 0 && first + count <= available)) {
    const wanted = count < 0 ? `start at element ${first}` : `end at element ${first + count}`;
    throw webidl.operationError(
      `${what}: the data has ${available} elements, too few to ${wanted}`,
    );
  }
  if (count === 0) return NO_BYTES;
  const [start, size] = [first * elementSize, count * elementSize];
  return ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset + start, size)
    : new Uint8Array(source, start, size);
}

/**
 * Converts the last three arguments of writeBuffer or setImmediates, to whole 32-bit words.
 * @type {(data: unknown, first: unknown, count: unknown, what: string) => Uint8Array}
 */
function wordsOf(data, first, count, what) {
  const bytes = bytesOf(
    webidl.toBufferSource(data, `${what}: data`),
    webidl.toU64(first, `${what}: dataOffset`),
    webidl.toOptionalU64(count, `${what}: size`),
    what,
  );
  if (bytes.length % 4 === 0) return bytes;
  throw webidl.operationError(`${what}: ${bytes.length} bytes is not a multiple of 4`);
}

/** @type {(data: unknown, start: any, length: any, what: string) => ArrayLike<number>} */
function offsetsIn(data, start, length, what) {
  if (!types.isUint32Array(data)) throw new TypeError(`${what} is not a Uint32Array`);
  start = webidl.toU64(start, `${what}Start`);
  length = webidl.toU32(length, `${what}Length`);
  const end = start + length;
  if (end > data.length) throw new RangeError(`${what} has ${data.length} items, not ${end}`);
  if (length === 0) return NO_OFFSETS;
  return new Uint32Array(data.buffer, data.byteOffset + start * 4, length);
}

/**
 * GPUBindingCommandsMixin.
 * @param {string} kind
 * @param {typeof calls.renderPassEncoderSetBindGroup} setBindGroup
 * @param {typeof calls.renderPassEncoderSetImmediates} setImmediates
 */
const bindingCommands = (kind, setBindGroup, setImmediates) => ({
  /**
   * @param {any} index
   * @param {any} group
   * @param {any} offsets
   * @param {any} start
   * @param {any} length
   */
  setBindGroup(index, group, offsets = undefined, start = undefined, length = undefined) {
    const encoder = objects.recordOf(this, kind);
    webidl.requireArguments(arguments.length, arguments.length > 3 ? 5 : 2, 'setBindGroup');
    index = webidl.toU32(index, 'setBindGroup: index');
    group = webidl.isAbsent(group)
      ? undefined
      : converters.toBindGroup(group, 'setBindGroup: bindGroup');
    if (arguments.length > 3) {
      offsets = offsetsIn(offsets, start, length, 'setBindGroup: dynamicOffsetsData');
    } else if (offsets !== undefined) {
      offsets = webidl.toSequence(offsets, 'setBindGroup: dynamicOffsets', undefined, webidl.toU32);
    }
    setBindGroup(encoder, index, group, offsets ?? NO_OFFSETS);
  },

  /** @param {any} rangeOffset @param {unknown} data */
  setImmediates(rangeOffset, data, dataOffset = 0, dataSize = undefined) {
    const encoder = objects.recordOf(this, kind);
    rangeOffset = webidl.toU32(rangeOffset, 'setImmediates: rangeOffset');
    const bytes = wordsOf(data, dataOffset, dataSize, 'setImmediates');
    setImmediates(encoder, rangeOffset, bytes, bytes.length);
  },
});

for (const name of /** @type {const} */ (['ComputePass', 'RenderPass', 'RenderBundle'])) {
  const kind = /** @type {const} */ (`GPU${name}Encoder`);
  const prefix = /** @type {Uncapitalize<typeof name>} */ (name[0].toLowerCase() + name.slice(1));
  const setBindGroup = calls[`${prefix}EncoderSetBindGroup`];
  const setImmediates = calls[`${prefix}EncoderSetImmediates`];
  objects.define(kind, members[kind], bindingCommands(kind, setBindGroup, setImmediates));
}
objects.define('GPUCommandBuffer', members.GPUCommandBuffer);
objects.define('GPURenderBundle', members.GPURenderBundle);

objects.define('GPUCommandEncoder', members.GPUCommandEncoder, {
  /** @param {unknown} source @param {unknown} second @param {unknown[]} rest */
  copyBufferToBuffer(source, second, ...rest) {
    const encoder = objects.recordOf(this, 'GPUCommandEncoder');
    const args = rest.length < 2 ? [0, second, 0, rest[0]] : [second, ...rest];
    const from = converters.toBuffer(source, 'copyBufferToBuffer: source');
    const fromOffset = webidl.toU64(args[0], 'copyBufferToBuffer: sourceOffset');
    const to = converters.toBuffer(args[1], 'copyBufferToBuffer: destination');
    const toOffset = webidl.toU64(args[2], 'copyBufferToBuffer: destinationOffset');
    const size = sizeOrRest(from, fromOffset, args[3], 'copyBufferToBuffer: size');
    calls.commandEncoderCopyBufferToBuffer(encoder, from, fromOffset, to, toOffset, size);
  },
});

objects.define('GPUQueue', members.GPUQueue, {
  onSubmittedWorkDone() {
    return events.rejecting(() => {
      const queue = objects.recordOf(this, 'GPUQueue');
      // Naming the queue keeps it and its device alive until then.
      return events.promise(
        (id) => calls.queueOnSubmittedWorkDone(queue, id),
        () => void queue,
      );
    });
  },

  /** @param {any} buffer @param {any} bufferOffset @param {unknown} data */
  writeBuffer(buffer, bufferOffset, data, dataOffset = 0, size = undefined) {
    const queue = objects.recordOf(this, 'GPUQueue');
    buffer = converters.toBuffer(buffer, 'writeBuffer: buffer');
    bufferOffset = webidl.toU64(bufferOffset, 'writeBuffer: bufferOffset');
    const bytes = wordsOf(data, dataOffset, size, 'writeBuffer');
    calls.queueWriteBuffer(queue, buffer, bufferOffset, bytes, bytes.length);
  },

  /**
   * @param {unknown} destination
   * @param {unknown} data
   * @param {unknown} dataLayout
   * @param {unknown} size
   */
  writeTexture(destination, data, dataLayout, size) {
    const queue = objects.recordOf(this, 'GPUQueue');
    destination = converters.toTexelCopyTextureInfo(destination, 'writeTexture: destination');
    data = webidl.toBufferSource(data, 'writeTexture: data');
    dataLayout = converters.toTexelCopyBufferLayout(dataLayout, 'writeTexture: dataLayout');
    size = converters.toExtent3D(size, 'writeTexture: size');
    const bytes = bytesOf(data, 0, undefined, 'writeTexture');
    calls.queueWriteTexture(queue, destination, bytes, bytes.length, dataLayout, size);
  },

  /** @param {unknown} source @param {unknown} destination @param {unknown} copySize */
  copyExternalImageToTexture(source, destination, copySize) {
    copyExternalImage(objects.recordOf(this, 'GPUQueue'), source, destination, copySize);
  },
});

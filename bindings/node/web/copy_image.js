// GPUQueue.copyExternalImageToTexture. The pixels are converted here and given to writeTexture,
// which checks the rules that the two calls share.
'use strict';

const { raiseValidationError } = require('../lib/errors');
const calls = require('../lib/generated/calls');
const converters = require('../lib/generated/converters');
const enums = require('../lib/generated/enums');
const webidl = require('../lib/webidl');
const { crop, flipY } = require('./geometry');
const { toColorSpace } = require('./idl');
const { copyChecks, pixelsOf } = require('./sources');
const { PACKERS } = require('./texels');

const WHAT = 'GPUQueue.copyExternalImageToTexture';
const { COPY_DST, RENDER_ATTACHMENT } = enums.namespaces.GPUTextureUsage;

/** @type {(value: unknown) => { x: number, y: number }} */
function toOrigin2D(value) {
  const what = `${WHAT}: source.origin`;
  const list = webidl.toList(value, what, webidl.toU32, 0, 2);
  const { x = 0, y = 0 } = list ? { x: list[0], y: list[1] } : webidl.toDictionary(value, what);
  return { x: webidl.toU32(x, `${what}.x`), y: webidl.toU32(y, `${what}.y`) };
}

/** Which rule of this call alone a texture breaks, if any. @param {GPUTexture} texture */
function objectionTo({ usage, dimension, sampleCount, format }) {
  if ((usage & COPY_DST) === 0) return 'lacks the usage COPY_DST';
  if ((usage & RENDER_ATTACHMENT) === 0) return 'lacks the usage RENDER_ATTACHMENT';
  if (dimension !== '2d') return `has the dimension '${dimension}', not '2d'`;
  if (sampleCount !== 1) return `has ${sampleCount} samples, not 1`;
  if (format in PACKERS) return undefined;
  return `has the format '${format}', not a renderable unorm or float colour format`;
}

/**
 * Why a copy that ends at `end` lies outside a texture, if it does. writeTexture would say so too,
 * in the terms of a call that the program did not make.
 * @type {(texture: GPUTexture, level: number, end: number[]) => string | undefined}
 */
function overrunOf({ width, height, depthOrArrayLayers, mipLevelCount }, level, end) {
  if (level >= mipLevelCount) return `has no mip level ${level}, since it has ${mipLevelCount}`;
  const size = [Math.max(1, width >> level), Math.max(1, height >> level), depthOrArrayLayers];
  if (end.every((edge, axis) => edge <= size[axis])) return undefined;
  return `is ${size.join(' x ')} at mip level ${level}, but the copy ends at (${end.join(', ')})`;
}

/**
 * @param {import('../lib/objects').ObjectRecord} queue
 * @param {unknown} source
 * @param {unknown} destination
 * @param {unknown} copySize
 */
function copyExternalImage(queue, source, destination, copySize) {
  const from = webidl.toDictionary(source, `${WHAT}: source`);
  const origin = toOrigin2D(from.origin);
  const to = webidl.toDictionary(destination, `${WHAT}: destination`);
  const target = converters.toTexelCopyTextureInfo(to, `${WHAT}: destination`);
  const encoding = {
    colorSpace: toColorSpace(to.colorSpace, `${WHAT}: destination.colorSpace`),
    premultiplied: Boolean(to.premultipliedAlpha),
  };
  const size = converters.toExtent3D(copySize, `${WHAT}: copySize`);
  const { width, height = 1, depthOrArrayLayers: layers = 1 } = size;

  if (layers > 1) throw webidl.operationError(`${WHAT}: an image has 1 layer, not ${layers}`);
  copyChecks.get(from.source)?.(WHAT);
  const image = pixelsOf(from.source ?? webidl.missing(`${WHAT}: source.source`), WHAT);
  const [right, bottom] = [origin.x + width, origin.y + height];
  if (right > (image?.width ?? 0) || bottom > (image?.height ?? 0)) {
    const state = image ? `is ${image.width} x ${image.height}` : 'has not loaded';
    throw webidl.operationError(
      `${WHAT}: the copy ends at (${right}, ${bottom}), but the image ${state}`,
    );
  }

  /** @type {GPUTexture} */
  const texture = to.texture;
  const { x = 0, y = 0, z = 0 } = target.origin ?? {};
  const end = [x + width, y + height, z + layers];
  const objection = objectionTo(texture) ?? overrunOf(texture, target.mipLevel ?? 0, end);
  const pack = PACKERS[texture.format];
  if (!image || !pack || objection) {
    const name = texture.label ? `texture "${texture.label}"` : 'the texture';
    const reason = image ? `${name} ${objection}` : 'the image has not loaded';
    raiseValidationError(queue.device.state.target, `${WHAT}: ${reason}`);
    return;
  }
  const part = crop(image, { ...origin, width, height });
  const { buffer, byteOffset, byteLength } = pack(from.flipY ? flipY(part) : part, encoding);
  const layout = converters.toTexelCopyBufferLayout(
    { bytesPerRow: height > 1 ? byteLength / height : undefined },
    WHAT,
  );
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  calls.queueWriteTexture(queue, target, bytes, byteLength, layout, size);
}

module.exports = { copyExternalImage };

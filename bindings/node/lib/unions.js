// Converters for the members whose form in JavaScript is not their form in C.
'use strict';

const calls = require('./generated/calls');
const { ComponentSwizzle } = require('./generated/enums');
const objects = require('./objects');
const webidl = require('./webidl');

/** The view of a whole texture, made at most once. @param {objects.ObjectRecord} texture */
function defaultView(texture) {
  return (texture.state.defaultView ??= objects.own(
    'GPUTextureView',
    calls.textureCreateView(texture, undefined),
    texture.device,
  ));
}

/** (GPUTexture or GPUTextureView). @type {webidl.Converter} */
function toAttachment(value, what) {
  const record = objects.find(value);
  if (record?.kind === 'GPUTextureView') return record;
  if (record?.kind === 'GPUTexture') return defaultView(record);
  throw new TypeError(`${what} is not a GPUTexture or a GPUTextureView`);
}

/** @type {(buffer: any, offset: any, size: any, sampler?: any, textureView?: any) => object} */
const resource = (buffer, offset, size, sampler, textureView) => ({
  buffer,
  offset,
  size,
  sampler,
  textureView,
});

/** The elements of a binding array, in the one list that suits them. @type {webidl.Converter} */
function toBindingArray(value, what) {
  const elements = webidl.toNullableSequence(value, what, undefined, toSingleResource);
  const kinds = ['buffer', 'sampler', 'textureView'].filter((kind) =>
    elements.some((element) => element?.[kind]),
  );
  if (kinds.length > 1) throw new TypeError(`${what} has elements of different kinds`);
  /** @type {(kind: string) => any[]} */
  const listOf = (kind) => (kinds[0] === kind ? elements.map((element) => element?.[kind]) : []);
  return {
    buffers: kinds[0] === 'buffer' ? elements : [],
    samplers: listOf('sampler'),
    textureViews: listOf('textureView'),
  };
}

/** @type {webidl.Converter} */
const toBindingResource = (value, what) =>
  Array.isArray(value) ? toBindingArray(value, what) : toSingleResource(value, what);

/** @type {webidl.Converter} */
function toSingleResource(value, what) {
  const record = objects.find(value);
  switch (record?.kind) {
    case 'GPUBuffer':
      return resource(record, 0, undefined);
    case 'GPUSampler':
      return resource(undefined, 0, undefined, record);
    case 'GPUTexture':
    case 'GPUTextureView':
      return resource(undefined, 0, undefined, undefined, toAttachment(value, what));
  }
  const from = webidl.toDictionary(value, what);
  return resource(
    objects.recordOf(from.buffer, 'GPUBuffer', 'GPUBufferBinding.buffer'),
    webidl.toOptionalU64(from.offset, 'GPUBufferBinding.offset'),
    webidl.toOptionalU64(from.size, 'GPUBufferBinding.size'),
  );
}

/** (GPUPipelineLayout or "auto"). @type {webidl.Converter} */
function toLayoutOrAuto(value, what) {
  const record = objects.find(value);
  if (record?.kind === 'GPUPipelineLayout') return record;
  if (`${value}` === 'auto') return undefined;
  throw new TypeError(`${what} is not a GPUPipelineLayout or 'auto'`);
}

/** @type {webidl.Converter} */
const toConstants = (value, what) => webidl.toRecord(value, what, webidl.toDouble);

/** @type {webidl.Converter} */
function toRequiredLimits(value, what) {
  const limits = Object.create(null);
  for (const entry of webidl.toRecord(value, what, webidl.toOptionalU64)) {
    if (entry.value !== undefined) limits[entry.key] = entry.value;
  }
  return limits;
}

const { R, G, B, A, Zero, One } = ComponentSwizzle;
/** @type {Record<string, number>} */
const COMPONENTS = { r: R, g: G, b: B, a: A, 0: Zero, 1: One };

/** @type {webidl.Converter} */
function toSwizzle(value, what) {
  const text = `${value}`;
  if (text === 'rgba') return undefined;
  if (!/^[rgba01]{4}$/.test(text)) {
    throw new TypeError(`${what}: '${text}' is not four of the characters r, g, b, a, 0 and 1`);
  }
  const [r, g, b, a] = Array.from(text, (character) => COMPONENTS[character]);
  return { r, g, b, a };
}

module.exports = {
  toAttachment,
  toBindingResource,
  toConstants,
  toLayoutOrAuto,
  toRequiredLimits,
  toSwizzle,
};

// What an adapter or a device can do: features, limits and its description.
'use strict';

const { inspect } = require('node:util');

const calls = require('./generated/calls');
const enums = require('./generated/enums');
const structs = require('./generated/structs');
const memory = require('./memory');
const objects = require('./objects');
const webidl = require('./webidl');

/**
 * Lets console.log show an object's contents, which are all behind getters.
 * @param {string} kind
 */
const inspectable = (kind) => ({
  /** @param {number} _depth @param {import('node:util').InspectOptions} options */
  [inspect.custom](_depth, options) {
    return `${kind} ${inspect(objects.find(this)?.state, options)}`;
  },
});

/** An interface of read-only attributes. @param {string} kind @param {string[]} names */
function defineData(kind, names) {
  objects.define(kind, objects.attributes(kind, names), inspectable(kind));
}

/** A read-only setlike of strings. @param {string} kind */
function defineSet(kind) {
  /** @type {(self: unknown) => Set<string>} */
  const set = (self) => objects.recordOf(self, kind).state;
  const { prototype } = objects.define(kind, inspectable(kind), {
    get size() {
      return set(this).size;
    },
    /** @param {any} value */
    has(value) {
      webidl.requireArguments(arguments.length, 1, `${kind}.has`);
      return set(this).has(`${value}`);
    },
    entries() {
      return set(this).entries();
    },
    keys() {
      return set(this).keys();
    },
    values() {
      return set(this).values();
    },
    /** @param {Function} callback @param {unknown} receiver */
    forEach(callback, receiver = undefined) {
      if (typeof callback !== 'function') throw new TypeError(`${kind}.forEach needs a function`);
      for (const value of set(this)) callback.call(receiver, value, value, this);
    },
  });
  const iterator = { value: prototype.values, writable: true, configurable: true };
  Object.defineProperty(prototype, Symbol.iterator, iterator);
}

defineSet('GPUSupportedFeatures');
defineSet('WGSLLanguageFeatures');
defineData('GPUSupportedLimits', Object.keys(structs.limits));

const INFO_ATTRIBUTES = [
  'vendor',
  'architecture',
  'device',
  'description',
  'subgroupMinSize',
  'subgroupMaxSize',
  'isFallbackAdapter',
  'subgroupMatrixConfigs',
  ...enums.adapterInfoAdditions,
];
defineData('GPUAdapterInfo', INFO_ATTRIBUTES);
defineData('GPUSubgroupMatrixConfig', ['componentType', 'resultComponentType', 'M', 'N', 'K']);

/**
 * The strings of an enum for which `has` holds.
 * @type {(enumeration: webidl.Enumeration, has: (number: number) => number) => Set<string>}
 */
function supported({ numbers }, has) {
  return new Set([...numbers].filter(([, number]) => has(number)).map(([name]) => name));
}

/** @param {(limits: object) => void} fill Calls a GetLimits function. */
function readLimits(fill) {
  fill(memory.DEFAULTS); // The struct is the first thing in the scratch memory, and stays there.
  const entries = Object.entries(structs.limits).map(([name, { offset, size }]) => [
    name,
    Math.min(memory.read(offset, size), Number.MAX_SAFE_INTEGER),
  ]);
  return objects.make('GPUSupportedLimits', Object.fromEntries(entries));
}

/** The specification's "normalized identifier string". @param {string} text */
const identifier = (text) => (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).join('-');

/**
 * @param {objects.ObjectRecord} adapter
 * @param {Set<string>} features Those of the adapter that the program sees.
 */
function readInfo(adapter, features) {
  const info = webidl.orOperationError(calls.adapterGetInfo(adapter), 'Describing the adapter');
  /** @type {Record<string, unknown>[]} */
  const configs = features.has('skua-subgroup-matrix')
    ? info.skuaSubgroupMatrixConfigs.configs
    : [];
  return objects.make('GPUAdapterInfo', {
    ...Object.fromEntries(INFO_ATTRIBUTES.map((name) => [name, info[name]])),
    vendor: identifier(info.vendor),
    architecture: identifier(info.architecture),
    device: identifier(info.device),
    isFallbackAdapter: info.adapterType === enums.AdapterType.CPU,
    subgroupMatrixConfigs: Object.freeze(
      configs.map(({ sizeM: M, sizeN: N, sizeK: K, ...types }) =>
        objects.make('GPUSubgroupMatrixConfig', { ...types, M, N, K }),
      ),
    ),
  });
}

module.exports = { defineData, readInfo, readLimits, supported };

// Interfaces that a program cannot construct, and the hidden record behind each of their objects.
// The record, not the object, owns the C handle: whatever holds a record keeps its handle valid.
// A record holds its device's, because C destroys a device when its last handle is released.
'use strict';

const { kinds } = require('./generated/enums');
const native = require('./native');
const webidl = require('./webidl');

/**
 * @template [State=any]
 * @typedef {object} ObjectRecord
 * @property {string} kind The name of the interface.
 * @property {number} handle
 * @property {number} slot The addon's number for the handle.
 * @property {ObjectRecord} device
 * @property {string} label
 * @property {State} state Whatever else the interface keeps.
 */

/** What the collector is told that any handle costs, so that dropping many makes it run. */
const LEAST_WEIGHT = 2048;
/** Enough to start a collection at once; more would only stall the program. */
const GREATEST_WEIGHT = 64 << 20;

const IS_DENO = 'deno' in process.versions;
let unpressedWeight = 0;

/**
 * Deno's collector takes no notice of the weights, but does of an ArrayBuffer. One this large gets
 * no memory from the system until it is touched.
 * @param {number} weight
 */
function pressOnCollector(weight) {
  unpressedWeight += weight;
  if (unpressedWeight < GREATEST_WEIGHT / 2) return;
  new ArrayBuffer(unpressedWeight);
  unpressedWeight = 0;
}

/** Every interface, by name. @type {Record<string, any>} */
const interfaces = {};

// A constructor that returns its argument lets a subclass put a private field on any object.
class Target {
  /** @param {object} object */
  constructor(object) {
    return object;
  }
}

class Brand extends Target {
  #record;

  /** @param {object} object @param {ObjectRecord} record */
  constructor(object, record) {
    super(object);
    this.#record = record;
  }

  /** The record of any object from here, or undefined. @param {any} value */
  static find(value) {
    return typeof value === 'object' && value !== null && #record in value
      ? value.#record
      : undefined;
  }
}

/** @type {(value: unknown, kind: string, what?: string) => ObjectRecord} */
function recordOf(value, kind, what = 'The receiver') {
  const record = Brand.find(value);
  if (record?.kind === kind) return record;
  throw new TypeError(`${what} is not a ${kind}`);
}

/** @type {(kind: string) => webidl.Converter} */
const converter = (kind) => (value, what) => recordOf(value, kind, what);

/** @type {(name: string, ...mixins: object[]) => Function} */
function define(name, ...mixins) {
  const constructor = class {
    constructor() {
      throw new TypeError(`${name} has no constructor`);
    }
  };
  Object.defineProperty(constructor, 'name', { value: name });
  webidl.expose(constructor, ...mixins);
  return (interfaces[name] = constructor);
}

/**
 * Getters for read-only attributes in a record's state.
 * @type {(kind: string, names: string[]) => object}
 */
function attributes(kind, names) {
  const getter = (/** @type {string} */ name) =>
    Object.getOwnPropertyDescriptors({
      get [name]() {
        return recordOf(this, kind).state[name];
      },
    });
  return Object.defineProperties({}, Object.assign({}, ...names.map(getter)));
}

/**
 * @type {(kind: string, handle: number, device: any, label: string, state: any) => ObjectRecord}
 */
const newRecord = (kind, handle, device, label, state) => ({
  kind,
  handle,
  slot: 0,
  device,
  label,
  state,
});

/**
 * Makes the record that owns a handle. `bytes` is the memory behind it.
 * @type {(kind: string, handle: number, device: any, label?: string, state?: any,
 *   bytes?: number) => ObjectRecord}
 */
function own(kind, handle, device, label = '', state = undefined, bytes = 0) {
  if (handle === 0) throw new RangeError(`There is no memory for a ${kind}`);
  const record = newRecord(kind, handle, device, label, state);
  const weight = Math.min(LEAST_WEIGHT + bytes, GREATEST_WEIGHT);
  if (IS_DENO) pressOnCollector(weight);
  record.slot = native.own(record, kinds[/** @type {keyof kinds} */ (kind)], handle, weight);
  return record;
}

/** Tells the collector that the memory behind a handle has gone. @param {ObjectRecord} record */
function destroyed(record) {
  native.reweigh(record.slot, LEAST_WEIGHT);
}

/** Makes the object that a program sees. @type {(record: ObjectRecord, object?: object) => any} */
function publish(record, object = Object.create(interfaces[record.kind].prototype)) {
  return new Brand(object, record);
}

/** @type {(...args: Parameters<typeof own>) => any} */
function wrap(kind, handle, device, label, state, bytes) {
  return publish(own(kind, handle, device, label, state, bytes));
}

/** Makes an object that has no handle. @type {(kind: string, state: any) => any} */
const make = (kind, state) => publish(newRecord(kind, 0, undefined, '', state));

const find = Brand.find;

module.exports = {
  attributes,
  converter,
  define,
  destroyed,
  find,
  interfaces,
  make,
  own,
  publish,
  recordOf,
  wrap,
};

// WebIDL's rules for turning JavaScript values into IDL ones, and for the shape of interfaces.
// A converter takes the value, words for it in an error, and the record of the device in use.
'use strict';

const { toUSVString, types } = require('node:util');

/** @typedef {(value: any, what: string, device?: any) => any} Converter */

/** @type {(value: unknown) => boolean} */
const isAbsent = (value) => value === undefined || value === null;

/** @type {(value: unknown) => boolean} */
const isObject = (value) =>
  typeof value === 'object' ? value !== null : typeof value === 'function';

/** @type {(message: string) => DOMException} */
const operationError = (message) => new DOMException(message, 'OperationError');

/**
 * The result of a call of the addon, which gives undefined if the C function failed.
 * @type {(result: any, what: string) => any}
 */
function orOperationError(result, what) {
  if (result === undefined) throw operationError(`${what} failed; Skua's log says why`);
  return result;
}

/** @type {(what: string) => never} */
function missing(what) {
  throw new TypeError(`${what} is required`);
}

/** @type {(given: number, required: number, what: string) => void} */
function requireArguments(given, required, what) {
  if (given < required) throw new TypeError(`${what} needs ${required} argument(s), not ${given}`);
}

// ---- Scalars ----

/** [EnforceRange]. @type {(value: any, what: string, lowest: number, highest: number) => number} */
function toInteger(value, what, lowest, highest) {
  const number = Math.trunc(+value) + 0; // Adding zero turns -0 into 0.
  if (number >= lowest && number <= highest) return number;
  throw new TypeError(`${what} is ${number}, which is outside [${lowest}, ${highest}]`);
}

/** @type {Converter} */
const toU32 = (value, what) => toInteger(value, what, 0, 0xffffffff);

/** @type {Converter} */
const toI32 = (value, what) => toInteger(value, what, -0x80000000, 0x7fffffff);

/** @type {Converter} */
const toU64 = (value, what) => toInteger(value, what, 0, Number.MAX_SAFE_INTEGER);

/** @type {Converter} */
const toOptionalU64 = (value, what) => (value === undefined ? undefined : toU64(value, what));

/** [Clamp], which rounds halves to even. @type {Converter} */
function toClampedU16(value) {
  const number = Math.min(Math.max(+value || 0, 0), 0xffff);
  return number % 1 === 0.5 ? 2 * Math.round(number / 2) : Math.round(number);
}

/** @type {Converter} */
function toDouble(value, what) {
  const number = +value;
  if (Number.isFinite(number)) return number;
  throw new TypeError(`${what} is ${number}, which is not finite`);
}

/** @type {Converter} */
const toFloat = (value, what) => toDouble(Math.fround(+value), what);

/** @type {Converter} */
const toBoolean = (value) => Boolean(value);

/** @type {Converter} */
const toUsvString = (value) => toUSVString(`${value}`);

/** An enum whose strings stand for C's numbers. Some strings need a feature of the device. */
class Enumeration {
  /**
   * @param {string} name
   * @param {Record<string, number>} numbers
   * @param {Record<string, string[]>} [features] A string that is here needs one of its features.
   */
  constructor(name, numbers, features = {}) {
    this.numbers = new Map(Object.entries(numbers));
    // A number that has several strings is named by the first.
    this.names = new Map([...this.numbers].reverse().map(([string, number]) => [number, string]));
    const needs = new Map(Object.entries(features));

    /** @type {Converter} */
    this.convert = (value, what, device) => {
      const string = `${value}`;
      const number = this.numbers.get(string);
      if (number === undefined) throw new TypeError(`${what}: '${string}' is not a ${name}`);
      // An adapter has no device, and may be asked about any string.
      const choices = device === undefined ? undefined : needs.get(string);
      if (choices !== undefined && !choices.some((each) => device.state.features.has(each))) {
        const names = choices.join("' or '");
        throw new TypeError(`${what}: '${string}' needs the device feature '${names}'`);
      }
      return number;
    };
  }

  /** @param {number} number */
  nameOf(number) {
    return this.names.get(number);
  }
}

// ---- Collections ----

const NO_MEMBERS = Object.freeze(Object.create(null));

/** The object to read a dictionary's members from. @type {Converter} */
function toDictionary(value, what) {
  if (isObject(value)) return value;
  if (isAbsent(value)) return NO_MEMBERS;
  throw new TypeError(`${what} is not an object`);
}

/**
 * Converts the items of an iterable object. Anything else gives undefined.
 * @type {(value: any, what: string, device: any, convert: Converter) => any[] | undefined}
 */
function iterate(value, what, device, convert) {
  const method = isObject(value) ? value[Symbol.iterator] : undefined;
  if (isAbsent(method)) return undefined;
  const items = [];
  if (method === Array.prototype.values && Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) items.push(convert(value[i], what, device));
  } else {
    const iterable = { [Symbol.iterator]: () => Reflect.apply(method, value, []) };
    for (const item of iterable) items.push(convert(item, what, device));
  }
  return items;
}

/** @type {(value: any, what: string, device: any, convert: Converter) => any[]} */
function toSequence(value, what, device, convert) {
  const items = iterate(value, what, device, convert);
  if (items === undefined) throw new TypeError(`${what} is not an iterable object`);
  return items;
}

/** @type {typeof toSequence} */
function toNullableSequence(value, what, device, convert) {
  return toSequence(value, what, device, (item) =>
    isAbsent(item) ? undefined : convert(item, what, device),
  );
}

/**
 * The sequence form of an extent, an origin or a colour. Undefined for the dictionary form.
 * @type {(value: any, what: string, convert: Converter, fewest: number, most: number) => any}
 */
function toList(value, what, convert, fewest, most) {
  const items = iterate(value, what, undefined, convert);
  if (items === undefined || (items.length >= fewest && items.length <= most)) return items;
  const allowed = fewest === most ? most : `${fewest} to ${most}`;
  throw new TypeError(`${what} has ${items.length} items, not ${allowed}`);
}

/** @type {(value: any, what: string, convert: Converter) => { key: string, value: any }[]} */
function toRecord(value, what, convert) {
  if (!isObject(value)) throw new TypeError(`${what} is not an object`);
  const entries = new Map();
  for (const key of Reflect.ownKeys(value)) {
    if (!Object.getOwnPropertyDescriptor(value, key)?.enumerable) continue;
    const name = toUsvString(key, what);
    entries.set(name, { key: name, value: convert(value[key], `${what}['${name}']`) });
  }
  return [...entries.values()];
}

/** AllowSharedBufferSource. @type {(value: any, what: string) => ArrayBufferView | ArrayBuffer} */
function toBufferSource(value, what) {
  /** @type {any} */
  const buffer = ArrayBuffer.isView(value) ? value.buffer : value;
  if (buffer?.resizable || buffer?.growable) throw new TypeError(`${what} is resizable`);
  if (buffer !== value || types.isAnyArrayBuffer(value)) return value;
  throw new TypeError(`${what} is not an ArrayBuffer, a SharedArrayBuffer or a view of one`);
}

// ---- Interfaces ----

/** @type {(object: object, name: string) => void} */
function setClassString(object, name) {
  Object.defineProperty(object, Symbol.toStringTag, { value: name, configurable: true });
}

/** @type {(name: string, constants: Record<string, number>) => Readonly<Record<string, number>>} */
function namespace(name, constants) {
  /** @type {Record<string, number>} */
  const object = {};
  for (const [key, value] of Object.entries(constants)) {
    Object.defineProperty(object, key, { value, enumerable: true });
  }
  setClassString(object, name);
  return object;
}

/**
 * Gives a class the shape of an interface: enumerable members, and a class string.
 * @type {(constructor: Function, ...mixins: object[]) => void}
 */
function expose({ name, prototype }, ...mixins) {
  for (const members of mixins) {
    Object.defineProperties(prototype, Object.getOwnPropertyDescriptors(members));
  }
  for (const key of Object.getOwnPropertyNames(prototype)) {
    if (key !== 'constructor') Object.defineProperty(prototype, key, { enumerable: true });
  }
  setClassString(prototype, name);
}

module.exports = {
  Enumeration,
  expose,
  isAbsent,
  isObject,
  missing,
  namespace,
  operationError,
  orOperationError,
  requireArguments,
  toBoolean,
  toBufferSource,
  toClampedU16,
  toDictionary,
  toDouble,
  toFloat,
  toI32,
  toList,
  toNullableSequence,
  toOptionalU64,
  toRecord,
  toSequence,
  toU32,
  toU64,
  toUsvString,
};

// The messages between a Worker and its thread. The runtime would clone one of this package's images
// as an empty object, so each travels as its pixels, and is made anew on the other side.
'use strict';

const { MessagePort } = require('node:worker_threads');

const { ImageBitmap, bitmapOf } = require('./image_bitmap');
const { ImageData } = require('./image_data');
const { loadedPixelsOf, readers } = require('./sources');

/**
 * A copy of a message's containers, in which `replace` may give another value for any object.
 * @type {(value: any, replace: (object: any) => unknown, copies?: Map<object, any>) => any}
 */
function mapObjects(value, replace, copies = new Map()) {
  if (typeof value !== 'object' || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  const replacement = replace(value);
  const copy = replacement ?? containerLike(value) ?? value;
  copies.set(value, copy);
  if (!replacement && copy !== value)
    fill(copy, value, (each) => mapObjects(each, replace, copies));
  return copy;
}

/** As in a structured clone, an instance of the program's class gives a plain object. @param {object} value */
function containerLike(value) {
  if (Array.isArray(value)) return value.slice();
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  return Object.prototype.toString.call(value) === '[object Object]' ? { ...value } : undefined;
}

/** @type {(copy: any, original: any, map: (value: unknown) => unknown) => void} */
function fill(copy, original, map) {
  if (Array.isArray(copy)) copy.forEach((each, i) => (copy[i] = map(each)));
  else if (copy instanceof Map) for (const [key, each] of original) copy.set(map(key), map(each));
  else if (copy instanceof Set) for (const each of original) copy.add(map(each));
  else for (const key of Object.keys(copy)) copy[key] = map(copy[key]);
}

/** What stands for an image in a message. Anything else gives undefined. @param {object} value */
function standInFor(value) {
  if (value instanceof ImageBitmap) return { bitmap: loadedPixelsOf(value, 'postMessage') };
  if (value instanceof ImageData) {
    const { data, width, height, colorSpace } = value;
    return { data, width, height, colorSpace };
  }
  if (!readers.has(value)) return undefined;
  const reason = `an ${value.constructor.name} cannot be sent to another thread`;
  throw new DOMException(`postMessage: ${reason}; send an ImageBitmap of it`, 'DataCloneError');
}

/** @type {(port: MessagePort, message: unknown, transfer?: any) => void} */
function post(port, message, transfer) {
  const moved = [...(transfer?.[Symbol.iterator] ? transfer : (transfer?.transfer ?? []))];
  /** @type {Set<object>} */
  const standIns = new Set();
  const data = mapObjects(message, (value) => {
    const standIn = standInFor(value);
    if (standIn) standIns.add(standIn);
    return standIn;
  });
  const ports = moved.filter((each) => each instanceof MessagePort);
  const others = moved.filter((each) => !(each instanceof ImageBitmap));
  port.postMessage({ data, standIns, ports }, others);
  for (const each of moved) if (each instanceof ImageBitmap) each.close();
}

/** @type {(port: MessagePort, dispatch: (event: Event) => unknown) => void} */
function listen(port, dispatch) {
  port.on('message', ({ data, standIns, ports }) => {
    /** @param {any} value */
    const imageFor = (value) => {
      if (!standIns.has(value)) return undefined;
      if (value.bitmap) return bitmapOf(value.bitmap);
      return new ImageData(value.data, value.width, value.height, value);
    };
    if (standIns.size > 0) data = mapObjects(data, imageFor);
    dispatch(new MessageEvent('message', { data, ports }));
  });
}

module.exports = { listen, post };

// ProgressEvent, and the events of the two interfaces that report with it.
'use strict';

const { expose } = require('./idl');

class OwnProgressEvent extends Event {
  /** @param {string} type @param {ProgressEventInit} [init] */
  constructor(type, init) {
    super(type, init);
    this.lengthComputable = Boolean(init?.lengthComputable);
    this.loaded = Number(init?.loaded ?? 0);
    this.total = Number(init?.total ?? 0);
  }
}

Object.defineProperty(OwnProgressEvent, 'name', { value: 'ProgressEvent' });
expose(OwnProgressEvent);

// Deno has its own.
const ProgressEvent = globalThis.ProgressEvent ?? OwnProgressEvent;

const PROGRESS_TYPES = ['abort', 'error', 'load', 'loadend', 'loadstart', 'progress'];

/** @type {(target: EventTarget, types: string[], bytes?: number) => void} */
function fireProgress(target, types, bytes = 0) {
  const init = { lengthComputable: bytes > 0, loaded: bytes, total: bytes };
  for (const type of types) target.dispatchEvent(new ProgressEvent(type, init));
}

/** Puts an interface's numbered states on it and its objects. @type {(c: Function, n: string[]) => void} */
function defineStates(constructor, names) {
  const states = Object.fromEntries(names.map((name, value) => [name, { value }]));
  Object.defineProperties(constructor, states);
  Object.defineProperties(constructor.prototype, states);
}

module.exports = { PROGRESS_TYPES, ProgressEvent, defineStates, fireProgress };

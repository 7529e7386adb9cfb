// What the interfaces of a page share: WebIDL's plainer conversions, errors and event handlers.
'use strict';

const webidl = require('../lib/webidl');
const { COLOR_SPACES } = require('./pixels');

/**
 * A value of an enum. The first choice is the default.
 * @template {string} T
 * @param {unknown} value
 * @param {string} what
 * @param {readonly T[]} choices
 * @returns {T}
 */
function toChoice(value, what, choices) {
  const text = /** @type {T} */ (value === undefined ? choices[0] : `${value}`);
  if (choices.includes(text)) return text;
  throw new TypeError(`${what} is '${text}', not one of '${choices.join("', '")}'`);
}

/** @type {(value: unknown, what: string) => PredefinedColorSpace} */
const toColorSpace = (value, what) => toChoice(value, what, COLOR_SPACES);

/** @param {string} message */
const invalidState = (message) => new DOMException(message, 'InvalidStateError');

/** @param {string} what @param {string} [advice] */
const notSupported = (what, advice) =>
  new DOMException(
    `skua-webgpu does not support ${what}${advice ? `: ${advice}` : ''}`,
    'NotSupportedError',
  );

/** Gives classes their class strings and enumerable members. @param {Function[]} classes */
function expose(...classes) {
  for (const constructor of classes) {
    webidl.expose(constructor);
    // Deno's Event and EventTarget assign a class string to each object.
    Object.defineProperty(constructor.prototype, Symbol.toStringTag, { writable: true });
  }
}

/**
 * Gives an EventTarget's class the attribute `onTYPE` for each type of event.
 * @type {(constructor: { prototype: object }, types: string[]) => void}
 */
function defineHandlers({ prototype }, types) {
  for (const type of types) {
    /** @type {WeakMap<EventTarget, Function | null>} */
    const handlers = new WeakMap();
    Object.defineProperty(prototype, `on${type}`, {
      configurable: true,
      enumerable: true,
      get() {
        return handlers.get(this) ?? null;
      },
      set(handler) {
        if (!handlers.has(this)) {
          this.addEventListener(type, (/** @type {Event} */ event) => {
            handlers.get(this)?.call(this, event);
          });
        }
        handlers.set(this, typeof handler === 'function' ? handler : null);
      },
    });
  }
}

module.exports = { defineHandlers, expose, invalidState, notSupported, toChoice, toColorSpace };

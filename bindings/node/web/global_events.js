// The methods of EventTarget for the global object, which in Node is not one.
// Its listeners see it as `this` and as the event's target, as those of a page or a worker do.
'use strict';

const events = new EventTarget();
/** @type {WeakMap<Function, Function>} */
const boundListeners = new WeakMap();

/** The same result each time, so that the listener can be removed. @param {any} listener */
function bind(listener) {
  if (typeof listener !== 'function') return listener;
  if (!boundListeners.has(listener)) boundListeners.set(listener, listener.bind(globalThis));
  return boundListeners.get(listener);
}

/** @type {EventTarget} */
module.exports = {
  addEventListener: (type, listener, options) =>
    events.addEventListener(type, bind(listener), options),

  removeEventListener: (type, listener, options) =>
    events.removeEventListener(type, bind(listener), options),

  dispatchEvent(event) {
    const target = { value: globalThis, configurable: true };
    return events.dispatchEvent(Object.defineProperties(event, { currentTarget: target, target }));
  },
};

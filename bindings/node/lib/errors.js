// The errors and the event that a program can construct as well as receive.
'use strict';

const { ErrorType } = require('./generated/enums');
const native = require('./native');
const objects = require('./objects');
const webidl = require('./webidl');

/** @type {(value: unknown) => boolean} */
let isGpuError;

class GPUError {
  #message;

  /** @param {any[]} args */
  constructor(...args) {
    if (new.target === GPUError) throw new TypeError('GPUError has no constructor');
    webidl.requireArguments(args.length, 1, new.target.name);
    this.#message = `${args[0]}`;
  }

  get message() {
    return this.#message;
  }

  static {
    isGpuError = (value) => #message in Object(value);
  }
}

class GPUValidationError extends GPUError {}
class GPUOutOfMemoryError extends GPUError {}
class GPUInternalError extends GPUError {}

class GPUPipelineError extends DOMException {
  /** @type {string} */
  #reason;

  /** @param {any} message @param {any} [options] */
  constructor(message = '', options) {
    super(`${message}`, 'GPUPipelineError');
    const { reason } = webidl.toDictionary(options, 'GPUPipelineError: options');
    this.#reason = `${reason ?? webidl.missing('GPUPipelineErrorInit.reason')}`;
    if (this.#reason !== 'validation' && this.#reason !== 'internal') {
      throw new TypeError(`'${this.#reason}' is not a GPUPipelineErrorReason`);
    }
  }

  get reason() {
    return this.#reason;
  }
}

class GPUUncapturedErrorEvent extends Event {
  #error;

  /** @param {string} type @param {any} init */
  constructor(type, init) {
    super(type, init);
    Reflect.deleteProperty(this, Symbol.toStringTag);
    this.#error = init?.error;
    if (!isGpuError(this.#error)) {
      throw new TypeError('GPUUncapturedErrorEventInit.error is not a GPUError');
    }
  }

  get error() {
    return this.#error;
  }
}

for (const constructor of [
  GPUError,
  GPUValidationError,
  GPUOutOfMemoryError,
  GPUInternalError,
  GPUPipelineError,
  GPUUncapturedErrorEvent,
]) {
  webidl.expose(constructor);
  objects.interfaces[constructor.name] = constructor;
}

// Deno's Event assigns a class string to each object, which the constructor above then removes.
Object.defineProperty(GPUUncapturedErrorEvent.prototype, Symbol.toStringTag, { writable: true });

/**
 * Raises a validation error for a rule that only the binding knows.
 * @type {(device: GPUDevice, message: string) => void}
 */
function raiseValidationError(device, message) {
  const bytes = Buffer.from(message);
  native.raiseValidationError(objects.recordOf(device, 'GPUDevice').handle, bytes, bytes.length);
}

/** The error of a WGPUErrorType. @type {(type: number, message: string) => GPUError} */
function errorOf(type, message) {
  if (type === ErrorType.Validation) return new GPUValidationError(message);
  if (type === ErrorType.OutOfMemory) return new GPUOutOfMemoryError(message);
  return new GPUInternalError(message);
}

module.exports = { GPUPipelineError, GPUUncapturedErrorEvent, errorOf, raiseValidationError };

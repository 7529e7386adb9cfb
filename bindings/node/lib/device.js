// GPUDevice: its loss, its errors, and the methods that do more than call C.
'use strict';

const { createBuffer, unmapAll } = require('./buffer');
const capabilities = require('./capabilities');
const { GPUPipelineError, GPUUncapturedErrorEvent, errorOf } = require('./errors');
const events = require('./events');
const calls = require('./generated/calls');
const converters = require('./generated/converters');
const enums = require('./generated/enums');
const members = require('./generated/members');
const objects = require('./objects');
const { createShaderModule, createTexture } = require('./resources');
const webidl = require('./webidl');

/** After this many, a device's uncaptured errors still fire events but are no longer printed. */
const MOST_PRINTED_ERRORS = 100;

capabilities.defineData('GPUDeviceLostInfo', ['reason', 'message']);

/** What a device keeps. It exists before the device does, because loss may be reported first. */
class DeviceState {
  /** @type {Set<string>} */
  features = new Set();
  /** The read-only attributes. @type {Record<string, unknown>} */
  attributes = {};
  /** The buffer mappings that destroy() must end. @type {Set<any>} */
  mappings = new Set();
  destroyed = false;
  /** @type {EventTarget | undefined} */
  target;
  /** The value of onuncapturederror. @type {any} */
  errorHandler = null;
  /** @type {(event: Event) => void} */
  errorListener = (event) => {
    if (typeof this.errorHandler !== 'function') return;
    if (this.errorHandler.call(this.target, event) === false) event.preventDefault();
  };

  #printedErrors = 0;
  /** @type {(info: unknown) => void} */
  #resolveLost = () => {};
  lost = new Promise((resolve) => (this.#resolveLost = resolve));

  /** @type {events.Handler} */
  handle(status, errorType, message) {
    if (status === 0) {
      this.#report(errorOf(errorType, message));
    } else {
      const reason = status === enums.DeviceLostReason.Destroyed ? 'destroyed' : 'unknown';
      this.#resolveLost(objects.make('GPUDeviceLostInfo', { reason, message }));
    }
  }

  /** @param {{ message: string }} error */
  #report(error) {
    const event = new GPUUncapturedErrorEvent('uncapturederror', { error, cancelable: true });
    this.target?.dispatchEvent(event);
    if (event.defaultPrevented || this.#printedErrors >= MOST_PRINTED_ERRORS) return;
    console.warn(`${error.constructor.name}: ${error.message}`);
    if (++this.#printedErrors === MOST_PRINTED_ERRORS) {
      console.warn('Further uncaptured errors of this GPUDevice will not be printed.');
    }
  }
}

/** @type {(self: unknown) => objects.ObjectRecord<DeviceState>} */
const deviceOf = (self) => objects.recordOf(self, 'GPUDevice');

/** @type {(self: unknown, stage: 'Compute' | 'Render', descriptor: unknown) => Promise<unknown>} */
function createPipelineAsync(self, stage, descriptor) {
  return events.rejecting(() => {
    const device = deviceOf(self);
    const what = `GPUDevice.create${stage}PipelineAsync: descriptor`;
    const converted = converters[`to${stage}PipelineDescriptor`](descriptor, what, device);
    return events.promise(
      (id) => calls[`deviceCreate${stage}PipelineAsync`](device, converted, id),
      (status, handle, message) => {
        if (handle) return objects.wrap(`GPU${stage}Pipeline`, handle, device, converted.label);
        const invalid = status === enums.CreatePipelineAsyncStatus.ValidationError;
        throw new GPUPipelineError(message, { reason: invalid ? 'validation' : 'internal' });
      },
    );
  });
}

const attributes = {
  get features() {
    return deviceOf(this).state.attributes.features;
  },
  get limits() {
    return deviceOf(this).state.attributes.limits;
  },
  get adapterInfo() {
    return deviceOf(this).state.attributes.adapterInfo;
  },
  get queue() {
    return deviceOf(this).state.attributes.queue;
  },
  get lost() {
    return events.rejecting(() => deviceOf(this).state.lost);
  },
  get onuncapturederror() {
    return deviceOf(this).state.errorHandler;
  },
  // The listener keeps its place among the others until the handler is cleared.
  set onuncapturederror(value) {
    const { state } = deviceOf(this);
    state.errorHandler = webidl.isObject(value) ? value : null;
    const change = state.errorHandler ? 'addEventListener' : 'removeEventListener';
    EventTarget.prototype[change].call(this, 'uncapturederror', state.errorListener);
  },
};

const methods = {
  /** @param {unknown} descriptor */
  createBuffer(descriptor) {
    return createBuffer(deviceOf(this), descriptor);
  },

  /** @param {unknown} descriptor */
  createTexture(descriptor) {
    return createTexture(deviceOf(this), descriptor);
  },

  /** @param {unknown} descriptor */
  createShaderModule(descriptor) {
    return createShaderModule(deviceOf(this), descriptor);
  },

  /** @param {unknown} descriptor */
  createComputePipelineAsync(descriptor) {
    return createPipelineAsync(this, 'Compute', descriptor);
  },

  /** @param {unknown} descriptor */
  createRenderPipelineAsync(descriptor) {
    return createPipelineAsync(this, 'Render', descriptor);
  },

  /** @param {unknown} _descriptor */
  importExternalTexture(_descriptor) {
    deviceOf(this);
    throw new TypeError('importExternalTexture needs a video source, which only a browser has');
  },

  popErrorScope() {
    return events.rejecting(() => {
      const device = deviceOf(this);
      return events.promise(
        (id) => calls.devicePopErrorScope(device, id),
        (status, type, message) => {
          if (status !== enums.PopErrorScopeStatus.Success) throw webidl.operationError(message);
          return type === enums.ErrorType.NoError ? null : errorOf(type, message);
        },
      );
    });
  },

  destroy() {
    const device = deviceOf(this);
    if (device.state.destroyed) return;
    device.state.destroyed = true;
    unmapAll(device);
    calls.deviceDestroy(device);
    events.holdUntil(device.state.lost, device);
  },
};

const GPUDevice = objects.define('GPUDevice', members.GPUDevice, attributes, methods);
Object.setPrototypeOf(GPUDevice, EventTarget);
Object.setPrototypeOf(GPUDevice.prototype, EventTarget.prototype);

/**
 * Roughly what a driver keeps for a device, even a destroyed one. It also makes the collector run
 * every few devices, which matters because NVIDIA's driver allows a process only a few dozen.
 */
const DEVICE_BYTES = 32 << 20;

/**
 * @param {number} handle
 * @param {DeviceState} state
 * @param {objects.ObjectRecord} adapter
 * @param {any} descriptor
 */
function publishDevice(handle, state, adapter, { label, defaultQueue }) {
  const device = objects.own('GPUDevice', handle, undefined, label, state, DEVICE_BYTES);
  device.device = device;
  state.features = capabilities.supported(enums.FeatureName, (feature) =>
    calls.deviceHasFeature(device, feature),
  );
  state.attributes = {
    features: objects.make('GPUSupportedFeatures', state.features),
    limits: capabilities.readLimits((limits) => calls.deviceGetLimits(device, limits)),
    adapterInfo: capabilities.readInfo(adapter, adapter.state.featureNames),
    queue: objects.wrap('GPUQueue', calls.deviceGetQueue(device), device, defaultQueue?.label),
  };
  state.target = objects.publish(device, Reflect.construct(EventTarget, [], GPUDevice));
  return state.target;
}

module.exports = { DeviceState, publishDevice };

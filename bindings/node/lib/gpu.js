// GPU and GPUAdapter: the way to a device.
'use strict';

const capabilities = require('./capabilities');
const { DeviceState, publishDevice } = require('./device');
const events = require('./events');
const calls = require('./generated/calls');
const converters = require('./generated/converters');
const enums = require('./generated/enums');
const members = require('./generated/members');
const structs = require('./generated/structs');
const objects = require('./objects');
const webidl = require('./webidl');

const FEATURE_LEVELS = new Map([
  ['core', enums.FeatureLevel.Core],
  ['compatibility', enums.FeatureLevel.Compatibility],
]);

/** @param {number} handle @param {boolean} standardOnly Whether to leave out Skua's features. */
function publishAdapter(handle, standardOnly) {
  const adapter = objects.own('GPUAdapter', handle, undefined);
  const features = capabilities.supported(enums.FeatureName, (feature) =>
    calls.adapterHasFeature(adapter, feature),
  );
  for (const name of features) {
    if (standardOnly && /^(skua|chromium)-/.test(name)) features.delete(name);
  }
  adapter.state = {
    featureNames: features,
    features: objects.make('GPUSupportedFeatures', features),
    limits: capabilities.readLimits((limits) => calls.adapterGetLimits(adapter, limits)),
    info: capabilities.readInfo(adapter, features),
  };
  return objects.publish(adapter);
}

/** The reasons that have been printed. Some programs ask again and again. */
const printedReasons = new Set();

/** @type {(reason: string, adapterName: string) => null} */
function noAdapter(reason, adapterName) {
  const message = `There is no WebGPU adapter: ${reason}`;
  // Dawn's package rejects too, and programs read the list of adapters from its error.
  if (adapterName !== '') throw new Error(message);
  if (!printedReasons.has(reason)) console.warn(message);
  printedReasons.add(reason);
  return null;
}

objects.define('GPU', objects.attributes('GPU', ['wgslLanguageFeatures']), {
  requestAdapter(options = undefined) {
    return events.rejecting(() => {
      const { adapterName, standardOnly } = objects.recordOf(this, 'GPU').state;
      const converted = converters.toRequestAdapterOptions(options, 'GPU.requestAdapter: options');
      converted.featureLevel = FEATURE_LEVELS.get(converted.featureLevel);
      if (converted.featureLevel === undefined) return Promise.resolve(null);
      return events.promise(
        (id) => calls.instanceRequestAdapter(events.instance(), converted, adapterName, id),
        (_status, handle, reason) =>
          handle ? publishAdapter(handle, standardOnly) : noAdapter(reason, adapterName),
      );
    });
  },

  getPreferredCanvasFormat() {
    objects.recordOf(this, 'GPU');
    return 'bgra8unorm';
  },
});

/**
 * The two rules whose breach C cannot report as JavaScript must.
 * @type {(adapter: objects.ObjectRecord, descriptor: any) => void}
 */
function checkRequirements(adapter, { requiredFeatures = [], requiredLimits = {} }) {
  for (const feature of requiredFeatures) {
    const name = enums.FeatureName.nameOf(feature);
    if (adapter.state.featureNames.has(name)) continue;
    throw new TypeError(`The adapter lacks the feature '${name}'`);
  }
  for (const name of Object.keys(requiredLimits)) {
    if (!Object.hasOwn(structs.limits, name)) throw webidl.operationError(`'${name}' is no limit`);
  }
}

const adapterAttributes = objects.attributes('GPUAdapter', ['features', 'limits', 'info']);

objects.define('GPUAdapter', members.GPUAdapter, adapterAttributes, {
  requestDevice(descriptor = undefined) {
    return events.rejecting(() => {
      const adapter = objects.recordOf(this, 'GPUAdapter');
      const what = 'GPUAdapter.requestDevice: descriptor';
      const converted = converters.toDeviceDescriptor(descriptor, what);
      checkRequirements(adapter, converted);
      const state = new DeviceState();
      return events.promise(
        (id) => {
          calls.adapterRequestDevice(adapter, converted, id);
          events.watch(id + 1, state);
        },
        (status, handle, message) => {
          if (status !== enums.RequestDeviceStatus.Success) throw webidl.operationError(message);
          return publishDevice(handle, state, adapter, converted);
        },
      );
    });
  },
});

/**
 * Makes what a browser has as navigator.gpu.
 * @param {string[]} [flags] All but `adapter=NAME` and `features=standard` are ignored.
 * @returns {GPU}
 */
function create(flags = []) {
  const given = webidl.toSequence(flags, 'create: flags', undefined, webidl.toUsvString);
  const instance = events.instance();
  const features = capabilities.supported(enums.WGSLLanguageFeatureName, (feature) =>
    calls.instanceHasWGSLLanguageFeature(instance, feature),
  );
  return objects.make('GPU', {
    adapterName:
      given
        .filter((flag) => flag.startsWith('adapter='))
        .at(-1)
        ?.replace('adapter=', '') ?? '',
    standardOnly: given.includes('features=standard'),
    wgslLanguageFeatures: objects.make('WGSLLanguageFeatures', features),
  });
}

module.exports = { create };

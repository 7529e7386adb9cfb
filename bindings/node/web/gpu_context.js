// GPUCanvasContext: the 'webgpu' context of a canvas.
'use strict';

const enums = require('../lib/generated/enums');
const objects = require('../lib/objects');
const webidl = require('../lib/webidl');
const { DrawingBuffer } = require('./drawing_buffer');
const { invalidState, toChoice, toColorSpace } = require('./idl');
const { blank } = require('./pixels');

require('../lib/resources'); // It declares the interface that this file completes.

/**
 * @typedef {import('./drawing_buffer').Configuration} Configuration
 * @typedef {{ surface: import('./surface').Surface, buffer?: DrawingBuffer }} State
 */

const { RENDER_ATTACHMENT, TRANSIENT_ATTACHMENT } = enums.namespaces.GPUTextureUsage;
/** @type {GPUTextureFormat[]} */
const FORMATS = ['bgra8unorm', 'rgba8unorm', 'rgba16float'];

/** @type {(value: unknown) => Configuration} */
function toConfiguration(value) {
  const what = 'GPUCanvasConfiguration';
  const from = webidl.toDictionary(value, 'GPUCanvasContext.configure: configuration');
  const { alphaMode, colorSpace, device, format, toneMapping } = from;
  const { usage = RENDER_ATTACHMENT, viewFormats = [] } = from;
  const record = objects.recordOf(device, 'GPUDevice', `${what}.device`);
  const { mode } = webidl.toDictionary(toneMapping, `${what}.toneMapping`);
  /** @type {webidl.Converter} */
  const toFormat = (name, where) =>
    enums.TextureFormat.nameOf(enums.TextureFormat.convert(name, where, record));
  const configuration = {
    alphaMode: toChoice(alphaMode, `${what}.alphaMode`, ['opaque', 'premultiplied']),
    colorSpace: toColorSpace(colorSpace, `${what}.colorSpace`),
    device,
    format: toChoice(format ?? webidl.missing(`${what}.format`), `${what}.format`, FORMATS),
    toneMapping: { mode: toChoice(mode, `${what}.toneMapping.mode`, ['standard', 'extended']) },
    usage: webidl.toU32(usage, `${what}.usage`),
    viewFormats: webidl.toSequence(viewFormats, `${what}.viewFormats`, record, toFormat),
  };
  if (configuration.usage & TRANSIENT_ATTACHMENT) {
    throw new TypeError(`${what}.usage has TRANSIENT_ATTACHMENT, which a canvas cannot have`);
  }
  return configuration;
}

/** @type {(self: unknown) => State} */
const stateOf = (self) => objects.recordOf(self, 'GPUCanvasContext').state;

/** @type {(state: State, configuration: Configuration | undefined) => DrawingBuffer | undefined} */
function replaceBuffer(state, configuration) {
  state.buffer?.clear();
  const { width, height } = state.surface;
  return (state.buffer = configuration && new DrawingBuffer(configuration, width, height));
}

webidl.expose(objects.interfaces.GPUCanvasContext, {
  get canvas() {
    return stateOf(this).surface.canvas;
  },

  /** @param {unknown} configuration */
  configure(configuration) {
    replaceBuffer(stateOf(this), toConfiguration(configuration))?.validate();
  },

  unconfigure() {
    replaceBuffer(stateOf(this), undefined);
  },

  getConfiguration() {
    const { buffer } = stateOf(this);
    if (buffer === undefined) return null;
    const { toneMapping, viewFormats } = buffer.configuration;
    const copies = { toneMapping: { ...toneMapping }, viewFormats: [...viewFormats] };
    return { ...buffer.configuration, ...copies };
  },

  getCurrentTexture() {
    const { buffer } = stateOf(this);
    if (buffer) return buffer.currentTexture();
    throw invalidState('GPUCanvasContext.getCurrentTexture: the context is not configured');
  },
});

/** @type {import('./surface').ContextFactory} */
function createGpuContext(surface) {
  /** @type {State} */
  const state = { surface };
  const reset = () => void replaceBuffer(state, state.buffer?.configuration);
  return {
    object: objects.make('GPUCanvasContext', state),
    read: () => state.buffer?.read() ?? blank(surface.width, surface.height),
    clear: reset,
    reset,
  };
}

module.exports = { createGpuContext };

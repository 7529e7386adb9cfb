// Textures, shader modules, pipelines, and the objects that need nothing beyond generated members.
'use strict';

const { defineData } = require('./capabilities');
const events = require('./events');
const calls = require('./generated/calls');
const converters = require('./generated/converters');
const { CompilationMessageType } = require('./generated/enums');
const members = require('./generated/members');
const objects = require('./objects');
const webidl = require('./webidl');

objects.define('GPUBindGroup', members.GPUBindGroup);
objects.define('GPUBindGroupLayout', members.GPUBindGroupLayout);
objects.define('GPUPipelineLayout', members.GPUPipelineLayout);
objects.define('GPUQuerySet', members.GPUQuerySet);
objects.define('GPUSampler', members.GPUSampler);
objects.define('GPUTextureView', members.GPUTextureView);

// Only a browser can make these. Programs still test for them with instanceof.
objects.define('GPUCanvasContext');
objects.define('GPUExternalTexture');

// ---- Textures ----

/** The collector needs only the order of a texture's size. */
const TYPICAL_TEXEL_BYTES = 4;

/** @type {(device: objects.ObjectRecord, descriptor: unknown) => GPUTexture} */
function createTexture(device, descriptor) {
  const what = 'GPUDevice.createTexture: descriptor';
  const converted = converters.toTextureDescriptor(descriptor, what, device);
  const { width, height = 1, depthOrArrayLayers = 1 } = converted.size;
  const bytes = width * height * depthOrArrayLayers * TYPICAL_TEXEL_BYTES;
  const handle = calls.deviceCreateTexture(device, converted);
  const state = { defaultView: undefined };
  return objects.wrap('GPUTexture', handle, device, converted.label, state, bytes);
}

objects.define('GPUTexture', members.GPUTexture, {
  destroy() {
    const texture = objects.recordOf(this, 'GPUTexture');
    calls.textureDestroy(texture);
    objects.destroyed(texture);
  },
});

// ---- Shaders and pipelines ----

defineData('GPUCompilationInfo', ['messages']);
defineData('GPUCompilationMessage', ['message', 'type', 'lineNum', 'linePos', 'offset', 'length']);

/** Roughly what the compiler keeps for each character of a module. */
const BYTES_PER_CHARACTER = 16;

/** @type {(device: objects.ObjectRecord, descriptor: unknown) => GPUShaderModule} */
function createShaderModule(device, descriptor) {
  const what = 'GPUDevice.createShaderModule: descriptor';
  const converted = converters.toShaderModuleDescriptor(descriptor, what);
  const { label, code } = converted;
  const handle = calls.deviceCreateShaderModule(device, converted);
  const bytes = code.length * BYTES_PER_CHARACTER;
  return objects.wrap('GPUShaderModule', handle, device, label, { code }, bytes);
}

/**
 * C counts positions in UTF-8 bytes, and JavaScript in UTF-16 code units.
 * @type {(source: Buffer, diagnostic: any) => GPUCompilationMessage}
 */
function toCompilationMessage(source, { message, type, lineNum, linePos, offset, length }) {
  /** @type {(start: number, end: number) => number} */
  const units = (start, end) => source.toString('utf8', start, end).length;
  return objects.make('GPUCompilationMessage', {
    message,
    type: CompilationMessageType.nameOf(type),
    lineNum,
    linePos: linePos === 0 ? 0 : units(offset - (linePos - 1), offset) + 1,
    offset: units(0, offset),
    length: units(offset, offset + length),
  });
}

objects.define('GPUShaderModule', members.GPUShaderModule, {
  getCompilationInfo() {
    return events.rejecting(() => {
      const shader = objects.recordOf(this, 'GPUShaderModule');
      return events.promise(
        (id) => calls.shaderModuleGetCompilationInfo(shader, id),
        (_status, diagnostics) => {
          const source = Buffer.from(diagnostics ? shader.state.code : '');
          const messages = Array.from(diagnostics || [], (d) => toCompilationMessage(source, d));
          return objects.make('GPUCompilationInfo', { messages: Object.freeze(messages) });
        },
      );
    });
  },
});

/** @type {(kind: string, getLayout: typeof calls.renderPipelineGetBindGroupLayout) => object} */
const pipelineMembers = (kind, getLayout) => ({
  /** @param {any} index */
  getBindGroupLayout(index) {
    const pipeline = objects.recordOf(this, kind);
    webidl.requireArguments(arguments.length, 1, `${kind}.getBindGroupLayout`);
    // The one integer of the API that wraps around, for want of [EnforceRange].
    return objects.wrap('GPUBindGroupLayout', getLayout(pipeline, index >>> 0), pipeline.device);
  },
});

objects.define(
  'GPUComputePipeline',
  members.GPUComputePipeline,
  pipelineMembers('GPUComputePipeline', calls.computePipelineGetBindGroupLayout),
);
objects.define(
  'GPURenderPipeline',
  members.GPURenderPipeline,
  pipelineMembers('GPURenderPipeline', calls.renderPipelineGetBindGroupLayout),
);

module.exports = { createShaderModule, createTexture };

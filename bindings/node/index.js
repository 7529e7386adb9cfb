// WebGPU for Node.js, on Skua.
'use strict';

require('./lib/commands');
const enums = require('./lib/generated/enums');
const { create } = require('./lib/gpu');
const { interfaces } = require('./lib/objects');

const { GPUBufferUsage, GPUColorWrite, GPUMapMode, GPUShaderStage, GPUTextureUsage } = enums;

/** What a browser has on its global object. */
const globals = {
  ...interfaces,
  GPUBufferUsage,
  GPUColorWrite,
  GPUMapMode,
  GPUShaderStage,
  GPUTextureUsage,
};

// Node finds the names for `import` in this line.
module.exports = { create, globals };

// WebGPU for Node.js, on Skua.
'use strict';

require('./lib/commands');
const { namespaces } = require('./lib/generated/enums');
const { create } = require('./lib/gpu');
const { interfaces } = require('./lib/objects');

/** What a browser has on its global object, and the namespaces of Skua's own flags. */
const globals = { ...interfaces, ...namespaces };

// Node finds the names for `import` in this line.
module.exports = { create, globals };

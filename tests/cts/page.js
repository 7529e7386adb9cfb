// What the suite expects of a page: the canvases and images that Skua's package has, and a list of
// the cases that need more. Those are skipped, as the suite would fail them, or pass them unchecked.
'use strict';

const fs = require('node:fs');
const path = require('node:path');

const { Query } = require('./queries');

const COPY_RULES = 'webgpu:api,validation,queue,copyToTexture,CopyExternalImageToTexture';
const IMAGE_FILES = 'webgpu:web_platform,copyToTexture,image_file';

const BROWSER_CASES = [
  // An origin, and an image from another one on the internet.
  `${COPY_RULES}:source_image,crossOrigin:*`,
  // A canvas that postMessage can transfer, or WebGL.
  `${COPY_RULES}:source_offscreenCanvas,state:state="detached-*`,
  `${COPY_RULES}:source_offscreenCanvas,state:state="valid"`,
  'webgpu:web_platform,canvas,readbackFromWebGPUCanvas:onscreenCanvas,uploadToWebGL:*',
  // Image formats other than PNG and JPEG, and video.
  ...['avif', 'bmp', 'gif', 'ico', 'svg', 'webp'].map(
    (format) => `${IMAGE_FILES}:from_multiple_formats:imageName="four-colors.${format}";*`,
  ),
  'webgpu:web_platform,copyToTexture,video:*',
  'webgpu:web_platform,external_texture,*',
  // A browser's workers.
  'webgpu:web_platform,worker,*',
].map((text) => new Query(text));

/** Whether a case needs a browser. @param {string} name */
const cannotRun = (name) => BROWSER_CASES.some((query) => query.matches(name));

/** Another provider has no page, so the suite skips what needs one. @param {string} provider */
function providePage(provider) {
  const register = path.join(provider, 'web/register.js');
  if (!fs.existsSync(register)) return;
  require(register);
  // The suite's clean-up asks whether a canvas's context is of one of these classes.
  Object.assign(globalThis, { WebGLRenderingContext: class {}, WebGL2RenderingContext: class {} });
}

module.exports = { cannotRun, providePage };

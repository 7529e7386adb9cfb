// The thread that decodes JPEG for jpeg.js. Each message is a file, and is answered in its turn.
// MozJPEG's wrapper writes to the global object, which here is not the program's.
'use strict';

const fs = require('node:fs');
const { parentPort } = require('node:worker_threads');

const jpegJs = require('jpeg-js');

const binary = fs.readFileSync(require.resolve('@jsquash/jpeg/codec/dec/mozjpeg_dec.wasm'));
const compiled = new WebAssembly.Module(binary);

/** @param {Uint8Array<ArrayBuffer>} file */
async function decodeWithMozJpeg(file) {
  const { default: decode, init } = await import('@jsquash/jpeg/decode.js');
  /** @type {string[]} */
  const complaints = [];
  // Each file gets a new instance, since a fatal error ends one and its memory never shrinks.
  await Reflect.apply(init, undefined, [compiled, { printErr: complaints.push.bind(complaints) }]);
  const { width, height, data } = await decode(file.buffer).catch((error) => {
    throw new Error(complaints.at(-1) ?? error.message);
  });
  // It makes up the pixels that it cannot read, and only warns.
  const loss = complaints.find((text) => /^Corrupt(?!.*extraneous bytes)/.test(text));
  if (loss) throw new Error(loss);
  return { width, height, data };
}

/** @param {Uint8Array} file */
function decodeCmyk(file) {
  const { width, height, data } = jpegJs.decode(file, {
    useTArray: true,
    maxMemoryUsageInMB: Infinity,
  });
  return { width, height, data };
}

/** @param {{ file: Uint8Array<ArrayBuffer>, isCmyk: boolean }} request */
async function answer({ file, isCmyk }) {
  try {
    // This build of MozJPEG cannot turn CMYK into RGB.
    const image = isCmyk ? decodeCmyk(file) : await decodeWithMozJpeg(file);
    parentPort?.postMessage({ image }, [/** @type {ArrayBuffer} */ (image.data.buffer)]);
  } catch (error) {
    parentPort?.postMessage({ failure: Object(error).message });
  }
}

let answered = Promise.resolve();
parentPort?.on('message', (request) => (answered = answered.then(() => answer(request))));

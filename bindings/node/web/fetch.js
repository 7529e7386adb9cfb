// The runtime's fetch and Request, extended to what lies beside a page: here, the local files.
// A relative URL starts from the working directory. Every other URL is left to the runtime.
'use strict';

const fs = require('node:fs/promises');
const path = require('node:path');
const { fileURLToPath, pathToFileURL } = require('node:url');

/** The types that loaders and WebAssembly's streaming functions look at. @type {Record<string, string>} */
const CONTENT_TYPES = {
  '.glb': 'model/gltf-binary',
  '.gltf': 'model/gltf+json',
  '.jpeg': 'image/jpeg',
  '.jpg': 'image/jpeg',
  '.js': 'text/javascript',
  '.json': 'application/json',
  '.mjs': 'text/javascript',
  '.png': 'image/png',
  '.wasm': 'application/wasm',
};

const baseUrl = () => pathToFileURL(path.join(process.cwd(), path.sep));

/** Makes a URL absolute. A path with a drive letter is a file. @param {unknown} url */
function resolve(url) {
  const text = `${url}`;
  if (/^[a-z]:[\\/]/i.test(text)) return pathToFileURL(text).href;
  return /^\s*[a-z][a-z\d+.-]*:/i.test(text) ? text : new URL(text, baseUrl()).href;
}

/** @type {(url: string, method: string, signal?: AbortSignal | null) => Promise<Response>} */
async function fetchFile(url, method, signal) {
  signal?.throwIfAborted();
  if (!/^(GET|HEAD)$/i.test(method)) throw new TypeError(`fetch: cannot ${method} to ${url}`);
  const file = fileURLToPath(url);
  const bytes = await fs.readFile(file).catch((cause) => {
    throw new TypeError(`fetch: cannot read ${url}: ${cause.message}`, { cause });
  });
  signal?.throwIfAborted();
  const headers = {
    'content-length': `${bytes.length}`,
    'content-type': CONTENT_TYPES[path.extname(file).toLowerCase()] ?? 'application/octet-stream',
  };
  const body = method.toUpperCase() === 'HEAD' ? null : /** @type {BodyInit} */ (bytes);
  const response = new Response(body, { headers, statusText: 'OK' });
  return Object.defineProperty(response, 'url', { value: url });
}

const RuntimeRequest = globalThis.Request;

/** @param {any} input */
const resolveInput = (input) => (typeof input === 'string' ? resolve(input) : input);

// As proxies, these keep the runtime's prototypes and static members, so `instanceof` still holds.
/** @type {typeof RuntimeRequest} */
const Request = new Proxy(RuntimeRequest, {
  construct: (target, args, derived) =>
    Reflect.construct(
      target,
      args.map((value, i) => (i === 0 ? resolveInput(value) : value)),
      derived === Request ? target : derived,
    ),
});

const fetch = new Proxy(globalThis.fetch, {
  async apply(target, receiver, args) {
    const [input, init] = args;
    const request = input instanceof RuntimeRequest ? input : undefined;
    const url = request?.url ?? (input instanceof URL ? input.href : resolveInput(input));
    if (typeof url !== 'string' || !url.startsWith('file:')) {
      return Reflect.apply(target, receiver, args);
    }
    return fetchFile(
      url,
      init?.method ?? request?.method ?? 'GET',
      init?.signal ?? request?.signal,
    );
  },
});

/** A URL as it goes into a message. @param {string} url */
const abbreviate = (url) => (url.length > 200 ? `${url.slice(0, 60)}...` : url);

/** Why a fetch failed. Node keeps that in the error's cause. @param {any} error */
function reasonOf(error) {
  const cause = error?.cause?.message;
  return cause && !error.message.includes(cause) ? `${error.message}: ${cause}` : error?.message;
}

module.exports = { Request, abbreviate, baseUrl, fetch, reasonOf, resolve };

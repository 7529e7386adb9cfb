// The runtime's fetch and Request, extended to what lies beside a page: here, the local files.
// A relative URL starts from the working directory, or from a worker's script.
// Every other URL is left to the runtime.
'use strict';

const { resolveObjectURL } = require('node:buffer');
const fs = require('node:fs/promises');
const path = require('node:path');
const { fileURLToPath, pathToFileURL } = require('node:url');

const { lookup } = require('mrmime');

/** In a worker, the URL of its script. @type {{ url?: string }} */
const base = {};

const baseUrl = () =>
  base.url ? new URL(base.url) : pathToFileURL(path.join(process.cwd(), path.sep));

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
    'content-type': lookup(file) ?? 'application/octet-stream',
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
    if (typeof url !== 'string') return Reflect.apply(target, receiver, args);
    if (!url.startsWith('file:')) {
      return Reflect.apply(target, receiver, request ? args : [url, init]);
    }
    return fetchFile(
      url,
      init?.method ?? request?.method ?? 'GET',
      init?.signal ?? request?.signal,
    );
  },
});

/**
 * Returns a function that fetches a URL. A blob is taken at once, since its URL may be revoked in
 * the program's next statement.
 * @type {(url: string) => (init?: RequestInit) => Promise<Response>}
 */
function fetcherOf(url) {
  const blob = /** @type {Blob | undefined} */ (resolveObjectURL(url));
  return async (init) => (blob ? new Response(blob, { statusText: 'OK' }) : fetch(url, init));
}

/** The response, if it has what was asked for. @param {Response} response */
function expectOk(response) {
  if (response.ok) return response;
  throw new Error(`the server answered ${response.status}`);
}

/** A URL as it goes into a message. @param {string} url */
const abbreviate = (url) => (url.length > 200 ? `${url.slice(0, 60)}...` : url);

/** Why a fetch failed. Node keeps that in the error's cause. @param {any} error */
function reasonOf(error) {
  const cause = error?.cause?.message;
  return cause && !error.message.includes(cause) ? `${error.message}: ${cause}` : error?.message;
}

module.exports = {
  Request,
  abbreviate,
  base,
  baseUrl,
  expectOk,
  fetch,
  fetcherOf,
  reasonOf,
  resolve,
};

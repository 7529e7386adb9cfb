// XMLHttpRequest on top of fetch, for the loaders that still use it. It is asynchronous only, and
// reports progress once, at the end.
'use strict';

const { abbreviate, fetcherOf, reasonOf, resolve } = require('./fetch');
const { defineHandlers, expose, invalidState, notSupported } = require('./idl');
const { PROGRESS_TYPES, defineStates, fireProgress } = require('./progress');

const [UNSENT, OPENED, HEADERS_RECEIVED, LOADING, DONE] = [0, 1, 2, 3, 4];

/** @param {ArrayBuffer} bytes */
const toText = (bytes) => new TextDecoder().decode(bytes);

/** For each responseType. @type {Record<string, (bytes: ArrayBuffer, type: string) => unknown>} */
const READERS = {
  '': toText,
  text: toText,
  arraybuffer: (bytes) => bytes,
  blob: (bytes, type) => new Blob([bytes], { type }),
  json(bytes) {
    try {
      return JSON.parse(toText(bytes));
    } catch {
      return null;
    }
  },
};

class XMLHttpRequest extends EventTarget {
  readyState = UNSENT;
  responseType = '';
  timeout = 0;
  withCredentials = false;
  upload = new EventTarget();
  /** @type {unknown} */
  response = null;
  #request = { method: 'GET', url: '', fetch: fetcherOf(''), headers: new Headers() };
  /** Set from send() until the request ends. @type {AbortController | undefined} */
  #sending;
  /** @type {Response | undefined} */
  #answer;

  get status() {
    return this.#answer?.status ?? 0;
  }

  get statusText() {
    return this.#answer?.statusText ?? '';
  }

  get responseURL() {
    return this.#answer?.url ?? '';
  }

  get responseText() {
    if (READERS[this.responseType] === toText) return this.response ?? '';
    throw invalidState(`XMLHttpRequest: a response of the type '${this.responseType}' has no text`);
  }

  /** @param {string} name */
  getResponseHeader(name) {
    return this.#answer?.headers.get(name) ?? null;
  }

  getAllResponseHeaders() {
    let text = '';
    this.#answer?.headers.forEach((value, name) => (text += `${name}: ${value}\r\n`));
    return text;
  }

  /** @param {string} method @param {string} url */
  open(method, url, isAsync = true) {
    if (!isAsync) throw notSupported('a synchronous XMLHttpRequest');
    this.#forget();
    url = resolve(url);
    this.#request = {
      method: method.toUpperCase(),
      url,
      fetch: fetcherOf(url),
      headers: new Headers(),
    };
    this.#enter(OPENED);
  }

  /** @param {string} name @param {string} value */
  setRequestHeader(name, value) {
    this.#request.headers.append(name, value);
  }

  /** @param {BodyInit | null} [body] */
  send(body) {
    if (this.readyState !== OPENED || this.#sending) {
      throw invalidState('XMLHttpRequest.send: the request is not open, or has been sent');
    }
    if (!Object.hasOwn(READERS, this.responseType)) {
      throw notSupported(`the responseType '${this.responseType}'`);
    }
    const { signal } = (this.#sending = new AbortController());
    const timer = this.timeout > 0 ? setTimeout(() => this.#fail('timeout'), this.timeout) : 0;
    signal.addEventListener('abort', () => clearTimeout(timer));
    fireProgress(this, ['loadstart']);
    this.#receive(body, signal)
      .catch((error) => {
        if (signal.aborted) return;
        // The event has no place for the reason, so a browser too prints it.
        console.warn(`Cannot load ${abbreviate(this.#request.url)}: ${reasonOf(error)}`);
        this.#fail('error');
      })
      .finally(() => clearTimeout(timer));
  }

  /** Any listener may abort or reopen the request. @param {any} body @param {AbortSignal} signal */
  async #receive(body, signal) {
    const { method, fetch, headers } = this.#request;
    if (method === 'GET' || method === 'HEAD') body = undefined;
    const answer = await fetch({ method, headers, body, signal });
    signal.throwIfAborted();
    this.#answer = answer;
    this.#enter(HEADERS_RECEIVED);
    const bytes = await answer.arrayBuffer();
    signal.throwIfAborted();
    this.#enter(LOADING);
    fireProgress(this, ['progress'], bytes.byteLength);
    signal.throwIfAborted();
    this.response = READERS[this.responseType](bytes, answer.headers.get('content-type') ?? '');
    this.#sending = undefined;
    this.#enter(DONE);
    fireProgress(this, ['load', 'loadend'], bytes.byteLength);
  }

  abort() {
    if (this.#sending) this.#fail('abort');
    if (this.readyState === DONE) this.readyState = UNSENT;
  }

  /** @param {string} type */
  #fail(type) {
    this.#forget();
    this.#enter(DONE);
    fireProgress(this, [type, 'loadend']);
  }

  #forget() {
    this.#sending?.abort();
    this.#sending = this.#answer = undefined;
    this.response = null;
  }

  /** @param {number} state */
  #enter(state) {
    this.readyState = state;
    this.dispatchEvent(new Event('readystatechange'));
  }
}

defineHandlers(XMLHttpRequest, [...PROGRESS_TYPES, 'readystatechange', 'timeout']);
expose(XMLHttpRequest);
defineStates(XMLHttpRequest, ['UNSENT', 'OPENED', 'HEADERS_RECEIVED', 'LOADING', 'DONE']);

module.exports = { XMLHttpRequest };

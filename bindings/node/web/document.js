// The document: an empty page that makes canvases, images and plain elements.
'use strict';

const { HTMLCanvasElement } = require('./canvas');
const { HTMLElement, owner } = require('./elements');
const { baseUrl } = require('./fetch');
const { expose, notSupported } = require('./idl');
const { HTMLImageElement } = require('./image');

/** A program would wait in vain for one of these to load. */
const ABSENT_TAGS = ['audio', 'iframe', 'script', 'video'];

class Document extends EventTarget {
  documentElement = new HTMLElement('html');
  head = this.documentElement.appendChild(new HTMLElement('head'));
  body = this.documentElement.appendChild(new HTMLElement('body'));
  hidden = false;
  visibilityState = 'visible';
  readyState = 'complete';

  get baseURI() {
    return baseUrl().href;
  }

  get defaultView() {
    return globalThis;
  }

  /** @param {unknown} name */
  createElement(name) {
    const tag = `${name}`.toLowerCase();
    if (ABSENT_TAGS.includes(tag)) throw notSupported(`the <${tag}> element`);
    if (tag === 'canvas') return new HTMLCanvasElement();
    return tag === 'img' ? new HTMLImageElement() : new HTMLElement(tag);
  }

  /** @param {unknown} _namespace @param {unknown} name */
  createElementNS(_namespace, name) {
    return this.createElement(name);
  }

  /** @param {string} id */
  getElementById(id) {
    return this.querySelectorAll('').find((element) => element.id === id) ?? null;
  }

  /** @param {string} tag */
  getElementsByTagName(tag) {
    return this.querySelectorAll(tag);
  }

  /** @param {string} selector */
  querySelector(selector) {
    return this.documentElement.querySelector(selector);
  }

  /** @param {string} selector */
  querySelectorAll(selector) {
    return this.documentElement.querySelectorAll(selector);
  }
}

expose(Document);

const document = new Document();
owner.document = document;

module.exports = { document };

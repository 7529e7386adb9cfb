// Elements, as far as graphics libraries use them: a tree with attributes, styles and listeners.
// Nothing is laid out or shown, and events do not travel along the tree.
'use strict';

const { expose, notSupported } = require('./idl');

/** The size of the window, and of an element whose style gives it none. */
const WINDOW_SIZE = { innerWidth: 1280, innerHeight: 720 };

/** The document that every element belongs to. @type {{ document?: object }} */
const owner = {};

/** A CSS length in pixels, or undefined for any other. @param {unknown} length */
const cssPixels = (length) =>
  /^[\d.]+px$/.test(`${length}`) ? Math.round(parseFloat(`${length}`)) : undefined;

class CSSStyleDeclaration {
  /** @param {string} name */
  getPropertyValue(name) {
    return Reflect.get(this, toCamelCase(name)) ?? '';
  }

  /** @param {string} name @param {unknown} value */
  setProperty(name, value) {
    Reflect.set(this, toCamelCase(name), `${value}`);
  }

  /** @param {string} name */
  removeProperty(name) {
    Reflect.deleteProperty(this, toCamelCase(name));
  }
}

class DOMTokenList {
  #element;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
  }

  get #names() {
    return this.#element.className.match(/\S+/g) ?? /** @type {string[]} */ ([]);
  }

  /** @param {string} name */
  contains(name) {
    return this.#names.some((each) => each === name);
  }

  /** @param {string[]} names */
  add(...names) {
    this.#element.className = [...new Set([...this.#names, ...names])].join(' ');
  }

  /** @param {string[]} names */
  remove(...names) {
    this.#element.className = this.#names.filter((each) => !names.includes(each)).join(' ');
  }

  /** @param {string} name */
  toggle(name, isWanted = !this.contains(name)) {
    if (isWanted) this.add(name);
    else this.remove(name);
    return Boolean(isWanted);
  }
}

/** @param {string} name */
const toCamelCase = (name) => name.replace(/-([a-z])/g, (_, letter) => letter.toUpperCase());

/** @type {(selector: string) => (element: HTMLElement) => boolean} */
function matcherOf(selector) {
  const parts = /^([\w-]+)?(?:#([\w-]+))?$/.exec(selector);
  if (!parts) throw notSupported(`the selector '${selector}'`, 'give a tag, an #id or both');
  const [, tag, id] = parts;
  return (element) => (!tag || element.tagName === tag.toUpperCase()) && (!id || element.id === id);
}

class HTMLElement extends EventTarget {
  id = '';
  /** @type {CSSStyleDeclaration & Record<string, any>} */
  style = new CSSStyleDeclaration();
  /** @type {Record<string, string>} */
  dataset = {};
  className = '';
  classList = new DOMTokenList(this);
  #tag;
  /** @type {Map<string, string>} */
  #attributes = new Map();
  /** @type {Set<HTMLElement>} */
  #children = new Set();
  /** @type {HTMLElement | null} */
  #parent = null;

  /** @param {string} tag */
  constructor(tag) {
    super();
    this.#tag = tag.toUpperCase();
  }

  get tagName() {
    return this.#tag;
  }

  get nodeName() {
    return this.#tag;
  }

  get ownerDocument() {
    return owner.document;
  }

  getRootNode() {
    return owner.document;
  }

  get parentNode() {
    return this.#parent;
  }

  get parentElement() {
    return this.#parent;
  }

  get children() {
    return [...this.#children];
  }

  /** @returns {HTMLElement | null} */
  get firstChild() {
    return this.#children.values().next().value ?? null;
  }

  /** @param {HTMLElement | null} other @returns {boolean} */
  contains(other) {
    return other instanceof HTMLElement && (other === this || this.contains(other.#parent));
  }

  /** @param {HTMLElement} child */
  appendChild(child) {
    if (!(child instanceof HTMLElement)) throw new TypeError('appendChild takes an element');
    if (child.contains(this)) {
      throw new DOMException('appendChild: the child contains its parent', 'HierarchyRequestError');
    }
    child.remove();
    child.#parent = this;
    this.#children.add(child);
    return child;
  }

  /** @param {HTMLElement} child @param {HTMLElement | null} [next] */
  insertBefore(child, next) {
    if (next && next.#parent !== this) {
      throw new DOMException('insertBefore: the second element is not a child', 'NotFoundError');
    }
    const later = next ? this.children.slice(this.children.indexOf(next)) : [];
    this.append(child, ...later.filter((each) => each !== child));
    return child;
  }

  /** @param {HTMLElement[]} children */
  prepend(...children) {
    this.append(...children, ...this.children.filter((each) => !children.includes(each)));
  }

  /** @param {HTMLElement[]} children */
  append(...children) {
    for (const child of children) this.appendChild(child);
  }

  /** @param {HTMLElement} child */
  removeChild(child) {
    if (!this.#children.delete(child)) {
      throw new DOMException('removeChild: the element is not a child', 'NotFoundError');
    }
    child.#parent = null;
    return child;
  }

  remove() {
    this.#parent?.removeChild(this);
  }

  /** @param {boolean} [deep] @returns {HTMLElement} */
  cloneNode(deep) {
    const clone = /** @type {any} */ (owner.document).createElement(this.#tag);
    for (const [name, value] of this.#attributes) clone.setAttribute(name, value);
    Object.assign(clone, { id: this.id, className: this.className, dataset: { ...this.dataset } });
    Object.assign(clone.style, this.style);
    if (deep) clone.append(...this.children.map((child) => child.cloneNode(true)));
    return clone;
  }

  /** @param {string} selector @returns {HTMLElement[]} */
  querySelectorAll(selector) {
    const matches = matcherOf(selector);
    return this.children.flatMap((child) => [
      ...(matches(child) ? [child] : []),
      ...child.querySelectorAll(selector),
    ]);
  }

  /** @param {string} selector */
  querySelector(selector) {
    return this.querySelectorAll(selector)[0] ?? null;
  }

  /** @param {string} name */
  getAttribute(name) {
    return this.#attributes.get(name) ?? null;
  }

  /** @param {string} name */
  hasAttribute(name) {
    return this.#attributes.has(name);
  }

  /** @param {string} name @param {unknown} value */
  setAttribute(name, value) {
    this.#attributes.set(name, `${value}`);
    if (name === 'id') this.id = `${value}`;
  }

  /** @param {string} name */
  removeAttribute(name) {
    this.#attributes.delete(name);
  }

  get clientWidth() {
    return cssPixels(this.style.width) ?? globalThis.innerWidth ?? WINDOW_SIZE.innerWidth;
  }

  get clientHeight() {
    return cssPixels(this.style.height) ?? globalThis.innerHeight ?? WINDOW_SIZE.innerHeight;
  }

  get offsetWidth() {
    return this.clientWidth;
  }

  get offsetHeight() {
    return this.clientHeight;
  }

  getBoundingClientRect() {
    const { clientWidth: width, clientHeight: height } = this;
    return { x: 0, y: 0, left: 0, top: 0, right: width, bottom: height, width, height };
  }

  // With no keyboard and no pointer, there is nothing for these to direct.
  focus() {}
  blur() {}
  setPointerCapture() {}
  releasePointerCapture() {}
}

expose(HTMLElement);

module.exports = { HTMLElement, WINDOW_SIZE, cssPixels, owner };

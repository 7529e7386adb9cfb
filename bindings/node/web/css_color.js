// The CSS colours that a 2D context can fill with: hex, rgb() and the basic names.
'use strict';

const { notSupported } = require('./idl');

/** @type {Record<string, string>} */
const NAMES = {
  transparent: '#0000',
  black: '#000',
  silver: '#c0c0c0',
  gray: '#808080',
  grey: '#808080',
  white: '#fff',
  maroon: '#800000',
  red: '#f00',
  purple: '#800080',
  fuchsia: '#f0f',
  magenta: '#f0f',
  green: '#008000',
  lime: '#0f0',
  olive: '#808000',
  yellow: '#ff0',
  orange: '#ffa500',
  navy: '#000080',
  blue: '#00f',
  teal: '#008080',
  aqua: '#0ff',
  cyan: '#0ff',
};

/** Red, green, blue and perhaps alpha, out of 255. @param {string} text */
function componentsOf(text) {
  if (/^#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})$/.test(text)) {
    const digits = text.length > 5 ? text.slice(1) : text.slice(1).replace(/./g, '$&$&');
    return [...Buffer.from(digits, 'hex')];
  }
  const parts = /^rgba?\((.*)\)$/.exec(text)?.[1].match(/[^\s,/]+/g) ?? [];
  return parts.map((part, i) =>
    part.endsWith('%') ? Number(part.slice(0, -1)) * 2.55 : Number(part) * (i === 3 ? 255 : 1),
  );
}

/** @type {(color: unknown) => Uint8ClampedArray} */
function parseColor(color) {
  const text = `${color}`.trim().toLowerCase();
  const components = componentsOf(Object.hasOwn(NAMES, text) ? NAMES[text] : text);
  if (components.length === 3) components.push(255);
  if (components.length === 4 && components.every(Number.isFinite)) {
    return Uint8ClampedArray.from(components, Math.round);
  }
  throw notSupported(`the fillStyle '${color}'`, 'give a colour as #rrggbb or rgb()');
}

module.exports = { parseColor };

// ICC profiles of the kind that cameras and editors write for RGB: three curves and three primaries.
// An image with any other profile, or a damaged one, is taken as sRGB.
'use strict';

const { blank, forEachRow, mixLinear, toLinear, unitOf, writeRow } = require('./pixels');

/**
 * @typedef {import('./pixels').Pixels} Pixels
 * @typedef {(value: number) => number} Curve Gives linear light.
 */

/** From the profiles' XYZ, whose white is D50, to each space in linear light. By rows. */
const FROM_XYZ = {
  srgb: [3.13414, -1.61739, -0.49066, -0.9788, 1.91625, 0.03344, 0.07196, -0.22898, 1.40539],
  'display-p3': [
    2.40393, -0.98991, -0.39761, -0.8422, 1.79884, 0.01604, 0.04819, -0.09739, 1.27365,
  ],
};

/** Profiles of the same space differ by about this much. */
const TOLERANCE = 0.005;

/** @type {(bytes: Buffer, at: number) => number} */
const fixedAt = (bytes, at) => bytes.readInt32BE(at) / 0x10000;

/** @type {(profile: Buffer, name: string) => Buffer} */
function tagOf(profile, name) {
  for (let i = 0, at = 132; i < profile.readUInt32BE(128); i++, at += 12) {
    const start = profile.readUInt32BE(at + 4);
    if (profile.toString('latin1', at, at + 4) === name) return profile.subarray(start);
  }
  throw new RangeError(`The profile has no ${name}`);
}

/** @type {(tag: Buffer) => Curve} */
function parametricCurve(tag) {
  const type = tag.readUInt16BE(8);
  const length = [1, 3, 4, 5, 7][type];
  const values = Array.from({ length }, (_, i) => fixedAt(tag, 12 + i * 4));
  const [gamma = 1, a = 1, b = 0, c = 0, d = 0, e = 0, f = 0] = values;
  const power = (/** @type {number} */ x) => Math.max(a * x + b, 0) ** gamma;
  return type < 3 ? (x) => power(x) + c : (x) => (x >= d ? power(x) + e : c * x + f);
}

/** @type {(tag: Buffer) => Curve} */
function curveOf(tag) {
  if (tag.toString('latin1', 0, 4) === 'para') return parametricCurve(tag);
  const last = tag.readUInt32BE(8) - 1;
  if (last < 1) return (x) => x ** (last < 0 ? 1 : tag.readUInt16BE(12) / 256);
  const entry = (/** @type {number} */ i) => tag.readUInt16BE(12 + Math.min(i, last) * 2) / 0xffff;
  return (x) => {
    const [index, part] = [Math.floor(x * last), (x * last) % 1];
    return entry(index) * (1 - part) + entry(index + 1) * part;
  };
}

/**
 * For each channel, its primary in XYZ, and the light of each sample up to `unit`.
 * @type {(profile: Buffer, unit: number) => { primary: number[], light: number[] }[] | undefined}
 */
function channelsOf(profile, unit) {
  try {
    return ['r', 'g', 'b'].map((name) => {
      const [xyz, curve] = [tagOf(profile, `${name}XYZ`), curveOf(tagOf(profile, `${name}TRC`))];
      return {
        primary: [8, 12, 16].map((at) => fixedAt(xyz, at)),
        light: Array.from({ length: unit + 1 }, (_, sample) => curve(sample / unit)),
      };
    });
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** @type {(pixels: Pixels, profile: Buffer) => Pixels} */
function applyProfile(pixels, profile) {
  const unit = unitOf(pixels.data);
  const channels = channelsOf(profile, unit);
  if (channels === undefined) return pixels;
  /** @type {(space: PredefinedColorSpace) => number[]} */
  const matrixTo = (space) =>
    [0, 3, 6].flatMap((row) =>
      channels.map(({ primary }) =>
        primary.reduce((sum, value, i) => sum + FROM_XYZ[space][row + i] * value, 0),
      ),
    );
  /** @type {(values: number[], expected: (index: number) => number) => boolean} */
  const isNear = (values, expected) =>
    values.every((value, i) => Math.abs(value - expected(i)) < TOLERANCE);

  // An image in one of the two spaces keeps its values.
  if (channels.every(({ light }) => isNear(light, (sample) => toLinear(sample / unit)))) {
    for (const colorSpace of /** @type {const} */ (['srgb', 'display-p3'])) {
      if (isNear(matrixTo(colorSpace), (i) => Number(i % 4 === 0)))
        return { ...pixels, colorSpace };
    }
  }
  // Floats can hold the colours that lie outside sRGB.
  const result = blank(pixels.width, pixels.height, pixels, Float32Array);
  const matrix = matrixTo('srgb');
  forEachRow(pixels, pixels, (row, y) => {
    for (let i = 0; i < row.length; i++) {
      if (i % 4 !== 3) row[i] = channels[i % 4].light[Math.round(row[i] * unit)];
    }
    mixLinear(row, matrix);
    writeRow(result, row, y);
  });
  return result;
}

module.exports = { applyProfile };

// The small floating-point numbers of textures. All have five bits of exponent, with a bias of 15.
'use strict';

const single = new Float32Array(1);
const singleBits = new Uint32Array(single.buffer);
/** From 2 to the -128 upwards. Engines are slow to compute powers. */
const POWERS_OF_TWO = Float64Array.from({ length: 256 }, (_, i) => 2 ** (i - 128));

/**
 * The bits of the nearest number that has no sign. What is too large gives the largest finite one.
 * @type {(value: number, fractionBits: number) => number}
 */
function toUnsignedFloat(value, fractionBits) {
  if (!(value > 0)) return 0;
  single[0] = value;
  const exponent = Math.max((singleBits[0] >>> 23) - 127, -14);
  // The leading 1 of a normal number, and a carry from rounding, both add to the exponent.
  const steps = Math.round(value * POWERS_OF_TWO[128 + fractionBits - exponent]);
  return Math.min(((exponent + 14) << fractionBits) + steps, (31 << fractionBits) - 1);
}

/** @param {number} value */
const toHalf = (value) => (value < 0 ? 0x8000 : 0) | toUnsignedFloat(Math.abs(value), 10);

/** The worth of the last bit, for each exponent. */
const HALF_STEPS = Array.from({ length: 31 }, (_, exponent) => 2 ** (Math.max(exponent, 1) - 25));

/** @param {number} bits */
function fromHalf(bits) {
  const [exponent, fraction, sign] = [(bits >> 10) & 31, bits & 1023, bits & 0x8000 ? -1 : 1];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? fraction + 1024 : fraction) * HALF_STEPS[exponent];
}

module.exports = { fromHalf, toHalf, toUnsignedFloat };

// Cropping, turning and resizing pixels. As in pixels.js, a result may be the argument itself.
'use strict';

const { blank, checkSize, convert, depthOf, forEachRow, writeRow } = require('./pixels');

/**
 * @typedef {import('./pixels').Pixels} Pixels
 * @typedef {{ x: number, y: number, width: number, height: number }} Rectangle
 */

/**
 * The rectangle at a corner, whose sides may be negative.
 * @type {(x: number, y: number, width: number, height: number) => Rectangle}
 */
const rectangle = (x, y, width, height) => ({
  x: Math.min(x, x + width),
  y: Math.min(y, y + height),
  width: Math.abs(width),
  height: Math.abs(height),
});

/** The part of an area that lies in an image. @type {(area: Rectangle, image: Pixels) => Rectangle} */
function within(area, image) {
  const [x, y] = [Math.max(area.x, 0), Math.max(area.y, 0)];
  const width = Math.min(area.x + area.width, image.width) - x;
  const height = Math.min(area.y + area.height, image.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : { x: 0, y: 0, width: 0, height: 0 };
}

/**
 * Overwrites what `source` covers of `target`, which has the same encoding and depth.
 * @type {(target: Pixels, source: Pixels, left: number, top: number) => void}
 */
function paste(target, source, left, top) {
  const { x, y, width, height } = within({ ...source, x: left, y: top }, target);
  for (let row = y; row < y + height; row++) {
    const from = ((row - top) * source.width + x - left) * 4;
    target.data.set(source.data.subarray(from, from + width * 4), (row * target.width + x) * 4);
  }
}

/** What lies outside the image is transparent. @type {(pixels: Pixels, area: Rectangle) => Pixels} */
function crop(pixels, { x, y, width, height }) {
  if (x === 0 && y === 0 && width === pixels.width && height === pixels.height) return pixels;
  const result = blank(width, height, pixels, depthOf(pixels));
  paste(result, pixels, -x, -y);
  return result;
}

/** @param {Pixels} pixels */
function flipY(pixels) {
  const { width, height, data } = pixels;
  const result = blank(width, height, pixels, depthOf(pixels));
  for (let y = 0, length = width * 4; y < height; y++) {
    result.data.set(data.subarray(y * length, (y + 1) * length), (height - 1 - y) * length);
  }
  return result;
}

/**
 * A new image, each of whose pixels is the one at the index that `pick` gives.
 * @type {(pixels: Pixels, width: number, height: number, pick: (x: number, y: number) => number) =>
 *   Pixels}
 */
function rearrange(pixels, width, height, pick) {
  const result = blank(width, height, pixels, depthOf(pixels));
  const [from, to] = [pixels.data, result.data];
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const start = pick(x, y) * 4;
      for (let channel = 0; channel < 4; channel++) to[at++] = from[start + channel];
    }
  }
  return result;
}

/** @param {Pixels} pixels */
function flipX(pixels) {
  const { width, height } = pixels;
  return rearrange(pixels, width, height, (x, y) => y * width + width - 1 - x);
}

/** Puts upright an image that has one of EXIF's orientations. @type {(p: Pixels, o: number) => Pixels} */
function orient(pixels, orientation) {
  const { width, height } = pixels;
  if ([5, 6, 7, 8].includes(orientation)) {
    pixels = rearrange(pixels, height, width, (x, y) => x * width + y);
  }
  if ([2, 3, 6, 7].includes(orientation)) pixels = flipX(pixels);
  return [3, 4, 7, 8].includes(orientation) ? flipY(pixels) : pixels;
}

/**
 * For `count` places of a new row or column, the weights of the old ones: a tent, which is widened
 * when shrinking so that every old pixel counts.
 * @type {(from: number, to: number, start: number, count: number) =>
 *   { first: number, weights: number[] }[]}
 */
function tents(from, to, start, count) {
  const radius = Math.max(1, from / to);
  return Array.from({ length: count }, (_, place) => {
    const centre = ((start + place + 0.5) * from) / to - 0.5;
    const first = Math.max(0, Math.ceil(centre - radius));
    const length = Math.min(from - 1, Math.floor(centre + radius)) - first + 1;
    const heights = Array.from({ length }, (_, i) => radius - Math.abs(first + i - centre));
    const total = heights.reduce((sum, height) => sum + height);
    return { first, weights: heights.map((height) => height / total) };
  });
}

/**
 * Filters with alpha applied, so that unseen colours stay unseen.
 * @type {(pixels: Pixels, width: number, height: number, part: Rectangle) => Pixels}
 */
function resizeSmoothly(pixels, width, height, part) {
  const encoding = { colorSpace: pixels.colorSpace, premultiplied: true };
  const length = part.width * 4;
  const columns = tents(pixels.width, width, part.x, part.width);
  const narrowed = blank(part.width, pixels.height, encoding, Float32Array).data;
  forEachRow(pixels, encoding, (row, y) => {
    for (let i = 0; i < length; i++) {
      const { first, weights } = columns[i >> 2];
      let sum = 0;
      for (let k = 0; k < weights.length; k++) sum += weights[k] * row[(first + k) * 4 + (i & 3)];
      narrowed[y * length + i] = sum;
    }
  });
  const result = blank(part.width, part.height, encoding, Float32Array);
  const row = new Float64Array(length);
  tents(pixels.height, height, part.y, part.height).forEach(({ first, weights }, y) => {
    row.fill(0);
    weights.forEach((weight, k) => {
      const at = (first + k) * length;
      for (let i = 0; i < length; i++) row[i] += weight * narrowed[at + i];
    });
    writeRow(result, row, y);
  });
  return convert(result, pixels, depthOf(pixels));
}

/**
 * The image at another size, or only a part of that.
 * @type {(pixels: Pixels, width: number, height: number, smoothly?: boolean, part?: Rectangle) =>
 *   Pixels}
 */
function resize(pixels, width, height, smoothly, part = rectangle(0, 0, width, height)) {
  if (width === pixels.width && height === pixels.height) return crop(pixels, part);
  checkSize(part.width, part.height);
  if (smoothly) return resizeSmoothly(pixels, width, height, part);
  const [stepX, stepY] = [pixels.width / width, pixels.height / height];
  return rearrange(pixels, part.width, part.height, (x, y) => {
    const row = Math.floor((part.y + y + 0.5) * stepY);
    return row * pixels.width + Math.floor((part.x + x + 0.5) * stepX);
  });
}

module.exports = { crop, flipX, flipY, orient, paste, rectangle, resize, within };

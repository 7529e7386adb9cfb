// The ranges that one mapping has handed out. Finding an overlap costs a step for each page of the
// range that is asked about, however many ranges there are.
'use strict';

/** @typedef {import('./range_contents').MappedRange} MappedRange */

const PAGE_BYTES = 1024;

/** The pages that a range touches. An empty range touches the one in which it lies. */
function* pagesOf(/** @type {number} */ start, /** @type {number} */ end) {
  let page = Math.floor(start / PAGE_BYTES);
  do yield page++;
  while (page * PAGE_BYTES < end);
}

class MappedRanges {
  /** Ranges are only ever appended. @type {MappedRange[]} */
  all = [];
  /** The first `#indexed` ranges, by page. @type {Map<number, MappedRange[]> | undefined} */
  #pages;
  #indexed = 0;

  /** @type {(start: number, end: number) => MappedRange | undefined} */
  findOverlap(start, end) {
    /** @type {(range: MappedRange) => boolean} */
    const overlaps = (range) => start < range.end && range.start < end;
    // Looking at each range is cheaper while there are fewer of them than pages.
    if (this.all.length <= 16 + (end - start) / PAGE_BYTES) return this.all.find(overlaps);

    const pages = this.#index();
    for (const page of pagesOf(start, end)) {
      const found = pages.get(page)?.find(overlaps);
      if (found) return found;
    }
    return undefined;
  }

  #index() {
    const pages = (this.#pages ??= new Map());
    for (const range of this.all.slice(this.#indexed)) {
      for (const page of pagesOf(range.start, range.end)) {
        /** @type {typeof this.all} */
        const others = pages.get(page) ?? [];
        // An empty range can be taken any number of times.
        if (others.some(({ start, end }) => start === range.start && end === range.end)) continue;
        others.push(range);
        pages.set(page, others);
      }
    }
    this.#indexed = this.all.length;
    return pages;
  }
}

module.exports = { MappedRanges };

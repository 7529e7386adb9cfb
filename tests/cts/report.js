// What the runner prints: progress, then the table, the commonest failures and the surprises.
'use strict';

const { isFailure } = require('./results');

/** @typedef {import('./results').Result} Result */

const COLUMNS = /** @type {const} */ (['pass', 'fail', 'crash', 'hang', 'known', 'skip']);
const BAR_WIDTH = 30;
const MOST_LISTED_PASSES = 20;

/** @param {number} ms */
function clock(ms) {
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

/** A bar on a terminal, and elsewhere a line now and then. */
class Progress {
  #done = 0;
  #failed = 0;
  #start = Date.now();
  #total;
  #timer = setInterval(() => this.#draw(), process.stderr.isTTY ? 200 : 30_000).unref();

  /** @param {number} total */
  constructor(total) {
    this.#total = total;
  }

  /** @param {Result} result */
  count(result) {
    this.#done++;
    if (isFailure(result)) this.#failed++;
  }

  clear() {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }

  end() {
    clearInterval(this.#timer);
    this.clear();
  }

  #draw() {
    const fraction = this.#done / this.#total;
    const elapsed = Date.now() - this.#start;
    const bar = '#'.repeat(Math.floor(fraction * BAR_WIDTH)).padEnd(BAR_WIDTH, '.');
    const left = fraction > 0 ? `, about ${clock(elapsed / fraction - elapsed)} left` : '';
    const counts = `${this.#done}/${this.#total}, ${this.#failed} failed`;
    this.clear();
    process.stderr.write(`[${bar}] ${counts}${left}${process.stderr.isTTY ? '' : '\n'}`);
  }
}

/** @type {(outcomes: { result: Result, column: string }[], depth: number) => string[]} */
function table(outcomes, depth) {
  /** @type {Map<string, Record<string, number>>} */
  const rows = new Map();
  /** @type {Record<string, number>} */
  const total = {};
  for (const { result, column } of outcomes) {
    const folder = result.case.split(':')[1].split(',').slice(0, depth).join(',');
    const row = rows.get(folder) ?? {};
    rows.set(folder, row);
    for (const counts of [row, total]) {
      counts[column] = (counts[column] ?? 0) + 1;
      counts.ms = (counts.ms ?? 0) + result.ms;
    }
  }
  const width = Math.max('folder'.length, ...Array.from(rows.keys(), (folder) => folder.length));
  /** @type {(name: string, cells: readonly unknown[]) => string} */
  const line = (name, cells) => name.padEnd(width) + cells.map((c) => `${c}`.padStart(8)).join('');
  return [
    line('folder', [...COLUMNS, 'time']),
    ...[...rows, /** @type {const} */ (['total', total])].map(([name, row]) =>
      line(name, [...COLUMNS.map((column) => row[column] ?? 0), clock(row.ms ?? 0)]),
    ),
  ];
}

/** A message without what sets one subcase apart from the next. @param {string} message */
function kindOf(message) {
  const lines = message.replace(/^\(in subcase: .*?\) (?=[A-Z])/, '').split('\n');
  const opening = lines.filter((line) => line.trim()).slice(0, 2);
  return opening
    .join(' / ')
    .replace(/\b(0x[\da-f]+|\d[\d.]*)\b/gi, 'N')
    .replace(/\s+/g, ' ')
    .slice(0, 200);
}

/** @type {(failures: Result[], count: number) => string[]} */
function commonest(failures, count) {
  /** @type {Map<string, { times: number, example: string }>} */
  const kinds = new Map();
  for (const failure of failures) {
    const kind = kindOf(failure.message ?? '');
    const entry = kinds.get(kind) ?? { times: 0, example: failure.case };
    entry.times++;
    kinds.set(kind, entry);
  }
  return [...kinds]
    .sort((a, b) => b[1].times - a[1].times)
    .slice(0, count)
    .map(
      ([kind, { times, example }]) => `${String(times).padStart(7)}  ${kind}\n         ${example}`,
    );
}

/**
 * Prints the report, and returns whether everything was as expected.
 * @param {Result[]} results
 * @param {import('./expectations').Expectation[]} expectations
 * @param {import('./options').Options} options
 */
function printReport(results, expectations, options) {
  const outcomes = results.map((result) => {
    const expectation = expectations.find(({ query }) => query.matches(result.case));
    return {
      result,
      expectation,
      column: expectation && isFailure(result) ? 'known' : result.status,
    };
  });
  const failures = outcomes.filter((o) => !o.expectation && isFailure(o.result));
  const passes = outcomes.filter((o) => o.expectation && o.result.status === 'pass');

  const lines = table(outcomes, options.depth);
  if (failures.length > 0) {
    lines.push(
      '',
      `${failures.length} failed. The commonest messages, each with one of its cases:`,
    );
    lines.push(
      ...commonest(
        failures.map((o) => o.result),
        options.messages,
      ),
    );
  }
  if (passes.length > 0) {
    lines.push('', `${passes.length} passed but were expected to fail:`);
    for (const { result, expectation } of passes.slice(0, MOST_LISTED_PASSES)) {
      lines.push(`  ${expectation?.place}: ${result.case}`);
    }
  }
  console.log(lines.join('\n'));
  return failures.length === 0 && passes.length === 0;
}

module.exports = { Progress, printReport };

// The suite's queries, matched against the names of cases: `suite:file,path:test,path:a=1;b=2`.
// A query that ends in `*` takes in everything below it. Here, `*` may also stand for any text
// elsewhere in a query.
'use strict';

const { RunnerError } = require('./options');

class Query {
  #pattern;
  #prefix;

  /** @param {string} text */
  constructor(text) {
    if (!/^\w+:(.*\*.*|.*:.*:.*)$/.test(text)) {
      throw new RunnerError(`'${text}' is not a query, such as 'webgpu:api,operation,*'.`);
    }
    this.text = text;
    this.suite = text.slice(0, text.indexOf(':'));
    // 'a,b,*' also takes in the file or test 'a,b' itself, and 'x=1;*' the case 'x=1'.
    const [, stem, separator] = /^(.*?)(?:([,;])\*)?$/.exec(text) ?? [];
    const below = { ',': '[,:].*', ';': '(;.*)?' }[separator] ?? '';
    const pieces = stem.split('*');
    const escaped = pieces.map((piece) => piece.replace(/[^\w]/g, '\\$&'));
    this.#pattern = new RegExp(`^${escaped.join('.*')}${below}$`);
    this.#prefix = pieces[0];
  }

  /** @param {string} name */
  matches(name) {
    return name.startsWith(this.#prefix) && this.#pattern.test(name);
  }

  /**
   * Whether any case that starts with `file`, as in `suite:a,b:`, could match.
   * @param {string} file
   */
  reaches(file) {
    return file.startsWith(this.#prefix) || this.#prefix.startsWith(file);
  }
}

module.exports = { Query };

// FileReader, with which loaders and exporters read a Blob.
'use strict';

const { defineHandlers, expose, invalidState } = require('./idl');
const { PROGRESS_TYPES, defineStates, fireProgress } = require('./progress');

const [EMPTY, LOADING, DONE] = [0, 1, 2];

class FileReader extends EventTarget {
  readyState = EMPTY;
  /** @type {string | ArrayBuffer | null} */
  result = null;
  /** @type {unknown} */
  error = null;
  /** Counts reads and aborts, so that a read can tell that it is no longer wanted. */
  #turn = 0;

  /** @param {Blob} blob @param {(bytes: ArrayBuffer) => string | ArrayBuffer} toResult */
  #read(blob, toResult) {
    if (!(blob instanceof Blob)) throw new TypeError('FileReader: the argument is not a Blob');
    if (this.readyState === LOADING) throw invalidState('FileReader: a read is under way');
    Object.assign(this, { readyState: LOADING, result: null, error: null });
    const turn = ++this.#turn;
    /** @type {(outcome: object, types: string[]) => void} */
    const end = (outcome, types) => {
      if (turn === this.#turn) fireProgress(this, ['loadstart']);
      if (turn !== this.#turn) return;
      Object.assign(this, { readyState: DONE }, outcome);
      fireProgress(this, types, blob.size);
    };
    blob
      .arrayBuffer()
      .then(toResult)
      .then(
        (result) => end({ result }, ['progress', 'load', 'loadend']),
        (error) => end({ error }, ['error', 'loadend']),
      );
  }

  /** @param {Blob} blob */
  readAsArrayBuffer(blob) {
    this.#read(blob, (bytes) => bytes);
  }

  /** @param {Blob} blob */
  readAsBinaryString(blob) {
    this.#read(blob, (bytes) => Buffer.from(bytes).toString('latin1'));
  }

  /** @param {Blob} blob @param {string} [encoding] */
  readAsText(blob, encoding) {
    this.#read(blob, (bytes) => new TextDecoder(encoding).decode(bytes));
  }

  /** @param {Blob} blob */
  readAsDataURL(blob) {
    this.#read(blob, (bytes) => {
      const type = blob.type || 'application/octet-stream';
      return `data:${type};base64,${Buffer.from(bytes).toString('base64')}`;
    });
  }

  abort() {
    this.result = null;
    if (this.readyState !== LOADING) return;
    this.#turn++;
    this.readyState = DONE;
    fireProgress(this, ['abort', 'loadend']);
  }
}

defineHandlers(FileReader, PROGRESS_TYPES);
expose(FileReader);
defineStates(FileReader, ['EMPTY', 'LOADING', 'DONE']);

module.exports = { FileReader };

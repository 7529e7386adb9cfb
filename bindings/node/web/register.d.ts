/// <reference lib="dom" />
/// <reference path="../types.d.ts" />

export {};

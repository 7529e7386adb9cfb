/// <reference types="@webgpu/types" />
/// <reference path="lib/generated/additions.d.ts" />

/**
 * Makes what a browser has as `navigator.gpu`.
 * @param flags With `features=standard`, adapters have none of Skua's own features. Other flags
 * are accepted for the sake of programs written for Dawn, and ignored.
 */
export declare function create(flags?: string[]): GPU;

type Names = Extract<keyof typeof globalThis, `GPU${string}` | 'WGSLLanguageFeatures'>;

/** The interfaces and namespaces of WebGPU, for `Object.assign(globalThis, globals)`. */
export declare const globals: Pick<typeof globalThis, Names>;

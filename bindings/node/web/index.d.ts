/// <reference lib="dom" />
/// <reference path="../types.d.ts" />

// These have the types that they have in a page. Skua's manual says which members are absent.
export declare const CanvasRenderingContext2D: typeof globalThis.CanvasRenderingContext2D;
export declare const FileReader: typeof globalThis.FileReader;
export declare const HTMLCanvasElement: typeof globalThis.HTMLCanvasElement;
export declare const HTMLElement: typeof globalThis.HTMLElement;
export declare const HTMLImageElement: typeof globalThis.HTMLImageElement;
export declare const Image: typeof globalThis.Image;
export declare const ImageBitmap: typeof globalThis.ImageBitmap;
export declare const ImageBitmapRenderingContext: typeof globalThis.ImageBitmapRenderingContext;
export declare const ImageData: typeof globalThis.ImageData;
export declare const OffscreenCanvas: typeof globalThis.OffscreenCanvas;
export declare const OffscreenCanvasRenderingContext2D: typeof globalThis.OffscreenCanvasRenderingContext2D;
export declare const ProgressEvent: typeof globalThis.ProgressEvent;
export declare const Request: typeof globalThis.Request;
export declare const Worker: typeof globalThis.Worker;
export declare const XMLHttpRequest: typeof globalThis.XMLHttpRequest;
export declare const cancelAnimationFrame: typeof globalThis.cancelAnimationFrame;
export declare const createImageBitmap: typeof globalThis.createImageBitmap;
export declare const document: Document;
export declare const fetch: typeof globalThis.fetch;
export declare const requestAnimationFrame: typeof globalThis.requestAnimationFrame;

export type HTMLCanvasElement = globalThis.HTMLCanvasElement;
export type HTMLImageElement = globalThis.HTMLImageElement;
export type ImageBitmap = globalThis.ImageBitmap;
export type ImageData = globalThis.ImageData;
export type OffscreenCanvas = globalThis.OffscreenCanvas;

/** Controls when the callbacks of `requestAnimationFrame` run. */
export declare const animationFrames: {
  /** Stops the timer. Callbacks that wait no longer keep the program running. */
  pause(): void;
  /** Starts frames by the timer again, 60 times a second. */
  resume(): void;
  /**
   * Pauses, and runs frames. It rejects with what a callback throws.
   * @param count The default is 1.
   * @param milliseconds The time from each frame to the next. The default is 1000 / 60.
   */
  step(count?: number, milliseconds?: number): Promise<void>;
};

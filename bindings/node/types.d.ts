/// <reference types="@webgpu/types" />
/// <reference path="lib/generated/additions.d.ts" />

declare global {
  /** A product of subgroup matrices that an adapter can compute. */
  interface GPUSubgroupMatrixConfig {
    readonly __brand: 'GPUSubgroupMatrixConfig';
    readonly componentType: GPUSkuaSubgroupMatrixComponentType;
    readonly resultComponentType: GPUSkuaSubgroupMatrixComponentType;
    readonly M: number;
    readonly N: number;
    readonly K: number;
  }

  var GPUSubgroupMatrixConfig: { prototype: GPUSubgroupMatrixConfig; new (): never };

  interface GPUBindGroupLayoutEntry {
    /** Above 1, it needs the feature 'skua-binding-arrays'. */
    bindingArraySize?: number;
  }

  /** An entry that gives the elements of a binding array. An absent element is unbound. */
  interface GPUSkuaBindingArrayEntry {
    binding: number;
    resource: ReadonlyArray<GPUBindingResource | null | undefined>;
  }

  interface GPUDevice {
    createBindGroup(
      descriptor: Omit<GPUBindGroupDescriptor, 'entries'> & {
        entries: Iterable<GPUBindGroupEntry | GPUSkuaBindingArrayEntry>;
      },
    ): GPUBindGroup;
  }

  interface GPUAdapterInfo {
    /** Empty if the adapter has no subgroup matrices. */
    readonly subgroupMatrixConfigs: ReadonlyArray<GPUSubgroupMatrixConfig>;
  }
}

/**
 * Makes what a browser has as `navigator.gpu`.
 * @param flags With `adapter=NAME`, only an adapter whose name contains NAME is given. With
 * `features=standard`, adapters have none of Skua's own features. Other flags are accepted for the
 * sake of programs written for Dawn, and ignored.
 */
export declare function create(flags?: string[]): GPU;

type Names = Extract<keyof typeof globalThis, `GPU${string}` | 'WGSLLanguageFeatures'>;

/** The interfaces and namespaces of WebGPU, for `Object.assign(globalThis, globals)`. */
export declare const globals: Pick<typeof globalThis, Names>;

// Checked by tsc, never run: the package's types are WebGPU's own.
import { create, globals } from 'skua-webgpu';

const gpu: GPU = create([]);
const usage: GPUFlagsConstant = globals.GPUBufferUsage.STORAGE;
const error: GPUError = new globals.GPUValidationError(`${gpu} ${usage}`);

// @ts-expect-error Flags are strings.
create([error]);

// Skua's additions have types too, beside the standard ones.
export async function useAdditions(adapter: GPUAdapter, standard: GPUDeviceDescriptor) {
  await adapter.requestDevice(standard);
  const device = await adapter.requestDevice({
    requiredFeatures: ['shader-f16', 'skua-polygon-modes'],
    skuaPipelineCacheOptions: { directory: 'cache' },
  });
  device.createSampler({
    addressModeU: 'skua-clamp-to-border',
    skuaSamplerBorder: { color: 'opaque-white' },
  });
  const statistics = globals.GPUSkuaStatistic.CLIPPER_INVOCATIONS;
  const type = 'skua-pipeline-statistics';
  device.createQuerySet({ type, count: 1, skuaQuerySetStatistics: { statistics } });
  const report = device.skuaGetMemoryReport(4);
  const largest: GPUSkuaObjectType = report.resources[0].type;
  const primitive: GPUPrimitiveState = { skuaPolygonState: { mode: 'line' } };

  await adapter.requestDevice({ requiredFeatures: ['skua-subgroup-matrix'] });
  const [config] = adapter.info.subgroupMatrixConfigs;
  if (config.componentType === 'f16') device.skuaSetMemoryBudget(config.M * config.N * config.K);

  // @ts-expect-error There is no such component type.
  if (config.resultComponentType === 'f64') return [];
  // @ts-expect-error There is no such feature.
  await adapter.requestDevice({ requiredFeatures: ['skua-nothing'] });
  // @ts-expect-error A feature is no address mode.
  device.createSampler({ addressModeU: 'skua-polygon-modes' });
  // @ts-expect-error The texture is required.
  device.createCommandEncoder().skuaClearTexture();
  return [largest, primitive, report.skuaSpareMemory.totalBytes];
}

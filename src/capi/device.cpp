// The exported functions of adapters and devices, less those that create other objects.

#include "base/undo.h"
#include "capi/entry.h"
#include "pipelines/attachment_layout.h"
#include "queue/queue.h"

using namespace skua;
using namespace skua::capi;

namespace {

Result<> fillLimits(WGPULimits* out, const WGPULimits& limits, const Adapter& adapter) {
  REQUIRE(out, "limits is null");
  TRY(validateChain(*out));
  WGPUChainedStruct* chain = out->nextInChain;
  *out = limits;
  out->nextInChain = chain;
  if (auto* perStage = findInChain<WGPUCompatibilityModeLimits>(*out)) {
    perStage->maxStorageBuffersInVertexStage = limits.maxStorageBuffersPerShaderStage;
    perStage->maxStorageBuffersInFragmentStage = limits.maxStorageBuffersPerShaderStage;
    perStage->maxStorageTexturesInVertexStage = limits.maxStorageTexturesPerShaderStage;
    perStage->maxStorageTexturesInFragmentStage = limits.maxStorageTexturesPerShaderStage;
  }
  if (auto* arrays = findInChain<WGPUSkuaBindingArrayLimits>(*out)) {
    arrays->maxBindingArrayResources = adapter.physical().bindingArrayLimits.resources;
    arrays->maxBindingArraySamplers = adapter.physical().bindingArrayLimits.samplers;
  }
  return {};
}

Result<> fillInfo(WGPUAdapterInfo* info, const vk::PhysicalDevice& physical) {
  REQUIRE(info, "info is null");
  TRY(validateChain(*info));
  WGPUAdapterInfo filled{.nextInChain = info->nextInChain,
                         .backendType = WGPUBackendType_Vulkan,
                         .adapterType = physical.type,
                         .vendorID = physical.properties.vendorID,
                         .deviceID = physical.properties.deviceID,
                         .subgroupMinSize = physical.subgroupMinSize,
                         .subgroupMaxSize = physical.subgroupMaxSize};
  Undo freeMembers([&] { wgpuAdapterInfoFreeMembers(filled); });
  filled.vendor = copyOutText(physical.vendor);
  filled.architecture = copyOutText({});
  filled.device = copyOutText(physical.name);
  filled.description = copyOutText(physical.description());
  freeMembers.dismiss();
  *info = filled;
  if (auto* matrices = findInChain<WGPUSkuaSubgroupMatrixConfigs>(*info)) {
    matrices->configCount = physical.subgroupMatrixConfigs.size();
    matrices->configs = matrices->configCount ? physical.subgroupMatrixConfigs.data() : nullptr;
  }
  if (auto* multiview = findInChain<WGPUSkuaMultiviewInfo>(*info)) {
    multiview->maxViewCount = maxViewCountOf(physical);
  }
  if (auto* sharing = findInChain<WGPUSkuaSharingInfo>(*info)) {
    *sharing = {sharing->chain, vk::deviceUuidOf(physical), vk::driverUuidOf(physical),
                vk::hostMemoryAlignmentOf(physical)};
  }
  return {};
}

void fillSpareMemory(WGPUSkuaSpareMemory& out, const Spares& spares) {
  out.totalBytes = 0;
  const auto counted = [&](uint64_t bytes) { return out.totalBytes += bytes, bytes; };
  out.blockBytes = counted(spares.bytes(SpareKind::Blocks));
  out.stagingBytes = counted(spares.bytes(SpareKind::Staging));
  out.commandBytes = counted(spares.bytes(SpareKind::Commands));
  out.bundleBytes = counted(spares.bytes(SpareKind::Bundles));
  out.descriptorBytes = counted(spares.bytes(SpareKind::Descriptors));
  out.imageViewBytes = counted(spares.bytes(SpareKind::ImageViews));
  out.compiledBytes = counted(spares.bytes(SpareKind::Compiled));
  out.objectBytes = counted(BlockDepot::bytes());
}

}  // namespace

namespace skua {

Result<> getMemoryReport(Device& device, size_t maxResourceCount, WGPUSkuaMemoryReport& report) {
  Ledger& ledger = device.ledger();
  const Ledger::Totals totals = ledger.totals(device.timeline().recycled());
  const vk::MemoryStatistics statistics = device.allocator().statistics();
  WGPUSkuaMemoryReport filled{.nextInChain = report.nextInChain,
                              .liveBytes = totals.liveBytes,
                              .awaitingGPUBytes = totals.awaitingBytes,
                              .reservedBytes = statistics.reservedBytes,
                              .driverBudgetBytes = statistics.budgetBytes,
                              .budgetBytes = totals.budgetBytes};
  Undo freeMembers([&] { wgpuSkuaMemoryReportFreeMembers(filled); });

  auto* tallies = new WGPUSkuaObjectTally[kObjectTypeCount];
  filled.tallies = tallies;
  for (const ObjectType type : kEverySkuaObjectType) {
    // A program that was written before a type existed never has such objects, nor sees the type.
    if (const uint64_t count = ledger.countOf(type);
        count != 0 || type <= WGPUSkuaObjectType_TextureView) {
      tallies[filled.tallyCount++] = {type, toApi(typeName(type)), count};
    }
  }

  const std::vector<Ledger::Entry> largest = ledger.largest(maxResourceCount);
  auto* resources = new WGPUSkuaResourceInfo[largest.size()];
  filled.resources = resources;
  for (const Ledger::Entry& entry : largest) {
    resources[filled.resourceCount] = {entry.type, copyOutText(entry.label), entry.bytes};
    ++filled.resourceCount;
  }
  freeMembers.dismiss();
  report = filled;
  if (auto* spare = findInChain<WGPUSkuaSpareMemory>(filled)) {
    fillSpareMemory(*spare, device.spares());
  }
  return {};
}

Result<> setMemoryBudget(Device& device, uint64_t bytes) {
  device.setMemoryBudget(bytes);
  return {};
}

}  // namespace skua

void wgpuSupportedFeaturesFreeMembers(WGPUSupportedFeatures list) { delete[] list.features; }

void wgpuAdapterInfoFreeMembers(WGPUAdapterInfo info) {
  for (const WGPUStringView text :
       {info.vendor, info.architecture, info.device, info.description}) {
    delete[] text.data;
  }
}

void wgpuSkuaMemoryReportFreeMembers(WGPUSkuaMemoryReport report) {
  for (const WGPUSkuaResourceInfo& resource : std::span(report.resources, report.resourceCount)) {
    delete[] resource.label.data;
  }
  delete[] report.resources;
  delete[] report.tallies;
}

// ---- Adapter ----

SKUA_REFERENCE_FUNCTIONS(Adapter)

void wgpuAdapterGetFeatures(WGPUAdapter adapter, WGPUSupportedFeatures* features) {
  (void)loggingOnHost(adapter, __func__,
                      [&](Adapter& self) { return fillList(features, self.features().list()); });
}

WGPUBool wgpuAdapterHasFeature(WGPUAdapter adapter, WGPUFeatureName feature) {
  return query(adapter, __func__, [&](Adapter& self) { return self.features().has(feature); });
}

WGPUStatus wgpuAdapterGetInfo(WGPUAdapter adapter, WGPUAdapterInfo* info) {
  return toStatus(loggingOnHost(adapter, __func__,
                                [&](Adapter& self) { return fillInfo(info, self.physical()); }));
}

WGPUStatus wgpuAdapterGetLimits(WGPUAdapter adapter, WGPULimits* limits) {
  return toStatus(loggingOnHost(
      adapter, __func__, [&](Adapter& self) { return fillLimits(limits, self.limits(), self); }));
}

WGPUFuture wgpuAdapterRequestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor* descriptor,
                                    WGPURequestDeviceCallbackInfo info) {
  return startFuture(
      adapter, __func__, info,
      [&](Adapter& self) {
        return self.requestDevice(orDefaults(descriptor, {}), info, Queue::create);
      },
      [](auto callback, auto message) {
        callback(WGPURequestDeviceStatus_Error, nullptr, message);
      });
}

// ---- Device ----

SKUA_LABEL_FUNCTION(Device)

void wgpuDeviceAddRef(WGPUDevice device) {
  query(device, __func__, [](Device& self) {
    noteAddRef(self);
    self.addExternalRef();
  });
}

void wgpuDeviceRelease(WGPUDevice device) {
  query(device, __func__, [](Device& self) {
    noteRelease(&self);
    self.releaseExternal();
  });
}

void wgpuDeviceDestroy(WGPUDevice device) {
  query(device, __func__, [](Device& self) { self.destroy(); });
}

WGPUStatus wgpuDeviceGetAdapterInfo(WGPUDevice device, WGPUAdapterInfo* info) {
  return toStatus(loggingOnHost(
      device, __func__, [&](Device& self) { return fillInfo(info, self.adapter().physical()); }));
}

void wgpuDeviceGetFeatures(WGPUDevice device, WGPUSupportedFeatures* features) {
  (void)loggingOnHost(device, __func__,
                      [&](Device& self) { return fillList(features, self.features().list()); });
}

WGPUBool wgpuDeviceHasFeature(WGPUDevice device, WGPUFeatureName feature) {
  return query(device, __func__, [&](Device& self) { return self.has(feature); });
}

WGPUStatus wgpuDeviceGetLimits(WGPUDevice device, WGPULimits* limits) {
  return toStatus(loggingOnHost(device, __func__, [&](Device& self) {
    return fillLimits(limits, self.limits(), self.adapter());
  }));
}

WGPUFuture wgpuDeviceGetLostFuture(WGPUDevice device) {
  return query(device, __func__, [](Device& self) { return self.lostFuture(); });
}

WGPUQueue wgpuDeviceGetQueue(WGPUDevice device) {
  return query(device, __func__,
               [](Device& self) { return giveToProgram(Ref<Queue>(&Queue::of(self))); });
}

void wgpuDevicePushErrorScope(WGPUDevice device, WGPUErrorFilter filter) {
  run(device, __func__, [&](Device& self) { return self.errors().pushScope(filter); });
}

WGPUFuture wgpuDevicePopErrorScope(WGPUDevice device, WGPUPopErrorScopeCallbackInfo info) {
  return startFuture(
      device, __func__, info, [&](Device& self) { return self.errors().popScope(info); },
      [](auto callback, auto message) {
        callback(WGPUPopErrorScopeStatus_Error, WGPUErrorType_NoError, message);
      });
}

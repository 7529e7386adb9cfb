// Fuzzes the C API with sequences of calls, on a real driver under the validation layer.
//
// Besides the sanitizers' findings, it is one if the layer objects to anything that Skua passes on,
// if a device is lost or has an internal error that the input did not ask for, if a future does not
// settle exactly once, or if an object outlives the input.
//
// The driver copies and clears, but gets no instances or workgroups: valid work may take hours.

#include <cstdio>
#include <cstdlib>

#include "support/layer.h"
#include "support/waiting.h"
#include "world.h"

namespace skua::fuzz {

void fail(std::string_view finding) {
  std::fprintf(stderr, "finding: %.*s\n", static_cast<int>(finding.size()), finding.data());
  std::abort();
}

namespace {

constexpr uint64_t kMemoryBudget = 8 << 20;
constexpr size_t kMostCalls = 200;

// ---- A driver that skips draws and dispatches ----

void skipDraw(VkCommandBuffer commands, uint32_t count, uint32_t, uint32_t first, uint32_t base) {
  DRIVER_ENTRY(vkCmdDraw)(commands, count, 0, first, base);
}

void skipIndexedDraw(VkCommandBuffer commands, uint32_t count, uint32_t, uint32_t first,
                     int32_t offset, uint32_t base) {
  DRIVER_ENTRY(vkCmdDrawIndexed)(commands, count, 0, first, offset, base);
}

void skipDispatch(VkCommandBuffer commands, uint32_t, uint32_t y, uint32_t z) {
  DRIVER_ENTRY(vkCmdDispatch)(commands, 0, y, z);
}

void skipIndirectDraw(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, uint32_t,
                      uint32_t stride) {
  DRIVER_ENTRY(vkCmdDrawIndirect)(commands, buffer, offset, 0, stride);
}

void skipIndexedIndirectDraw(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                             uint32_t, uint32_t stride) {
  DRIVER_ENTRY(vkCmdDrawIndexedIndirect)(commands, buffer, offset, 0, stride);
}

void skipMultiDraw(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                   VkBuffer countBuffer, VkDeviceSize countOffset, uint32_t, uint32_t stride) {
  DRIVER_ENTRY(vkCmdDrawIndirectCount)
  (commands, buffer, offset, countBuffer, countOffset, 0, stride);
}

void skipIndirectDispatch(VkCommandBuffer commands, VkBuffer, VkDeviceSize) {
  skipDispatch(commands, 0, 1, 1);
}

// ---- What lasts from one input to the next ----

struct Harness {
  Harness() {
    interceptDriver();
    wgpuSkuaSetLogCallback([](WGPUSkuaLogLevel, WGPUStringView, void*, void*) {}, nullptr, nullptr);
    instance = createInstance(
        {WGPUInstanceFeatureName_SkuaMixedWaitAny, WGPUInstanceFeatureName_ShaderSourceSPIRV});
  }

  // The first device has every feature and the best limits, and the second the defaults. The
  // second gives its shaders probes.
  Device createDevice(size_t place) {
    const auto onLoss = [](const WGPUDevice*, WGPUDeviceLostReason reason, WGPUStringView message,
                           void* self, void*) {
      if (reason == WGPUDeviceLostReason_Unknown && !static_cast<Harness*>(self)->mayFail) {
        fail(text(message));
      }
    };
    const auto onError = [](const WGPUDevice*, WGPUErrorType type, WGPUStringView message, void*,
                            void*) {
      if (type == WGPUErrorType_Internal) fail(text(message));
      if (text(message).empty()) fail("an error has no message");
    };
    WGPUSkuaShaderReportOptions reports = WGPU_SKUA_SHADER_REPORT_OPTIONS_INIT;
    reports.faults = place == 0 ? WGPUSkuaShaderFault_None : WGPUSkuaShaderFault_Bounds;
    const Gpu gpu({.allFeatures = place == 0,
                   .instance = instance,
                   .chain = &reports.chain,
                   .lost = {nullptr, WGPUCallbackMode_AllowSpontaneous, onLoss, this},
                   .uncaptured = {nullptr, onError}});
    wgpuDeviceSkuaSetMemoryBudget(gpu.device, kMemoryBudget);
    return gpu.device;
  }

  void checkLayer() const {
    if (const std::string said = layer.text(); !said.empty()) fail(said);
  }

  LayerMessages layer;
  const Replacement skips[8] = {{"vkCmdDraw", skipDraw},
                                {"vkCmdDrawIndexed", skipIndexedDraw},
                                {"vkCmdDrawIndirect", skipIndirectDraw},
                                {"vkCmdDrawIndexedIndirect", skipIndexedIndirectDraw},
                                {"vkCmdDrawIndirectCount", skipMultiDraw},
                                {"vkCmdDrawIndexedIndirectCount", skipMultiDraw},
                                {"vkCmdDispatch", skipDispatch},
                                {"vkCmdDispatchIndirect", skipIndirectDispatch}};
  Instance instance;
  Places<Device, 2> devices;
  std::atomic<bool> mayFail{false};
};

bool isDone(WGPUInstance instance, WGPUFuture future, uint64_t timeout) {
  WGPUFutureWaitInfo info{future};
  return wgpuInstanceWaitAny(instance, 1, &info, timeout) == WGPUWaitStatus_Success;
}

bool hasObjects(WGPUDevice device) {
  WGPUSkuaMemoryReport report = WGPU_SKUA_MEMORY_REPORT_INIT;
  wgpuDeviceSkuaGetMemoryReport(device, 0, &report);
  bool found = report.liveBytes + report.awaitingGPUBytes != 0;
  for (size_t i = 0; i < report.tallyCount; ++i) found |= report.tallies[i].count != 0;
  wgpuSkuaMemoryReportFreeMembers(report);
  return found;
}

void settleFutures(World& world) {
  for (const Started& started : world.futures) {
    // A call on a null handle has no future, and calls back at once.
    if (started.future.id != 0 && !isDone(world.instance, started.future, kPatienceNs)) {
      fail("a future does not settle");
    }
    if (started.calls != 1) fail("a callback has not run exactly once");
  }
}

void finishWork(WGPUInstance instance, WGPUDevice device) {
  if (!device) return;
  const Queue queue = wgpuDeviceGetQueue(device);
  wgpuQueueSubmit(queue, 0, nullptr);
  isDone(instance, wgpuQueueOnSubmittedWorkDone(queue, {.mode = WGPUCallbackMode_WaitAnyOnly}),
         kPatienceNs);
}

// Leaves a device as the next input expects it, or null if it is lost.
void cleanUp(WGPUInstance instance, Device& device) {
  if (!device) return;
  if (isDone(instance, wgpuDeviceGetLostFuture(device), 0)) return device.reset();
  if (!eventually([&] { return !hasObjects(device); })) fail("an object outlives its handles");
  const auto note = [](WGPUPopErrorScopeStatus status, WGPUErrorType, WGPUStringView, void* popped,
                       void*) {
    *static_cast<bool*>(popped) = status == WGPUPopErrorScopeStatus_Success;
  };
  for (bool popped = true; popped;) {
    wgpuDevicePopErrorScope(device, {nullptr, WGPUCallbackMode_AllowSpontaneous, note, &popped});
  }
}

void run(Harness& harness, Input& in) {
  static const std::vector<Call> calls = [] {
    std::vector<Call> all;
    for (const auto part :
         {objectCalls(), pipelineCalls(), commandCalls(), queueCalls(), sharingCalls()}) {
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }();
  World world;
  world.instance = harness.instance;
  for (size_t i = 0; i < world.devices.size(); ++i) {
    world.devices[i] = harness.devices[i] ? std::move(harness.devices[i]) : harness.createDevice(i);
    world.queues[i] = wgpuDeviceGetQueue(world.devices[i]);
  }
  if (in.byte() % 4 == 3) {
    std::swap(world.devices[0], world.devices[1]);
    std::swap(world.queues[0], world.queues[1]);
    world.isSwapped = true;
  }
  createResources(world);
  createPipelines(world);
  createEncoders(world);
  for (size_t i = 0; i < kMostCalls && !in.atEnd(); ++i) {
    const Call call = calls[in.below(calls.size())];
    in.beginCall();
    // A call may begin a pass, and so push one that it goes on using out of its place.
    const auto held = std::tuple(world.computePasses, world.renderPasses);
    call(world, in);
    harness.mayFail = harness.mayFail || world.fault;
    harness.checkLayer();
  }
  submitEverything(world);
  settleFutures(world);
  // A device that has met a fault may still be on its way to being lost, so it is not used again.
  for (size_t i = 0; i < world.devices.size() && !world.fault; ++i) {
    harness.devices[i ^ world.isSwapped] = world.devices[i];
  }
}

}  // namespace
}  // namespace skua::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace skua::fuzz;
  static Harness& harness = *new Harness;  // It lasts until the process ends.
  Input in({data, size});
  run(harness, in);
  harness.mayFail = false;
  for (Device& device : harness.devices) finishWork(harness.instance, device);
  freeWrappedImages();
  for (Device& device : harness.devices) cleanUp(harness.instance, device);
  harness.checkLayer();
  return 0;
}

// Lavapipe's compiler leaks a little with each shader, and the layer hides its pointers.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
  return "leak:libLLVM\nleak:libvulkan_lvp\nleak:libVkLayer";
}

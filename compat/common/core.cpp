#include "common/core.h"

#include "capi/entry.h"
#include "commands/command_buffer.h"
#include "commands/render_bundle.h"
#include "commands/render_pass.h"
#include "pipelines/compute_pipeline.h"
#include "pipelines/pipeline_layout.h"
#include "pipelines/shader_module.h"
#include "queue/queue.h"
#include "resources/buffer.h"
#include "resources/query_set.h"
#include "resources/sampler.h"
#include "resources/texture_view.h"
#include "surface/surface.h"

namespace skua::core {
namespace {

struct LayerPart final : DevicePart {
  static constexpr Kind kKind = Embedder;
  explicit LayerPart(Device&) {}

  uint64_t word = 0;
};

}  // namespace

// ---- Running a layer's code ----

bool attempt(Body body) noexcept {
  const DefaultFloatScope floats;
  return static_cast<bool>(catchingOutOfMemory([&]() -> Result<> {
    body();
    return {};
  }));
}

void query(WGPUAdapter adapter, const char* call, Body body) noexcept {
  capi::query(adapter, call, [&](Adapter&) { body(); });
}

void query(WGPUDevice device, const char* call, Body body) noexcept {
  capi::query(device, call, [&](Device&) { body(); });
}

// ---- Text and the log ----

std::string_view textOf(WGPUStringView text) { return fromApi(text); }
std::string stagesText(WGPUShaderStage stages) { return shaderStageText(stages); }

void log(WGPUSkuaLogLevel apiLevel, std::initializer_list<std::string_view> parts) noexcept {
  const auto level = static_cast<LogLevel>(apiLevel);
  if (!isLogged(level)) return;
  std::string line;
  const bool hadMemory = attempt([&] {
    for (const std::string_view part : parts) line += part;
  });
  writeLog(level,
           hadMemory ? std::string_view(line) : "out of host memory while writing to the log");
}

void setLogCallback(WGPUSkuaLogCallback callback, void* code, void* userdata) {
  setLogSink({callback, code, userdata, code});
}

// ---- Objects ----

WGPUInstance instanceOf(WGPUAdapter adapter) { return toApi(&fromApi(adapter)->instance()); }
WGPUAdapter adapterOf(WGPUDevice device) { return toApi(&fromApi(device)->adapter()); }
WGPUDevice deviceOf(WGPUQueue queue) { return toApi(&fromApi(queue)->device()); }
WGPUDevice deviceOf(WGPUBuffer buffer) { return toApi(&fromApi(buffer)->device()); }

template <typename Handle>
size_t sizeOfObject() {
  return sizeof *fromApi(Handle{});
}

template size_t sizeOfObject<WGPUAdapter>();
template size_t sizeOfObject<WGPUBindGroup>();
template size_t sizeOfObject<WGPUBindGroupLayout>();
template size_t sizeOfObject<WGPUBuffer>();
template size_t sizeOfObject<WGPUCommandBuffer>();
template size_t sizeOfObject<WGPUComputePipeline>();
template size_t sizeOfObject<WGPUDevice>();
template size_t sizeOfObject<WGPUPipelineLayout>();
template size_t sizeOfObject<WGPUQuerySet>();
template size_t sizeOfObject<WGPUQueue>();
template size_t sizeOfObject<WGPURenderBundle>();
template size_t sizeOfObject<WGPURenderPipeline>();
template size_t sizeOfObject<WGPUSampler>();
template size_t sizeOfObject<WGPUShaderModule>();
template size_t sizeOfObject<WGPUSurface>();
template size_t sizeOfObject<WGPUTexture>();
template size_t sizeOfObject<WGPUTextureView>();

KeptDevice::KeptDevice(WGPUDevice device) : device_(device) {
  if (device_) fromApi(device_)->addRef();
}

KeptDevice::~KeptDevice() {
  const DefaultFloatScope floats;  // The last reference destroys the driver's device.
  if (device_) fromApi(device_)->release();
}

bool KeptDevice::isReleased() const { return device_ && !fromApi(device_)->hasExternalRefs(); }

uint64_t& layerWordOf(WGPUDevice device) { return fromApi(device)->part<LayerPart>().word; }

// ---- Adapters ----

std::span<const WGPUInstanceFeatureName> instanceFeatures() {
  return Instance::supportedFeatures();
}

size_t enumerateAdapters(WGPUInstance instance, const char* call, WGPUAdapter* adapters) noexcept {
  size_t count = 0;
  (void)capi::logging(instance, call, [&](Instance& self) -> Result<> {
    TRY_ASSIGN(const Ref<vk::Instance> vulkan, self.vulkan());
    for (const vk::PhysicalDevice& physical : vulkan->physicalDevices) {
      if (adapters) {
        adapters[count] = handOver(makeRef<Adapter>(self, vulkan, physical));
      }
      ++count;
    }
    return {};
  });
  return count;
}

bool hasFeature(WGPUAdapter adapter, WGPUFeatureName feature) {
  return fromApi(adapter)->features().has(feature);
}

Driver driverOf(WGPUAdapter adapter) {
  const vk::PhysicalDevice& physical = fromApi(adapter)->physical();
  return {physical.driverName, physical.driverInfo};
}

std::span<const WGPUSkuaSubgroupMatrixConfig> subgroupMatrixConfigsOf(WGPUAdapter adapter) {
  return fromApi(adapter)->physical().subgroupMatrixConfigs;
}

void replace(WGPUStringView& text, const std::string& with) {
  delete[] std::exchange(text, capi::copyOutText(with)).data;
}

void replace(WGPUSupportedFeatures& list, std::span<const WGPUFeatureName> with) {
  delete[] std::exchange(list, {with.size(), capi::copyOut(with)}).features;
}

// ---- Submissions ----

void submitNumbered(WGPUQueue queue, size_t commandCount,
                    const WGPUCommandBuffer* commands) noexcept {
  capi::run(queue, "wgpuQueueSubmit",
            [&](Queue& self) { return self.submitWithSerial(commandCount, commands); });
}

uint64_t lastSubmission(WGPUQueue queue) { return fromApi(queue)->lastSubmittedSerial(); }

bool poll(WGPUDevice device, const char* call, const uint64_t* awaited) noexcept {
  if (isExitingAlone()) {
    return true;  // No more work will complete, and programs poll until the queue is idle.
  }
  auto isIdle = capi::logging(device, call, [&](Device& self) -> Result<bool> {
    const Ref<Device> keepAlive = &self;  // A callback may release it.
    Instance& instance = self.adapter().instance();
    Queue& queue = Queue::of(self);
    if (awaited) {
      const Serial serial = std::min(*awaited, queue.latestSerial());
      WGPUFutureWaitInfo done{queue.onSerialDone(serial, {.mode = WGPUCallbackMode_WaitAnyOnly})};
      TRY(instance.waitAny(1, &done, kForever));
    }
    self.timeline().poll();
    wgpuInstanceProcessEvents(toApi(&instance));
    return self.isLost() || self.timeline().completed() >= queue.lastSubmittedSerial();
  });
  return isIdle && *isIdle;
}

// ---- Failing a call ----

void refuseCommand(WGPURenderPassEncoder pass, const char* call, const char* reason) noexcept {
  capi::encode(pass, call, [&](auto&) -> Result<> { return Error(ErrorKind::Validation, reason); });
}

WGPUShaderModule refuseShaderModule(WGPUDevice device, const char* call,
                                    const WGPUShaderModuleDescriptor& desc,
                                    const std::string* reason) noexcept {
  return capi::produce(
      device, call,
      [&](Device&) -> Result<Ref<ShaderModule>> {
        return reason ? Error(ErrorKind::Validation, *reason) : Error::outOfHostMemory();
      },
      [&](std::string_view why, Device& self) {
        return makeInvalid<ShaderModule>(why, self, desc);
      });
}

WGPUFuture refuseDevice(WGPUAdapter adapter, const char* call,
                        const WGPURequestDeviceCallbackInfo& info) noexcept {
  return capi::startFuture(
      adapter, call, info, [](Adapter&) -> Result<WGPUFuture> { return Error::outOfHostMemory(); },
      [](auto callback, auto message) {
        callback(WGPURequestDeviceStatus_Error, nullptr, message);
      });
}

}  // namespace skua::core

#include "common/core.h"

#include "capi/entry.h"
#include "capture/capture.h"
#include "capture/session.h"
#include "commands/command_buffer.h"
#include "commands/command_encoder.h"
#include "commands/render_bundle.h"
#include "pipelines/compute_pipeline.h"
#include "pipelines/pipeline_layout.h"
#include "pipelines/render_pipeline.h"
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

void query(WGPUInstance instance, const char* call, Body body) noexcept {
  capi::query(instance, call, [&](Instance&) { body(); });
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
  setLogSink({callback, code, userdata, code, true});
}

// ---- Objects ----

WGPUInstance instanceOf(WGPUAdapter adapter) { return toApi(&fromApi(adapter)->instance()); }
WGPUAdapter adapterOf(WGPUDevice device) { return toApi(&fromApi(device)->adapter()); }
WGPUQueue queueOf(WGPUDevice device) { return toApi(&Queue::of(*fromApi(device))); }
WGPUDevice deviceOf(WGPUQueue queue) { return toApi(&fromApi(queue)->device()); }
WGPUDevice deviceOf(WGPUBuffer buffer) { return toApi(&fromApi(buffer)->device()); }

bool isLost(WGPUDevice device) { return fromApi(device)->isLost(); }
bool hasPendingFutures(WGPUInstance instance) { return fromApi(instance)->futures().hasPending(); }

WGPUSkuaShaderCheck omittedChecksOf(WGPUDevice device) {
  return fromApi(device)->settings().omittedChecks;
}

bool reduceMemory(WGPUDevice device, const char* call) noexcept {
  return *capi::logging(device, call, [&](Device& self) -> Result<bool> {
    const Ref<Device> keepAlive = &self;  // A callback may release it.
    self.timeline().poll();
    self.spares().sweepAll();
    return self.ledger().totals(self.timeline().recycled()).awaitingBytes != 0;
  });
}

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

template <typename Handle>
Kept<Handle>::Kept(Handle handle) : handle_(handle) {
  if (handle_) fromApi(handle_)->addRef();
}

template <typename Handle>
Kept<Handle>::~Kept() {
  const DefaultFloatScope floats;  // The last reference destroys the driver's object.
  if (handle_) fromApi(handle_)->release();
}

template <typename Handle>
bool Kept<Handle>::isReleased() const {
  return handle_ && !fromApi(handle_)->hasExternalRefs();
}

template class Kept<WGPUDevice>;
template class Kept<WGPUInstance>;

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
        adapters[count] = giveToProgram(makeRef<Adapter>(self, vulkan, physical));
        capture::note<capture::id::kInstanceEnumerateAdapters>(instance, adapters[count]);
      }
      ++count;
    }
    return {};
  });
  return count;
}

bool everyAdapterHas(WGPUInstance instance, const char* call, WGPUFeatureName feature) noexcept {
  return *capi::logging(instance, call, [&](Instance& self) -> Result<bool> {
    Result<Ref<vk::Instance>> vulkan = self.vulkan();
    if (!vulkan) return false;  // Asking for an adapter will say why.
    const auto& all = (*vulkan)->physicalDevices;
    return !all.empty() && std::all_of(all.begin(), all.end(), [&](const vk::PhysicalDevice& each) {
      return each.features.has(feature);
    });
  });
}

size_t findAdapters(WGPUInstance instance, const char* call,
                    const WGPURequestAdapterOptions& options,
                    std::span<WGPUAdapter> adapters) noexcept {
  return *capi::logging(instance, call, [&](Instance& self) -> Result<size_t> {
    auto found = self.findAdapters(options, &Surface::validateDevice);
    if (!found) {
      // Programs try one back end after another, so for the others this is no news.
      const bool isForVulkan =
          orDefault(options.backendType, WGPUBackendType_Vulkan) == WGPUBackendType_Vulkan;
      skua::log(isForVulkan ? LogLevel::Warning : LogLevel::Info, "{}: {}", call,
                found.error().message());
    }
    for (size_t i = 0; i < std::min(adapters.size(), found->size()); ++i) {
      adapters[i] = giveToProgram(std::move((*found)[i]));
      capture::note<capture::id::kInstanceEnumerateAdapters>(instance, adapters[i]);
    }
    return found->size();
  });
}

WGPUPowerPreference preferenceOf(WGPUAdapter adapter) { return fromApi(adapter)->preference(); }

static WGPUFuture startConsuming(WGPUAdapter adapter, const WGPUDeviceDescriptor* desc,
                                 WGPURequestDeviceCallbackInfo info) {
  // The queue is made once the request has proved valid, and before any callback can ask again.
  const Adapter::QueueFactory makeQueue = [](Device& device, const WGPUQueueDescriptor& queue) {
    device.adapter().consume();
    return Queue::create(device, queue);
  };
  return capi::startFuture(
      adapter, "wgpuAdapterRequestDevice", info,
      [&](Adapter& self) { return self.requestDevice(*desc, info, makeQueue); },
      [](auto callback, auto message) {
        callback(WGPURequestDeviceStatus_Error, nullptr, message);
      });
}

WGPUFuture requestDeviceAndConsume(WGPUAdapter adapter, const WGPUDeviceDescriptor* desc,
                                   WGPURequestDeviceCallbackInfo info) {
  return capture::recorded<capture::id::kAdapterRequestDevice>(
      [](auto... all) { return startConsuming(all...); }, adapter, desc, info);
}

void noteImplicitFeature(WGPUFeatureName feature) noexcept {
  capture::withSession([&](capture::Session& session) {
    session.writeEvent(capture::id::kImplicitFeature, 0, feature);
  });
}

bool hasFeature(WGPUAdapter adapter, WGPUFeatureName feature) {
  return fromApi(adapter)->features().has(feature);
}

Driver driverOf(WGPUAdapter adapter) {
  const vk::PhysicalDevice& physical = fromApi(adapter)->physical();
  return {physical.driverName, physical.driverInfo, physical.properties.driverVersion};
}

std::vector<Heap> heapsOf(WGPUAdapter adapter) {
  const VkPhysicalDeviceMemoryProperties& memory = fromApi(adapter)->physical().memory;
  std::vector<Heap> heaps;
  for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
    heaps.push_back({heap.size, (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0});
  }
  for (const VkMemoryType& type : std::span(memory.memoryTypes, memory.memoryTypeCount)) {
    if (type.propertyFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) {
      Heap& heap = heaps[type.heapIndex];
      const bool isCached = type.propertyFlags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
      heap.isHostVisible = true;
      heap.isHostCoherent |= (type.propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) != 0;
      (isCached ? heap.isHostCached : heap.isHostUncached) = true;
    }
  }
  return heaps;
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

void append(WGPUSupportedWGSLLanguageFeatures& list, WGPUWGSLLanguageFeatureName feature) {
  std::vector longer(list.features, list.features + list.featureCount);
  longer.push_back(feature);
  const std::span<const WGPUWGSLLanguageFeatureName> with = longer;
  delete[] std::exchange(list, {with.size(), capi::copyOut(with)}).features;
}

// ---- Commands ----

void writeBuffer(WGPUCommandEncoder encoder, const char* call, WGPUBuffer buffer, uint64_t offset,
                 const void* data, size_t size) noexcept {
  capture::note<capture::id::kCommandEncoderWriteBuffer>(encoder, buffer, offset, data, size);
  const DefaultFloatScope floats;  // Unlike other commands, this one may call the driver.
  capi::encode(
      encoder, call,
      [&](CommandEncoder& self) { return self.writeBuffer(fromApi(buffer), offset, data, size); },
      "buffer, bufferOffset, size", buffer, offset, size);
}

// ---- Submissions ----

void submitNumbered(WGPUQueue queue, size_t commandCount,
                    const WGPUCommandBuffer* commands) noexcept {
  const auto submit = [](WGPUQueue handle, size_t count, const WGPUCommandBuffer* all) {
    capi::run(handle, "wgpuQueueSubmit",
              [&](Queue& self) { return self.submitWithSerial(count, all); });
  };
  capture::recorded<capture::id::kQueueSubmit>(submit, queue, commandCount, commands);
  writeHeldLines();
}

uint64_t lastSubmission(WGPUQueue queue) { return fromApi(queue)->lastSubmittedSerial(); }

WGPUStatus awaitQueue(WGPUDevice device, const char* call) noexcept {
  return capi::run(device, call, [](Device& self) -> Result<> {
    Queue& queue = Queue::of(self);
    Timeline& timeline = self.timeline();
    const Serial last = queue.lastSubmittedSerial();
    TRY(queue.awaitFences(last));
    while (timeline.completed() < last && !timeline.isAbandoned()) {
      queue.tryFlush(last);
      timeline.waitFor(last, 50 * kMillisecond);
    }
    return {};
  });
}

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
      if (serial >= queue.lastSubmittedSerial()) capture::note<capture::id::kDevicePoll>(device);
      WGPUFutureWaitInfo done{queue.onSerialDone(serial, {.mode = WGPUCallbackMode_WaitAnyOnly})};
      TRY(instance.waitAny(1, &done, kForever));
    }
    self.timeline().poll();
    writeHeldLines();
    wgpuInstanceProcessEvents(toApi(&instance));
    writeHeldLines();  // Those of work that has completed meanwhile.
    return self.isLost() || self.timeline().completed() >= queue.lastSubmittedSerial();
  });
  return isIdle && *isIdle;
}

}  // namespace skua::core

// The instance: its features, its futures, and the choice of an adapter.
//
// The application's references are counted apart from those of adapters and devices. Releasing its
// last one cancels every future, while the object lives on for as long as they need it.

#pragma once

#include <skua/skua.h>

#include <span>

#include "device/externally_counted.h"
#include "device/handles.h"
#include "sync/future_table.h"
#include "vulkan/instance.h"

namespace skua {

class Adapter;

// The names that an instance's or a device's descriptor gives, if it has that struct.
Result<std::vector<std::string>> vulkanExtensionsOf(const WGPUSkuaVulkanExtensions* given);

class Instance final : public ExternallyCounted {
 public:
  static constexpr size_t kMaxTimedWaitCount = size_t{1} << 20;

  static std::span<const WGPUInstanceFeatureName> supportedFeatures();
  static std::span<const WGPUWGSLLanguageFeatureName> wgslLanguageFeatures();

  static Result<Instance*> create(const WGPUInstanceDescriptor& desc);

  bool has(WGPUInstanceFeatureName feature) const;
  bool allows(WGPUSkuaLenience lenience) const { return (leniences_ & lenience) != 0; }

  // For a binding, before it makes a device: buffers of at least this size can lend their mapped
  // memory (resources/mapping.h).
  void lendMappingsFrom(uint64_t size) { smallestLender_ = size; }
  bool lendsMappingsOf(uint64_t size) const { return size >= smallestLender_; }

  FutureTable& futures() { return futures_; }

  // The program can have futures delivered while it holds the instance or one of its devices. When
  // it lets go of the last of those, what is ready is delivered, so that it keeps nothing alive.
  void addDeliverer() noexcept { ++delivererCount_; }
  void dropDeliverer() noexcept;

  // Loads Vulkan on the first call.
  Result<Ref<vk::Instance>> vulkan();

  // Fails unless a GPU can present to a surface, which lies in a layer above this one.
  using SurfaceTest = Result<> (*)(const Surface&, const vk::Instance&, const vk::PhysicalDevice&);
  // The adapters that suit the options, the best first. It fails if there is none. Their names
  // must contain `name`, or if that is empty, the value of SKUA_ADAPTER.
  Result<std::vector<Ref<Adapter>>> findAdapters(const WGPURequestAdapterOptions& options,
                                                 SurfaceTest testSurface,
                                                 std::string_view name = {});
  WGPUFuture requestAdapter(const WGPURequestAdapterOptions& options,
                            const WGPURequestAdapterCallbackInfo& info, SurfaceTest testSurface,
                            std::string_view name = {});
  Result<WGPUWaitStatus> waitAny(size_t futureCount, WGPUFutureWaitInfo* futures,
                                 Nanoseconds timeout);
  WGPUFuture createUserFuture(const WGPUSkuaUserFutureCallbackInfo& info);

 private:
  Instance() = default;
  ~Instance() override { futures_.close(); }
  void lastExternalRefReleased() noexcept override;
  void awaitOtherThreads() noexcept;

  WGPUSkuaLenience leniences_ = 0;
  uint64_t smallestLender_ = UINT64_MAX;
  SmallVector<WGPUInstanceFeatureName, 4> features_;
  size_t timedWaitAnyMaxCount_ = 0;
  FutureTable futures_;
  std::atomic<uint32_t> delivererCount_{1};

  std::vector<std::string> vulkanExtensions_;
  Mutex vulkanMutex_{LockRank::DeviceParts};
  Ref<vk::Instance> vulkan_;
};

}  // namespace skua

// The device: a context for its objects, not their factory. It holds the Vulkan device, the limits,
// the error sink, the snatch lock, the timeline and the allocator, and knows how to be lost.
//
// Its objects keep it alive. The application's own references are counted apart:
// releasing the last one destroys the device, waits for the GPU and ends the device's threads.

#pragma once

#include <array>
#include <memory>

#include "device/adapter.h"
#include "device/error_sink.h"
#include "device/ledger.h"
#include "device/queue_base.h"
#include "sync/completion_thread.h"
#include "sync/fence_watcher.h"
#include "sync/timeline.h"
#include "sync/worker_pool.h"
#include "vulkan/formats.h"
#include "vulkan/image_views.h"
#include "vulkan/limits.h"

namespace skua {

class LostFuture;

// State that a higher layer keeps for each device. It holds no Object, since those hold the device.
// A part has a constructor from Device&, and a `static constexpr Kind kKind` that no other has.
class DevicePart {
 public:
  // A part may use those before it, so they are deleted last to first.
  enum Kind : uint8_t {
    Samplers,
    SetShapes,
    SetLayouts,
    PipelineShapes,
    PipelineCache,
    Zeros,
    Arguments,
    Scattering,
    Patching,
    Clearing,
    Presenting,
    CommandPools,
    TimestampPools,
    Recordings,
    Embedder,  // For a library that is built around this one.
    kKindCount
  };

  virtual ~DevicePart() = default;
};

class Device final : public ExternallyCounted, private Timeline::Host, private Spares::Sweeper {
 public:
  struct CacheSettings {
    std::string directory;
    uint64_t maxBytes;
    std::string isolationKey;
    WGPUSkuaCacheLoadCallbackInfo load;
    WGPUSkuaCacheStoreCallbackInfo store;
  };

  struct Settings {
    vk::FeatureSet features;
    WGPULimits limits;
    CacheSettings cache;
    WGPUSkuaShaderCheck omittedChecks;
    std::vector<std::string> vulkanExtensions;
    WGPUSkuaShaderReportOptions reports;
  };

  // Returns the application's reference.
  static Result<Device*> create(Adapter& adapter, const WGPUDeviceDescriptor& desc,
                                const Settings& settings, Ref<LostFuture> lost,
                                Adapter::QueueFactory makeQueue);

  Adapter& adapter() const { return *adapter_; }
  const Settings& settings() const { return settings_; }
  vk::FeatureSet features() const { return settings_.features; }
  bool has(WGPUFeatureName feature) const { return settings_.features.has(feature); }
  bool allows(WGPUSkuaLenience lenience) const { return adapter_->instance().allows(lenience); }
  const WGPULimits& limits() const { return settings_.limits; }
  const vk::FormatTable& formats() const { return formats_; }
  const vk::Device& vulkan() const { return *vulkan_; }

  FutureTable& futures() const { return adapter_->instance().futures(); }
  vk::MemoryAllocator& allocator() { return allocator_; }
  vk::ImageViews& imageViews() { return imageViews_; }
  Spares& spares() { return spares_; }
  BlockDepot& blockDepot() { return blockDepot_; }
  SnatchLock& snatchLock() { return snatchLock_; }
  Timeline& timeline() { return timeline_; }
  FenceWatcher& fenceWatcher() { return fenceWatcher_; }
  Ledger& ledger() { return ledger_; }
  ErrorSink& errors() { return errors_; }
  WorkerPool& workers() { return workers_; }
  QueueBase& queue() const { return *queue_; }
  std::string label() const { return label_.get(); }
  void setLabel(std::string_view label) { label_.set(label); }

  // The format, if it exists and the device has the feature that it needs.
  Result<const vk::Format*> findFormat(WGPUTextureFormat format) const;

  // Gives back a vk::BufferRange or vk::Image that the GPU has finished with.
  template <typename Memory>
  void free(const Memory& memory) noexcept {
    if (allocator_.free(memory)) {
      completionThread_.requestTrim();
    }
  }

  void setMemoryBudget(uint64_t bytes);

  // Made on first use.
  template <typename Part>
  Part& part() {
    DevicePart* part = parts_[Part::kKind].load(std::memory_order_acquire);
    return static_cast<Part&>(part ? *part : addPart(Part::kKind, std::make_unique<Part>(*this)));
  }

  // Raises a device error that arose in `call`, or loses the device if that is what it says.
  // It may run a callback, so no lock or guard may be held.
  void report(Error error, const char* call) noexcept;

  // Loses the device, after a failure that leaves the queue unusable. As for report().
  void fail(const Error& error) noexcept override;

  void destroy() noexcept { destroy(WGPUDeviceLostReason_Destroyed, "the device was destroyed"); }
  // The same, with what the lost callback is to be told.
  void destroy(WGPUDeviceLostReason reason, std::string_view message) noexcept;
  bool isLost() const { return lost_.load(); }
  bool isDestroyed() const { return destroyed_.load(); }
  WGPUFuture lostFuture() const;

 private:
  Device(Adapter& adapter, const WGPUDeviceDescriptor& desc, const Settings& settings,
         std::unique_ptr<vk::Device> vulkan, Ref<LostFuture> lost);
  ~Device() override;

  DevicePart& addPart(DevicePart::Kind kind, std::unique_ptr<DevicePart> part);
  bool becomeLost(WGPUDeviceLostReason reason, std::string_view message) noexcept;
  void announceLoss() noexcept;
  void lastExternalRefReleased() noexcept override;
  void tryFlush(Serial serial) noexcept override { queue_->tryFlush(serial); }
  void drainQueue() noexcept override { queue_->drain(); }
  Serial deliverReports(Serial reached) noexcept override {
    return queue_->deliverReports(reached);
  }
  void scheduleSweep() noexcept override { completionThread_.scheduleSweep(); }

  const Ref<Adapter> adapter_;
  const Settings settings_;
  const vk::FormatTable formats_;
  const std::unique_ptr<vk::Device> vulkan_;
  const Ref<LostFuture> lostFuture_;
  std::atomic<bool> lost_{false};
  std::atomic<bool> destroyed_{false};
  std::atomic<bool> released_{false};
  std::array<std::atomic<DevicePart*>, DevicePart::kKindCount> parts_{};
  std::unique_ptr<QueueBase> queue_;
  Label label_;

  SnatchLock snatchLock_;
  Spares spares_{*this};
  BlockDepot blockDepot_{spares_};
  vk::MemoryAllocator allocator_;
  vk::ImageViews imageViews_{*vulkan_, spares_};
  Ledger ledger_;
  ErrorSink errors_;
  Timeline timeline_;
  CompletionThread completionThread_;
  FenceWatcher fenceWatcher_{*this, futures()};
  WorkerPool workers_{*this};
};

}  // namespace skua

// An adapter: one GPU of an instance, from which devices are requested.

#pragma once

#include <memory>

#include "device/instance.h"

namespace skua {

class QueueBase;

// The checks that `options` leave out of shaders: none if it is null. Fails on an unknown bit.
Result<WGPUSkuaShaderCheck> omittedChecksOf(const WGPUSkuaShaderCheckOptions* options);

class Adapter final : public RefCounted {
 public:
  // Makes a device's queue, which lies in a layer above this one.
  using QueueFactory = std::unique_ptr<QueueBase> (*)(Device&, const WGPUQueueDescriptor&);

  Adapter(Instance& instance, Ref<vk::Instance> vulkan, const vk::PhysicalDevice& physical,
          WGPUPowerPreference preference = WGPUPowerPreference_Undefined)
      : instance_(&instance),
        vulkan_(std::move(vulkan)),
        physical_(physical),
        preference_(preference) {}

  Instance& instance() const { return *instance_; }
  const Ref<vk::Instance>& vulkan() const { return vulkan_; }
  const vk::PhysicalDevice& physical() const { return physical_; }
  vk::FeatureSet features() const { return physical_.features; }
  const WGPULimits& limits() const { return physical_.limits; }
  // What the request for it asked for.
  WGPUPowerPreference preference() const { return preference_; }

  // It makes no further device, even if the instance allows several.
  void consume() { consumed_ = true; }

  WGPUFuture requestDevice(const WGPUDeviceDescriptor& desc,
                           const WGPURequestDeviceCallbackInfo& info, QueueFactory makeQueue);

 private:
  const Ref<Instance> instance_;
  const Ref<vk::Instance> vulkan_;
  const vk::PhysicalDevice& physical_;
  const WGPUPowerPreference preference_;
  std::atomic<bool> consumed_{false};
};

}  // namespace skua

// The part of dawn::native that applications use: an instance that lists its adapters, the table of
// functions, and descriptions of features and toggles. All of it is inline, on C functions, so any
// compiler can use any build of the library.
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef SKUA_DAWN_NATIVE_DAWNNATIVE_H_
#define SKUA_DAWN_NATIVE_DAWNNATIVE_H_

#include <dawn/dawn_proc_table.h>
#include <dawn/webgpu_cpp.h>

#include <string>
#include <string_view>
#include <vector>

namespace dawn::platform {
class Platform;
}

namespace dawn::native {

// A pointer to one of these is a WGPUInstance or a WGPUAdapter under another name.
class InstanceBase;
class AdapterBase;

// ---- Features and toggles ----

struct FeatureInfo {
  enum class FeatureState { Stable, Experimental };

  const char* name;
  const char* description;
  const char* url;
  FeatureState featureState = FeatureState::Stable;  // No feature needs a toggle.
};

// Null for a value that is no feature.
inline const FeatureInfo* GetFeatureInfo(wgpu::FeatureName feature) {
  return static_cast<const FeatureInfo*>(wgpu::SkuaDawnGetFeatureInfo(feature));
}

enum class ToggleStage { Instance, Adapter, Device };

struct ToggleInfo {
  const char* name;
  const char* description;
  const char* url;
  ToggleStage stage;
};

namespace detail {

inline constexpr ToggleInfo kDisableRobustness = {
    "disable_robustness", "Shaders neither clamp their indices nor bound their loops.", "",
    ToggleStage::Device};
inline constexpr ToggleInfo kDisableWorkgroupInit = {"disable_workgroup_init",
                                                     "Shaders do not zero their workgroup memory.",
                                                     "", ToggleStage::Device};

}  // namespace detail

// The toggles that have an effect. All others are accepted too.
inline std::vector<const ToggleInfo*> AllToggleInfos() {
  return {&detail::kDisableRobustness, &detail::kDisableWorkgroupInit};
}

// ---- Instances and adapters ----

enum BackendValidationLevel { Full, Partial, Disabled };

// Chain this to a wgpu::InstanceDescriptor. Only the logging callback has an effect.
struct DawnInstanceDescriptor : wgpu::ChainedStruct {
  DawnInstanceDescriptor() : wgpu::ChainedStruct{nullptr, wgpu::SType::DawnInstanceDescriptor} {}

  template <typename F, typename... Userdata>
  void SetLoggingCallback(F callback, Userdata... userdata) {
    loggingCallbackInfo =
        wgpu::detail::LoggingInfo(wgpu::detail::Bind(std::move(callback), std::move(userdata)...));
  }

  wgpu::detail::Span<std::string_view> additionalRuntimeSearchPaths = {};
  platform::Platform* platform = nullptr;
  BackendValidationLevel backendValidationLevel = Disabled;
  bool beginCaptureOnStartup = false;
  WGPULoggingCallbackInfo loggingCallbackInfo = {};
};

class Adapter {
 public:
  Adapter() = default;
  Adapter(AdapterBase* adapter) : adapter_(reinterpret_cast<WGPUAdapter>(adapter)) {}

  explicit operator bool() const { return adapter_ != nullptr; }
  // It adds no reference.
  WGPUAdapter Get() const { return adapter_.Get(); }

  // Returns a new reference, or null after logging why.
  WGPUDevice CreateDevice(const WGPUDeviceDescriptor* descriptor = nullptr) {
    return wgpuAdapterCreateDevice(Get(), descriptor);
  }
  WGPUDevice CreateDevice(const wgpu::DeviceDescriptor* descriptor) {
    return adapter_.CreateDevice(descriptor).MoveToCHandle();
  }

  // Limits are always the driver's own.
  void SetUseTieredLimits(bool) {}
  bool SupportsExternalImages() const { return false; }

 private:
  wgpu::Adapter adapter_;
};

class Instance {
 public:
  explicit Instance(const WGPUInstanceDescriptor* descriptor = nullptr)
      : instance_(wgpu::Instance::Acquire(wgpuCreateInstance(descriptor))) {}
  explicit Instance(const wgpu::InstanceDescriptor* descriptor)
      : instance_(wgpu::CreateInstance(descriptor)) {}
  explicit Instance(InstanceBase* instance) : instance_(reinterpret_cast<WGPUInstance>(instance)) {}
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  // It adds no reference.
  WGPUInstance Get() const { return instance_.Get(); }

  // The adapters that suit the options, in the order that RequestAdapter would choose them.
  std::vector<Adapter> EnumerateAdapters(
      const wgpu::RequestAdapterOptions* options = nullptr) const {
    std::vector<wgpu::Adapter> found(instance_.SkuaDawnEnumerateAdapters(options, 0, nullptr));
    if (!found.empty()) instance_.SkuaDawnEnumerateAdapters(options, found.size(), found.data());
    std::vector<Adapter> adapters;
    for (const wgpu::Adapter& adapter : found) {
      if (adapter) adapters.emplace_back(reinterpret_cast<AdapterBase*>(adapter.Get()));
    }
    return adapters;
  }
  std::vector<Adapter> EnumerateAdapters(const WGPURequestAdapterOptions* options) const {
    return EnumerateAdapters(reinterpret_cast<const wgpu::RequestAdapterOptions*>(options));
  }

  // Null for a toggle that has no effect.
  const ToggleInfo* GetToggleInfo(const char* name) const {
    for (const ToggleInfo* info : AllToggleInfos()) {
      if (name && std::string_view(name) == info->name) return info;
    }
    return nullptr;
  }

  // It has no effect. VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation turns on Vulkan's validation.
  void SetBackendValidationLevel(BackendValidationLevel) {}

 private:
  wgpu::Instance instance_;
};

// ---- Functions ----

inline const DawnProcTable& GetProcs() {
  return *static_cast<const DawnProcTable*>(wgpuSkuaDawnGetProcs());
}

// Delivers the callbacks that are ready, and returns whether the queue still has work.
inline bool DeviceTick(WGPUDevice device) { return wgpuDeviceSkuaDawnPoll(device) != 0; }

// Delivers the callbacks that are ready, and returns whether others are still to come.
inline bool InstanceProcessEvents(WGPUInstance instance) {
  return wgpuInstanceSkuaDawnPoll(instance) != 0;
}

inline bool IsDeviceLost(WGPUDevice device) { return wgpuDeviceSkuaDawnIsLost(device) != 0; }

// Those of AllToggleInfos() that are on. All of them are a device's, so an adapter has none.
inline std::vector<const char*> GetTogglesUsed(const wgpu::Adapter&) { return {}; }
inline std::vector<const char*> GetTogglesUsed(WGPUDevice device) {
  std::vector<const char*> names;
  for (const ToggleInfo* info : AllToggleInfos()) {
    if (wgpuDeviceSkuaDawnHasToggle(device, {info->name, WGPU_STRLEN})) names.push_back(info->name);
  }
  return names;
}

// Frees the device's spare memory, and returns whether more will be free once the GPU has finished.
inline bool ReduceMemoryUsage(WGPUDevice device) {
  return wgpuDeviceSkuaDawnReduceMemory(device) != 0;
}

// Nothing waits for an idle moment: a pipeline goes into the cache when it is made.
inline void PerformIdleTasks(const wgpu::Device&) {}

}  // namespace dawn::native

#endif  // SKUA_DAWN_NATIVE_DAWNNATIVE_H_

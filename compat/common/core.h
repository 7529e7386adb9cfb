// All that a drop-in layer needs of Skua beyond skua.h. The "core" is Skua's own library, and a
// "layer" is the code that makes it speak another implementation's dialect. Only this header and
// its three source files include anything from src/, which scripts/check_layers.py checks.
//
// `call` is the name of the exported function, for messages and the trace. A handle must not be
// null unless its function says so.

#pragma once

#include <skua/skua.h>

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/chain_table.h"  // The sizes of the structs that can be chained.
#include "base/file_descriptor.h"
#include "base/foreign_names.h"

namespace skua::core {

// ---- Running a layer's code ----

// A reference to a lambda, which unlike std::function never allocates.
class Body {
 public:
  template <typename Lambda>
  Body(const Lambda& lambda)
      : lambda_(&lambda), call_([](const void* it) { (*static_cast<const Lambda*>(it))(); }) {}
  void operator()() const { call_(lambda_); }

 private:
  const void* lambda_;
  void (*call_)(const void* lambda);
};

// Runs `body` in the default floating-point environment. False if it ran out of memory.
[[nodiscard]] bool attempt(Body body) noexcept;

// Runs `body`, which must not throw, as the whole of an exported function. If the handle is null,
// that is logged instead.
void query(WGPUInstance instance, const char* call, Body body) noexcept;
void query(WGPUAdapter adapter, const char* call, Body body) noexcept;
void query(WGPUDevice device, const char* call, Body body) noexcept;

// ---- Text and the log ----

std::string_view textOf(WGPUStringView text);
std::string stagesText(WGPUShaderStage stages);

// Logs the parts as one line.
void log(WGPUSkuaLogLevel level, std::initializer_list<std::string_view> parts) noexcept;

// As wgpuSkuaSetLogCallback, for a callback that passes lines on to the application's function
// `code`. The callback is dropped once the plug-in that has `code` is unloaded.
// The lines of the library's own threads wait for a poll or a submit: the application may be an
// interpreter that is shutting down, and ends any other thread that enters it.
void setLogCallback(WGPUSkuaLogCallback callback, void* code, void* userdata);

// ---- Objects ----

// These add no reference.
WGPUInstance instanceOf(WGPUAdapter adapter);
WGPUAdapter adapterOf(WGPUDevice device);
WGPUQueue queueOf(WGPUDevice device);
WGPUDevice deviceOf(WGPUQueue queue);
WGPUDevice deviceOf(WGPUBuffer buffer);

bool isLost(WGPUDevice device);
WGPUSkuaShaderCheck omittedChecksOf(WGPUDevice device);
// Whether wgpuInstanceProcessEvents has anything left to deliver, now or later.
bool hasPendingFutures(WGPUInstance instance);

// Frees the device's spare memory, and returns whether destroyed or released resources still wait
// for the GPU. A null device is logged.
bool reduceMemory(WGPUDevice device, const char* call) noexcept;

// The size of the core's object behind a type of handle.
template <typename Handle>
size_t sizeOfObject();

// Keeps an instance, or a device and its queue, in memory, though the application releases them.
// The handle may be null.
template <typename Handle>
class Kept {
 public:
  explicit Kept(Handle handle);
  Kept(const Kept&) = delete;
  Kept& operator=(const Kept&) = delete;
  ~Kept();

  Handle get() const { return handle_; }
  // Whether there is an object, and the application has no handle to it left.
  bool isReleased() const;

 private:
  Handle handle_;
};

// A word of each device that is the layer's to use. It starts as zero. The first call for a device
// may throw std::bad_alloc.
uint64_t& layerWordOf(WGPUDevice device);

// ---- Adapters ----

std::span<const WGPUInstanceFeatureName> instanceFeatures();

// Returns the number of adapters, and stores a new handle to each if there is an array. A null
// instance is logged.
size_t enumerateAdapters(WGPUInstance instance, const char* call, WGPUAdapter* adapters) noexcept;

// Returns how many adapters suit the options, and stores new handles to as many as fit, the best
// first. Why there are none is logged.
size_t findAdapters(WGPUInstance instance, const char* call,
                    const WGPURequestAdapterOptions& options,
                    std::span<WGPUAdapter> adapters) noexcept;

// What the request for the adapter asked for.
WGPUPowerPreference preferenceOf(WGPUAdapter adapter);

// As wgpuAdapterRequestDevice, but a valid request consumes the adapter, which then makes no
// further device.
WGPUFuture requestDeviceAndConsume(WGPUAdapter adapter, const WGPUDeviceDescriptor* desc,
                                   WGPURequestDeviceCallbackInfo info);

// Tells a capture that the request which follows has this feature, though the application has not
// asked for it.
void noteImplicitFeature(WGPUFeatureName feature) noexcept;

bool hasFeature(WGPUAdapter adapter, WGPUFeatureName feature);
// False if the instance has no adapter.
bool everyAdapterHas(WGPUInstance instance, const char* call, WGPUFeatureName feature) noexcept;

struct Driver {
  const std::string& name;
  const std::string& version;
  uint32_t versionNumber;  // In the vendor's own encoding.
};
Driver driverOf(WGPUAdapter adapter);

// A heap of the GPU's memory has a property if one of its memory types has.
struct Heap {
  uint64_t bytes;
  bool isDeviceLocal, isHostVisible, isHostCoherent, isHostCached, isHostUncached;
};
std::vector<Heap> heapsOf(WGPUAdapter adapter);

std::span<const WGPUSkuaSubgroupMatrixConfig> subgroupMatrixConfigsOf(WGPUAdapter adapter);

// These replace a member that the core has filled in, and that a FreeMembers function will free.
// They may throw std::bad_alloc, and then change nothing.
void replace(WGPUStringView& text, const std::string& with);
void replace(WGPUSupportedFeatures& list, std::span<const WGPUFeatureName> with);
void append(WGPUSupportedWGSLLanguageFeatures& list, WGPUWGSLLanguageFeatureName feature);

// ---- Commands ----

// Writes a copy of `data` at this point of the commands. A null encoder is logged.
void writeBuffer(WGPUCommandEncoder encoder, const char* call, WGPUBuffer buffer, uint64_t offset,
                 const void* data, size_t size) noexcept;

// ---- Sharing ----

// 0 if the adapter cannot use host memory.
uint32_t hostMemoryAlignmentOf(WGPUAdapter adapter);

bool isValid(WGPUBuffer buffer);
bool isValid(WGPUTexture texture);
bool isValid(WGPUSkuaSharedFence fence);

// Sets `copy` to a file descriptor of the layer's own. If it returns false, it has raised an error.
bool duplicate(WGPUDevice device, const char* call, int descriptor, FileDescriptor& copy) noexcept;

// What a VkImageCreateInfo says, in WebGPU's terms and in Vulkan's.
struct SharedImage {
  WGPUExtent3D size;
  WGPUTextureFormat format;
  WGPUTextureUsage usage;  // All that both the image and its format allow.
  uint32_t imageUsage, imageFlags;
  bool hasFormatList;
};

// For a 2D image in an opaque file descriptor. If it returns false, it has raised an error.
bool describeImage(WGPUDevice device, const char* call, const void* vkImageCreateInfo,
                   SharedImage& image) noexcept;

// A number that the layer may give to a texture in shared memory, before the application has it.
// Any other texture, and one that has been destroyed, has 0.
void setLayerTag(WGPUTexture texture, uint64_t tag) noexcept;
uint64_t layerTagOf(WGPUTexture texture) noexcept;

// ---- Submissions, which are numbered in increasing order ----

// As wgpuQueueSubmit, but a submit of nothing gets a number too. A null queue is logged.
void submitNumbered(WGPUQueue queue, size_t commandCount,
                    const WGPUCommandBuffer* commands) noexcept;
uint64_t lastSubmission(WGPUQueue queue);

// Waits for all that has been submitted, also to a device that has since been destroyed. It
// delivers no callback.
WGPUStatus awaitQueue(WGPUDevice device, const char* call) noexcept;

// Waits for the submission `*awaited`, if one is given, or for all work if that number is too
// large. Then it delivers the callbacks that are ready, and returns whether the queue is idle. A
// null device is logged.
bool poll(WGPUDevice device, const char* call, const uint64_t* awaited) noexcept;

// ---- Failing a call as the core would. A null handle is logged. ----

// The parts of a message.
using Reason = std::initializer_list<std::string_view>;

// Invalidates a command encoder or a pass.
template <typename Encoder>
void refuseCommand(Encoder encoder, const char* call, Reason reason) noexcept;

// Raises a device error of any type but NoError and Unknown, which raise a validation error.
void raise(WGPUDevice device, const char* call, WGPUErrorType type, Reason reason) noexcept;

// These raise the error, if any, that creating the resource would. The first says if it is valid.
bool validateBuffer(WGPUDevice device, const char* call, const WGPUBufferDescriptor* desc) noexcept;
void validateTexture(WGPUDevice device, const char* call,
                     const WGPUTextureDescriptor* desc) noexcept;

// Whether the value is a format that Skua knows. If it is not, that is logged.
bool validateFormat(WGPUAdapter adapter, const char* call, WGPUTextureFormat format) noexcept;

// Destroys the device, and tells its lost callback this.
void lose(WGPUDevice device, const char* call, WGPUDeviceLostReason reason,
          WGPUStringView message) noexcept;

// Returns an invalid buffer, texture or pipeline, and raises no error. Null if there is no memory.
template <typename Handle, typename Descriptor>
Handle makeInvalid(WGPUDevice device, const char* call, const Descriptor& desc) noexcept;
WGPUTextureView makeInvalidView(WGPUTexture texture, const char* call,
                                WGPUStringView label) noexcept;

// Raises a validation error, or with a null `reason` an out-of-memory error, and returns an invalid
// module that has the reason as its compilation message.
WGPUShaderModule refuseShaderModule(WGPUDevice device, const char* call,
                                    const WGPUShaderModuleDescriptor& desc,
                                    const std::string* reason) noexcept;

// Tells the callback at once that there is no memory.
WGPUFuture refuseDevice(WGPUAdapter adapter, const char* call,
                        const WGPURequestDeviceCallbackInfo& info) noexcept;

}  // namespace skua::core

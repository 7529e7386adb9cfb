// A device with the few operations that workloads need. It hides the one real difference between
// the implementations: how to wait.

#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <initializer_list>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api.h"
#include "common/harness.h"
#include "matmul/kernels.h"

namespace bench {

// What a case needs beyond a default device. Dawn is safe on several threads only with a feature
// that costs time, so nothing is asked for without need.
enum class Needs {
  Nothing,
  Threads,
  Timestamps,
  Immediates,
  AdapterLimits,
  Halves,
  Matrices,
  Arrays
};

// Hears from a work-done callback.
struct WorkDone {
  WGPUFuture future{};
  std::atomic<bool> done = false;
  bool succeeded = false;
};

class Gpu {
 public:
  // The device of a case, with an empty queue. The cases of a process that have the same needs
  // share it, and it lives until the process ends.
  static const Gpu& open(Needs needs = Needs::Nothing);

  WGPUInstance instance() const { return instance_; }
  WGPUDevice device() const { return device_; }
  WGPUQueue queue() const { return queue_; }
  bool isSoftware() const { return isSoftware_; }
  bool offers(WGPUFeatureName feature) const { return wgpuAdapterHasFeature(adapter_, feature); }
  bool isDawn() const;
  // The adapter with each of its shapes of subgroup matrix that multiply f16 into f32.
  std::vector<matmul::Hardware> matrixHardware() const;

  Buffer buffer(uint64_t size, WGPUBufferUsage usage) const;
  // A storage buffer that can be copied from and to.
  Buffer storage(uint64_t size) const;
  // A buffer that holds the elements of an array or a vector.
  template <typename Elements>
  Buffer filled(WGPUBufferUsage usage, const Elements& elements) const {
    const size_t size = std::span(elements).size_bytes();
    Buffer made = buffer(size, usage | WGPUBufferUsage_CopyDst);
    wgpuQueueWriteBuffer(queue_, made, 0, elements.data(), size);
    return made;
  }
  // It can also be copied from.
  Buffer mappedAtCreation(uint64_t size, WGPUBufferUsage usage = WGPUBufferUsage_None) const;
  Texture texture(WGPUExtent3D size, WGPUTextureFormat format, WGPUTextureUsage usage,
                  uint32_t mipLevels = 1, uint32_t samples = 1) const;
  ShaderModule shader(std::string_view wgsl) const;
  ComputePipeline computePipeline(std::string_view wgsl, WGPUPipelineLayout layout = nullptr) const;
  BindGroupLayout bindGroupLayout(std::initializer_list<WGPUBindGroupLayoutEntry> entries) const;
  // `group` may be null. With a stage, the layout has one word of immediates for that stage.
  PipelineLayout pipelineLayout(WGPUBindGroupLayout group,
                                WGPUShaderStage immediates = WGPUShaderStage_None) const;
  // Binds each buffer whole, at bindings 0, 1 and so on.
  BindGroup bindGroup(WGPUBindGroupLayout layout, std::initializer_list<WGPUBuffer> buffers) const;
  BindGroup bindGroupOf(WGPUBindGroupLayout layout,
                        std::initializer_list<WGPUBindGroupEntry> entries) const;

  // `encode` is given a command encoder.
  template <typename Encode>
  CommandBuffer record(const Encode& encode) const {
    const CommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device_, nullptr);
    encode(encoder);
    return wgpuCommandEncoderFinish(encoder, nullptr);
  }
  // Records one command buffer and submits it.
  template <typename Encode>
  void run(const Encode& encode) const {
    submit(record(encode));
  }
  void submit(WGPUCommandBuffer commands) const { wgpuQueueSubmit(queue_, 1, &commands); }
  void submit(std::span<const CommandBuffer> commands) const;

  void onWorkDone(WorkDone& work, WGPUCallbackMode mode = WGPUCallbackMode_WaitAnyOnly) const;
  void wait(const WorkDone& work) const;
  // Waits for a future whose callback sets `done`.
  void wait(WGPUFuture future, const std::atomic<bool>& done) const;
  // Submits nothing, which flushes queue writes, and waits for the GPU.
  void flush() const;
  void waitIdle() const;
  void processEvents() const;

  void map(WGPUBuffer buffer, WGPUMapMode mode, size_t size) const;
  // Maps a MapRead buffer and copies out its first `words.size()` words.
  void readMapped(WGPUBuffer buffer, std::span<uint32_t> words) const;
  // The first `count` words of each buffer, one after another.
  std::vector<uint32_t> read(std::span<const Buffer> buffers, uint64_t count) const;
  std::vector<uint32_t> read(const Buffer& buffer, uint64_t count) const {
    return read({&buffer, 1}, count);
  }
  // The texels, of four bytes each, of one mip level.
  std::vector<uint32_t> read(const Texture& texture, WGPUExtent3D size,
                             uint32_t mipLevel = 0) const;

  // Fails the case if the device has raised an error. Every read does this.
  void checkErrors() const;

 private:
  explicit Gpu(Needs needs);
  void requestAdapter(WGPUChainedStruct* chain);
  void requestDevice(Needs needs);
  void noteError(WGPUStringView message) const;

  mutable std::mutex errorMutex_;
  mutable std::string firstError_;
  bool isSoftware_ = false;
  Instance instance_;
  Adapter adapter_;
  Device device_;
  Queue queue_;
};

// The median time from the start of `work` until the GPU has done what `work` submitted.
double medianUntilDone(const Gpu& gpu, const std::function<void()>& work);
// The same for recording and submitting one command buffer.
double medianUntilRun(const Gpu& gpu, const std::function<void(WGPUCommandEncoder)>& encode);
// The time of one dispatch, from a run of `count` so that the wait counts for little.
double timeDispatch(const Gpu& gpu, WGPUComputePipeline pipeline,
                    std::initializer_list<WGPUBuffer> buffers, std::array<uint32_t, 3> workgroups,
                    int count = 16);

inline WGPUTexelCopyTextureInfo texelsOf(WGPUTexture texture, WGPUOrigin3D origin = {},
                                         uint32_t mipLevel = 0) {
  return {texture, mipLevel, origin, WGPUTextureAspect_All};
}

TextureView viewOfLevel(WGPUTexture texture, uint32_t mipLevel);

// Begins a pass whose only attachment is `target`.
RenderPassEncoder beginRenderPass(WGPUCommandEncoder encoder, WGPURenderPassColorAttachment target,
                                  WGPUQuerySet occlusionQueries = nullptr);

// A compute pass with a pipeline set, open for the life of the object.
class ComputePass {
 public:
  ComputePass(WGPUCommandEncoder encoder, WGPUComputePipeline pipeline,
              const WGPUComputePassDescriptor* descriptor = nullptr)
      : pass_(wgpuCommandEncoderBeginComputePass(encoder, descriptor)) {
    wgpuComputePassEncoderSetPipeline(pass_, pipeline);
  }
  ~ComputePass() { wgpuComputePassEncoderEnd(pass_); }

  void dispatch(WGPUBindGroup group, uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) const {
    wgpuComputePassEncoderSetBindGroup(pass_, 0, group, 0, nullptr);
    wgpuComputePassEncoderDispatchWorkgroups(pass_, x, y, z);
  }
  void dispatchIndirect(WGPUBindGroup group, WGPUBuffer arguments, uint64_t offset) const {
    wgpuComputePassEncoderSetBindGroup(pass_, 0, group, 0, nullptr);
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass_, arguments, offset);
  }
  operator WGPUComputePassEncoder() const { return pass_; }
  void dispatchAgain() const { wgpuComputePassEncoderDispatchWorkgroups(pass_, 1, 1, 1); }

 private:
  ComputePassEncoder pass_;
};

}  // namespace bench

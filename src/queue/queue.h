// The queue: submission, and the VkQueue's lock. It is part of its device and shares its
// references.
//
// A submit (WebGPU, "Queues") checks everything and then commits, so a rejected one changes
// nothing. It tracks no barriers. It asks whether each distinct resource is destroyed, mapped or
// uninitialised, and stamps it with the submission's serial. Only the resources that can be mapped
// or may need clearing are looked at under the queue-state lock.

#pragma once

#include <optional>

#include "queue/fence_waits.h"
#include "queue/queue_state.h"
#include "queue/sender.h"
#include "queue/shader_reports.h"
#include "trace/gpu_clock.h"

namespace skua {

class HandOver;

class Queue final : public QueueBase, private SparePool {
 public:
  static std::unique_ptr<QueueBase> create(Device& device, const WGPUQueueDescriptor& desc);
  static Queue& of(const Device& device) { return static_cast<Queue&>(device.queue()); }

  Queue(Device& device, const WGPUQueueDescriptor& desc)
      : SparePool(device.spares(), SpareKind::Staging),
        device_(device),
        label_(fromApi(desc.label)) {}

  void addRef() const { device_.addRef(); }
  void release() const { device_.release(); }

  Device& device() const { return device_; }
  QueueState& state(const QueueStateLock&) { return state_; }
  std::atomic<uint64_t>& stagedBytes() { return state_.stagedBytes; }  // It needs no lock.
  // For the trace, under the timeline's lock.
  std::optional<trace::GpuClock>& gpuClock() { return gpuClock_; }
  std::string label() const { return label_.get(); }
  void setLabel(std::string_view label) { label_.set(label); }

  Result<> submit(size_t commandCount, const WGPUCommandBuffer* commands);
  // The same, but it takes a serial even if the GPU has nothing to do.
  Result<> submitWithSerial(size_t commandCount, const WGPUCommandBuffer* commands);

  // The serial of the last submission, and the one that covers pending writes too.
  Serial lastSubmittedSerial();
  Serial latestSerial();
  // The serial that onSubmittedWorkDone waits for.
  Serial workDoneSerial();
  // Starts a work-done future for `serial`, which is at most latestSerial().
  WGPUFuture onSerialDone(Serial serial, const WGPUQueueWorkDoneCallbackInfo& info);

  // Makes this, which may be null, the chunk that small writes share.
  void setChunk(Ref<Staging> chunk) noexcept;

  // Submits what a surface's texture needs before it is presented in `to`. Returns
  // false, having done nothing, if the texture is destroyed or the device lost.
  Result<bool> submitForPresent(Texture& texture, const Presentation& to);
  // Returns its serial, or 0 if the device is lost and there was nothing to send.
  Result<Serial> submit(HandOver handOver);
  ShaderReports& shaderReports() { return shaderReports_; }
  FenceWaits& fenceWaits() { return fenceWaits_; }

  struct VulkanQueueUser {
    WGPUSkuaVulkanQueueCallback callback;
    void* userdata1;
    void* userdata2;
  };
  Result<> useVulkanQueue(const Callback<VulkanQueueUser>& user);
  // Guards the VkQueue.
  Mutex& vulkanQueueMutex() { return mutex_; }

  void start() noexcept override;
  void tryFlush(Serial serial) noexcept override;
  void drain() noexcept override;
  Serial deliverReports(Serial reached) noexcept override {
    return shaderReports_.deliver(reached);
  }
  bool isClosed(const QueueStateLock&) const override { return state_.closed; }
  void addClear(Buffer& buffer, const vk::BufferRange& raw, const QueueStateLock& lock) override;
  Serial addUpload(Buffer& buffer, const vk::BufferRange& raw, Staging& source,
                   const QueueStateLock& lock) override;
  void addDownload(Buffer& buffer, const vk::BufferRange& raw, Staging& mirror, uint64_t offset,
                   uint64_t size, const QueueStateLock& lock) override;
  Result<Serial> zeroAndEndAccess(Resource& resource, const vk::BufferRange& wholeMemory) override;
  Result<> awaitFences(Serial serial) override {
    return fenceWaits_.await(serial, FenceWaits::Kinds::All);
  }
  Result<> awaitCounters(Serial serial) override {
    return fenceWaits_.await(serial, FenceWaits::Kinds::Counters);
  }

 private:
  bool sweep() noexcept override;
  Result<> submitLocked(std::unique_ptr<Batch>& batch);
  Result<Serial> send(const HandOver& handOver);
  Result<> flushLocked(std::unique_ptr<Batch>& batch);
  Result<Serial> commit(Batch& batch, const SnatchGuard& guard);
  Error closeAfter(Error error, const QueueStateLock& lock);
  // For the steps that follow a commit.
  template <typename Send>
  Result<> closeUnless(Send send) {
    Result<> sent = catchingOutOfMemory(send);
    return sent ? Result<>() : closeAfter(sent.takeError(), QueueStateLock(*this));
  }

  Device& device_;
  Label label_;
  Mutex mutex_{LockRank::Queue};
  QueueState state_{*this};
  Sender sender_{device_};
  FenceWaits fenceWaits_{device_};
  ShaderReports shaderReports_{device_};
  std::optional<trace::GpuClock> gpuClock_;
};

}  // namespace skua

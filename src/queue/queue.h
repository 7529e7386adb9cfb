// The queue: submission, and the VkQueue's lock. It is part of its device and shares its
// references.
//
// A submit checks everything and then commits, so a rejected one changes nothing. It tracks no
// barriers: for each distinct resource it tests destroyed, mapped and initialised, and stamps the
// serial. Only resources that can be mapped or may need clearing take the queue-state lock.

#pragma once

#include "queue/queue_state.h"

namespace skua {

class Batch;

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
  QueueState& state() { return state_; }
  std::string label() const { return label_.get(); }
  void setLabel(std::string_view label) { label_.set(label); }

  Result<> submit(size_t commandCount, const WGPUCommandBuffer* commands);

  // The serial of the last submission, and the one that covers pending writes too.
  Serial lastSubmittedSerial();
  Serial latestSerial();
  // `serial` is at most the latest.
  WGPUFuture onSerialDone(Serial serial, const WGPUQueueWorkDoneCallbackInfo& info);

  // Makes this, which may be null, the chunk that small writes share.
  void setChunk(Ref<Staging> chunk) noexcept;

  // Submits what a surface's texture needs before it is presented in `to`. Returns
  // false, having done nothing, if the texture is destroyed or the device lost.
  Result<bool> submitForPresent(Texture& texture, const Presentation& to);
  // Guards the VkQueue.
  Mutex& vulkanQueueMutex() { return mutex_; }

  void tryFlush(Serial serial) noexcept override;
  void drain() noexcept override;
  void unmapDestroyed(Buffer& buffer) noexcept override;

 private:
  bool sweep() noexcept override;
  Result<> submitLocked(std::unique_ptr<Batch>& batch);
  Result<> send(std::unique_ptr<Batch>& batch, Serial serial);

  Device& device_;
  Label label_;
  Mutex mutex_{LockRank::Queue};
  QueueState state_{*this};
};

}  // namespace skua

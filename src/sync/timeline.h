// A queue's timeline: what is in flight on the GPU, and what waits for it.
//
// Each submission signals the next *serial* on one timeline semaphore. Three things wait for a
// serial: the objects that the submission uses, futures, and resources that are *retiring*, which
// means destroyed but not yet freed. Any thread may find that a serial has been reached, and then
// moves those on. The completion thread sees to it when no other thread does.
//
// Queue writes and first-use clears wait for the next submit, so they have the serial after the
// last submitted one. When something waits for that serial, the timeline has the queue *flush*:
// submit them by themselves.
//
// docs/architecture.md has a diagram of the timeline's states.

#pragma once

#include <deque>
#include <memory>

#include "sync/future_table.h"
#include "sync/snatch.h"
#include "vulkan/device.h"

namespace skua {

class CompletionThread;

// An object whose Vulkan handles have been snatched, on its way to freeing them.
class Retirable : public ListNode<Retirable> {
 protected:
  ~Retirable() = default;

 private:
  friend class Timeline;

  // The last serial that uses the handles. A submit inside an older guard may still raise it.
  virtual Serial lastUse() const noexcept = 0;
  // Frees the handles. The timeline does not touch the object afterwards.
  virtual void reclaim() noexcept = 0;

  SnatchLock::Ticket ticket_ = 0;
};

// What one submission keeps alive. It is deleted once the GPU has finished with it.
class Submission : public ListNode<Submission> {
 public:
  virtual ~Submission() = default;

 private:
  friend class Timeline;

  // Traces the GPU's timings, under the timeline's lock and before a future learns of the serial.
  virtual void traceResults() noexcept {}

  IntrusiveList<Retirable> retiring_;
  TimelineFutures futures_;
  Serial signalled_ = 0;
};

class Timeline final : public FutureSource {
 public:
  // What the timeline needs of the layers above it. It holds no lock when it calls these.
  class Host {
   public:
    // Flushes, unless `serial` is submitted already or the VkQueue is busy.
    virtual void tryFlush(Serial serial) noexcept = 0;
    // Drops the pending transfers and waits for the VkQueue to be idle. The device is lost by then.
    virtual void drainQueue() noexcept = 0;
    // Delivers what the shaders of the submissions up to `reached` have reported. Returns the last
    // serial that has none left, which is lower if another thread is delivering.
    virtual Serial deliverReports(Serial reached) noexcept = 0;
    // The driver has failed.
    virtual void fail(const Error& error) noexcept = 0;

   protected:
    ~Host() = default;
  };

  Timeline(const RefCounted& owner, Host& host, const vk::Device& device, SnatchLock& snatchLock,
           FutureTable& futures, CompletionThread& completionThread);
  ~Timeline();

  Result<> start();

  // ---- Serials ----

  VkSemaphore semaphore() const { return semaphore_; }
  Serial submitted() const { return submitted_; }
  // The last serial that the GPU is known to have reached.
  Serial completed() const { return completed_.load(std::memory_order_acquire); }
  // The submissions up to this one have let go of their objects.
  Serial recycled() const { return recycled_; }
  // The latest serial that has been submitted, or that something waits for.
  Serial latest() const { return std::max(submitted(), wanted_.load()); }

  // Takes the submission for the next serial, just before it is handed to Vulkan. If this throws,
  // the caller still owns it. `signalled` is the serial that will show that it has run: its own, or
  // the last of those that go to the driver with it.
  void add(Submission* submission, Serial signalled);
  // vkQueueSubmit2 has returned. The GPU may finish sooner, but until then the driver and the
  // layers may read the submission's objects, so its serial does not count as reached.
  void noteSubmitReturned(Serial serial) {
    SKUA_CHECK(serial == submitted_);
    returned_.store(serial, std::memory_order_release);
  }

  // From now on a serial counts as reached only when the host has delivered its reports.
  void expectReports() { expectsReports_.store(true, std::memory_order_relaxed); }

  // ---- Waiting for a serial ----

  // Completes a future, which is in the table, when `serial` is reached. No lock may be held.
  void completeAt(Serial serial, Future& future) noexcept;

  // The same for a future that is not in the table, where this adds it first.
  WGPUFuture addFuture(Serial serial, Ref<Future> future);

  // Reclaims a snatched object when every guard older than this call has ended and, after that, the
  // GPU has passed its last use. It never blocks.
  void retire(Retirable& object) noexcept;

  // Sees that there is a flush soon, if `serial` is that of the pending transfers.
  void requestFlush(Serial serial) noexcept;
  // The same for a committed serial that the queue keeps while submits follow quickly.
  void requestFlushAfterBurst(Serial serial) noexcept;
  // Whether the completion thread is free to do that. A callback may keep it for any time.
  bool canFlushAfterBurst() const;
  // Flushes now, if anything waits for that.
  void flushIfWanted() noexcept;

  // ---- Following the GPU ----

  // Moves on whatever the GPU has reached. It calls no callback but those for the reports of
  // shaders, unless it finds the device lost.
  void poll() noexcept;
  // Also moves on what waited for guards, flushes, and drains a timeline that was abandoned.
  void catchUp() noexcept;
  // For a thread that needs memory back before it can go on: moves on what it can, and waits
  // briefly for the GPU.
  void makeProgress() noexcept;
  // Whether catchUp() may find more to do later, even if the GPU comes no further.
  bool awaitsGuardsOrFlush();

  void update() noexcept override;
  void unblock() noexcept override;
  void waitFor(Serial serial, Nanoseconds timeout) noexcept override;
  void hurry(Serial serial) noexcept override;

  // ---- The end of the device ----

  // The device is lost: completes every future of its queue now, and later ones at once.
  void completeAllFutures() noexcept;
  // The semaphore may never reach its serials. So the completion thread is to wait for the VkQueue
  // to be idle instead, after which every serial counts as reached.
  void abandon() noexcept;
  bool isAbandoned() const { return phase_ != Phase::Running; }
  bool needsDraining() const { return phase_ == Phase::Abandoned; }
  // Returns whether the timeline is drained and nothing is retiring. From then on it does without
  // the completion thread.
  bool tryClose();

 private:
  enum class Phase : uint8_t { Running, Abandoned, Drained, Closed };

  Serial signalledFor(Serial serial) noexcept;
  Serial readSemaphore() noexcept;
  void fail(VkResult result, const char* call) noexcept;
  void advanceTo(Serial reached) noexcept;

  // These need the lock.
  Submission& waitersOf(Serial serial);
  bool mustFollowCallbacks(const Future& future) const;
  void announceReached(TimelineFutures& futures);
  void takeUnguarded(IntrusiveList<Retirable>& reclaimable);

  Host& host_;
  const vk::Device& device_;
  SnatchLock& snatchLock_;
  FutureTable& futures_;
  CompletionThread& completionThread_;
  VkSemaphore semaphore_ = VK_NULL_HANDLE;
  std::atomic<Serial> returned_{0};
  std::atomic<Serial> recycled_{0};
  std::atomic<bool> expectsReports_{false};

  // Changed under the lock, and read without it.
  std::atomic<Phase> phase_{Phase::Running};
  std::atomic<Serial> submitted_{0};
  std::atomic<Serial> completed_{0};
  std::atomic<Serial> announced_{0};  // `completed_`, once its futures have been told.
  std::atomic<Serial> wanted_{0};     // The latest serial that was waited for before its submit.

  Mutex mutex_{LockRank::Timeline};
  std::deque<std::unique_ptr<Submission>> inFlight_;  // From `completed_ + 1` to `submitted_`.
  Submission unsubmitted_;                            // What waits for a serial past those.
  // Retiring objects that a guard may still read, oldest first. Racing destroys may swap places,
  // which only delays one of them.
  IntrusiveList<Retirable> awaitingGuards_;
  bool isDeviceLost_ = false;
};

}  // namespace skua

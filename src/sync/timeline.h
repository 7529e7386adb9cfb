// A queue's timeline: what is in flight on the GPU, and what waits for it.
//
// Each submission signals the next serial on one timeline semaphore. Three things wait for a
// serial: the objects that the submission uses, futures, and snatched resources. Any thread may
// find that a serial has been reached, and then moves them on. The completion thread sees to it
// when no other does, and it alone calls spontaneous callbacks, so those never surprise a thread
// inside a submit.
//
// The completion thread has three speeds. While somebody would notice a delay it waits on the
// semaphore. While anything else is outstanding, and briefly after, it looks every few
// milliseconds, so that destroy() and submit need not wake it. Otherwise it sleeps, but for the
// sweeps of spare memory, until there is none.
//
// Nothing can wake a thread inside vkWaitSemaphores, and a driver may spin at the start of each
// call, so short timeouts are costly. A wait that goes on is therefore left to a second thread, the
// watcher, which has no other job and so can stay in one call.

#pragma once

#include <deque>
#include <memory>

#include "sync/future_table.h"
#include "sync/snatch.h"
#include "vulkan/memory.h"

namespace skua {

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

  // If the device is traced: under the timeline's lock, before any future learns of the serial.
  virtual void traceResults() noexcept {}

  IntrusiveList<Retirable> retired_;
  IntrusiveList<Future, TimelineList> futures_;  // Each with a reference.
};

class Timeline final : public FutureSource, private DriverWork {
 public:
  // What the timeline needs of the layers above it. It holds no lock when it calls these.
  class Host {
   public:
    // Submits pending uploads, unless `serial` is submitted already or the VkQueue is busy.
    virtual void tryFlush(Serial serial) noexcept = 0;
    // Drops pending uploads and waits for the VkQueue to be idle. The device is lost by then.
    virtual void drainQueue() noexcept = 0;
    // The driver has failed.
    virtual void fail(const Error& error) noexcept = 0;

   protected:
    ~Host() = default;
  };

  Timeline(const RefCounted& owner, Host& host, const vk::Device& device,
           vk::MemoryAllocator& allocator, Spares& spares, SnatchLock& snatchLock,
           FutureTable& futures);
  ~Timeline();

  Result<> start();
  // Waits for the GPU, frees what is left and ends the completion thread. The device is lost.
  void shutDown() noexcept;

  VkSemaphore semaphore() const { return semaphore_; }
  Serial completed() const { return completed_.load(std::memory_order_acquire); }

  // Takes the submission for the next serial, just before it is handed to Vulkan. If this throws,
  // the caller still owns it.
  void add(Submission* submission);
  // vkQueueSubmit2 has returned. The GPU may finish sooner, but until then the driver and the
  // layers may read the submission's objects, so its serial does not count as reached.
  void noteSubmitReturned(Serial serial) { returned_.store(serial, std::memory_order_release); }

  // Completes a future, which is in the table, when `serial` is reached. No lock may be held.
  void completeAt(Serial serial, Future& future) noexcept;

  // Reclaims a snatched object when every guard older than this call has ended and, after that, the
  // GPU has passed its last use. It never blocks.
  void retire(Retirable& object) noexcept;

  // Sees that the pending transfers are submitted soon, if `serial` is the one that they will have.
  void requestFlush(Serial serial) noexcept;
  // Submits them now, if anything waits for that.
  void flushIfWanted() noexcept;
  // The submissions up to this one have let go of their objects.
  Serial retired() const { return deleted_; }
  // Whether a submission is still to let go of its objects, or one has been asked for.
  bool keepsObjects() const { return deleted_ < std::max(submitted_.load(), wanted_.load()); }

  // Gives empty memory blocks back to the driver, soon and on another thread.
  void requestTrim() noexcept;
  // As in Spares::Sweeper.
  void scheduleSweep() noexcept;

  // The device is lost: completes every future now, and later ones at once.
  void settleFutures() noexcept;
  // The semaphore will not reach its serials: frees everything when the queue is idle instead.
  void abandon() noexcept;

  // Does a round of the completion thread's housekeeping, waiting briefly for the GPU. For a thread
  // that needs memory back before it can go on.
  void makeProgress() noexcept;

  // Moves on whatever the GPU has reached. It calls no callback, unless it finds the device lost.
  void poll() noexcept;

  void update() noexcept override;
  void unblock() noexcept override;
  void waitFor(Serial serial, Nanoseconds timeout) noexcept override;
  void hurry(Serial serial) noexcept override;

 private:
  Serial readSemaphore() noexcept;
  void fail(VkResult result, const char* call) noexcept;
  void advanceTo(Serial reached) noexcept;
  Submission& waitersOf(Serial serial);
  void passOn(Future& future);
  void callBack() noexcept;
  void noteWork();

  void run() noexcept;
  void sweepIfDue() noexcept;
  bool rest(Nanoseconds& lastBusy);
  bool isUrgent() const;
  void engageWatcher() noexcept;
  void watch() noexcept;

  Kind kind() const noexcept override { return Kind::Gpu; }
  bool isUnfinished() const noexcept override {
    return completed() < std::max(submitted_, wanted_);
  }
  void advance() noexcept override;
  bool isAwaited() noexcept override;

  Host& host_;
  const vk::Device& device_;
  vk::MemoryAllocator& allocator_;
  Spares& spares_;
  SnatchLock& snatchLock_;
  FutureTable& futures_;
  VkSemaphore semaphore_ = VK_NULL_HANDLE;
  Thread thread_;
  Thread watcher_;  // Started when it is first needed.

  std::atomic<Serial> returned_{0};

  // Changed under the lock, and read without it.
  std::atomic<Serial> submitted_{0};
  std::atomic<Serial> completed_{0};
  std::atomic<Serial> wanted_{0};     // The latest serial that had to be asked for.
  std::atomic<uint64_t> deleted_{0};  // How many submissions. It needs no lock.
  std::atomic<bool> abandoned_{false};
  std::atomic<bool> trimWanted_{false};
  std::atomic<Nanoseconds> nextSweep_{kForever};

  Mutex mutex_{LockRank::Timeline};
  Condition wake_;
  Condition wakeWatcher_;
  std::deque<std::unique_ptr<Submission>> inFlight_;  // Its last has the serial `submitted_`.
  Submission unsubmitted_;                            // What waits for a serial past that.
  IntrusiveList<Retirable> awaitingGuards_;
  // Reached futures for the completion thread: spontaneous ones, and work-done futures behind them.
  IntrusiveList<Future, TimelineList> due_;
  uint32_t callingBack_ = 0;
  Nanoseconds callbackStart_ = 0;
  Serial urgent_ = 0;
  bool hasWatcher_ = false;
  bool watching_ = false;
  bool settled_ = false;
  bool hasNewWork_ = false;
  bool asleep_ = false;
  bool stopping_ = false;
  bool stopped_ = false;
};

}  // namespace skua

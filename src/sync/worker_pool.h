// Threads for slow CPU work, such as compiling pipelines. They start as they are needed.

#pragma once

#include <deque>
#include <memory>

#include "base/intrusive_list.h"
#include "base/thread.h"

namespace skua {

class Job : public ListNode<Job> {
 public:
  virtual ~Job() = default;
  // The slow part, and then the part that may call the application.
  virtual void run() noexcept = 0;
  virtual void finish() noexcept = 0;
};

class WorkerPool final : private DriverWork {
 public:
  // `owner` owns the pool. The workers keep it alive until shutDown().
  explicit WorkerPool(const RefCounted& owner) : owner_(owner) {}

  // Runs the job on a worker, or here if there can be none.
  void post(std::unique_ptr<Job> job) noexcept;

  // For a job that is of use only now. Returns false, and drops it, unless a worker is idle or can
  // be started without there being more than `mostWorkers`.
  bool offer(std::unique_ptr<Job> job, size_t mostWorkers) noexcept;

  // Waits for the jobs that were posted, and ends the workers.
  void shutDown() noexcept;

 private:
  // These need the lock.
  void growIfBusy(size_t mostWorkers) noexcept;
  Result<> startWorker();
  void enqueue(std::unique_ptr<Job> job) noexcept;

  void work() noexcept;
  void finishOne() noexcept;

  Kind kind() const noexcept override { return Kind::Compiler; }
  bool isUnfinished() const noexcept override { return queuedCount_ != 0; }
  void advance() noexcept override;
  bool isAwaited() noexcept override;

  const RefCounted& owner_;
  Mutex mutex_{LockRank::Leaf};
  Condition wake_;
  std::deque<Thread> workers_;
  IntrusiveList<Job> queued_;
  std::atomic<size_t> queuedCount_{0};
  IntrusiveList<Job> ran_;  // Jobs stay here only while the process is exiting.
  size_t unfinishedJobs_ = 0;
  bool stopping_ = false;
};

}  // namespace skua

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
  virtual void run() noexcept = 0;
};

class WorkerPool {
 public:
  // `owner` owns the pool. The workers keep it alive until shutDown().
  explicit WorkerPool(const RefCounted& owner) : owner_(owner) {}

  // Runs the job on a worker, or here if there can be none.
  void post(std::unique_ptr<Job> job) noexcept;

  // Waits for the jobs that were posted, and ends the workers.
  void shutDown() noexcept;

 private:
  Result<> startWorker();
  void work() noexcept;

  const RefCounted& owner_;
  Mutex mutex_{LockRank::Leaf};
  Condition wake_;
  std::deque<Thread> workers_;
  IntrusiveList<Job> jobs_;
  size_t unfinishedJobs_ = 0;
  bool stopping_ = false;
};

}  // namespace skua

// The asynchronous compiles of a device. Of the jobs that need the same VkPipeline, as variants do,
// only the first goes to a worker. The others follow once it has run, and find the VkPipeline
// made. Safe from any thread.

#pragma once

#include <unordered_map>

#include "sync/worker_pool.h"

namespace skua {

class CompileJobs {
 public:
  explicit CompileJobs(WorkerPool& workers) : workers_(workers) {}

  // Equal pipelines have an equal `hash`. If others do too, they only start later.
  void post(std::unique_ptr<Job> job, size_t hash) noexcept;

 private:
  class Leader;

  // Makes `job` a follower and returns null, or else returns the job to run.
  std::unique_ptr<Job> joinOrLead(std::unique_ptr<Job>& job, size_t hash);
  void postFollowers(size_t hash) noexcept;

  WorkerPool& workers_;
  Mutex mutex_{LockRank::Leaf};
  std::unordered_map<size_t, IntrusiveList<Job>> followers_;  // Of each leader that has not run.
};

}  // namespace skua

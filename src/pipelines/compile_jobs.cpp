#include "pipelines/compile_jobs.h"

#include "base/result.h"

namespace skua {

// The first job for a VkPipeline.
class CompileJobs::Leader final : public Job {
 public:
  Leader(CompileJobs& jobs, size_t hash) : jobs_(jobs), hash_(hash) {}

  void run() noexcept override {
    job->run();
    jobs_.postFollowers(hash_);
  }

  void finish() noexcept override { job->finish(); }

  std::unique_ptr<Job> job;

 private:
  CompileJobs& jobs_;
  const size_t hash_;
};

void CompileJobs::post(std::unique_ptr<Job> job, size_t hash) noexcept {
  // With no memory for a leader, the job runs by itself.
  (void)catchingOutOfMemory([&]() -> Result<> {
    job = joinOrLead(job, hash);
    return {};
  });
  if (job) workers_.post(std::move(job));
}

std::unique_ptr<Job> CompileJobs::joinOrLead(std::unique_ptr<Job>& job, size_t hash) {
  auto leader = std::make_unique<Leader>(*this, hash);
  const Lock lock(mutex_);
  const auto [entry, isFirst] = followers_.try_emplace(hash);
  if (!isFirst) {
    entry->second.pushBack(*job.release());
    return nullptr;
  }
  leader->job = std::move(job);
  return leader;
}

void CompileJobs::postFollowers(size_t hash) noexcept {
  Lock lock(mutex_);
  const auto entry = followers_.extract(hash);
  lock.unlock();
  while (Job* follower = entry.mapped().popFront()) workers_.post(std::unique_ptr<Job>(follower));
}

}  // namespace skua

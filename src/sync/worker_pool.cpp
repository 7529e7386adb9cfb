#include "sync/worker_pool.h"

namespace skua {

void WorkerPool::post(std::unique_ptr<Job> job) noexcept {
  Lock lock(mutex_);
  if (!stopping_ && workers_.size() <= unfinishedJobs_ && workers_.size() < processorCount()) {
    // A failure leaves the job to the workers that exist.
    (void)catchingOutOfMemory([&] { return startWorker(); });
  }
  if (stopping_ || workers_.empty()) {
    lock.unlock();
    job->run();
    return;
  }
  ++unfinishedJobs_;
  jobs_.pushBack(*job.release());
  wake_.notifyOne();
}

Result<> WorkerPool::startWorker() {
  Thread& worker = workers_.emplace_back();
  Result<> started = catchingOutOfMemory([&] {
    return worker.start(
        "skua-worker", owner_, [](void* self) { static_cast<WorkerPool*>(self)->work(); }, this);
  });
  if (!started) {
    workers_.pop_back();
  }
  return started;
}

void WorkerPool::shutDown() noexcept {
  {
    const Lock lock(mutex_);
    stopping_ = true;
    wake_.notifyAll();
  }
  for (Thread& worker : workers_) {
    worker.join();
  }
}

void WorkerPool::work() noexcept {
  Lock lock(mutex_);
  while (!jobs_.empty() || !stopping_) {
    if (Job* job = jobs_.popFront()) {
      lock.unlock();
      job->run();
      delete job;
      lock.lock();
      --unfinishedJobs_;
    } else {
      wake_.wait(lock);
    }
  }
}

}  // namespace skua

#include "sync/worker_pool.h"

#include "base/process.h"

namespace skua {

void WorkerPool::post(std::unique_ptr<Job> job) noexcept {
  Lock lock(mutex_);
  growIfBusy(processorCount());
  if (stopping_ || workers_.empty()) {
    lock.unlock();
    job->run();
    job->finish();
    return;
  }
  enqueue(std::move(job));
}

bool WorkerPool::offer(std::unique_ptr<Job> job, size_t mostWorkers) noexcept {
  const Lock lock(mutex_);
  growIfBusy(mostWorkers);
  if (stopping_ || workers_.size() <= unfinishedJobs_) {
    return false;
  }
  enqueue(std::move(job));
  return true;
}

void WorkerPool::growIfBusy(size_t mostWorkers) noexcept {
  if (!stopping_ && workers_.size() <= unfinishedJobs_ && workers_.size() < mostWorkers) {
    // A failure leaves the job to the workers that exist.
    (void)catchingOutOfMemory([&] { return startWorker(); });
  }
}

void WorkerPool::enqueue(std::unique_ptr<Job> job) noexcept {
  ++unfinishedJobs_;
  ++queuedCount_;
  queued_.pushBack(*job.release());
  wake_.notifyOne();
}

Result<> WorkerPool::startWorker() {
  Thread& worker = workers_.emplace_back();
  Result<> started = catchingOutOfMemory(
      [&] { return worker.start("skua-worker", owner_, *this, [this] { work(); }); });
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
  while (!queued_.empty() || !ran_.empty() || !stopping_) {
    if (queued_.empty() && ran_.empty()) {
      wake_.wait(lock);
      continue;
    }
    lock.unlock();
    {
      const WorkStep step;
      advance();
      finishOne();
    }
    lock.lock();
  }
}

// Runs the first queued job, if there is one.
void WorkerPool::advance() noexcept {
  Lock lock(mutex_);
  if (Job* job = queued_.popFront()) {
    --queuedCount_;
    lock.unlock();
    job->run();
    lock.lock();
    ran_.pushBack(*job);
  }
}

void WorkerPool::finishOne() noexcept {
  Lock lock(mutex_);
  if (Job* job = ran_.popFront()) {
    lock.unlock();
    job->finish();
    delete job;
    lock.lock();
    --unfinishedJobs_;
  }
}

bool WorkerPool::isAwaited() noexcept {
  const Lock lock(mutex_);
  return stopping_ || unfinishedJobs_ != 0;
}

}  // namespace skua

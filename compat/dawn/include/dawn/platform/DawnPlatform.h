// dawn::platform, so that programs which give Dawn a platform of their own compile. Skua has its
// own threads, cache and trace, and never calls a platform. The header needs C++20.
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef SKUA_DAWN_PLATFORM_DAWNPLATFORM_H_
#define SKUA_DAWN_PLATFORM_DAWNPLATFORM_H_

#include <webgpu/webgpu.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <future>
#include <memory>
#include <span>

namespace dawn::platform {

// ---- Work on other threads ----

enum class JobStatus { Continue, Cancelled, Completed };

using PostWorkerTaskCallback = void (*)(void* userdata);
// It is called again for as long as it returns Continue.
using PostWorkerJobCallback = JobStatus (*)(void* userdata);

class WaitableEvent {
 public:
  virtual ~WaitableEvent() = default;
  virtual void Wait() = 0;
  virtual bool IsComplete() = 0;
};

class JobHandle {
 public:
  virtual ~JobHandle() = default;
  virtual void Cancel() = 0;
  virtual void Join() = 0;
};

namespace detail {

// Calls a step on a new thread until that is done or cancelled. The destructor waits for the
// thread.
class Worker final : public WaitableEvent, public JobHandle {
 public:
  template <typename Step>
  explicit Worker(Step step)
      : done_(std::async(std::launch::async, [this, step] {
          while (step() == JobStatus::Continue && !isCancelled_) {
          }
        })) {}
  ~Worker() override { isCancelled_ = true; }

  void Wait() override { done_.wait(); }
  bool IsComplete() override {
    return done_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }
  void Cancel() override { isCancelled_ = true; }
  void Join() override { done_.wait(); }

 private:
  std::atomic<bool> isCancelled_{false};
  std::future<void> done_;
};

}  // namespace detail

class WorkerTaskPool {
 public:
  virtual ~WorkerTaskPool() = default;

  // This pool starts a thread for each task, however many there are. Dropping a task's event waits
  // for the task.
  static std::unique_ptr<WorkerTaskPool> CreateDawnDefault(uint32_t maxThreadCount);

  virtual std::unique_ptr<WaitableEvent> PostWorkerTask(PostWorkerTaskCallback callback,
                                                        void* userdata) = 0;
  virtual std::unique_ptr<JobHandle> PostWorkerJob(PostWorkerJobCallback callback, void* userdata) {
    return std::make_unique<detail::Worker>([=] { return callback(userdata); });
  }
};

inline std::unique_ptr<WorkerTaskPool> WorkerTaskPool::CreateDawnDefault(uint32_t) {
  struct Pool final : WorkerTaskPool {
    std::unique_ptr<WaitableEvent> PostWorkerTask(PostWorkerTaskCallback callback,
                                                  void* userdata) override {
      return std::make_unique<detail::Worker>([=] {
        callback(userdata);
        return JobStatus::Completed;
      });
    }
  };
  return std::make_unique<Pool>();
}

// ---- The platform ----

// To keep pipelines through callbacks, chain a DawnCacheDeviceDescriptor instead.
class CachingInterface {
 public:
  virtual ~CachingInterface() = default;
  virtual size_t FindKey(std::span<const std::byte> key) = 0;
  virtual size_t LoadData(std::span<const std::byte> key, std::span<std::byte> value) = 0;
  virtual void StoreData(std::span<const std::byte> key, std::span<const std::byte> value) = 0;
};

enum class TraceCategory { General, Validation, Recording, GPUWork };

enum class Features {
  kWebGPUUseDXC,
  kWebGPUEnableRangeAnalysisForRobustness,
  kWebGPUUseSpirv14,
  kWebGPUDecomposeUniformBuffers,
  kWebGPUUseHLSL2021,
  kWebGPUUseSpirvReconvergenceMode,
};

class Platform {
 public:
  virtual ~Platform() = default;

  virtual CachingInterface* GetCachingInterface() { return nullptr; }
  virtual std::unique_ptr<WorkerTaskPool> CreateWorkerTaskPool() {
    return WorkerTaskPool::CreateDawnDefault(0);
  }
  virtual bool IsFeatureEnabled(Features) { return false; }
  virtual void ReportProgress() {}

  virtual const unsigned char* GetTraceCategoryEnabledFlag(TraceCategory) {
    static constexpr unsigned char kOff = 0;
    return &kOff;
  }
  virtual double MonotonicallyIncreasingTime() { return 0; }
  virtual uint64_t AddTraceEvent(char, const unsigned char*, const char*, uint64_t, double, int,
                                 const char**, const unsigned char*, const uint64_t*,
                                 unsigned char) {
    return 0;
  }

  virtual void HistogramBoolean(const char*, bool) {}
  virtual void HistogramCustomCounts(const char*, int, int, int, int) {}
  virtual void HistogramCustomCountsHPC(const char*, int, int, int, int) {}
  virtual void HistogramEnumeration(const char*, int, int) {}
  virtual void HistogramSparse(const char*, int) {}
};

}  // namespace dawn::platform

#endif

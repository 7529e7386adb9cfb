// The two ways to make a pipeline T, given T::prepare: at once, or on a worker thread.

#pragma once

#include "device/device.h"
#include "device/leaks.h"
#include "pipelines/pipeline.h"
#include "pipelines/pipeline_cache.h"

namespace skua {

template <typename T, typename Descriptor>
Result<Ref<T>> createPipeline(Device& device, const Descriptor& desc) {
  TRY_ASSIGN(Ref<T> pipeline, T::prepare(device, desc));
  TRY(pipeline->compile());
  return pipeline;
}

template <typename T, typename Info>
class PipelineFuture final : public CallbackFuture<Info> {
 public:
  explicit PipelineFuture(const Info& info) : CallbackFuture<Info>(FutureKind::Cpu, info) {}

  // The descriptor is not needed once this returns.
  template <typename Descriptor>
  static WGPUFuture start(Device& device, const Descriptor& desc, const Info& info) {
    const auto future = makeRef<PipelineFuture>(info);
    auto job = std::make_unique<CompileJob>(future);
    Result<Ref<T>> prepared = catchingOutOfMemory([&] { return T::prepare(device, desc); });
    future->pipeline_ =
        prepared ? std::move(*prepared) : makeInvalid<T>(prepared.error().message(), device, desc);
    future->error_ = prepared.takeError();
    if (future->error_ && future->pipeline_->isLabelled()) {
      future->error_ = std::move(future->error_).within(toText(*future->pipeline_));
    }

    CompileJobs& jobs = device.part<PipelineCache>().jobs;
    const size_t hash = future->error_ ? 0 : future->pipeline_->hashOfDriverPipeline();
    const WGPUFuture handle = device.futures().add(future);
    if (future->error_) {
      future->complete();
    } else {
      jobs.post(std::move(job), hash);
    }
    return handle;
  }

 private:
  struct CompileJob final : Job {
    explicit CompileJob(Ref<PipelineFuture> future) : future(std::move(future)) {}

    void run() noexcept override {
      future->error_ =
          catchingOutOfMemory([&] { return future->pipeline_->compile(); }).takeError();
    }

    void finish() noexcept override { future->complete(); }

    Ref<PipelineFuture> future;
  };

  void complete() noexcept {
    const Ref<Device> device = &pipeline_->device();  // Delivery gives the pipeline away.
    if (error_ && error_.kind() == ErrorKind::DeviceLost) device->fail(error_);
    // A lost device raises no errors: it gives an invalid pipeline.
    if (device->isLost()) error_ = {};
    device->futures().complete(*this);
  }

  void deliver(bool cancelled) noexcept override {
    const auto& callback = this->callback_;
    if (cancelled) {
      callback(WGPUCreatePipelineAsyncStatus_CallbackCancelled, nullptr, kCancelledMessage);
    } else if (error_) {
      callback(error_.kind() == ErrorKind::Validation
                   ? WGPUCreatePipelineAsyncStatus_ValidationError
                   : WGPUCreatePipelineAsyncStatus_InternalError,
               nullptr, toApi(error_.message()));
    } else if (callback) {
      callback(WGPUCreatePipelineAsyncStatus_Success, giveToProgram(std::move(pipeline_)),
               WGPUStringView{});
    }
  }

  // A worker has these to itself until the future completes.
  Ref<T> pipeline_;
  Error error_;
};

}  // namespace skua

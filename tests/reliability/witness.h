// Everything that the library tells a program, counted. It allocates nothing, so that a test can
// tell the library's allocations from its own.

#pragma once

#include <webgpu/webgpu.h>

#include <array>
#include <atomic>
#include <tuple>

#include "support/handles.h"

namespace skua::test {

class Witness {
 public:
  // One asynchronous call.
  struct Call {
    Witness* witness = nullptr;
    WGPUFuture future{};
    std::atomic<int> callbacks{0};
    bool succeeded = false;
    WGPUErrorType errorType = WGPUErrorType_NoError;
    Adapter adapter;
    Device device;
    ComputePipeline computePipeline;
    RenderPipeline renderPipeline;

    template <typename Info>
    Info info(WGPUCallbackMode mode = WGPUCallbackMode_WaitAnyOnly) {
      return {nullptr, mode, onCallback, nullptr, this};
    }
  };

  Witness() = default;
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;
  ~Witness();

  // From now on, errors in the process's log count as complaints too.
  void readTheLog();

  Call& newCall();
  // Waits for the call, and returns whether it succeeded.
  bool await(WGPUInstance instance, Call& call);
  // With callbacks for errors and loss.
  WGPUDeviceDescriptor deviceDescriptor();

  // Errors, losses and failed calls, and the first one's message.
  int complaints() const { return complaints_; }
  std::string_view firstComplaint() const { return firstComplaint_.data(); }
  void complain(std::string_view message);

  // Calls whose callbacks have run less or more than once, and complaints that had no message.
  int unsettledCalls() const;
  int repeatedCallbacks() const;
  int emptyComplaints() const { return emptyComplaints_; }

  // Lets go of the objects that callbacks were given.
  void releaseResults();

 private:
  static void note(Call& call, WGPUDeviceLostReason reason) {
    call.succeeded = reason == WGPUDeviceLostReason_Destroyed;
  }
  static void note(Call& call, WGPUErrorType type) { call.errorType = type; }
  static void note(Call& call, WGPUAdapter value) { call.adapter = value; }
  static void note(Call& call, WGPUDevice value) { call.device = value; }
  static void note(Call& call, WGPUComputePipeline value) { call.computePipeline = value; }
  static void note(Call& call, WGPURenderPipeline value) { call.renderPipeline = value; }
  static void note(Call& call, const WGPUCompilationInfo* info);
  static void note(Call& call, WGPUStringView message);
  // Success is 1 in every status.
  template <typename Status>
  requires std::is_enum_v<Status>
  static void note(Call& call, Status status) { call.succeeded = status == 1; }
  static void note(Call&, const void*) {}

  template <typename... Args>
  static void onCallback(Args... args) {
    Call& call = *static_cast<Call*>(std::get<sizeof...(Args) - 1>(std::tie(args...)));
    (note(call, args), ...);
    ++call.callbacks;
  }

  std::array<Call, 32> calls_;
  size_t callCount_ = 0;
  bool readsTheLog_ = false;
  std::atomic<int> complaints_{0};
  std::atomic<int> emptyComplaints_{0};
  std::array<char, 256> firstComplaint_{};
};

}  // namespace skua::test

// What the API's tests watch with: a record of a callback, a thread with a hang guard, the memory
// report and the log.

#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "support/driver.h"
#include "support/gpu.h"

namespace skua::test {

constexpr auto kWaitAnyOnly = WGPUCallbackMode_WaitAnyOnly;
constexpr auto kProcessEvents = WGPUCallbackMode_AllowProcessEvents;
constexpr auto kSpontaneous = WGPUCallbackMode_AllowSpontaneous;
constexpr uint64_t kMiB = 1 << 20;

// The record of one future's callback, which must have run exactly once by the time this goes.
class Outcome {
 public:
  Outcome() = default;
  explicit Outcome(std::function<void()> inside) : inside(std::move(inside)) {}
  ~Outcome();

  // Converts to the callback info of any asynchronous call.
  struct Info {
    template <typename Api, typename = decltype(Api::mode)>
    operator Api() const {  // NOLINT(google-explicit-constructor)
      return {nullptr, mode, record, outcome, &outcome->status};
    }

    Outcome* outcome;
    WGPUCallbackMode mode;
  };

  Info operator()(WGPUCallbackMode mode);
  bool fired() const { return calls_ > 0; }
  // Waits, with no call of the API.
  [[nodiscard]] bool arrives() const;

  std::function<void()> inside;  // Runs in the callback, after the fields are set.
  uint32_t status = 0;           // Or the reason of a loss.
  std::string message;
  bool messageIsNull = true;
  WGPUErrorType errorType = WGPUErrorType_Force32;
  WGPUDevice lostDevice = nullptr;
  std::thread::id thread;
  uint64_t order = 0;  // Among all callbacks of the process.
  Adapter adapter;
  Device device;
  ComputePipeline computePipeline;
  RenderPipeline renderPipeline;

 private:
  template <typename... Args>
  static void record(Args... args) {
    const auto all = std::tie(args...);
    auto* self = static_cast<Outcome*>(std::get<sizeof...(Args) - 2>(all));
    EXPECT_EQ(std::get<sizeof...(Args) - 1>(all), &self->status) << "userdata2";
    (self->note(args), ...);
    self->finish();
  }

  void note(uint32_t value) { status = value; }
  void note(WGPUErrorType type) { errorType = type; }
  void note(WGPUStringView value);
  void note(const WGPUDevice* value) { lostDevice = *value; }
  void note(WGPUAdapter value) { adapter = value; }
  void note(WGPUDevice value) { device = value; }
  void note(WGPUComputePipeline value) { computePipeline = value; }
  void note(WGPURenderPipeline value) { renderPipeline = value; }
  void note(const void*) {}
  void finish();

  std::atomic<int> calls_{0};
  bool expected_ = false;
};

// A function on a thread of its own, which the destructor joins.
class Task {
 public:
  explicit Task(std::function<void()> body);
  ~Task() { thread_.join(); }

  bool isDone() const { return done_; }
  [[nodiscard]] bool finishes() const;

 private:
  std::atomic<bool> done_{false};
  std::thread thread_;
};

// WaitAny on one future.
WGPUWaitStatus waitFor(WGPUInstance instance, WGPUFuture future, uint64_t timeout);

WGPUFuture mapWhole(WGPUBuffer buffer, WGPUMapMode mode, const WGPUBufferMapCallbackInfo& info);

// The byte counts of the memory report, and its tally of one type.
WGPUSkuaMemoryReport memoryOf(WGPUDevice device);
uint64_t objectCount(WGPUDevice device, WGPUSkuaObjectType type);
// Whether the memory of every destroyed resource comes back, with no call but the report.
[[nodiscard]] bool memoryReturns(WGPUDevice device);

// What the library writes to its log while `body` runs.
std::string logOf(const std::function<void()>& body);

// 0, 1, 2... added to `first`.
Words sequence(size_t count, uint32_t first = 0);

// A vertex shader whose three vertices cover the target.
inline const std::string kCoverTarget = R"(
  @vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0.5, 1);
  })";

// Adds one to each word of a buffer, with a workgroup for each.
inline constexpr std::string_view kIncrement = R"(
  @group(0) @binding(0) var<storage, read_write> words: array<u32>;
  @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) { words[id.x] += 1; })";

}  // namespace skua::test

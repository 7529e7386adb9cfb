#include "observe.h"

#include <numeric>

namespace skua::test {

Outcome::~Outcome() { EXPECT_EQ(calls_, expected_ ? 1 : 0) << "calls of a callback"; }

Outcome::Info Outcome::operator()(WGPUCallbackMode mode) {
  expected_ = true;
  return {this, mode};
}

bool Outcome::arrives() const {
  return eventually([&] { return fired(); });
}

void Outcome::note(WGPUStringView value) {
  message = text(value);
  messageIsNull = !value.data && value.length == 0;
}

void Outcome::finish() {
  static std::atomic<uint64_t> lastOrder{0};
  order = ++lastOrder;
  thread = std::this_thread::get_id();
  if (inside) inside();
  ++calls_;
}

Task::Task(std::function<void()> body)
    : thread_([this, body = std::move(body)] {
        body();
        done_ = true;
      }) {}

bool Task::finishes() const {
  return eventually([&] { return isDone(); });
}

WGPUWaitStatus waitFor(WGPUInstance instance, WGPUFuture future, uint64_t timeout) {
  WGPUFutureWaitInfo info{future};
  const WGPUWaitStatus status = wgpuInstanceWaitAny(instance, 1, &info, timeout);
  EXPECT_EQ(info.completed != 0, status == WGPUWaitStatus_Success);
  return status;
}

WGPUFuture mapWhole(WGPUBuffer buffer, WGPUMapMode mode, const WGPUBufferMapCallbackInfo& info) {
  return wgpuBufferMapAsync(buffer, mode, 0, WGPU_WHOLE_MAP_SIZE, info);
}

WGPUSkuaMemoryReport memoryOf(WGPUDevice device) {
  WGPUSkuaMemoryReport report = WGPU_SKUA_MEMORY_REPORT_INIT;
  EXPECT_EQ(wgpuDeviceSkuaGetMemoryReport(device, 0, &report), WGPUStatus_Success);
  wgpuSkuaMemoryReportFreeMembers(report);
  return {nullptr,
          report.liveBytes,
          report.awaitingGPUBytes,
          report.reservedBytes,
          report.driverBudgetBytes,
          report.budgetBytes};
}

uint64_t objectCount(WGPUDevice device, WGPUSkuaObjectType type) {
  WGPUSkuaMemoryReport report = WGPU_SKUA_MEMORY_REPORT_INIT;
  EXPECT_EQ(wgpuDeviceSkuaGetMemoryReport(device, 0, &report), WGPUStatus_Success);
  uint64_t count = type >= WGPUSkuaObjectType_SharedFence ? 0 : UINT64_MAX;  // These may be absent.
  for (size_t i = 0; i < report.tallyCount; ++i) {
    if (report.tallies[i].type == type) count = report.tallies[i].count;
  }
  wgpuSkuaMemoryReportFreeMembers(report);
  return count;
}

bool memoryReturns(WGPUDevice device) {
  return eventually([&] { return memoryOf(device).awaitingGPUBytes == 0; });
}

std::string logOf(const std::function<void()>& body) {
  testing::internal::CaptureStderr();
  body();
  return testing::internal::GetCapturedStderr();
}

Words sequence(size_t count, uint32_t first) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

}  // namespace skua::test

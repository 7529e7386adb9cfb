// skua.hpp.

#include <atomic>
#include <skua/skua.hpp>

#include "program.h"

namespace program {
namespace {

namespace co = skua::co;

class Coroutines : public Program {
 protected:
  void SetUp() override { ASSERT_EQ(connect(), ""); }

  co::Task<uint32_t> firstWord(wgpu::Buffer buffer) {
    const auto mapped = co_await co::mapAsync(buffer, wgpu::MapMode::Read);
    if (mapped.status != wgpu::MapAsyncStatus::Success) throw std::runtime_error(mapped.message);
    ++resumed;
    co_return *static_cast<const uint32_t*>(buffer.GetConstMappedRange());
  }

  co::Task<uint32_t> firstWordOf(uint32_t value) {
    return firstWord(bufferWith({value}, wgpu::BufferUsage::MapRead));
  }

  static co::Task<uint32_t> twice(co::Task<uint32_t>& inner) { co_return 2 * co_await inner; }

  int resumed = 0;
};

TEST_F(Coroutines, TasksRunSideBySideAndAreAwaitedInAnyOrder) {
  co::Task<uint32_t> early = firstWordOf(3);
  co::Task<uint32_t> late = firstWordOf(4);
  EXPECT_EQ(resumed, 0);
  EXPECT_EQ(co::run(instance, twice(late)), 8U);
  EXPECT_EQ(co::run(instance, twice(early)), 6U);
}

TEST_F(Coroutines, AnExceptionReachesWhoeverAwaits) {
  const wgpu::Buffer buffer = bufferWith({1}, wgpu::BufferUsage::MapRead);
  co::Task<uint32_t> aborted = firstWord(buffer);
  buffer.Destroy();
  EXPECT_THROW(co::run(instance, twice(aborted)), std::runtime_error);
}

TEST_F(Coroutines, ATaskThatIsDroppedIsNeverResumed) {
  co::Task<uint32_t> kept = firstWordOf(1);
  (void)firstWordOf(2);
  (void)twice(kept);
  EXPECT_EQ(co::run(instance, firstWordOf(3)), 3U);
  EXPECT_TRUE(kept.done());
  EXPECT_EQ(resumed, 2);
}

co::Task<bool> releaseBetweenRequests(wgpu::Instance& instance) {
  const wgpu::Adapter adapter = (co_await co::requestAdapter(instance)).value;
  instance = nullptr;
  const wgpu::Device device = (co_await co::requestDevice(adapter)).value;
  const wgpu::ShaderSourceWGSL source{{nullptr, "@compute @workgroup_size(1) fn main() {}"}};
  const wgpu::ShaderModuleDescriptor shader{&source, {}};
  wgpu::ComputePipelineDescriptor desc;
  desc.compute.module = device.CreateShaderModule(&shader);
  co_return (co_await co::createComputePipeline(device, &desc)).value != nullptr;
}

TEST_F(Coroutines, ATaskMayReleaseTheInstanceAndGoOn) {
  wgpu::Instance own = wgpu::CreateInstance();
  EXPECT_TRUE(co::run(own, releaseBetweenRequests(own)));
}

TEST_F(Coroutines, RunNestsAndLeavesTheProgramsWakeCallback) {
  std::atomic<int> wakes = 0;
  const uint64_t id = instance.SkuaAddWakeCallback([&] { ++wakes; });
  const auto outer = [&]() -> co::Task<uint32_t> {
    const uint32_t first = co_await firstWordOf(1);
    const uint32_t second = co::run(instance, firstWordOf(20));
    co_return first + second + co_await firstWordOf(300);
  };
  EXPECT_EQ(co::run(instance, outer()), 321U);
  EXPECT_GT(wakes, 0);
  EXPECT_TRUE(instance.SkuaRemoveWakeCallback(id));
}

TEST_F(Coroutines, ErrorsAndDiagnosticsOwnTheirText) {
  const auto body = [&]() -> co::Task<> {
    device.PushErrorScope(wgpu::ErrorFilter::Validation);
    const wgpu::ShaderModule module = compile("\nconst a = b;");
    auto popping = co::popErrorScope(device);
    const auto diagnostics = co_await co::getCompilationInfo(module);
    EXPECT_EQ(diagnostics.at(0).lineNum, 2U);
    const auto error = co_await popping;
    EXPECT_EQ(error.value, wgpu::ErrorType::Validation);
    EXPECT_NE(error.message.find(diagnostics.at(0).message.substr(0, 10)), std::string::npos);

    wgpu::RenderPipelineDescriptor desc;
    desc.vertex.module = module;
    const auto pipeline = co_await co::createRenderPipeline(device, &desc);
    EXPECT_EQ(pipeline.status, wgpu::CreatePipelineAsyncStatus::ValidationError);
    const auto done = co_await co::onSubmittedWorkDone(device.GetQueue());
    EXPECT_EQ(done.status, wgpu::QueueWorkDoneStatus::Success);
    ++resumed;
  };
  co::run(instance, body());
  EXPECT_EQ(resumed, 1);
}

}  // namespace
}  // namespace program

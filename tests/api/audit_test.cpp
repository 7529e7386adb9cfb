// The audit of recordings: it passes what the encoders make, and stops at these kinds of damage.

#include <gmock/gmock.h>

#include "commands/audit.h"

#include "commands/command_buffer.h"
#include "support/gpu.h"

namespace skua::test {
namespace {

// The second copy reads what the first writes. The third copy and the dispatch depend on nothing,
// so they run before it.
class AuditDeathTest : public GpuTest {
 protected:
  AuditDeathTest() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");  // A forked child has no driver threads.
    const CommandEncoder encoder = createEncoder();
    const Buffer between = createBuffer(8);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, createBuffer(8), 0, between, 0, 8);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, between, 0, createBuffer(8), 0, 8);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, createBuffer(8), 0, createBuffer(8), 0, 8);
    const ComputePipeline pipeline = computePipeline(R"(
      @group(0) @binding(0) var<storage, read_write> output: u32;
      @compute @workgroup_size(1) fn main() { output = 1; })");
    dispatch(encoder, pipeline, bindGroup(pipeline, {createBuffer(4)}));
    recording = fromApi(finish(encoder).get())->take();
    runAudit();
  }

  template <typename Command>
  Command& commandAt(size_t index) const {
    std::vector<Command*> found;
    for (CommandList::Reader reader(recording->commands); !reader.atEnd();) {
      command::visitNext(reader, [&]<typename Next>(const Next& next) {
        if constexpr (std::is_same_v<Next, Command>) found.push_back(const_cast<Command*>(&next));
      });
    }
    return *found.at(index);
  }

  void runAudit() const {
    SnatchLock& lock = fromApi(device.get())->snatchLock();
    const SnatchGuard guard(lock);
    ASSERT_TRUE(recording->handles.confirm(recording->tracker.resources(), lock, guard));
    audit(*recording, guard);
  }

  Recording::Pointer recording;
};

TEST_F(AuditDeathTest, AHazardWithNoBarrier) {
  commandAt<command::CopyBuffer>(2).entry.level = 0;
  EXPECT_DEATH(runAudit(), "check failed: .*!hasHazard");
}

TEST_F(AuditDeathTest, APassWhoseShadersDoNotWaitForTheirInput) {
  const CommandEncoder encoder = createEncoder();
  const Buffer vertices = createBuffer(8, WGPUBufferUsage_Vertex | WGPUBufferUsage_CopyDst);
  wgpuCommandEncoderClearBuffer(encoder, vertices, 0, 8);
  const Texture target =
      createTexture({1, 1, 1}, WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_RenderAttachment);
  const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(target))});
  wgpuRenderPassEncoderSetVertexBuffer(pass, 0, vertices, 0, 8);
  wgpuRenderPassEncoderEnd(pass);
  recording = fromApi(finish(encoder).get())->take();
  runAudit();
  commandAt<command::BeginRenderPass>(0).shaderLevel = 0;
  EXPECT_DEATH(runAudit(), "check failed: .*!hasHazard");
}

TEST_F(AuditDeathTest, AHazardInTheWrongOrder) {
  std::swap(commandAt<command::CopyBuffer>(0).entry.number,
            commandAt<command::CopyBuffer>(2).entry.number);
  EXPECT_DEATH(runAudit(), testing::AnyOf(testing::ContainsRegex("check failed: .*!hasHazard"),
                                          testing::HasSubstr("check failed: use.overwritesAll")));
}

TEST_F(AuditDeathTest, SortingThatLosesABind) {
  CommandList copy;
  copy.replaceEnd(0, recording->commands);
  auditSorting(CommandList::Reader(copy), CommandList::Reader(recording->commands));
  commandAt<command::BindSet>(0).index = 1;
  EXPECT_DEATH(auditSorting(CommandList::Reader(copy), CommandList::Reader(recording->commands)),
               "check failed: sets.index.");
}

TEST_F(AuditDeathTest, ABarrierWithNoHazard) {
  commandAt<command::CopyBuffer>(2).entry.level = 2;
  EXPECT_DEATH(runAudit(), "check failed: .*mayHaveHazard");
}

TEST_F(AuditDeathTest, BarriersThatLeaveOutAStage) {
  recording->activities = kTransfers;
  EXPECT_DEATH(runAudit(), "check failed: .*activities");
}

TEST_F(AuditDeathTest, ABufferThatIsNeitherZeroedNorOverwritten) {
  commandAt<command::CopyBuffer>(0).region.size = 4;
  EXPECT_DEATH(runAudit(), "check failed: use.overwritesAll");
}

TEST_F(AuditDeathTest, APipelineThatIsNotKept) {
  commandAt<command::BindComputePipeline>(0).pipeline = nullptr;
  EXPECT_DEATH(runAudit(), "check failed: computePipelines_");
}

}  // namespace
}  // namespace skua::test

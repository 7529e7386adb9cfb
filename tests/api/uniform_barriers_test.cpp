// A barrier names uniform reads only where a uniform may have changed. Lavapipe has no cache that
// would show one too few, so these tests look at the barriers as well as at the results.

#include <functional>
#include <utility>

#include "support/driver.h"
#include "support/gpu.h"

namespace skua::test {
namespace {

class UniformBarriers : public GpuTest {
 protected:
  // A letter for each memory barrier that `action` records: 'u' if it names uniform reads, and
  // otherwise 'b'.
  static std::string barriersOf(const std::function<void()>& action) {
    static thread_local std::string text;
    constexpr PFN_vkCmdPipelineBarrier2 kNote = [](VkCommandBuffer commands,
                                                   const VkDependencyInfo* info) {
      if (info->memoryBarrierCount != 0) {
        text += info->pMemoryBarriers->dstAccessMask & VK_ACCESS_2_UNIFORM_READ_BIT ? 'u' : 'b';
      }
      DRIVER_ENTRY(vkCmdPipelineBarrier2)(commands, info);
    };
    const Replacement noting("vkCmdPipelineBarrier2", kNote);
    action();
    return std::exchange(text, {});
  }

  // Submits the encoder and replaces it. Returns its barriers.
  std::string run() {
    CommandBuffer commands;  // Reusable, so that finishing translates it.
    std::string barriers =
        barriersOf([&] { commands = finishReusable(std::exchange(encoder, createEncoder())); });
    submit(commands);
    return barriers;
  }

  void add(const Buffer& uniform, const Buffer& to) const {
    dispatch(encoder, adder, bindGroup(adder, {uniform, to}));
  }

  const ComputePipeline adder = computePipeline(R"(
    @group(0) @binding(0) var<uniform> term: u32;
    @group(0) @binding(1) var<storage, read_write> sum: u32;
    @compute @workgroup_size(1) fn main() { sum += term; })");
  const Buffer five = bufferWith({5}, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst);
  const Buffer either = bufferWith({1}, kStorage | WGPUBufferUsage_Uniform);
  const Buffer sum = createBuffer(4);
  CommandEncoder encoder = createEncoder();
};

TEST_F(UniformBarriers, AreOnlyTheFirstIfNoUniformIsWritten) {
  add(five, sum);
  add(either, sum);
  add(five, sum);
  EXPECT_EQ(run(), "ubb");
  EXPECT_EQ(read(sum), Words{11});
}

TEST_F(UniformBarriers, FollowADispatchThatWritesOne) {
  add(five, either);
  add(either, sum);
  EXPECT_EQ(run(), "uu");
  EXPECT_EQ(read(sum), Words{6});

  add(either, sum);
  add(either, sum);
  EXPECT_EQ(run(), "ub") << "the write was in another command buffer";
  EXPECT_EQ(read(sum), Words{18});
}

TEST_F(UniformBarriers, FollowACopyToOne) {
  wgpuCommandEncoderCopyBufferToBuffer(encoder, either, 0, five, 0, 4);
  add(five, sum);
  EXPECT_EQ(run(), "uu");
  EXPECT_EQ(read(sum), Words{1});
}

TEST_F(UniformBarriers, FollowAClearOfOne) {
  add(five, sum);
  wgpuCommandEncoderClearBuffer(encoder, five, 0, 4);
  add(five, sum);
  EXPECT_EQ(run(), "uuu");
  EXPECT_EQ(read(sum), Words{5});
}

// So many small command buffers are translated together, by the submit.
TEST_F(UniformBarriers, FollowAWriteInAnEarlierNeighbour) {
  std::vector<CommandBuffer> all;
  const std::string barriers = barriersOf([&] {
    for (int i = 0; i < 8; ++i) {
      if (i == 6) {
        wgpuCommandEncoderCopyBufferToBuffer(encoder, either, 0, five, 0, 4);
      } else {
        add(five, sum);
      }
      all.push_back(finish(std::exchange(encoder, createEncoder())));
    }
    const std::vector<WGPUCommandBuffer> handles(all.begin(), all.end());
    wgpuQueueSubmit(queue, handles.size(), handles.data());
  });
  EXPECT_TRUE(barriers.ends_with('u')) << barriers;
  EXPECT_EQ(read(sum), Words{31});
}

TEST_F(UniformBarriers, FollowARenderPassThatWritesOne) {
  const RenderPipeline writer = renderPipeline(R"(
    @group(0) @binding(0) var<storage, read_write> word: u32;
    @vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
      return vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0.5, 1);
    }
    @fragment fn store() -> @location(0) vec4f { word = 9; return vec4f(); })");
  const TextureView target = viewOf(createTexture({1, 1, 1}));
  const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(target)});
  wgpuRenderPassEncoderSetPipeline(pass, writer);
  wgpuRenderPassEncoderSetBindGroup(pass, 0, bindGroup(writer, {either}), 0, nullptr);
  wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  add(either, sum);
  const std::string barriers = run();
  EXPECT_GE(barriers.size(), 2U);
  EXPECT_EQ(barriers, std::string(barriers.size(), 'u'));
  EXPECT_EQ(read(sum), Words{9});
}

}  // namespace
}  // namespace skua::test

// Many groups with binding arrays, and many discards. The encoder then takes other ways than it
// does for a few (src/commands/array_scope.h and array_uses.h), which must find the same.

#include "fixture.h"

namespace skua::test {
namespace {

class ManyArrays : public Arrays {
 protected:
  using Groups = std::vector<BindGroup>;

  static constexpr size_t kGroupCount = 40;

  // Submits one pass, which sets the groups in turn at index 0.
  void setAll(const Groups& groups, WGPUTexture target) const {
    const CommandEncoder encoder = createEncoder();
    const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(target))});
    for (const BindGroup& group : groups) {
      wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
    }
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
  }

  static Groups with(Groups groups, const BindGroup& last) {
    groups.push_back(last);
    return groups;
  }
};

TEST_F(ManyArrays, AConflictIsFoundWhicheverGroupWritesTheTexture) {
  const BindGroupLayout writes = layoutOf({stored(0, 3), sampled(3, 2)});
  const BindGroupLayout reads = layoutOf({sampled(0, 2)});
  const BindGroupLayout readsOne = layoutOf({sampled(0, 1)});
  const Texture common = texel();
  const Texture target = texel();
  Textures written;
  Textures sampledBeside;
  Groups groups;
  for (size_t i = 0; i < kGroupCount; ++i) {
    written.push_back(texel());
    sampledBeside.push_back(texel());
    Textures elements = {common, written[i]};
    if (i % 3 == 0) elements.push_back(texel());
    groups.push_back(groupOf(writes, {{0, elements}, {3, Textures{sampledBeside[i]}}}));
  }
  setAll(with(groups, groupOf(reads, {{0, Textures{sampledBeside[0], texel()}}})), target);
  for (size_t i = 0; i < kGroupCount; ++i) {
    SCOPED_TRACE(i);
    const Groups others = {
        groupOf(reads, {{0, Textures{written[i]}}}), groupOf(readsOne, {{0, viewOf(written[i])}}),
        groupOf(writes, {{0, Textures{common}}, {3, Textures{written[i]}}}),
        groupOf(writes, {{0, Textures{common, sampledBeside[i]}}, {3, Textures{}}})};
    for (const BindGroup& other : others) {
      EXPECT_INVALID("in one usage scope", setAll(with(groups, other), target));
    }
    EXPECT_INVALID("in one usage scope", setAll(groups, written[i]));
    EXPECT_INVALID("in one usage scope", setAll(groups, sampledBeside[i]));
  }
}

TEST_F(ManyArrays, ABundleWritesTheBuffersOfAllAndItsConflictsAreFound) {
  const BindGroupLayout layout = layoutOf({buffers(0, 2)});
  const RenderPipeline pipeline =
      renderPipeline(kCoverTarget + R"(
    @group(0) @binding(0) var<storage, read_write> counts: binding_array<atomic<u32>>;
    @fragment fn paint() -> @location(0) u32 {
      return atomicAdd(&counts[0], 1) + atomicAdd(&counts[1], 7);
    })",
                     {.targets = {{.format = kUint, .writeMask = WGPUColorWriteMask_All}},
                      .layout = pipelineLayout({layout})});
  const WGPURenderBundleEncoderDescriptor desc{
      .colorFormatCount = 1, .colorFormats = &kUint, .sampleCount = 1};
  const RenderBundleEncoder recorder = wgpuDeviceCreateRenderBundleEncoder(device, &desc);
  wgpuRenderBundleEncoderSetPipeline(recorder, pipeline);
  const Buffer common = createBuffer(4);
  std::vector<Buffer> own;
  Groups groups;
  for (size_t i = 0; i < kGroupCount; ++i) {
    own.push_back(createBuffer(4));
    groups.push_back(groupOf(layout, {{0, Ranges{whole(common), whole(own[i])}}}));
    wgpuRenderBundleEncoderSetBindGroup(recorder, 0, groups[i], 0, nullptr);
    wgpuRenderBundleEncoderDraw(recorder, 3, 1, 0, 0);
  }
  const RenderBundle bundle = wgpuRenderBundleEncoderFinish(recorder, nullptr);
  const Texture target = texel();
  const CommandEncoder encoder = createEncoder();
  const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(target))});
  WGPURenderBundle handle = bundle;
  wgpuRenderPassEncoderExecuteBundles(pass, 1, &handle);
  wgpuRenderPassEncoderEnd(pass);
  submit(encoder);
  EXPECT_EQ(read(common), Words{kGroupCount});

  const BindGroupLayout reads = layoutOf({buffers(0, 2, WGPUBufferBindingType_ReadOnlyStorage)});
  for (const Buffer& buffer : own) {
    EXPECT_EQ(read(buffer), Words{7});
    const BindGroup reader = groupOf(reads, {{0, Ranges{whole(buffer)}}});
    EXPECT_INVALID("in one usage scope", setAll(with(groups, reader), target));
  }
}

TEST_F(ManyArrays, ADiscardedElementIsZeroAfterAnyNumberOfDiscardsAndInAYoungerGroup) {
  const BindGroupLayout layout = layoutOf({sampled(0, 3)});
  const ComputePipeline reader = textureReader(layout);
  for (const bool isYounger : {false, true}) {
    for (const int discardCount : {1, 10}) {
      const Textures textures = {texel(1), texel(2), texel(3)};
      BindGroup group;
      if (!isYounger) group = groupOf(layout, {{0, textures}});
      const CommandEncoder encoder = createEncoder();
      const auto discard = [&](const Texture& texture) {
        for (int i = 0; i < discardCount; ++i) {
          clear(encoder, viewOf(texture), 9, WGPUStoreOp_Discard);
        }
      };
      discard(textures[1]);
      if (isYounger) group = groupOf(layout, {{0, textures}});
      const Buffer first = encode(encoder, reader, group, 3);
      discard(textures[2]);
      const Buffer second = encode(encoder, reader, group, 3);
      submit(encoder);
      EXPECT_EQ(read(first), (Words{1, 0, 3})) << isYounger << discardCount;
      EXPECT_EQ(read(second), (Words{1, 0, 0})) << isYounger << discardCount;
    }
  }
}

TEST_F(ManyArrays, EachCommandBufferOfASubmitSeesTheDiscardsBeforeIt) {
  const BindGroupLayout layout = layoutOf({sampled(0, 2)});
  const ComputePipeline reader = textureReader(layout);
  const Textures textures = {texel(1), texel(2)};
  const Groups groups = {groupOf(layout, {{0, textures}}), groupOf(layout, {{0, textures}})};
  std::vector<CommandBuffer> commands;
  std::vector<Buffer> results;
  for (const size_t i : {0, 1, 1, 0, 0, 1}) {
    const CommandEncoder encoder = createEncoder();
    results.push_back(encode(encoder, reader, groups[i], 2));
    clear(encoder, viewOf(textures[1]), 9, WGPUStoreOp_Discard);
    commands.push_back(finish(encoder));
  }
  const std::vector<WGPUCommandBuffer> handles(commands.begin(), commands.end());
  wgpuQueueSubmit(queue, handles.size(), handles.data());
  for (size_t i = 0; i < results.size(); ++i) {
    EXPECT_EQ(read(results[i]), (Words{1, i == 0 ? 2U : 0U})) << i;
  }
}

}  // namespace
}  // namespace skua::test

// The commands that render passes and render bundles share: state and draws (WebGPU, "Drawing"). An
// entire pass or bundle is one usage scope.

#pragma once

#include "commands/binding_state.h"
#include "commands/encoder.h"
#include "pipelines/render_pipeline.h"

namespace skua {

// What a pipeline or a bundle must agree with, to be used in a pass.
struct RenderTargets {
  AttachmentLayout layout;
  bool depthReadOnly = false;
  bool stencilReadOnly = false;
};

// The rules for the formats of a pass or bundle taken together (WebGPU, "Render Pass Encoder
// Creation" and "Render Bundle Creation").
Result<> validate(const Device& device, const AttachmentLayout& layout);

class DrawEncoder : public Encoder {
 public:
  Result<> setPipeline(const RenderPipeline* pipeline);
  Result<> setImmediates(uint32_t offset, const void* data, size_t size) {
    return bindings_.setImmediates(device(), offset, data, size);
  }
  Result<> setIndexBuffer(Buffer* buffer, WGPUIndexFormat format, uint64_t offset, uint64_t size);
  Result<> drawIndirect(Buffer* buffer, uint64_t offset, bool indexed);
  // Only a render pass has multi-draws; a bundle does not.
  Result<> multiDraw(Buffer* buffer, uint64_t offset, uint32_t maxCount, Buffer* countBuffer,
                     uint64_t countOffset, bool indexed);
  Result<> multiDrawIndirect(Buffer* buffer, uint64_t offset, uint32_t maxCount,
                             Buffer* countBuffer, uint64_t countOffset) {
    return multiDraw(buffer, offset, maxCount, countBuffer, countOffset, false);
  }
  Result<> multiDrawIndexedIndirect(Buffer* buffer, uint64_t offset, uint32_t maxCount,
                                    Buffer* countBuffer, uint64_t countOffset) {
    return multiDraw(buffer, offset, maxCount, countBuffer, countOffset, true);
  }

  // The commonest commands, which draw_commands.h defines inline.
  Result<> setBindGroup(uint32_t index, const BindGroup* group, size_t offsetCount,
                        const uint32_t* offsets);
  Result<> setVertexBuffer(uint32_t slot, Buffer* buffer, uint64_t offset, uint64_t size);
  Result<> draw(uint32_t vertexCount, uint32_t instanceCount, uint32_t firstVertex,
                uint32_t firstInstance);
  Result<> drawIndexed(uint32_t indexCount, uint32_t instanceCount, uint32_t firstIndex,
                       int32_t baseVertex, uint32_t firstInstance);

 protected:
  using Encoder::Encoder;

  // Fails if the pass or bundle, which is ending, has used a resource in two ways that conflict.
  Result<> validateScope() const;

  // The specification's "Reset the render pass binding state".
  void resetBindings();

  RenderTargets targets_;
  uint64_t drawCount_ = 0;

 private:
  struct BoundBuffer {
    const Buffer* buffer = nullptr;
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  const RenderPipeline& pipeline() const {
    return static_cast<const RenderPipeline&>(*bindings_.pipeline());
  }

  void bindPipeline();
  // For a pipeline whose layout is not that of the targets. They may differ in having a view mask.
  SKUA_COLD Result<VkPipeline> handleForViews(const RenderPipeline& pipeline) const;
  void rebindPipeline() override;
  Result<> unsetVertexBuffer(uint32_t slot, uint64_t offset, uint64_t size);
  // Counts a draw. If the state has changed since the last draw, validates and records that state.
  Result<> prepareDraw();
  Result<> validateAndRecordState();
  Result<> validateIndexBuffer() const;
  Result<> validateVertexRange(uint32_t slots, uint64_t strideCount) const;

  bool needsCheck(bool indexed) const;
  ArgumentCheck checkOf(BufferNumber buffer, uint64_t offset, uint32_t count, bool indexed) const;
  command::DrawIndirect indirectDraws(BufferNumber buffer, uint64_t offset, uint32_t count,
                                      bool indexed);
  void recordIndirectDraws(BufferNumber buffer, uint64_t offset, uint32_t count, bool indexed);
  void addToLastCheck(const ArgumentCheck& next);

  // The errors of draws are built out of line, so that the draws stay small.
  SKUA_COLD Error missingVertexBuffer(uint32_t slot) const;
  SKUA_COLD Error vertexBufferTooSmall(uint32_t slot, uint64_t strideCount) const;
  SKUA_COLD Error indexBufferTooSmall(uint32_t firstIndex, uint32_t indexCount) const;
  SKUA_COLD Error mismatchedIndexFormat() const;

  BindingState bindings_{VK_PIPELINE_BIND_POINT_GRAPHICS};
  VkPipeline pipelineHandle_ = VK_NULL_HANDLE;
  uint32_t setVertexSlots_ = 0;  // A bit for each vertex buffer slot that has a buffer.
  std::array<BoundBuffer, kMaxVertexBuffers> vertexBuffers_;
  BoundBuffer indexBuffer_;
  WGPUIndexFormat indexFormat_ = WGPUIndexFormat_Undefined;
  uint64_t indexCount_ = 0;
  uint32_t indexBase_ = 0;  // Where the indices start in the Vulkan binding.
  // The latest DrawIndirect, and the size of the commands just after it.
  CommandList::Position<command::DrawIndirect> indirectDraws_;
  size_t endOfIndirectDraws_ = SIZE_MAX;
};

}  // namespace skua

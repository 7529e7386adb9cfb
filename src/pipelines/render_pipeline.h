// Render pipelines, and what a draw must know about one.
//
// The VkPipeline is for dynamic rendering. It expects the colour attachments up to the last that
// has a format, a depth or stencil attachment for just the aspects that the WebGPU format has, and
// a dynamic viewport, scissor, blend constant, stencil reference and variant state.

#pragma once

#include <array>

#include "pipelines/attachment_layout.h"
#include "pipelines/pipeline.h"
#include "pipelines/variant_state.h"

namespace skua {

class RenderPipeline final : public Pipeline {
 public:
  struct VertexSlot {
    uint32_t arrayStride = 0;
    uint32_t lastStride = 0;  // Where the last attribute of an element ends.

    // What a draw reads of the buffer for that many elements, of which there is at least one.
    uint64_t bytesFor(uint64_t strideCount) const {
      return (strideCount - 1) * arrayStride + lastStride;
    }
  };

  static Result<Ref<RenderPipeline>> prepare(Device& device,
                                             const WGPURenderPipelineDescriptor& desc);
  static Result<Ref<RenderPipeline>> create(Device& device,
                                            const WGPURenderPipelineDescriptor& desc);
  static WGPUFuture createAsync(Device& device, const WGPURenderPipelineDescriptor& desc,
                                const WGPUCreateRenderPipelineAsyncCallbackInfo& info);
  RenderPipeline(Device& device, const WGPURenderPipelineDescriptor& desc);

  const AttachmentLayout& attachments() const { return attachments_; }
  const VariantState& variantState() const { return *variantState_; }

  // A bit for each vertex buffer slot that has a layout, and for those of them that step by
  // instance.
  uint32_t vertexSlotMask() const { return vertexSlotMask_; }
  uint32_t instanceSlotMask() const { return instanceSlotMask_; }
  const VertexSlot& vertexSlot(uint32_t slot) const { return vertexSlots_[slot]; }

  bool isStrip() const { return isStrip_; }
  WGPUPrimitiveTopology topology() const { return topology_; }
  WGPUIndexFormat stripIndexFormat() const { return stripIndexFormat_; }
  bool writesDepth() const { return writesDepth_; }
  bool writesStencil() const { return writesStencil_; }
  // The fragment shader writes frag_depth, and so reads the push constants at depthRangeOffset().
  bool readsDepthRange() const { return readsDepthRange_; }
  bool readsDrawIndex() const { return readsDrawIndex_; }

 private:
  void summarize(const WGPURenderPipelineDescriptor& desc, const RenderState& state,
                 std::span<const ShaderStage> stages);

  AttachmentLayout attachments_;
  Ref<const VariantState> variantState_;
  uint32_t vertexSlotMask_ = 0;
  uint32_t instanceSlotMask_ = 0;
  std::array<VertexSlot, kMaxVertexBuffers> vertexSlots_;
  WGPUIndexFormat stripIndexFormat_ = WGPUIndexFormat_Undefined;
  WGPUPrimitiveTopology topology_ = WGPUPrimitiveTopology_Undefined;
  bool isStrip_ = false;
  bool writesDepth_ = false;
  bool writesStencil_ = false;
  bool readsDepthRange_ = false;
  bool readsDrawIndex_ = false;
};

}  // namespace skua

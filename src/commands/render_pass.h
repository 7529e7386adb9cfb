// The render pass encoder: what a pass has beyond a bundle, which is attachments, dynamic state,
// queries and bundles.

#pragma once

#include "commands/attachments.h"
#include "commands/pass.h"

namespace skua {

class RenderPassEncoder final : public Pass<DrawEncoder> {
 public:
  RenderPassEncoder(CommandEncoder& parent, const WGPURenderPassDescriptor& desc, const char* call);

  Result<> setViewport(const VkViewport& viewport);
  Result<> setScissorRect(uint32_t x, uint32_t y, uint32_t width, uint32_t height);
  Result<> setBlendConstant(const WGPUColor* color);
  Result<> setStencilReference(uint32_t reference);
  Result<> beginOcclusionQuery(uint32_t index);
  Result<> endOcclusionQuery();
  Result<> executeBundles(size_t bundleCount, const WGPURenderBundle* bundles);

 private:
  Result<> begin(const WGPURenderPassDescriptor& desc);
  Result<> execute(const RenderBundle* bundle);
  void addChecksOf(const RenderBundle& bundle, BufferNumber firstBuffer);
  Result<> recordQueryStep(QueryStep::Kind kind, QuerySet& set, uint32_t index) override;
  Result<> endContents() override;

  Attachments attachments_;
  // The barrier, the argument checks and the query resets before a pass depend on all its commands,
  // so this command is completed when the pass ends.
  CommandList::Position<command::BeginRenderPass> begin_;
  uint64_t maxDrawCount_ = 50'000'000;

  const QuerySet* occlusionSet_ = nullptr;  // The recording keeps it alive.
  std::vector<bool> writtenQueries_;
  std::optional<uint32_t> activeQuery_;
};

}  // namespace skua

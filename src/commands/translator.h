// *Translation* turns a recording's commands into Vulkan's. It happens in finish(), on the caller's
// thread, so that command buffers are translated in parallel and a submit has little left to do.
// The exception is a small command buffer of a program that gathers several for one submit. A
// VkCommandBuffer costs the driver as much as several dispatches do, so the submit translates such
// neighbours into one.
//
// Outside code needs only translateAtFinish() and translateAtSubmit(). The class is shared by the
// files that implement it.

#pragma once

#include "commands/neighbours.h"
#include "commands/recording.h"

namespace skua {

// Reads the handles of a complete recording's resources, and translates it into its own pool. It
// leaves the recording untranslated if a resource is destroyed, which the submit will then report,
// or if the submit is to translate it.
Result<> translateAtFinish(Device& device, Recording& recording);

// Adds to `commandBuffer` the commands of a recording that translateAtFinish() has left for the
// submit. Its handles have been confirmed under `guard`.
Result<> translateAtSubmit(Device& device, Recording& recording, VkCommandBuffer commandBuffer,
                           Neighbours& neighbours, const SnatchGuard& guard);

class Translator {
 public:
  // The recording's handles have been read or confirmed under `guard`. The opening barrier holds
  // back the work of `heldBack`.
  Translator(Device& device, Recording& recording, VkCommandBuffer commandBuffer,
             Activities heldBack, const SnatchGuard& guard);

  Result<> run();

 private:
  // Where the buffers of a bundle start among the recording's, its argument checks among those of
  // `checked`, and its probes' contexts among the recording's.
  struct BundleStart {
    BufferNumber buffer{};
    uint32_t check = 0;
    const CheckedArguments* checked = nullptr;
    uint32_t probeContext = 0;
  };

  // A stretch of a render pass: one execution of a large bundle, or the commands between two.
  struct PassPart {
    CommandList::Reader start;
    DynamicState state;                     // At `start`.
    const command::ExecuteBundle* execute;  // Null unless the part is a large bundle.
    VkCommandBuffer secondary;              // The bundle's, if it has one.
  };
  using PassParts = SmallVector<PassPart, 4>;
  using SecondaryList = SmallVector<VkCommandBuffer, 8>;

  Result<> translateNext();
  void bindProbes(uint32_t context);
  // Translates commands up to the first whose role is not BindOrDraw. Returns a reader at that one.
  CommandList::Reader translateBindsAndDraws(CommandList::Reader reader);
  // Records what must come before a usage scope: late clears, layout changes and the barrier.
  Result<> enterScope(ScopeEntry entry, std::span<const TextureUse> textures = {});
  Result<> enterRenderPass(const command::BeginRenderPass& pass);

  // There is a translate() for each command. The scope that the command begins, if it begins one,
  // has been entered. It returns a Result exactly if the command declares Memory::Needed.
  void translate(const command::BindPipeline& bind);
  void translate(const command::BindComputePipeline& bind);
  void translate(const command::BindSet& bind);
  void translate(const command::PushImmediates& push);
  void translate(const command::BindVertexBuffer& bind);
  void translate(const command::BindIndexBuffer& bind);
  void translate(const command::Draw& draw);
  void translate(const command::DrawIndexed& draw);
  void translate(const command::Dispatch& dispatch);
  Result<> translate(const command::CheckDispatches& checks);
  void translate(const command::DispatchIndirect& dispatch);
  void translate(const command::DebugLabel& label);

  // translate_timestamps.cpp
  void translate(const command::TraceMark&) {}
  void translate(const command::TraceTimestamp& timestamp);
  void translate(const command::TimeAlone& alone);

  // translate_checks.cpp
  void addCheck(uint32_t index);
  // Runs the argument checks that have been added as one group, between two barriers. The first is
  // left out if the caller has just recorded one. It disturbs the bound compute state.
  Result<> runChecks(bool followsBarrier);
  Result<> runChecksOfPass();
  BufferPlace argumentsOf(const command::DrawIndirect& draw) const;
  void translate(const command::DrawIndirect& draw);
  void translate(const command::MultiDraw& draw);

  // translate_transfers.cpp
  void translate(const command::CopyBuffer& copy);
  Result<> translate(const command::SmallCopies& copies);
  void copyRegions(VkBuffer source, VkBuffer destination, std::span<const VkBufferCopy> regions);
  VkBufferCopy regionOf(const command::CopyBuffer& copy) const;
  void translate(const command::FillBuffer& fill);
  Result<> translate(const command::CopyBufferTexture& copy);
  Result<> translate(const command::CopyTexture& copy);
  Result<> copyThroughBuffer(const command::CopyTexture& copy);

  // translate_queries.cpp
  void resetAllQueries();
  void resetStaleQueries(QuerySetNumber set);
  void claimQuery(const QueryStep& step);
  void claimQueriesOfPass();
  void translate(const command::ScopedQuery& query);
  void translate(const command::RenderQuery& query) { recordStep(query.step); }
  void recordStep(const QueryStep& step);
  void translate(const command::OcclusionQuery& query);
  void beginDeferredQuery();
  bool saveQueries(QuerySetNumber number, uint32_t first, uint32_t count);
  void saveRemainingQueries();
  void translate(const command::ResolveQueries& resolve);
  Result<> translate(const command::ResolveTimestamps& resolve);

  // translate_bundles.cpp
  void translate(const command::ExecuteBundle& execute);
  Result<> findSecondaries(SecondaryList& secondaries);
  bool dividePass(CommandList::Reader& reader, PassParts& parts) const;
  Result<VkCommandBuffer> secondaryOf(const PassPart& part);
  Result<VkCommandBuffer> recordFiller(const PassPart& first, CommandList::Reader end);
  template <typename Translate>
  Result<> recordSecondary(VkCommandBuffer secondary, const DynamicState& state,
                           Translate translateContents);
  AttachmentFormats attachmentFormats() const;

  // translate_render_pass.cpp
  Result<> translate(const command::BeginRenderPass& pass);
  Result<> clearByDispatches();
  Result<> beginRendering(VkRenderingFlags flags);
  void translate(const command::EndRenderPass& end);
  DynamicState initialState() const;
  void setState(const DynamicState& state);
  void translate(const command::SetViewport& set);
  void translate(const command::SetScissor& set);
  void translate(const command::SetBlendConstant& set);
  void translate(const command::SetStencilReference& set);
  void pushDepthRange();

  const BufferPlace& buffer(BufferNumber number) const {
    return recording_.handles.at(numberInPass(bundleStart_.buffer, number), guard_);
  }
  VkImage image(TextureNumber number) const {
    return recording_.handles.at(number, guard_).image();
  }
  const RawQuerySet& querySet(QuerySetNumber number) const {
    return recording_.handles.at(number, guard_);
  }
  const Texture& texture(TextureNumber number) const {
    return *recording_.tracker.resources().at(number).resource;
  }

  Device& device_;
  const vk::DeviceFunctions& fn_;
  Recording& recording_;
  const SnatchGuard& guard_;
  VkCommandBuffer commands_;
  Barriers barriers_;
  CommandList::Reader reader_;  // At the recording's next command.
  BundleStart bundleStart_;     // The recording's own start, unless a bundle is being translated.
  // The level of the latest scope, and whether a barrier came just before that scope.
  std::optional<Level> level_;
  bool followsBarrier_ = false;
  Level shaderLevel_ = 0;  // The shaders of render passes wait for all the levels below this.
  size_t nextLateClear_ = 0;
  bool hasRenderPipeline_ = false;   // A render pipeline has been bound in this command buffer.
  bool mayBeReadingShadow_ = false;  // A resolve has read the shadow buffer of some query set.
  VariantState::Setter variantState_;

  // The members from here on describe the open render pass.
  const command::BeginRenderPass* pass_ = nullptr;
  std::span<const command::Attachment> attachments_;
  uint32_t deferredQuery_ = kNoIndex;  // The open query, if it began before `hasRenderPipeline_`.
  VkPipeline pipeline_ = VK_NULL_HANDLE;  // Each bundle binds its own, which is often the same.
  // The viewport's depth range, and the layout of the bound pipeline if that reads it.
  std::array<float, 2> depthRange_{};
  VkPipelineLayout depthRangeLayout_ = VK_NULL_HANDLE;
};

}  // namespace skua

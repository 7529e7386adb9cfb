// Turns a recording's commands into its VkCommandBuffer. It runs in finish(), on the caller's
// thread, so that command buffers are translated in parallel and a submit has little left to do.
//
// Outside code needs only translate() and run(). The rest is shared by the files that implement it.

#pragma once

#include "commands/recording.h"

namespace skua {

// Leaves the recording untranslated if it uses a destroyed resource, which its submit will then
// report, or if it is so small that it had better share a VkCommandBuffer.
Result<> translate(Device& device, Recording& recording);

class Translator {
 public:
  // The recording's handles have been read, under a guard that outlasts this object.
  Translator(Device& device, Recording& recording, VkCommandBuffer commandBuffer);

  Result<> run();

 private:
  // How a bundle's numbers become the recording's.
  struct Numbering {
    BufferSlot firstBuffer = 0;
    uint32_t firstCheck = 0;
  };

  struct BundleRun {
    const command::ExecuteBundle* execute;
    DynamicState state;
  };
  using BundleRuns = SmallVector<BundleRun, 4>;
  using ReplayList = SmallVector<VkCommandBuffer, 8>;

  Result<> translateNext(CommandList::Reader& reader);
  // Translates commands that may be in a bundle, up to the first that may not.
  CommandList::Reader translateBindsAndDraws(CommandList::Reader reader, Numbering numbering);
  void translate(const command::BindPipeline& bind);
  Result<> translate(const command::Dispatch& dispatch);
  Result<> translate(const command::CheckDispatch& check);
  void translate(const command::DispatchIndirect& dispatch);
  void translate(const command::DrawIndirect& draw, Numbering numbering);
  void translate(const command::DebugLabel& label, std::span<const char> text);
  void runChecks(uint32_t first, uint32_t count);

  // `textures` are those that the scope copies or renders to. Bound ones rest where they are.
  using TextureUse = Tracker::TextureUse;
  Result<> enterScope(ScopeEntry entry, std::span<const TextureUse> textures = {});

  // translate_transfers.cpp
  Result<> translate(const command::CopyBuffer& copy);
  Result<> translate(const command::FillBuffer& fill);
  Result<> translate(const command::CopyBufferTexture& copy);
  Result<> translate(const command::CopyTexture& copy);
  Result<> copyThroughBuffer(const command::CopyTexture& copy);
  Result<> translate(const command::ResolveQueries& resolve);
  Result<> translate(const command::ScopedQuery& query);
  void translate(const QueryStep& step);
  void saveQueries(Slot slot, uint32_t first, uint32_t count);

  // translate_bundles.cpp
  void translate(const command::ExecuteBundle& execute);
  // If the pass that is beginning can be all replays, lists them and skips to its end.
  Result<> findReplays(CommandList::Reader& reader, ReplayList& replays);
  bool listBundleRuns(CommandList::Reader& reader, BundleRuns& runs) const;
  Result<Ref<Replay>> recordReplay(const command::ExecuteBundle& execute,
                                   const DynamicState& state);

  // translate_render_pass.cpp
  Result<> beginRenderPass(CommandList::Reader& reader);
  Result<> beginRendering(VkRenderingFlags flags);
  void endRenderPass();
  void translate(const command::OcclusionQuery& query);
  void beginDeferredQuery();
  void saveOcclusionQueries();
  std::span<const QueryStep> renderQueries() const;
  DynamicState initialState() const;
  void setState(const DynamicState& state);
  void setViewport(const VkViewport& viewport);
  void pushDepthRange();
  template <typename Function>
  void forEachQueryRun(Function function) const;

  const BufferPlace& buffer(BufferSlot slot) const { return recording_.places[slot]; }
  VkImage image(Slot slot) const { return recording_.handles[slot].texture->image(); }
  const RawQuerySet& querySet(Slot slot) const { return *recording_.handles[slot].querySet; }
  const Texture& texture(Slot slot) const {
    return static_cast<const Texture&>(*recording_.tracker.resources()[slot].resource);
  }

  Device& device_;
  const vk::DeviceFunctions& fn_;
  Recording& recording_;
  VkCommandBuffer commands_;
  Barriers barriers_;
  size_t nextLateClear_ = 0;
  bool hasRenderPipeline_ = false;

  // Of the open render pass.
  const command::BeginRenderPass* pass_ = nullptr;
  std::span<const command::Attachment> attachments_;
  // Queries that began before any render pipeline was bound: the open one, and those that ended.
  uint32_t deferredQuery_ = kNoIndex;
  std::vector<uint32_t> skippedQueries_;
  std::array<float, 2> depthRange_{};
  VkPipelineLayout depthRangeLayout_ = VK_NULL_HANDLE;
};

}  // namespace skua

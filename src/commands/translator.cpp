#include "commands/translator.h"

#include "commands/audit.h"
#include "commands/texture_clear.h"
#include "pipelines/pipeline_layout.h"

namespace skua {
namespace {

using command::Memory;
using command::Role;

// Each VkCommandBuffer of a submit costs microseconds, so the submit translates small recordings
// into one that they share. A recording of at most this size is left for that, if the program has
// this many other command buffers that it has yet to submit.
constexpr size_t kSmallCommandBytes = 512;
constexpr uint64_t kFewestUnsubmitted = 4;
// One of at most this size is, if the submit is likely to begin a VkCommandBuffer for transfers.
constexpr size_t kCommandBytesBesideTransfers = 4096;

// Translation at submit comes after the submit is committed, where a failure loses the device. So
// it is only for recordings that need no memory for it. One that uses a texture may need memory for
// a late clear, whatever its commands declare.
bool canTranslateAtSubmit(const Recording& recording) {
  return !recording.commands.needsMemory() && !recording.probes &&
         recording.tracker.contents().events().empty();
}

bool shouldWaitForSubmit(Device& device, const Recording& recording) {
  const size_t size = recording.commands.size();
  if (size > kCommandBytesBesideTransfers || recording.isReusable ||
      !canTranslateAtSubmit(recording)) {
    return false;
  }
  // A tool is to show each command buffer by its label.
  return (device.queue().expectsTransfers() && !device.vulkan().wantsLabels) ||
         (size <= kSmallCommandBytes && Recording::unsubmittedCount(device).load(
                                            std::memory_order_relaxed) >= kFewestUnsubmitted);
}

// Calls `translate`, which is for commands that declare Memory::None. It has no way to report a
// lack of the GPU's memory. If it allocates the host's, the tests that make each allocation fail in
// turn set off this check.
template <typename Translate>
SKUA_INLINE void withoutMemory(Translate translate) {
  static_assert(std::is_void_v<decltype(translate())>,
                "a command whose translation can fail must declare Memory::Needed");
  if constexpr (SKUA_CHECKS) {
    const bool neededNoMemory = static_cast<bool>(catchingOutOfMemory([&] {
      translate();
      return Result<>();
    }));
    SKUA_CHECK(neededNoMemory);
  } else {
    translate();
  }
}

}  // namespace

Result<> translateAtFinish(Device& device, Recording& recording) {
  if (!recording.tracker.contents().lateClears().empty()) {
    recording.activities |= kTransfers;
  }
  if (recording.tracker.writesUniforms()) {
    recording.activities |= kWritesUniforms;
  }
  if (recording.tracker.writesHostMemory()) {
    recording.activities |= kWritesMappable;
  }

  const SnatchGuard guard(device.snatchLock());
  if (!recording.handles.read(recording.tracker.resources(), device.snatchLock(), guard)) {
    return {};
  }
  audit(recording, guard);
  if (device.vulkan().traceId != 0) [[unlikely]] {
    GpuTimer::plan(device, recording);
  }
  if (shouldWaitForSubmit(device, recording)) {
    return {};
  }
  recording.pool = PrimaryPool::take(device, recording.commands.size() + recording.bundleBytes);
  recording.pool->translatedBytes = recording.commands.size();
  TRY_ASSIGN(VkCommandBuffer commandBuffer,
             recording.isReusable ? recording.pool->beginReusable() : recording.pool->begin());
  if (recording.probes) [[unlikely]] {
    TRY(recording.probes->prepare(commandBuffer));  // The opening barrier waits for this too.
  }
  TRY(Translator(device, recording, commandBuffer, recording.activities, guard).run());
  return recording.pool->end();
}

Result<> translateAtSubmit(Device& device, Recording& recording, VkCommandBuffer commandBuffer,
                           Neighbours& neighbours, const SnatchGuard& guard) {
  SKUA_CHECK(!recording.isTranslated() && canTranslateAtSubmit(recording));
  return Translator(device, recording, commandBuffer, neighbours.add(recording), guard).run();
}

Translator::Translator(Device& device, Recording& recording, VkCommandBuffer commandBuffer,
                       Activities heldBack, const SnatchGuard& guard)
    : device_(device),
      fn_(device.vulkan().fn),
      recording_(recording),
      guard_(guard),
      commands_(commandBuffer),
      barriers_(fn_, commandBuffer, recording.activities, heldBack),
      reader_(recording.commands),
      bundleStart_{.checked = &recording.checked} {}

Result<> Translator::run() {
  resetAllQueries();
  while (!reader_.atEnd()) {
    TRY(translateNext());
  }
  SKUA_CHECK(!pass_ && nextLateClear_ == recording_.tracker.contents().lateClears().size());
  saveRemainingQueries();
  barriers_.close();
  if (recording_.timer) {
    withoutMemory([&] { return recording_.timer->close(commands_, barriers_.count()); });
  }
  return {};
}

// Translates the next command, or the whole run of binds and draws that it starts.
Result<> Translator::translateNext() {
  const CommandList::Reader start = reader_;
  return command::visitNext(reader_, [&]<typename Command>(const Command& next) -> Result<> {
    if constexpr (Command::kProperties.role == Role::BeginsScope) {
      barriers_.setRendering(std::is_same_v<Command, command::BeginRenderPass>);
    }
    if constexpr (std::is_same_v<Command, command::BeginRenderPass>) {
      TRY(enterRenderPass(next));
    } else if constexpr (requires { next.textureUses(); }) {
      const command::TextureUses textures = next.textureUses();
      TRY(enterScope(next.entry, {textures.data(), textures.size()}));
    } else if constexpr (Command::kProperties.role == Role::BeginsScope) {
      TRY(enterScope(next.entry));
    }

    if constexpr (Command::kProperties.role == Role::BindOrDraw) {
      withoutMemory([&] { reader_ = translateBindsAndDraws(start); });
    } else if constexpr (Command::kProperties.memory == Memory::None) {
      withoutMemory([&] { return translate(next); });
    } else {
      return translate(next);
    }
    return {};
  });
}

Result<> Translator::enterScope(ScopeEntry entry, std::span<const TextureUse> textures) {
  SKUA_CHECK(!pass_);  // A render pass is one scope, and Vulkan allows no such barrier inside it.
  if (entry.clearCount != 0) {
    barriers_.enterScope(true);
    for (uint32_t i = 0; i < entry.clearCount; ++i) {
      const TexturePart& part = recording_.tracker.contents().lateClears()[nextLateClear_++];
      TRY(recordClear(commands_, barriers_, texture(part.texture), image(part.texture),
                      part.subresources, recording_.zeros));
    }
  }
  for (const TextureUse& use : textures) {
    barriers_.require(texture(use.texture), image(use.texture), use.subresources, use.usage);
  }
  // The first scope has the opening barrier.
  SKUA_CHECK(entry.level >= level_.value_or(0));
  const bool isDependent = entry.level != level_.value_or(entry.level) || entry.clearCount != 0;
  followsBarrier_ = barriers_.enterScope(isDependent) || !level_;
  level_ = entry.level;
  return {};
}

// A barrier that holds back only attachments leaves `shaderLevel_` behind. A later pass whose
// shaders need more then gets a full barrier, even within a level.
Result<> Translator::enterRenderPass(const command::BeginRenderPass& pass) {
  const command::TextureUses textures = pass.textureUses();
  if (pass.shaderLevel > shaderLevel_ || pass.entry.clearCount != 0 ||
      !barriers_.isScopeHeldBack()) {
    shaderLevel_ = pass.entry.level;
    barriers_.waitBeforeNextScope();
    return enterScope(pass.entry, {textures.data(), textures.size()});
  }
  if (level_.value_or(pass.entry.level) == pass.entry.level) {
    return enterScope(pass.entry, {textures.data(), textures.size()});
  }
  for (const TextureUse& use : textures) {
    barriers_.require(texture(use.texture), image(use.texture), use.subresources, use.usage);
  }
  barriers_.waitForAttachments();
  followsBarrier_ = true;
  level_ = pass.entry.level;
  return {};
}

// ---- Binds and draws ----

SKUA_INLINE void Translator::bindProbes(uint32_t context) {
  if (context != kNoIndex) [[unlikely]] {
    recording_.probes->bind(commands_, bundleStart_.probeContext + context);
  }
}

void Translator::translate(const command::BindPipeline& bind) {
  if (std::exchange(pipeline_, bind.pipeline) != bind.pipeline) {
    fn_.CmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, bind.pipeline);
  }
  variantState_.set(fn_, commands_, *bind.variantState);
  if (!hasRenderPipeline_) {
    hasRenderPipeline_ = true;
    beginDeferredQuery();
  }
  depthRangeLayout_ = bind.depthRangeLayout;
  pushDepthRange();
  bindProbes(bind.probeContext);
}

void Translator::translate(const command::BindComputePipeline& bind) {
  fn_.CmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, bind.pipeline->handle());
  bindProbes(bind.probeContext);
}

SKUA_INLINE void Translator::translate(const command::BindSet& bind) {
  fn_.CmdBindDescriptorSets(commands_, bind.bindPoint, bind.layout, bind.index, 1,
                            &recording_.handles.at(bind.set, guard_), bind.offsetCount,
                            bind.array().data());
}

SKUA_INLINE void Translator::translate(const command::PushImmediates& push) {
  fn_.CmdPushConstants(commands_, push.layout, kPushConstantStages, 0, 4 * push.wordCount,
                       push.array().data());
}

SKUA_INLINE void Translator::translate(const command::BindVertexBuffer& bind) {
  const BufferPlace& place = buffer(bind.buffer);
  const uint64_t offset = place.offset + bind.offset;
  fn_.CmdBindVertexBuffers2(commands_, bind.slot, 1, &place.buffer, &offset, &bind.size, nullptr);
}

SKUA_INLINE void Translator::translate(const command::BindIndexBuffer& bind) {
  const BufferPlace& place = buffer(bind.buffer);
  fn_.CmdBindIndexBuffer(commands_, place.buffer, place.offset + bind.offset, bind.type);
}

SKUA_INLINE void Translator::translate(const command::Draw& draw) {
  const auto& [vertexCount, instanceCount, firstVertex, firstInstance] = draw.arguments;
  fn_.CmdDraw(commands_, vertexCount, instanceCount, firstVertex, firstInstance);
}

SKUA_INLINE void Translator::translate(const command::DrawIndexed& draw) {
  const auto& [indexCount, instanceCount, firstIndex, baseVertex, firstInstance] = draw.arguments;
  fn_.CmdDrawIndexed(commands_, indexCount, instanceCount, firstIndex, baseVertex, firstInstance);
}

void Translator::translate(const command::DebugLabel& label) {
  const VkDebugUtilsLabelEXT info{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                  .pLabelName = label.array().data()};
  switch (label.kind) {
    case command::DebugLabel::Push: fn_.CmdBeginDebugUtilsLabelEXT(commands_, &info); break;
    case command::DebugLabel::Pop: fn_.CmdEndDebugUtilsLabelEXT(commands_); break;
    case command::DebugLabel::Insert: fn_.CmdInsertDebugUtilsLabelEXT(commands_, &info); break;
  }
}

// This loop runs several times for each draw. Its reader is a copy, which can stay in registers
// across the calls to the driver.
CommandList::Reader Translator::translateBindsAndDraws(CommandList::Reader reader) {
  const auto translateIfBindOrDraw = [this]<typename Command>(const Command& next) {
    if constexpr (Command::kProperties.role == Role::BindOrDraw) {
      static_assert(Command::kProperties.memory == Memory::None);
      translate(next);
    }
    return Command::kProperties.role == Role::BindOrDraw;
  };
  CommandList::Reader ahead = reader;
  while (!ahead.atEnd() && command::visitNext(ahead, translateIfBindOrDraw)) {
    reader = ahead;
  }
  return reader;
}

// ---- The other commands of passes ----

void Translator::translate(const command::Dispatch& dispatch) {
  fn_.CmdDispatch(commands_, dispatch.x, dispatch.y, dispatch.z);
}

Result<> Translator::translate(const command::CheckDispatches& checks) {
  for (uint32_t i = 0; i < checks.checkCount; ++i) {
    addCheck(checks.firstCheck + i);
  }
  return runChecks(followsBarrier_);
}

void Translator::translate(const command::DispatchIndirect& dispatch) {
  const BufferPlace place = recording_.checked.placeOf(dispatch.check);
  fn_.CmdDispatchIndirect(commands_, place.buffer, place.offset);
}

}  // namespace skua

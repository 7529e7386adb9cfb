// The translator's part for bundles. A bundle's commands are translated in place, like the pass's
// own. But a large bundle that has run before has a secondary command buffer (secondary_cache.h),
// which the pass executes instead. Vulkan cannot mix those with other commands in one pass, so what
// else such a pass does goes into *fillers*: secondary command buffers of the recording's own.

#include "commands/render_bundle.h"
#include "commands/translator.h"

namespace skua {
namespace {

// A filler costs the CPU and the GPU together about as much as this many draws that are translated
// in place.
constexpr uint64_t kDrawsPerFiller = 64;
// The driver is taken to hold as much for a filler as for commands of this size.
constexpr uint64_t kFillerBytes = 4 << 10;

// There is one of these for each command with the role DynamicState.
void applyTo(DynamicState& state, const command::SetViewport& set) {
  state.viewport = set.viewport;
}
void applyTo(DynamicState& state, const command::SetScissor& set) { state.scissor = set.rectangle; }
void applyTo(DynamicState& state, const command::SetBlendConstant& set) {
  state.blendConstant = set.color;
}
void applyTo(DynamicState& state, const command::SetStencilReference& set) {
  state.stencilReference = set.reference;
}

// A query or a debug group must end in the command buffer in which it began, so a pass that has one
// stays in one command buffer.
template <typename Command>
bool mayBeInFiller(const Command& command) {
  if constexpr (std::is_same_v<Command, command::DebugLabel>) {
    return command.kind == command::DebugLabel::Insert;
  } else {
    return Command::kProperties.role == command::Role::BindOrDraw ||
           std::is_same_v<Command, command::ExecuteBundle>;
  }
}

// The result points into `formats`.
VkCommandBufferInheritanceRenderingInfo inheritanceOf(const AttachmentFormats& formats) {
  return {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
          .viewMask = formats.viewMask,
          .colorAttachmentCount = formats.colorCount,
          .pColorAttachmentFormats = formats.colors.data(),
          .depthAttachmentFormat = formats.depth,
          .stencilAttachmentFormat = formats.stencil,
          .rasterizationSamples = static_cast<VkSampleCountFlagBits>(formats.samples)};
}

// Whether a pass gains by executing the secondaries of the parts for which `hasSecondary` is true.
template <typename Parts, typename HasSecondary>
bool secondariesPay(const Parts& parts, HasSecondary hasSecondary) {
  uint64_t savedDraws = 0;
  uint64_t fillers = 0;
  bool isInFiller = false;
  for (const auto& part : parts) {
    const bool isFiller = !hasSecondary(part);
    savedDraws += isFiller ? 0 : part.execute->bundle->drawCount();
    fillers += isFiller && !isInFiller;
    isInFiller = isFiller;
  }
  return savedDraws != 0 && savedDraws >= kDrawsPerFiller * fillers;
}

}  // namespace

void Translator::translate(const command::ExecuteBundle& execute) {
  const BundleStart outside = bundleStart_;
  bundleStart_ = execute.isLarge
                     ? BundleStart{execute.firstBuffer, 0, &execute.bundle->recording().checked}
                     : BundleStart{execute.firstBuffer, execute.firstCheck, &recording_.checked};
  bundleStart_.probeContext = execute.firstProbeContext;
  const CommandList::Reader rest = translateBindsAndDraws(execute.commands);
  SKUA_CHECK(rest.atEnd());
  recording_.pool->translatedBytes += execute.commands.bytesLeft();
  bundleStart_ = outside;
}

// Reads the open pass up to its EndRenderPass. Returns false if it cannot be divided.
bool Translator::dividePass(CommandList::Reader& reader, PassParts& parts) const {
  DynamicState state = initialState();
  CommandList::Reader start = reader;
  const auto note = [&]<typename Command>(const Command& next) {
    if constexpr (Command::kProperties.role == command::Role::DynamicState) {
      applyTo(state, next);
      return true;
    }
    if constexpr (std::is_same_v<Command, command::ExecuteBundle>) {
      // Probes report to the memory of one recording, so their bundle can keep no secondary.
      if (next.isLarge && next.firstProbeContext == kNoIndex) {
        parts.push_back({start, state, &next});
        return true;
      }
    }
    if (parts.empty() || parts.back().execute) {
      parts.push_back({start, state});
    }
    return mayBeInFiller(next);
  };
  for (; reader.peek() != Op::EndRenderPass; start = reader) {
    if (!command::visitNext(reader, note)) {
      return false;
    }
  }
  return true;
}

// If the pass that is beginning is to consist of secondary command buffers, lists them and skips to
// the pass's EndRenderPass. Otherwise it leaves the list empty.
Result<> Translator::findSecondaries(SecondaryList& secondaries) {
  // A discarded slice is zeroed by a command of the primary command buffer, inside the pass.
  const auto isZeroed = [](const command::Attachment& each) { return each.zeroAfterwards; };
  CommandList::Reader end = reader_;
  PassParts parts;
  if (!pass_->hasLargeBundle || std::any_of(attachments_.begin(), attachments_.end(), isZeroed) ||
      !dividePass(end, parts) ||
      !secondariesPay(parts, [](const PassPart& part) { return part.execute != nullptr; })) {
    return {};
  }
  SKUA_CHECK(pass_->occlusionQueryCount == 0 && pass_->renderQueryCount == 0);
  for (PassPart& part : parts) {
    if (part.execute) {
      TRY_ASSIGN(part.secondary, secondaryOf(part));
    }
  }
  const auto hasSecondary = [](const PassPart& part) { return part.secondary != VK_NULL_HANDLE; };
  if (!secondariesPay(parts, hasSecondary)) {
    return {};
  }

  for (PassPart* part = parts.begin(); part != parts.end();) {
    if (hasSecondary(*part)) {
      secondaries.push_back(part++->secondary);
    } else {
      PassPart* next = std::find_if(part, parts.end(), hasSecondary);
      TRY_ASSIGN(VkCommandBuffer filler,
                 recordFiller(*part, next == parts.end() ? end : next->start));
      secondaries.push_back(filler);
      part = next;
    }
  }
  reader_ = end;
  return {};
}

// Null if the part's bundle has none for the part's state, and is not to get one yet.
Result<VkCommandBuffer> Translator::secondaryOf(const PassPart& part) {
  const RenderBundle& bundle = *part.execute->bundle;
  if (part.execute->commands != bundle.outline().commands) {
    return VkCommandBuffer{};  // This execution has timestamps of a trace.
  }
  const uint64_t bytes = vk::CommandPool::estimatedBytes(bundle.outline().commands.bytesLeft());
  SecondaryCache::Found found = bundle.secondaries().visit(part.state, bytes);
  if (found.shouldRecord()) {
    // Other recordings will execute the result, so it must refer to no memory of this one's.
    SKUA_CHECK(bundle.isLarge());
    found.secondary = makeRef<Secondary>(device_.vulkan(), attachmentFormats(), bytes);
    TRY_ASSIGN(VkCommandBuffer commandBuffer,
               found.secondary->pool.beginSecondary(inheritanceOf(found.secondary->formats)));
    TRY(recordSecondary(commandBuffer, part.state, [&] {
      translate(*part.execute);
      return Result<>();
    }));
    bundle.secondaries().keep(part.state, found);
  }
  if (!found.secondary) {
    return VkCommandBuffer{};
  }
  SKUA_CHECK(found.secondary->formats == attachmentFormats());
  return recording_.secondaries.emplace_back(std::move(found.secondary))->pool.commandBuffer();
}

// A bundle leaves nothing bound, so the commands after one bind all that they use.
Result<VkCommandBuffer> Translator::recordFiller(const PassPart& first, CommandList::Reader end) {
  const AttachmentFormats formats = attachmentFormats();
  TRY_ASSIGN(VkCommandBuffer filler, recording_.pool->beginFiller(inheritanceOf(formats)));
  TRY(recordSecondary(filler, first.state, [&]() -> Result<> {
    for (reader_ = first.start; reader_ != end;) {
      TRY(translateNext());
    }
    return {};
  }));
  recording_.pool->translatedBytes += kFillerBytes;
  return filler;
}

// Fills and ends a secondary command buffer that has begun.
template <typename Translate>
Result<> Translator::recordSecondary(VkCommandBuffer secondary, const DynamicState& state,
                                     Translate translateContents) {
  VkCommandBuffer primary = std::exchange(commands_, secondary);
  const bool hadRenderPipeline = std::exchange(hasRenderPipeline_, true);
  variantState_.forget();
  setState(state);
  TRY(translateContents());
  variantState_.forget();
  hasRenderPipeline_ = hadRenderPipeline;
  commands_ = primary;
  return vk::check(fn_.EndCommandBuffer(secondary), "vkEndCommandBuffer");
}

AttachmentFormats Translator::attachmentFormats() const {
  AttachmentFormats formats{.samples = texture(attachments_.front().texture).sampleCount(),
                            .viewMask = pass_->viewMask};
  for (const command::Attachment& attachment : attachments_) {
    const VkFormat format = attachment.view.format;
    switch (attachment.role) {
      case command::Attachment::Color:
        formats.colors[attachment.index] = format;
        formats.colorCount = attachment.index + 1;
        break;
      case command::Attachment::Depth: formats.depth = format; break;
      case command::Attachment::Stencil: formats.stencil = format; break;
      case command::Attachment::Resolve: break;
    }
  }
  return formats;
}

}  // namespace skua

#include "commands/audit.h"

#if SKUA_CHECKS

#include <memory_resource>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "commands/audit_order.h"
#include "commands/render_bundle.h"

namespace skua {
namespace {

class Audit {
 public:
  Audit(const Recording& recording, const SnatchGuard& guard, std::pmr::memory_resource* memory)
      : recording_(recording),
        resources_(recording.tracker.resources()),
        guard_(guard),
        histories_(memory),
        groups_(memory),
        pipelines_(memory),
        computePipelines_(memory),
        bundles_(memory),
        checkLevels_(memory),
        order_(recording.tracker, memory) {}

  void run() {
    resources_.forEach([&](const Resource& resource) { histories_[&resource]; });
    for (const TrackedArrays& arrays : resources_.arrays()) {
      for (const Roster::Member& member : arrays.resource->roster().members()) {
        SKUA_CHECK(member.resource->isInRoster());
        histories_[member.resource].hasContentEvent = true;  // Submit settles it.
      }
    }
    for (const ContentLog::Event& event : recording_.tracker.contents().events()) {
      historyOf(*resources_.at(event.texture).resource).hasContentEvent = true;
    }
    for (const TrackedBuffer& buffer : resources_.trackedBuffers()) {
      SKUA_CHECK(histories_.contains(buffer.resource));
    }
    indexKeptObjects(resources_);
    walk(recording_.commands);
    SKUA_CHECK(checkLevels_.empty());
    order_.finish();
  }

 private:
  // What the commands so far have done with a listed resource.
  struct History {
    ScopeNumber scope = ScopeNumber::None;  // The latest that has a use of it.
    Usages usages = 0;                      // In that scope.
    bool hasContentEvent = false;
  };

  // What a use does to the bytes or subresources that it names.
  enum class Effect : uint8_t { None, Reads, Writes, Overwrites };

  static Effect effectOf(Usage usage) {
    return usage & kWritingUsages ? Effect::Writes : Effect::Reads;
  }

  // A group that is bound, with its dynamic offsets.
  struct Bound {
    const BindGroup* group = nullptr;
    std::span<const uint32_t> offsets;
  };

  // The scope in which a bundle last ran, and the number that its first buffer had.
  using LastRun = std::pair<ScopeNumber, BufferNumber>;

  // Commands name render pipelines and bind groups by their handles. This finds the objects.
  void indexKeptObjects(const ResourceList& list) {
    for (const References::Entry& entry : list.keptObjects()) {
      const ObjectType type = entry.object->type();
      if (type == WGPUSkuaObjectType_BindGroup) {
        const auto& group = static_cast<const BindGroup&>(*entry.object);
        if (!group.layout().bindings().empty()) {
          groups_[recording_.handles.at(group.set(), guard_)] = &group;
        }
      } else if (type == WGPUSkuaObjectType_ComputePipeline) {
        computePipelines_.insert(entry.object);
      } else if (type == WGPUSkuaObjectType_RenderPipeline) {
        const auto& pipeline = static_cast<const RenderPipeline&>(*entry.object);
        pipelines_.emplace(pipeline.handle(), &pipeline.variantState());
      } else if (type == WGPUSkuaObjectType_RenderBundle) {
        const auto& bundle = static_cast<const RenderBundle&>(*entry.object);
        if (bundles_.try_emplace(&bundle).second) {
          indexKeptObjects(bundle.recording().tracker.resources());
        }
      }
    }
  }

  void walk(const CommandList& commands) {
    for (CommandList::Reader reader(commands); !reader.atEnd();) {
      command::visitNext(reader, [&]<typename Command>(const Command& next) {
        if constexpr (Command::kProperties.role == command::Role::BeginsScope) {
          order_.enterScope(entry_ = next.entry);
          heldUntil_ = entry_.level;
        }
        if constexpr (Command::kProperties.role != command::Role::DynamicState) {
          visit(next);
        }
      });
    }
  }

  // ---- Scopes and uses ----

  History& historyOf(const Resource& resource) {
    const auto listed = histories_.find(&resource);
    SKUA_CHECK(listed != histories_.end());
    return listed->second;
  }

  void access(const Resource& resource, uint64_t begin, uint64_t size, Effect effect) {
    if (effect != Effect::None && size != 0) {
      order_.add({&resource, begin, begin + size, entry_.number, entry_.level, heldUntil_,
                  effect != Effect::Reads, effect == Effect::Overwrites});
    }
  }

  static uint64_t placeOf(uint64_t mip, uint64_t layer, uint64_t y, uint64_t x) {
    return mip << 58 | layer << 40 | y << 20 | x;
  }

  void use(const Texture& texture, const Subresources& part, Effect effect) {
    SKUA_CHECK(historyOf(texture).hasContentEvent);
    for (uint64_t mip = part.baseMipLevel; mip < part.baseMipLevel + part.levelCount; ++mip) {
      access(texture, placeOf(mip, part.baseArrayLayer, 0, 0), placeOf(0, part.layerCount, 0, 0),
             effect);
    }
  }

  void useInCopy(TextureNumber number, const VkBufferImageCopy& copy, Usage usage) {
    expectActivities(kTransfers);
    const Texture& texture = *resources_.at(number).resource;
    SKUA_CHECK(historyOf(texture).hasContentEvent);
    const auto [aspects, mip, firstLayer, layerCount] = copy.imageSubresource;
    const auto [width, height, depth] = copy.imageExtent;
    const WGPUExtent3D size = texture.logicalSize(mip);
    const bool hasWholeRows = width == size.width;  // Then they are one range, padding and all.
    for (uint32_t layer = firstLayer; layer < firstLayer + layerCount; ++layer) {
      for (uint32_t row = 0; row < (hasWholeRows ? 1 : height); ++row) {
        access(texture, placeOf(mip, layer, copy.imageOffset.y + row, copy.imageOffset.x),
               placeOf(0, 0, hasWholeRows ? height - 1 : 0, width), effectOf(usage));
      }
    }
  }

  void use(QuerySetNumber querySet, Usage usage) {
    expectActivities(kTransfers);
    access(*resources_.at(querySet).resource, 0, 1, effectOf(usage));
  }

  void use(const Buffer& buffer, Usage usage, uint64_t offset, uint64_t size, Effect effect) {
    History& history = historyOf(buffer);
    const bool isFirst = std::exchange(history.scope, entry_.number) != entry_.number;
    history.usages = isFirst ? usage : history.usages | usage;
    SKUA_CHECK(areCompatible(history.usages) && fitsIn(offset, size, buffer.size()));
    if ((usage & kWritingUsages) && buffer.isReadOnlyInPasses()) {
      order_.add(OrderAudit::kWritesReadOnlyBuffer);
    }
    if (effect == Effect::Writes || effect == Effect::Overwrites) {
      expectActivities(buffer.usage() & WGPUBufferUsage_Uniform ? kWritesUniforms : 0);
      expectActivities(buffer.isSeenByHost() ? kWritesMappable : 0);
    }
    access(buffer, offset, size, effect);
  }

  void useInCopy(BufferNumber number, Usage usage, uint64_t offset, uint64_t size,
                 bool hasGaps = false) {
    expectActivities(kTransfers);
    const Buffer& buffer = resources_.at(number);
    const bool overwrites = usage == kCopyDestination && !hasGaps && size == buffer.size();
    use(buffer, usage, offset, size, overwrites ? Effect::Overwrites : effectOf(usage));
  }

  void useInPass(const Buffer& buffer, Usage usage, uint64_t offset, uint64_t size, Effect effect) {
    SKUA_CHECK(buffer.usage() & flagsThatAllow(usage));
    use(buffer, usage, offset, size, effect);
  }

  void useAsInput(BufferNumber number) {
    const Buffer& buffer = resources_.at(numberInPass(bundleStart_, number));
    useInPass(buffer, kInput, 0, buffer.size(), Effect::Reads);
  }

  // `accessed` is what the shader of a dispatch does with the group. A draw's may do anything.
  void use(Bound bound, std::optional<AccessedBindings> accessed = std::nullopt) {
    const auto effectOn = [&](const auto& binding) {
      if (!accessed || accessed->writes(binding.binding, binding.usage)) {
        return effectOf(binding.usage);
      }
      return accessed->has(binding.binding) ? Effect::Reads : Effect::None;
    };
    size_t next = 0;
    for (const BufferBinding& binding : bound.group->buffers()) {
      const uint64_t offset =
          binding.offset + (binding.hasDynamicOffset ? bound.offsets[next++] : 0);
      useInPass(*binding.buffer, binding.usage, offset, binding.size, effectOn(binding));
    }
    for (const TextureBinding& binding : bound.group->textures()) {
      use(binding, effectOn(binding));
    }
    const BindingArrays* arrays = bound.group->arrays();
    if (!arrays) {
      return;
    }
    order_.add(OrderAudit::kHasArrays);
    SKUA_CHECK(arrays->members().empty() || !recording_.tracker.footprint());
    for (const BufferBinding& element : arrays->buffers()) {
      checkSummary(*arrays, BoundPart::of(element));
      useInPass(*element.buffer, element.usage, element.offset, element.size, effectOn(element));
    }
    for (const TextureBinding& element : arrays->textures()) {
      checkSummary(*arrays, BoundPart::of(element));
      use(element, effectOn(element));
    }
  }

  void use(const TextureBinding& binding, Effect effect) {
    const Texture& texture = *binding.texture;
    use(texture, binding.subresources, effect);
    for (const command::Attachment& attachment : attachments_) {
      if (resources_.at(attachment.texture).resource == &texture &&
          overlap(attachment.subresources, binding.subresources)) {
        SKUA_CHECK(areCompatible(attachment.usage | binding.usage));
        SKUA_CHECK(texture.layoutFor(attachment.usage) == texture.restingLayout());
      }
    }
  }

  static void checkSummary(const BindingArrays& arrays, const BoundPart& element) {
    const BindingArrays::Member* member = arrays.find(*element.resource);
    SKUA_CHECK(member && (member->usages & element.usage));
    SKUA_CHECK(arrays.roster().members()[member - arrays.members().data()].resource ==
               element.resource);
    const auto covers = [&](const BoundPart& part) {
      return part.usage == element.usage && part.aspects == element.aspects &&
             part.mipLevel == element.mipLevel && part.mipLevelCount == element.mipLevelCount &&
             part.begin <= element.begin && part.end >= element.end;
    };
    SKUA_CHECK(std::any_of(member->parts.begin(), member->parts.end(), covers));
  }

  // A kernel of the library's takes their place.
  void forgetComputeBindings() {
    computePipeline_ = nullptr;
    computeGroups_ = {};
  }

  void useBoundComputeGroups() {
    expectActivities(kDispatches);
    order_.add(OrderAudit::kHasPass);
    SKUA_CHECK(computePipeline_);
    for (const uint32_t index : SetBits(computePipeline_->layout().groupMask())) {
      SKUA_CHECK(computeGroups_[index].group);
      use(computeGroups_[index], computePipeline_->accessedBindings(index));
    }
  }

  // An argument check runs a kernel on its values, and leaves indirect arguments.
  void useSourcesOfChecks(uint32_t first, uint32_t count) {
    useSourcesOf(std::span(recording_.checks).subspan(first, count));
  }

  void useSourcesOf(std::span<const ArgumentCheck> checks) {
    for (const ArgumentCheck& check : checks) {
      expectActivities(kDispatches | kIndirect);
      if (const BufferNumber* buffer = std::get_if<BufferNumber>(&check.source)) {
        useAsInput(*buffer);
      }
    }
  }

  void expectActivities(Activities activities) const {
    SKUA_CHECK((recording_.activities & activities) == activities);
  }

  // ---- The commands ----

  void visit(const command::CopyBuffer& copy) {
    useInCopy(copy.source, kCopySource, copy.region.srcOffset, copy.region.size);
    useInCopy(copy.destination, kCopyDestination, copy.region.dstOffset, copy.region.size);
  }
  void visit(const command::SmallCopies&) {
    expectActivities(kDispatches);
    forgetComputeBindings();
  }
  void visit(const command::FillBuffer& fill) {
    useInCopy(fill.buffer, kCopyDestination, fill.offset, fill.size);
  }
  // Vulkan, "Copying Data Between Buffers and Images", has the address of the last block.
  void visit(const command::CopyBufferTexture& copy) {
    useInCopy(copy.texture, copy.region, copy.textureUsage);
    const vk::Format& format = resources_.at(copy.texture).resource->format();
    const auto& [offset, rowLength, imageHeight, layers, origin, extent] = copy.region;
    const uint64_t images = uint64_t{extent.depth} * layers.layerCount;
    const uint64_t rowsBeforeLast = (images - 1) * (imageHeight / format.blockHeight) +
                                    (extent.height - 1) / format.blockHeight;
    const uint64_t blocks = rowsBeforeLast * (rowLength / format.blockWidth) +
                            divideRoundingUp(extent.width, format.blockWidth);
    useInCopy(copy.buffer, copy.textureUsage == kCopySource ? kCopyDestination : kCopySource,
              offset, blocks * format.aspect(layers.aspectMask).copyBytes, true);
  }
  void visit(const command::CopyTexture& copy) {
    useInCopy(copy.source, copy.from, kCopySource);
    useInCopy(copy.destination, copy.to, kCopyDestination);
  }

  void visit(const command::QueryResults& results) {
    useInCopy(results.destination, kCopyDestination, results.offset,
              results.count * resources_.at(results.querySet).resource->resultSize());
  }
  void visit(const command::ResolveQueries& resolve) { visit(resolve.results); }
  void visit(const command::ResolveTimestamps& resolve) {
    visit(resolve.results);
    useSourcesOfChecks(resolve.check, 1);
  }
  void visit(const command::ScopedQuery& query) {
    expectActivities(kTransfers);  // The result is saved by a copy.
    if (query.step.kind == QueryStep::FirstTimestamp) {
      use(query.step.querySet, kCopyDestination);
    }
  }

  void visit(const command::Dispatch&) { useBoundComputeGroups(); }
  void visit(const command::CheckDispatches& checks) {
    expectActivities(kDispatches | kIndirect);
    for (uint32_t i = 0; i < checks.checkCount; ++i) {
      checkLevels_[checks.firstCheck + i] = entry_.level;
    }
    forgetComputeBindings();
  }
  // The check's read has the level at which it ran, and the dispatch's place in the program.
  void visit(const command::DispatchIndirect& dispatch) {
    const auto checked = checkLevels_.extract(dispatch.check);
    SKUA_CHECK(checked && checked.mapped() <= entry_.level);
    const ArgumentCheck& check = recording_.checks[dispatch.check];
    SKUA_CHECK(std::get<BufferNumber>(check.source) == dispatch.buffer &&
               check.offset == dispatch.offset);
    const Buffer& buffer = resources_.at(dispatch.buffer);
    useInPass(buffer, kInput, 0, 0, Effect::None);
    order_.add({&buffer, check.offset, check.offset + sizeof(VkDispatchIndirectCommand),
                entry_.number, checked.mapped(), checked.mapped()});
    useBoundComputeGroups();
  }

  void visit(const command::BeginRenderPass& pass) {
    expectActivities(kRendering);
    order_.add(OrderAudit::kHasRenderPass);
    attachments_ = pass.array();
    isInMultiview_ = pass.viewMask != 0;
    for (const TextureUse& each : pass.textureUses()) {
      use(*resources_.at(each.texture).resource, each.subresources, effectOf(each.usage));
    }
    SKUA_CHECK(pass.shaderLevel <= entry_.level);
    heldUntil_ = pass.shaderLevel;
    useSourcesOfChecks(pass.firstCheck, pass.checkCount);
  }
  void visit(const command::EndRenderPass&) { attachments_ = {}; }
  void visit(const command::OcclusionQuery&) { expectActivities(kTransfers); }
  void visit(const command::RenderQuery&) { expectActivities(kTransfers); }

  // The bundle's resources must be listed here even if it runs as a secondary command buffer. That
  // is what keeps a stale one from being submitted.
  void visit(const command::ExecuteBundle& execute) {
    const auto kept = bundles_.find(execute.bundle);
    SKUA_CHECK(kept != bundles_.end());
    const LastRun run{entry_.number, execute.firstBuffer};
    if (std::exchange(kept->second, run) == run) {
      return;
    }
    const Recording& ofBundle = execute.bundle->recording();
    const ResourceList& its = ofBundle.tracker.resources();
    for (uint32_t i = 0; i < its.buffers().size(); ++i) {
      const BufferNumber number{i};
      SKUA_CHECK(&its.at(number) == &resources_.at(numberInPass(execute.firstBuffer, number)));
    }
    bundleStart_ = execute.firstBuffer;
    useSourcesOf(ofBundle.checks);
    walk(ofBundle.commands);
    bundleStart_ = {};
  }

  void visit(const command::BindPipeline& bind) {
    // Under multiview the handle may be one that the pipeline has compiled for the pass's mask.
    const auto hasItsState = [&](const auto& kept) { return kept.second == bind.variantState; };
    SKUA_CHECK(pipelines_.contains({bind.pipeline, bind.variantState}) ||
               (isInMultiview_ && std::any_of(pipelines_.begin(), pipelines_.end(), hasItsState)));
  }
  void visit(const command::BindComputePipeline& bind) {
    SKUA_CHECK(computePipelines_.contains(bind.pipeline));
    computePipeline_ = bind.pipeline;
  }
  void visit(const command::BindSet& bind) {
    const auto kept = groups_.find(recording_.handles.at(bind.set, guard_));
    SKUA_CHECK(kept != groups_.end());
    if (bind.bindPoint == VK_PIPELINE_BIND_POINT_COMPUTE) {
      computeGroups_[bind.index] = {kept->second, bind.array()};
    } else {
      use({kept->second, bind.array()});
    }
  }
  void visit(const command::BindVertexBuffer& bind) { useAsInput(bind.buffer); }
  void visit(const command::BindIndexBuffer& bind) { useAsInput(bind.buffer); }
  void visit(const command::DrawIndirect& draw) {
    expectActivities(draw.check == kNoIndex ? kUncheckedDraws : kIndirect);
    useAsInput(draw.buffer);
  }
  void visit(const command::MultiDraw& draw) { visit(draw.draws); }

  // These name no resource.
  void visit(const command::PushImmediates&) {}
  void visit(const command::Draw&) {}
  void visit(const command::DrawIndexed&) {}
  void visit(const command::DebugLabel&) {}
  void visit(const command::TraceMark&) {}
  void visit(const command::TraceTimestamp&) {}
  void visit(const command::TimeAlone&) {}

  const Recording& recording_;
  const ResourceList& resources_;
  const SnatchGuard& guard_;
  std::pmr::unordered_map<const Resource*, History> histories_;
  std::pmr::unordered_map<VkDescriptorSet, const BindGroup*> groups_;
  std::pmr::set<std::pair<VkPipeline, const VariantState*>> pipelines_;
  bool isInMultiview_ = false;  // Of the latest render pass.
  std::pmr::unordered_set<const Object*> computePipelines_;
  std::pmr::unordered_map<const RenderBundle*, LastRun> bundles_;
  // The argument checks that have run and whose dispatches have not, by their indices.
  std::pmr::unordered_map<uint32_t, Level> checkLevels_;
  OrderAudit order_;

  ScopeEntry entry_{};   // Of the open scope.
  Level heldUntil_ = 0;  // For the uses that it has yet to make.
  std::span<const command::Attachment> attachments_;
  BufferNumber bundleStart_{};
  const ComputePipeline* computePipeline_ = nullptr;
  std::array<Bound, kMaxBindGroups> computeGroups_{};
};

}  // namespace

// So that builds with and without checks fail alike, a small recording's audit allocates nothing,
// and an audit that runs out of memory just ends.
void audit(const Recording& recording, const SnatchGuard& guard) noexcept {
  std::array<std::byte, 16384> stack;
  std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
  (void)catchingOutOfMemory([&] {
    Audit(recording, guard, &memory).run();
    return Result<>();
  });
}

}  // namespace skua

#endif

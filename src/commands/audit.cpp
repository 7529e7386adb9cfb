#include "commands/audit.h"

#if SKUA_CHECKS

#include <memory_resource>
#include <unordered_map>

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
        bundles_(memory),
        usedInScope_(memory) {}

  void run() {
    resources_.forEach([&](const Resource& resource) { histories_[&resource]; });
    for (const ContentLog::Event& event : recording_.tracker.contents().events()) {
      historyOf(*resources_.at(event.texture).resource).hasContentEvent = true;
    }
    for (const TrackedBuffer& buffer : resources_.trackedBuffers()) {
      SKUA_CHECK(histories_.contains(buffer.resource));
    }
    indexKeptObjects(resources_);
    walk(recording_.commands);
    endScope();
  }

 private:
  // What the commands so far have done with a listed resource. Scopes are counted from 1.
  struct History {
    uint64_t lastUse = 0;  // These two leave out the open scope.
    uint64_t lastWrite = 0;
    Usages usages = 0;  // In the open scope.
    bool hasContentEvent = false;
  };

  // The kinds of scope that make Hazards ask for a barrier where there may be no hazard.
  struct Estimates {
    bool hasPass = false;  // A pass counts as reading every read-only buffer.
    bool writesReadOnlyBuffer = false;
    bool hasRenderPass = false;  // It also uses the groups that are set and never drawn with.

    Estimates operator|(const Estimates& other) const {
      return {hasPass || other.hasPass, writesReadOnlyBuffer || other.writesReadOnlyBuffer,
              hasRenderPass || other.hasRenderPass};
    }
  };

  // The scope in which a bundle last ran, and the number that its first buffer had.
  using LastRun = std::pair<uint64_t, BufferNumber>;

  // Commands name pipelines and bind groups by their handles. This finds the objects.
  void indexKeptObjects(const ResourceList& list) {
    for (const References::Entry& entry : list.keptObjects()) {
      const ObjectType type = entry.object->type();
      if (type == WGPUSkuaObjectType_BindGroup) {
        const auto& group = static_cast<const BindGroup&>(*entry.object);
        if (!group.layout().bindings().empty()) {
          groups_[recording_.handles.at(group.set(), guard_)] = &group;
        }
      } else if (type == WGPUSkuaObjectType_ComputePipeline ||
                 type == WGPUSkuaObjectType_RenderPipeline) {
        const auto& pipeline = static_cast<const Pipeline&>(*entry.object);
        pipelines_[pipeline.handle()] = &pipeline;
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
          endScope();
          entry_ = next.entry;
        }
        if constexpr (requires { next.textureUses(); }) {
          for (const TextureUse& each : next.textureUses()) {
            use(*resources_.at(each.texture).resource, each.usage);
          }
        }
        if constexpr (Command::kProperties.role != command::Role::DynamicState) {
          visit(next);
        }
      });
    }
  }

  // ---- Scopes and uses ----

  void endScope() {
    bool hasHazard = false;
    for (History* history : usedInScope_) {
      const bool writes = std::exchange(history->usages, 0) & kWritingUsages;
      hasHazard |= (writes ? history->lastUse : history->lastWrite) >= firstUnordered_;
      history->lastUse = scope_;
      history->lastWrite = writes ? scope_ : history->lastWrite;
    }
    usedInScope_.clear();

    const Estimates all = sinceBarrier_ | inScope_;
    const bool mayHaveHazard = all.hasRenderPass || (all.hasPass && all.writesReadOnlyBuffer);
    SKUA_CHECK(entry_.barrier || !hasHazard);
    SKUA_CHECK(!entry_.barrier || hasHazard || mayHaveHazard || entry_.clearCount != 0);

    firstUnordered_ = entry_.barrier ? scope_ : firstUnordered_;
    sinceBarrier_ = entry_.barrier ? inScope_ : all;
    inScope_ = {};
    ++scope_;
  }

  History& historyOf(const Resource& resource) {
    const auto listed = histories_.find(&resource);
    SKUA_CHECK(listed != histories_.end());
    return listed->second;
  }

  const History& addUse(const Resource& resource, Usage usage) {
    History& history = historyOf(resource);
    if (history.usages == 0) {
      usedInScope_.push_back(&history);
    }
    history.usages |= usage;
    return history;
  }

  void use(const Texture& texture, Usage usage) {
    const History& history = addUse(texture, usage);
    SKUA_CHECK(history.hasContentEvent);
  }

  void use(QuerySetNumber querySet, Usage usage) {
    expectActivities(kTransfers);
    addUse(*resources_.at(querySet).resource, usage);
  }

  // The use writes every byte of a range of `overwrittenSize` bytes.
  void use(const Buffer& buffer, Usage usage, uint64_t overwrittenSize = 0) {
    const History& history = addUse(buffer, usage);
    SKUA_CHECK(areCompatible(history.usages));
    if (history.lastUse == 0 && recording_.tracker.overwrites(buffer)) {
      SKUA_CHECK(overwrittenSize == buffer.size());
    }
    if (usage & kWritingUsages) {
      expectActivities(buffer.isMappable() ? kWritesMappable : 0);
      inScope_.writesReadOnlyBuffer |= buffer.isReadOnlyInPasses();
    }
  }

  void useInCopy(BufferNumber buffer, Usage usage, uint64_t overwrittenSize = 0) {
    expectActivities(kTransfers);
    use(resources_.at(buffer), usage, overwrittenSize);
  }

  void useInPass(const Buffer& buffer, Usage usage) {
    SKUA_CHECK(buffer.usage() & flagsThatAllow(usage));
    use(buffer, usage);
  }

  void useAsInput(BufferNumber buffer) {
    useInPass(resources_.at(numberInPass(bundleStart_, buffer)), kInput);
  }

  void use(const BindGroup& group) {
    for (const BufferBinding& binding : group.buffers()) {
      useInPass(*binding.buffer, binding.usage);
    }
    for (const TextureBinding& binding : group.textures()) {
      const Texture& texture = *binding.texture;
      use(texture, binding.usage);
      for (const command::Attachment& attachment : attachments_) {
        if (resources_.at(attachment.texture).resource == &texture &&
            overlap(attachment.subresources, binding.subresources)) {
          SKUA_CHECK(texture.layoutFor(attachment.usage) == texture.restingLayout());
        }
      }
    }
  }

  void useBoundComputeGroups() {
    expectActivities(kDispatches);
    inScope_.hasPass = true;
    SKUA_CHECK(computePipeline_);
    for (const uint32_t index : SetBits(computePipeline_->layout().groupMask())) {
      SKUA_CHECK(computeGroups_[index]);
      use(*computeGroups_[index]);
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
      } else {
        use(std::get<QuerySetNumber>(check.source), kCopySource);
      }
    }
  }

  void expectActivities(Activities activities) const {
    SKUA_CHECK((recording_.activities & activities) == activities);
  }

  // ---- The commands ----

  void visit(const command::CopyBuffer& copy) {
    useInCopy(copy.source, kCopySource);
    useInCopy(copy.destination, kCopyDestination, copy.region.size);
  }
  void visit(const command::FillBuffer& fill) {
    useInCopy(fill.buffer, kCopyDestination, fill.size);
  }
  void visit(const command::CopyBufferTexture& copy) {
    useInCopy(copy.buffer, copy.textureUsage == kCopySource ? kCopyDestination : kCopySource);
  }
  void visit(const command::CopyTexture&) { expectActivities(kTransfers); }

  void visit(const command::QueryResults& results) {
    use(results.querySet, kCopyDestination);
    useInCopy(results.destination, kCopyDestination,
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
  void visit(const command::CheckDispatch& check) {
    useSourcesOfChecks(check.check, 1);
    computePipeline_ = nullptr;  // The check's kernel takes the place of both.
    computeGroups_ = {};
  }
  void visit(const command::DispatchIndirect&) { useBoundComputeGroups(); }

  void visit(const command::BeginRenderPass& pass) {
    expectActivities(kRendering);
    inScope_.hasPass = inScope_.hasRenderPass = true;
    attachments_ = pass.array();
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
    const LastRun run{scope_, execute.firstBuffer};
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
    const auto kept = pipelines_.find(bind.pipeline);
    SKUA_CHECK(kept != pipelines_.end());
    if (bind.bindPoint == VK_PIPELINE_BIND_POINT_COMPUTE) {
      computePipeline_ = kept->second;
    }
  }
  void visit(const command::BindSet& bind) {
    const auto kept = groups_.find(recording_.handles.at(bind.set, guard_));
    SKUA_CHECK(kept != groups_.end());
    if (bind.bindPoint == VK_PIPELINE_BIND_POINT_COMPUTE) {
      computeGroups_[bind.index] = kept->second;
    } else {
      use(*kept->second);
    }
  }
  void visit(const command::BindVertexBuffer& bind) { useAsInput(bind.buffer); }
  void visit(const command::BindIndexBuffer& bind) { useAsInput(bind.buffer); }
  void visit(const command::DrawIndirect& draw) { useAsInput(draw.buffer); }
  void visit(const command::MultiDraw& draw) { visit(draw.draws); }

  // These name no resource.
  void visit(const command::PushImmediates&) {}
  void visit(const command::Draw&) {}
  void visit(const command::DrawIndexed&) {}
  void visit(const command::DebugLabel&) {}
  void visit(const command::TimePass&) {}

  const Recording& recording_;
  const ResourceList& resources_;
  const SnatchGuard& guard_;
  std::pmr::unordered_map<const Resource*, History> histories_;
  std::pmr::unordered_map<VkDescriptorSet, const BindGroup*> groups_;
  std::pmr::unordered_map<VkPipeline, const Pipeline*> pipelines_;
  std::pmr::unordered_map<const RenderBundle*, LastRun> bundles_;

  uint64_t scope_ = 0;           // Scope 0, which is empty, is open until the first one begins.
  uint64_t firstUnordered_ = 1;  // No barrier has come after this scope, or after a later one.
  ScopeEntry entry_{};
  std::pmr::vector<History*> usedInScope_;
  Estimates inScope_;
  Estimates sinceBarrier_;

  std::span<const command::Attachment> attachments_;
  BufferNumber bundleStart_{};
  const Pipeline* computePipeline_ = nullptr;
  std::array<const BindGroup*, kMaxBindGroups> computeGroups_{};
};

}  // namespace

// So that builds with and without checks fail alike, a small recording's audit allocates nothing,
// and an audit that runs out of memory just ends.
void audit(const Recording& recording, const SnatchGuard& guard) noexcept {
  std::array<std::byte, 8192> stack;
  std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
  (void)catchingOutOfMemory([&] {
    Audit(recording, guard, &memory).run();
    return Result<>();
  });
}

}  // namespace skua

#endif

#include "commands/compute_pass.h"

#include "commands/binding_errors.h"
#include "device/requirements.h"
#include "pipelines/compute_pipeline.h"
#include "resources/buffer.h"

namespace skua {
namespace {

uint32_t mostWorkgroups(const BindingState& bindings) {
  return static_cast<const ComputePipeline*>(bindings.pipeline())->mostWorkgroups();
}

}  // namespace

ComputePassEncoder::ComputePassEncoder(CommandEncoder& parent,
                                       const WGPUComputePassDescriptor& desc, const char* call)
    : Pass(parent, WGPUSkuaObjectType_ComputePassEncoder, desc.label) {
  start(call, desc, [&] { return validateChain(desc); });
}

Result<> ComputePassEncoder::setPipeline(const ComputePipeline* pipeline) {
  TRY(validateUse(device(), pipeline, "pipeline"));
  if (pipeline != bindings_.pipeline()) {
    tracker().keep(*pipeline);
    bindings_.setPipeline(*pipeline);
    unrecordedPipeline_ = true;
    scopeRepeats_ = false;
  }
  return {};
}

Result<> ComputePassEncoder::setBindGroup(uint32_t index, const BindGroup* group,
                                          size_t offsetCount, const uint32_t* offsets) {
  TRY_ASSIGN(const bool isOther,
             bindings_.setGroup(device(), commands(), index, group, offsetCount, offsets));
  if (isOther && group) {
    tracker().list(*group);
    scopeRepeats_ = false;
  }
  return {};
}

// WebGPU, "Dispatch", has the rules of this method and the next.
Result<> ComputePassEncoder::dispatch(uint32_t x, uint32_t y, uint32_t z) {
  const uint32_t limit = device().limits().maxComputeWorkgroupsPerDimension;
  REQUIRE(std::max({x, y, z}) <= limit, "{}x{}x{} workgroups exceed {}", x, y, z,
          NamedLimit(device(), &WGPULimits::maxComputeWorkgroupsPerDimension));
  if (bindings_.isDirty()) {
    TRY(bindings_.validate());
    recordChanges();
  }
  const uint32_t most = mostWorkgroups(bindings_);
  REQUIRE(most == 0 || y == 0 || z == 0 || x <= most / y / z,
          "{}x{}x{} workgroups exceed {}, the most for which the linear index that {} takes fits "
          "in 32 bits",
          x, y, z, most, *bindings_.pipeline());

  ScopeEntry entry{};
  if (std::exchange(scopeRepeats_, true)) {
    entry = tracker().repeatScope();
  } else {
    beginScope();
    TRY(validateScope());
    entry = tracker().endScope();
  }
  commands().append(command::Dispatch{.entry = entry, .x = x, .y = y, .z = z});
  return {};
}

Result<> ComputePassEncoder::dispatchIndirect(Buffer* buffer, uint64_t offset) {
  TRY(validateIndirect(device(), buffer, offset, sizeof(VkDispatchIndirectCommand)));
  if (bindings_.isDirty()) {
    TRY(bindings_.validate());
  }
  scopeRepeats_ = false;
  beginScope();
  const BufferNumber number = tracker().listAndUseAsInput(*buffer);
  TRY(validateScope());

  const uint32_t check = recording().addCheck({ArgumentCheck::Dispatch,
                                               device().limits().maxComputeWorkgroupsPerDimension,
                                               number, offset, mostWorkgroups(bindings_)});
  commands().append(command::CheckDispatch{.entry = tracker().endScope(), .check = check});
  unrecordedPipeline_ = true;
  bindings_.forgetRecorded();
  recordChanges();
  commands().append(command::DispatchIndirect{.check = check});
  return {};
}

Result<> ComputePassEncoder::recordQueryStep(QueryStep::Kind kind, QuerySet& set, uint32_t index) {
  scopeRepeats_ = false;
  recordQuery(recording(), kind, set, index);
  return {};
}

void ComputePassEncoder::beginScope() {
  recording().activities |= kDispatches;
  tracker().beginPassScope();
  for (const uint32_t index : SetBits(bindings_.pipeline()->layout().groupMask())) {
    tracker().use(bindings_.group(index));
  }
}

Result<> ComputePassEncoder::validateScope() {
  if (const std::optional<ScopeConflict> conflict = tracker().findConflict()) [[unlikely]] {
    return conflictError(*conflict).withNotes(
        [&] { return bindingsOf(*conflict, bindings_.usedGroups()); });
  }
  return {};
}

void ComputePassEncoder::recordChanges() {
  if (std::exchange(unrecordedPipeline_, false)) {
    commands().append(command::BindPipeline{.bindPoint = VK_PIPELINE_BIND_POINT_COMPUTE,
                                            .pipeline = bindings_.pipeline()->handle()});
  }
  bindings_.recordChanges(commands());
}

}  // namespace skua

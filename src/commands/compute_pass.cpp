#include "commands/compute_pass.h"

#include "commands/binding_errors.h"
#include "device/requirements.h"
#include "pipelines/compute_pipeline.h"
#include "resources/buffer.h"

namespace skua {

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
  }
  if (isOther || offsetCount != 0) {
    scopeRepeats_ = false;
  }
  return {};
}

// WebGPU, "Dispatch", has the rules of this method and the next.
Result<> ComputePassEncoder::dispatch(uint32_t x, uint32_t y, uint32_t z) {
  const uint32_t limit = device().limits().maxComputeWorkgroupsPerDimension;
  REQUIRE(std::max({x, y, z}) <= limit, "{}x{}x{} workgroups exceed {}", x, y, z,
          NamedLimit(device(), &WGPULimits::maxComputeWorkgroupsPerDimension));
  const bool hasChanges = bindings_.isDirty();
  if (hasChanges) {
    TRY(bindings_.validate());
  }
  const uint32_t most = pipeline().mostWorkgroups();
  REQUIRE(most == 0 || y == 0 || z == 0 || x <= most / y / z,
          "{}x{}x{} workgroups exceed {}, the most for which the linear index that {} takes fits "
          "in 32 bits",
          x, y, z, most, *bindings_.pipeline());

  if (std::exchange(scopeRepeats_, true)) {
    tracker().repeatScope();
  } else {
    beginScope();
    TRY(validateScope());
  }
  // The count is only a hint, so it may wrap around.
  const uint64_t invocations = uint64_t{x} * y * z * pipeline().workgroupSize();
  const ScopeEntry entry = recording().schedule.addDispatch(recording(), invocations);
  if (hasChanges || window_ != recording().schedule.windowNumber()) {
    recordChanges();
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
  tracker().list(*buffer);
  tracker().useWithoutAccess(*buffer, kInput);
  TRY(validateScope());

  const auto dispatch = recording().schedule.addIndirectDispatch(recording(), *buffer, offset);
  recordChanges();
  commands().append(dispatch);
  return {};
}

Result<> ComputePassEncoder::recordQueryStep(QueryStep::Kind kind, QuerySet& set, uint32_t index) {
  scopeRepeats_ = false;
  recordQuery(recording(), kind, set, index);
  return {};
}

void ComputePassEncoder::beginScope() {
  recording().activities |= kDispatches;
  tracker().beginDispatchScope();
  for (const uint32_t index : SetBits(pipeline().layout().groupMask())) {
    tracker().useInDispatch(bindings_.group(index), bindings_.dynamicOffsets(index),
                            pipeline().accessedBindings(index));
  }
  if (pipeline().layout().arrayGroupMask() != 0) [[unlikely]] {
    useArrays();
  }
}

void ComputePassEncoder::useArrays() {
  for (const uint32_t index : SetBits(pipeline().layout().arrayGroupMask())) {
    tracker().useArraysInDispatch(*bindings_.group(index).arrays(),
                                  pipeline().accessedBindings(index));
  }
  for (const uint32_t index : SetBits(pipeline().layout().groupMask())) {
    tracker().useBesideArrays(bindings_.group(index));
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
  // Sorting may have changed what an earlier window leaves bound.
  const uint32_t window = recording().schedule.windowNumber();
  if (std::exchange(window_, window) != window) {
    unrecordedPipeline_ = true;
    bindings_.forgetRecorded();
  }
  if (std::exchange(unrecordedPipeline_, false)) {
    commands().append(command::BindComputePipeline{.probeContext = probeContextOf(pipeline()),
                                                   .pipeline = &pipeline()});
  }
  bindings_.recordChanges(commands());
}

}  // namespace skua

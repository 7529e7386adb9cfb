// The part of Memory that declares resources, and indexes those that are binding arrays.
//
// A binding array is the first step of a Place's path. Its index is always clamped, even in a
// shader that has its checks left out, since a descriptor that does not exist can take the device
// down. Any index that is computed at run time may differ between invocations, which Vulkan must be
// told on each operand that leads to the resource (Vulkan, "Descriptor Set Interface").

#include <bit>

#include "wgsl/spirv/memory.h"

namespace skua::wgsl::spirv {

namespace {

// `place` lies in a binding array.
const Place& bindingOf(const Place& place) {
  const Place* step = &place;
  while (!step->isWhole()) step = step->parent;
  return *step;
}

// Calls `serve` with numbers that all active invocations share, the last of which is each one's own
// `index`. It counts up to that one hexadecimal digit at a time, from the digit at bit `shift`, and
// `higher` has the digits above.
template <typename Serve>
void countUpTo(Code& code, Value index, uint32_t shift, Value higher, const Serve& serve) {
  const Value ownDigit =
      code.withU32(spv::OpBitwiseAnd, code.withU32(spv::OpShiftRightLogical, index, shift), 15);
  code.repeatUntil(16, [&](Value digit) {
    const Value number = code.op(spv::OpIAdd, index.type,
                                 {higher, code.withU32(spv::OpShiftLeftLogical, digit, shift)});
    const Value isOwn = code.compare(spv::OpIEqual, digit, ownDigit);
    if (shift == 0) {
      serve(number);
    } else {
      code.when(isOwn, [&] { countUpTo(code, index, shift - 4, number, serve); });
    }
    return isOwn;
  });
}

}  // namespace

void Memory::declareResource(const Variable& variable, Root& root, Id element) {
  Id type = element;
  root.isBindingArray = variable.type->is(TypeKind::BindingArray);
  uint32_t count = variable.type->count;
  if (root.isBindingArray && count != 0) {
    type = code_.type(spv::OpTypeArray, {type, code_.u32(count)});
  } else if (root.isBindingArray) {
    code_.require(spv::CapabilityRuntimeDescriptorArray);
    type = code_.type(spv::OpTypeRuntimeArray, {type});
    for (const BindingRemap& remap : options_.bindings) {
      if (remap.group == variable.group && remap.binding == variable.binding) {
        count = remap.arraySize;
      }
    }
  }
  root.pointer = code_.globalVariable(root.storage, type);
  decorateResource(root.pointer, variable);
  if (root.isBindingArray) bindingArrays_[root.pointer] = {element, count};
}

uint32_t Memory::bindingCount(const Place& array) const {
  return bindingArrays_.at(array.root.pointer).count;
}

const Place* Memory::binding(const Place* array, Value index, Range range) {
  const uint32_t count = bindingCount(*array);
  const uint32_t last = count - 1;  // With no count, every index is taken to be in bounds.
  const bool isInBounds = range.isWithin({0, last});
  if (range.min == range.max) {
    const uint32_t known = isInBounds ? static_cast<uint32_t>(range.min) : last;
    return keep({array->root, array->type->element, array, known});
  }
  index = code_.asUnsigned(index);
  return partAt(array, isInBounds ? index : code_.unsignedMin(index, code_.u32(last)));
}

// An array of one may be a single binding, of a kind that the device cannot index.
Id Memory::bindingIndexOf(const Place& place) {
  const Place& binding = bindingOf(place);
  if (bindingCount(place) == 1) return code_.u32(0);
  if (!binding.variableIndex) return code_.u32(binding.constantIndex);
  // The index itself may have other uses, and may be a constant.
  const Type* u32 = scalarType(ScalarKind::U32);
  return markBinding(code_.op(spv::OpCopyObject, u32, {binding.variableIndex}), place);
}

Id Memory::markBinding(Id id, const Place& place) {
  if (!place.root.isBindingArray || !bindingOf(place).variableIndex || bindingCount(place) == 1) {
    return id;
  }
  requireIndexing(place.variable());
  if (nonUniform_.insert(id).second) code_.decorate(id, spv::DecorationNonUniform);
  return id;
}

void Memory::requireIndexing(const Place& array) {
  const auto require = [&](spv::Capability dynamic, spv::Capability nonUniform) {
    code_.require(spv::CapabilityShaderNonUniform);
    code_.require(dynamic);
    code_.require(nonUniform);
  };
  if (array.root.storage == spv::StorageClassUniform) {
    require(spv::CapabilityUniformBufferArrayDynamicIndexing,
            spv::CapabilityUniformBufferArrayNonUniformIndexing);
  } else if (array.root.storage == spv::StorageClassStorageBuffer) {
    require(spv::CapabilityStorageBufferArrayDynamicIndexing,
            spv::CapabilityStorageBufferArrayNonUniformIndexing);
  } else if (array.type->element->is(TypeKind::StorageTexture)) {
    require(spv::CapabilityStorageImageArrayDynamicIndexing,
            spv::CapabilityStorageImageArrayNonUniformIndexing);
  } else {
    require(spv::CapabilitySampledImageArrayDynamicIndexing,
            spv::CapabilitySampledImageArrayNonUniformIndexing);
  }
}

// The runtime-sized array is the binding, which is then wrapped, or else a member of it.
Value Memory::lengthInBinding(const Place& array) {
  const Type* u32 = scalarType(ScalarKind::U32);
  const auto lengthAt = [&](Id index) {
    const Id type =
        code_.pointerType(array.root.storage, bindingArrays_.at(array.root.pointer).element);
    const Id block = code_.value(spv::OpAccessChain, type, {array.root.pointer, index});
    return code_.op(spv::OpArrayLength, u32,
                    {markBinding(block, array), array.isWhole() ? 0 : array.constantIndex});
  };
  const Value index = {bindingIndexOf(array), u32};
  if (!options_.askLengthsInTurn || !bindingOf(array).variableIndex) return lengthAt(index);

  const Place* length = spill(code_.u32(0));
  if (shader_.entryPoint->stage == Stage::Vertex) {  // It may have no subgroup operations.
    const uint32_t highestBit = std::bit_width((bindingCount(array) - 1) | 1) - 1;
    countUpTo(code_, index, highestBit / 4 * 4, code_.u32(0),
              [&](Value number) { store(length, lengthAt(number)); });
    return load(length);
  }

  // Each turn serves the first invocation that is left, and those that have the same index.
  code_.require(spv::CapabilityGroupNonUniformBallot);
  code_.repeatUntil(kMaxSubgroupSize, [&](Value) {
    const Value first =
        code_.op(spv::OpGroupNonUniformBroadcastFirst, u32, {code_.u32(spv::ScopeSubgroup), index});
    store(length, lengthAt(first));
    return code_.compare(spv::OpIEqual, first, index);
  });
  return load(length);
}

}  // namespace skua::wgsl::spirv

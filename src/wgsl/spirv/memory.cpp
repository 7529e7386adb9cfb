#include "wgsl/spirv/memory.h"

#include <algorithm>

#include "base/math.h"

namespace skua::wgsl::spirv {

namespace {

constexpr uint64_t kStepsPerPlace = 3;

const Variable* immediateOf(const EntryPoint& entryPoint) {
  for (const Variable* variable : entryPoint.variables) {
    if (variable->space == AddressSpace::Immediate) return variable;
  }
  return nullptr;
}

bool isOnlyRead(const EntryPoint& entryPoint, const Variable& variable) {
  const auto isBefore = [&](const Resource& resource) {
    return std::pair(resource.group, resource.binding) <
           std::pair(variable.group, variable.binding);
  };
  const std::vector<Resource>& resources = entryPoint.resources;
  return std::partition_point(resources.begin(), resources.end(), isBefore)->isOnlyRead;
}

}  // namespace

Memory::Memory(Code& code, const Shader& shader, const Options& options)
    : code_(code),
      shader_(shader),
      options_(options),
      layouts_(code, *shader.module->program),
      workgroupBytes_(shader.workgroupStorageSize) {}

const Place* Memory::keep(const Place& place) {
  code_.budget().spend(kStepsPerPlace);
  return &places_.emplace_back(place);
}

const Place* Memory::global(const Variable& variable) {
  const Place*& place = globals_[&variable];
  if (!place) {
    const Root root = declare(variable);
    code_.name(root.pointer, variable.name);
    place = keep({root, variable.type});
  }
  return place;
}

Root Memory::declare(const Variable& variable) {
  const Type* type = variable.type;
  Root root;
  Id initializer = 0;
  switch (variable.space) {
    case AddressSpace::Uniform:
    case AddressSpace::Storage: return declareBuffer(variable);
    case AddressSpace::Immediate:
      if (!isUnpacked(variable)) {
        return {pushConstants(), spv::StorageClassPushConstant, Representation::Wrapped};
      }
      root.storage = spv::StorageClassPrivate;
      break;
    case AddressSpace::Workgroup:
      root.storage = spv::StorageClassWorkgroup;
      root.isShared = true;
      if (options_.zeroWorkgroupMemory && !options_.storeWorkgroupZeros) {
        initializer = code_.zero(type);
      }
      break;
    case AddressSpace::Handle:
      root.storage = spv::StorageClassUniformConstant;
      declareResource(variable, root, code_.typeOf(&type->bound()));
      return root;
    case AddressSpace::Function: failUnreachable();
    case AddressSpace::Private:
      root.storage = spv::StorageClassPrivate;
      initializer = variable.initializer
                        ? code_.constant(*code_.overrides().find(*variable.initializer))
                        : code_.zero(type);
      break;
  }
  root.pointer = code_.globalVariable(root.storage, code_.typeOf(type), initializer);
  return root;
}

Root Memory::declareBuffer(const Variable& variable) {
  const Type* type = &variable.type->bound();
  const Layouts::Facts facts = layouts_.factsOf(type);
  const bool isUniform = variable.space == AddressSpace::Uniform;
  const bool isUntyped = type->is(TypeKind::Buffer);
  if (isUntyped && !isUniform) return declareUnits(variable, scalarType(ScalarKind::U32));
  Root root;
  root.storage = isUniform ? spv::StorageClassUniform : spv::StorageClassStorageBuffer;
  root.isShared = !isUniform && variable.access != Access::Read;
  root.isCoherent = variable.isCoherent;
  root.isVolatile = variable.isVolatile;

  const bool suitsUniforms = (facts.isStd140 || options_.uniformBufferStandardLayout) &&
                             (!facts.hasF16 || options_.uniformAndStorageBuffer16BitAccess);
  Id block = 0;
  if (isUniform && (isUntyped || !suitsUniforms)) {
    root.representation = Representation::Rows;
    const Id row = code_.typeOf(vectorType(ScalarKind::U32, 4));
    const Layouts::Field rows[] = {
        {layouts_.arrayOf(row, (type->size - 1) / kRowSize + 1, kRowSize), nullptr, 0}};
    block = layouts_.blockOf(rows);
  } else if (type->is(TypeKind::Struct) && type->hasRuntimeArray) {
    root.representation = Representation::Block;
    block = layouts_.typeOf(type);
  } else {
    root.representation = Representation::Wrapped;
    const Layouts::Field contents[] = {{layouts_.typeOf(type), type, 0}};
    block = layouts_.blockOf(contents);
  }
  if (facts.hasF16 && root.representation != Representation::Rows) {
    code_.require(isUniform ? spv::CapabilityUniformAndStorageBuffer16BitAccess
                            : spv::CapabilityStorageBuffer16BitAccess);
  }
  declareResource(variable, root, block);
  return root;
}

void Memory::decorateResource(Id pointer, const Variable& variable) {
  uint32_t binding = variable.binding;
  for (const BindingRemap& remap : options_.bindings) {
    if (remap.group == variable.group && remap.binding == variable.binding) {
      binding = remap.vulkanBinding;
    }
  }
  code_.decorate(pointer, spv::DecorationDescriptorSet, {variable.group});
  code_.decorate(pointer, spv::DecorationBinding, {binding});

  const Type& type = variable.type->bound();
  const bool isStorageTexture = type.is(TypeKind::StorageTexture);
  if (!isStorageTexture && variable.space != AddressSpace::Storage) return;
  const Access access = isStorageTexture ? type.access : variable.access;
  if (access == Access::Read || isOnlyRead(*shader_.entryPoint, variable)) {
    code_.decorate(pointer, spv::DecorationNonWritable);
  }
  if (access == Access::Write) code_.decorate(pointer, spv::DecorationNonReadable);
}

bool Memory::isUnpacked(const Variable& immediate) {
  return !options_.storagePushConstant16 && layouts_.factsOf(immediate.type).hasF16;
}

void Memory::unpackImmediates() {
  const Variable* immediate = immediateOf(*shader_.entryPoint);
  if (!immediate || !isUnpacked(*immediate)) return;
  if (immediate->type->size > kMaxValueBytes) {
    failTooLarge(kMaxValueBytes, "bytes of immediate data");
  }
  store(global(*immediate), unpack(immediate->type, 0));
}

// Every index is a constant, because Vulkan allows only uniform ones into push constants.
Value Memory::unpack(const Type* type, uint32_t offset) {
  if (!type->is(TypeKind::Scalar)) {
    return code_.generate(
        type, [&](uint32_t i) { return unpack(type->part(i), offset + type->offsetOf(i)); });
  }
  if (is64Bit(type->scalar))
    return code_.bitcast(unpack(vectorType(ScalarKind::U32, 2), offset), type);
  const Type* u32 = scalarType(ScalarKind::U32);
  const Id pointer = code_.value(
      spv::OpAccessChain, code_.pointerType(spv::StorageClassPushConstant, code_.typeOf(u32)),
      {pushConstants(), code_.u32(0), code_.u32(offset / kWordSize)});
  const Value word = code_.op(spv::OpLoad, u32, {pointer});
  if (type->size == kWordSize) return code_.bitcast(word, type);
  return halfOfWord(code_, word, code_.u32(offset % kWordSize / type->size));
}

// An entry point may have only one block of push constants, so its three users share it.
Id Memory::pushConstants() {
  if (pushConstants_) return pushConstants_;
  std::vector<Layouts::Field> fields;
  const Variable* immediate = immediateOf(*shader_.entryPoint);
  if (immediate && isUnpacked(*immediate)) {
    const uint32_t count = (immediate->type->size - 1) / kWordSize + 1;
    const Id word = code_.typeOf(scalarType(ScalarKind::U32));
    fields.push_back({layouts_.arrayOf(word, count, kWordSize), nullptr, 0});
  } else if (immediate) {
    fields.push_back({layouts_.typeOf(immediate->type), immediate->type, 0});
    if (layouts_.factsOf(immediate->type).hasF16) {
      code_.require(spv::CapabilityStoragePushConstant16);
    }
  }
  const auto addPair = [&](ScalarKind kind, uint32_t offset) {
    if (shader_.entryPoint->immediateSize > offset) failTooLarge(offset, "bytes of immediate data");
    fields.push_back({code_.typeOf(vectorType(kind, 2)), vectorType(kind, 2), offset});
  };
  if (shader_.entryPoint->builtinOutputs.has(BuiltinValue::FragDepth)) {
    addPair(ScalarKind::F32, options_.depthRangeOffset);
  }
  if (mayHaveProbes(shader_, options_)) {
    addPair(ScalarKind::U32, options_.depthRangeOffset + kProbeAddressAfterDepthRange);
  }
  pushConstantFields_ = static_cast<uint32_t>(fields.size());
  pushConstants_ = code_.globalVariable(spv::StorageClassPushConstant, layouts_.blockOf(fields));
  return pushConstants_;
}

Value Memory::pushConstant(uint32_t field, const Type* type) {
  const Id pointer = code_.value(
      spv::OpAccessChain, code_.pointerType(spv::StorageClassPushConstant, code_.typeOf(type)),
      {pushConstants(), code_.u32(field)});
  return code_.op(spv::OpLoad, type, {pointer});
}

Value Memory::probeAddress() {
  pushConstants();
  return pushConstant(pushConstantFields_ - 1, vectorType(ScalarKind::U32, 2));
}

Value Memory::clampDepth(Value depth) {
  const Value range =
      pushConstant(immediateOf(*shader_.entryPoint) ? 1 : 0, vectorType(ScalarKind::F32, 2));
  return code_.glsl(GLSLstd450NClamp, depth.type,
                    {depth, code_.extract(range, 0), code_.extract(range, 1)});
}

const Place* Memory::local(const Type* type, Id initializer) {
  return parameter(code_.localVariable(code_.typeOf(type), initializer), type);
}

const Place* Memory::parameter(Id pointer, const Type* type) { return keep({{pointer}, type}); }

const Place* Memory::spill(Value value) {
  const Place* place = local(value.type);
  store(place, value);
  return place;
}

const Place* Memory::privateVariable(const Type* type, Id initializer) {
  const spv::StorageClass storage = spv::StorageClassPrivate;
  return keep({{code_.globalVariable(storage, code_.typeOf(type), initializer), storage}, type});
}

const Place* Memory::privateCopy(Value value) {
  const Place* place = privateVariable(value.type);
  store(place, value);
  return place;
}

// The variable is a private one, because the driver would fill a function's variable again at each
// place where it inlines the function.
const Place* Memory::table(Value constant) {
  const Place*& place = tables_[constant];
  if (!place) place = privateVariable(constant.type, constant);
  return place;
}

const Place* Memory::spareWorkgroupArray(const Type* array, uint64_t count) {
  const Place*& place = spareArrays_[{array->element, count}];
  const uint64_t bytes = roundUp(count * array->stride, kRowSize);
  if (place || workgroupBytes_ + bytes > options_.maxWorkgroupBytes) return place;
  workgroupBytes_ += bytes;
  const Id type = code_.type(
      spv::OpTypeArray, {code_.typeOf(array->element), code_.u32(static_cast<uint32_t>(count))});
  const spv::StorageClass storage = spv::StorageClassWorkgroup;
  const Root root = {code_.globalVariable(storage, type), storage, Representation::Plain, true};
  return place = keep({root, array});
}

const Place* Memory::spareWorkgroupWord() {
  if (workgroupBytes_ + kRowSize > options_.maxWorkgroupBytes) return nullptr;
  workgroupBytes_ += kRowSize;
  const Type* type = scalarType(ScalarKind::U32);
  const spv::StorageClass storage = spv::StorageClassWorkgroup;
  const Id pointer = code_.globalVariable(storage, code_.typeOf(type));
  return keep({{pointer, storage, Representation::Plain, true}, type});
}

const Place* Memory::part(const Place* parent, uint32_t index) {
  SKUA_CHECK(index < parent->type->partCount() || parent->type->overrideCount);
  return keep({parent->root, parent->type->part(index), parent, index, 0, parent->isInView});
}

const Place* Memory::partAt(const Place* parent, Id index) {
  return keep({parent->root, parent->type->element, parent, 0, index, parent->isInView});
}

const Place* Memory::element(const Place* parent, Value index, Range range) {
  const Type& type = *parent->type;
  if (type.is(TypeKind::BindingArray)) return binding(parent, index, range);
  if (!type.isRuntimeArray()) {
    const uint32_t count = code_.overrides().count(type);
    if (range.min == range.max && range.isWithin({0, count - 1})) {
      return part(parent, static_cast<uint32_t>(range.min));
    }
    return partAt(parent, clampIndex(index, range, count));
  }
  index = code_.asUnsigned(index);
  // Validation makes sure that a binding holds at least one element.
  // The device checks no access to a subgroup matrix, which may lie in an array inside the element.
  const bool mayHoldMatrix = shader_.entryPoint->usesSubgroupMatrices && type.element->hasArray;
  const bool deviceChecks = options_.robustBufferAccess2 && !mayHoldMatrix &&
                            parent->root.storage == spv::StorageClassStorageBuffer;
  if (options_.robustness && !deviceChecks && !range.isWithin({0, 0})) {
    index = code_.unsignedMin(index, code_.withU32(spv::OpISub, arrayLength(parent), 1));
  }
  return partAt(parent, index);
}

Value Memory::clampIndex(Value index, Range range, uint32_t count) {
  SKUA_CHECK(count > 0 && range.min <= range.max);
  index = code_.asUnsigned(index);
  if (!options_.robustness || range.isWithin({0, count - 1})) return index;
  return code_.unsignedMin(index, code_.u32(count - 1));
}

Value Memory::arrayLength(const Place* array) {
  if (array->isInView) {
    return {(array->isView() ? array : array->parent)->elementCount, scalarType(ScalarKind::U32)};
  }
  // The array is the variable, or else a member of it. Either way it is a member of the block.
  SKUA_CHECK(array->type->isRuntimeArray());
  if (array->root.isBindingArray) return lengthInBinding(*array);
  SKUA_CHECK(!array->parent || !array->parent->parent);
  return code_.op(spv::OpArrayLength, scalarType(ScalarKind::U32),
                  {array->root.pointer, array->constantIndex});
}

Id Memory::indexOf(const Place& place) {
  return place.variableIndex ? place.variableIndex : code_.u32(place.constantIndex).id;
}

Id Memory::storedType(const Place& place) {
  return place.root.representation == Representation::Plain ? code_.typeOf(place.type)
                                                            : layouts_.typeOf(place.type);
}

Id Memory::pointerTo(const Place* place) {
  const Root& root = place->root;
  SKUA_CHECK(root.representation != Representation::Rows && !place->isInView);
  const bool isWrapped = root.representation == Representation::Wrapped;
  if (!place->parent && !isWrapped) return root.pointer;

  Words chain;
  for (const Place* step = place; !step->isWhole(); step = step->parent) {
    chain.push_back(indexOf(*step));
  }
  if (isWrapped) chain.push_back(code_.u32(0));
  if (root.isBindingArray) chain.push_back(bindingIndexOf(*place));
  chain.push_back(root.pointer);
  std::reverse(chain.begin(), chain.end());
  const Id type = code_.pointerType(root.storage, storedType(*place));
  return markBinding(code_.value(spv::OpAccessChain, type, chain), *place);
}

// The same place, in a new copy of its variable.
const Place* Memory::inLocalCopy(const Place* place) {
  if (!place->parent) return spill(load(place));
  const Place* parent = inLocalCopy(place->parent);
  return place->variableIndex ? partAt(parent, place->variableIndex)
                              : part(parent, place->constantIndex);
}

// Accesses to shared memory are non-private, and each barrier makes them available and visible.
// That orders them as WGSL requires, and unlike a flush at every access it leaves caches working.
Value Memory::load(const Place* place) {
  if (place->isInView || place->root.representation == Representation::Rows) {
    return loadByBytes(code_, *this, *place);
  }
  // Vulkan allows only uniform indices into the arrays of push constants.
  if (place->root.storage == spv::StorageClassPushConstant) {
    for (const Place* step = place; step->parent; step = step->parent) {
      if (step->variableIndex && step->parent->type->is(TypeKind::Array)) {
        return load(inLocalCopy(place));
      }
    }
  }
  const Id stored = storedType(*place);
  const Id pointer = pointerTo(place);
  Id loaded = 0;
  if (place->root.isCoherent) {
    const Id scope = code_.u32(spv::ScopeQueueFamily);
    loaded = code_.value(spv::OpLoad, stored, {pointer, coherentAccess(place->root, false), scope});
  } else if (place->root.isShared) {
    loaded = code_.value(spv::OpLoad, stored, {pointer, spv::MemoryAccessNonPrivatePointerMask});
  } else {
    loaded = code_.value(spv::OpLoad, stored, {pointer});
  }
  if (place->root.storage == spv::StorageClassUniformConstant) markBinding(loaded, *place);
  if (stored == code_.typeOf(place->type)) return {loaded, place->type};
  return code_.op(spv::OpCopyLogical, place->type, {loaded});
}

void Memory::store(const Place* place, Value value) {
  SKUA_CHECK(value.type == place->type && place->root.representation != Representation::Rows);
  if (place->isInView) return storeByBytes(code_, *this, *place, value);
  if (place->root.storage == spv::StorageClassStorageBuffer &&
      layouts_.factsOf(place->type).hasPadding) {
    storeParts(place, value);
    return;
  }
  const Id stored = storedType(*place);
  const Id pointer = pointerTo(place);
  const Id object = stored == code_.typeOf(place->type)
                        ? value.id
                        : code_.value(spv::OpCopyLogical, stored, {value});
  if (place->root.isCoherent) {
    const Id scope = code_.u32(spv::ScopeQueueFamily);
    code_.add(spv::OpStore, {pointer, object, coherentAccess(place->root, true), scope});
  } else if (place->root.isShared) {
    code_.add(spv::OpStore, {pointer, object, spv::MemoryAccessNonPrivatePointerMask});
  } else {
    code_.add(spv::OpStore, {pointer, object});
  }
}

// Vulkan lets a store of a composite overwrite its padding; WGSL does not.
void Memory::storeParts(const Place* place, Value value) {
  const Type& type = *place->type;
  if (type.is(TypeKind::Array)) {
    const Place* source = spill(value);
    code_.repeat(type.count, [&](Value i) { store(partAt(place, i), load(partAt(source, i))); });
    return;
  }
  for (uint32_t i = 0; i < type.partCount(); ++i) store(part(place, i), code_.extract(value, i));
}

}  // namespace skua::wgsl::spirv

#include "wgsl/spirv/layouts.h"

namespace skua::wgsl::spirv {

namespace {

// Under std140, a matrix, array or structure starts at a multiple of this and owns whole multiples.
constexpr uint32_t kStd140Alignment = 16;

}  // namespace

Layouts::Facts Layouts::factsOf(const Type* type) {
  if (entries_[type->id].hasFacts) return entries_[type->id].facts;
  Facts facts;
  switch (type->kind) {
    case TypeKind::Struct: facts = factsOfStruct(*type); break;
    case TypeKind::Array:
    case TypeKind::Matrix:
      facts = factsOf(type->element);
      facts.hasPadding |= type->stride != type->element->size;
      facts.isStd140 &= type->stride % kStd140Alignment == 0;
      break;
    case TypeKind::Scalar:
    case TypeKind::Vector:
    case TypeKind::Atomic:
      facts.hasF16 = type->scalar == ScalarKind::F16;
      facts.hasVec3 = type->rows == 3;
      break;
    case TypeKind::Buffer: break;
    case TypeKind::BindingArray:
    case TypeKind::SubgroupMatrix:
    case TypeKind::Byte:
    case TypeKind::Pointer:
    case TypeKind::Sampler:
    case TypeKind::ComparisonSampler:
    case TypeKind::SampledTexture:
    case TypeKind::DepthTexture:
    case TypeKind::StorageTexture:
    case TypeKind::ExternalTexture: failUnreachable();
  }
  entries_[type->id].hasFacts = true;
  entries_[type->id].facts = facts;
  return facts;
}

Layouts::Facts Layouts::factsOfStruct(const Type& type) {
  Facts facts;
  uint64_t filled = 0;
  bool followsAggregate = false;
  uint64_t previousEnd = 0;
  for (const Member& member : type.members) {
    const Facts inner = factsOf(member.type);
    const bool isAggregate = !member.type->isScalarOrVector();
    facts.hasPadding |= inner.hasPadding;
    facts.hasF16 |= inner.hasF16;
    facts.hasVec3 |= inner.hasVec3;
    facts.isStd140 &= inner.isStd140;
    if (isAggregate && member.offset % kStd140Alignment != 0) facts.isStd140 = false;
    if (followsAggregate && member.offset - member.offset % kStd140Alignment < previousEnd) {
      facts.isStd140 = false;
    }
    filled += member.type->size;
    followsAggregate = isAggregate;
    previousEnd = uint64_t{member.offset} + member.type->size;
  }
  facts.hasPadding |= filled != type.size;
  return facts;
}

Id Layouts::typeOf(const Type* type) {
  if (!type->is(TypeKind::Array) && !type->is(TypeKind::Struct)) return code_.typeOf(type);
  Id& id = entries_[type->id].id;
  if (id) return id;
  if (type->is(TypeKind::Array)) {
    id = arrayOf(typeOf(type->element), type->count, type->stride);
    return id;
  }
  std::vector<Field> fields;
  for (const Member& member : type->members) {
    fields.push_back({typeOf(member.type), member.type, member.offset});
  }
  // Nothing may enclose a structure that ends in a runtime-sized array, not even a block.
  id = type->hasRuntimeArray ? blockOf(fields) : structOf(fields);
  return id;
}

Id Layouts::arrayOf(Id element, uint32_t count, uint32_t stride) {
  const Id id = count ? code_.distinctType(spv::OpTypeArray, {element, code_.u32(count)})
                      : code_.distinctType(spv::OpTypeRuntimeArray, {element});
  code_.decorate(id, spv::DecorationArrayStride, {stride});
  return id;
}

Id Layouts::structOf(std::span<const Field> fields) {
  Words types;
  for (const Field& field : fields) types.push_back(field.id);
  const Id id = code_.distinctType(spv::OpTypeStruct, types);
  for (uint32_t i = 0; i < fields.size(); ++i) {
    code_.decorateMember(id, i, spv::DecorationOffset, {fields[i].offset});
    const Type* innermost = fields[i].type;
    while (innermost && innermost->is(TypeKind::Array)) innermost = innermost->element;
    if (innermost && innermost->is(TypeKind::Matrix)) {
      code_.decorateMember(id, i, spv::DecorationColMajor);
      code_.decorateMember(id, i, spv::DecorationMatrixStride, {innermost->stride});
    }
  }
  return id;
}

Id Layouts::blockOf(std::span<const Field> fields) {
  const Id id = structOf(fields);
  code_.decorate(id, spv::DecorationBlock);
  return id;
}

}  // namespace skua::wgsl::spirv

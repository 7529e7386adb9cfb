// The part of Memory that declares WGSL's `buffer` variables, and makes views of them (WGSL,
// "Buffer View Built-in Functions"). byte_access.cpp loads and stores through a view.
//
// SPIR-V has no memory without a type. A storage buffer is therefore declared once for each scalar
// or vector type that is accessed in it, as an array of that *unit*, and each access is as wide as
// if the program had declared that array. A uniform buffer is rows, and workgroup memory is words.

#include "wgsl/spirv/memory.h"

namespace skua::wgsl::spirv {

Root Memory::declareUnits(const Variable& buffer, const Type* unit) {
  if (unit->scalar == ScalarKind::F16) code_.require(spv::CapabilityStorageBuffer16BitAccess);
  const Layouts::Field units[] = {
      {layouts_.arrayOf(code_.typeOf(unit), 0, unit->size), nullptr, 0}};
  const spv::StorageClass storage = spv::StorageClassStorageBuffer;
  const Root root = {code_.globalVariable(storage, layouts_.blockOf(units)),
                     storage,
                     Representation::Wrapped,
                     buffer.access != Access::Read,
                     buffer.isCoherent,
                     buffer.isVolatile};
  decorateResource(root.pointer, buffer);
  if (root.isShared) code_.decorate(root.pointer, spv::DecorationAliased);
  storageBuffers_[root.pointer].variable = &buffer;
  return root;
}

const Place* Memory::unitAt(const Place& inView, const Type* unit, Value byteOffset) {
  const Place* units = &inView.variable();
  if (inView.root.storage == spv::StorageClassWorkgroup) unit = scalarType(ScalarKind::U32);
  if (unit != scalarType(ScalarKind::U32)) {
    StorageBuffer& buffer = storageBuffers_.at(inView.root.pointer);
    const Place*& alias = buffer.aliases[unit];
    if (!alias) alias = keep({declareUnits(*buffer.variable, unit), units->type});
    units = alias;
  }
  return keep({units->root, unit, units, 0, code_.withU32(spv::OpUDiv, byteOffset, unit->size)});
}

const Place* Memory::asBuffer(const Place* buffer, const Type* type) {
  return type->isRuntimeBuffer() ? buffer : keep({buffer->root, type});
}

Value Memory::bufferLength(const Place* buffer) {
  if (!buffer->type->isRuntimeBuffer()) return code_.u32(code_.overrides().count(*buffer->type));
  const Value words =
      code_.op(spv::OpArrayLength, scalarType(ScalarKind::U32), {buffer->root.pointer, 0});
  return code_.withU32(spv::OpIMul, words, kWordSize);
}

// The checker has made sure that the buffer has room for the type at offset 0.
const Place* Memory::view(const Place* buffer, const Type* type, Value offset, Value size) {
  const Value length = bufferLength(buffer);
  const uint32_t least = type->leastSize();
  offset = code_.asUnsigned(offset);
  if (options_.robustness) {
    offset = code_.unsignedMin(offset, code_.withU32(spv::OpISub, length, least));
  }
  offset = code_.withU32(spv::OpBitwiseAnd, offset, ~(type->align - 1));
  Place place = {buffer->root, type, buffer, 0, offset, true};
  if (!type->hasRuntimeArray) return keep(place);

  Value bytes = code_.op(spv::OpISub, length.type, {length, offset});
  if (size.id) {
    bytes = code_.unsignedMin(
        bytes, code_.glsl(GLSLstd450UMax, length.type, {code_.asUnsigned(size), code_.u32(least)}));
  }
  bytes = code_.withU32(spv::OpISub, bytes, type->runtimeArrayOffset());
  place.elementCount = code_.withU32(spv::OpUDiv, bytes, type->runtimeArray().stride);
  return keep(place);
}

}  // namespace skua::wgsl::spirv

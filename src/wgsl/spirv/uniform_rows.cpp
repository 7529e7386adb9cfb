// Loads from a uniform buffer that is declared as rows of four words, and is read word by word.
// That is for a device without uniformBufferStandardLayout. Its uniform buffers must follow the
// std140 rules, which forbid some of WGSL's layouts: matrices with two rows or of f16, and arrays
// and structures that are not aligned to 16 bytes. It is also for a buffer with f16 in it, on a
// device that can load only 32 bits at a time from uniform buffers.

#include "wgsl/spirv/memory.h"

namespace skua::wgsl::spirv {

namespace {

// The sum of three parts. Keeping whole rows apart leaves the word within a row constant, mostly.
struct Offset {
  uint32_t constantBytes = 0;
  Id rows = 0;
  Id bytes = 0;
};

class RowReader {
 public:
  RowReader(Code& code, Memory& memory, Id buffer)
      : code_(code), memory_(memory), buffer_(buffer) {}

  Offset offsetOf(const Place& place) {
    if (!place.parent) return {};
    code_.budget().spend(1);
    const Offset parent = offsetOf(*place.parent);
    const Type& type = *place.parent->type;
    return place.variableIndex ? offsetOfElement(parent, type, place.variableIndex)
                               : offsetOfPart(parent, type, place.constantIndex);
  }

  Value load(const Type* type, Offset offset) {
    if (type->is(TypeKind::Scalar)) return loadScalar(type, offset);
    if (!type->is(TypeKind::Array)) {
      return code_.generate(
          type, [&](uint32_t i) { return load(type->part(i), offsetOfPart(offset, *type, i)); });
    }
    const Place* copy = memory_.local(type);
    code_.repeat(type->count, [&](Value i) {
      const Value element = load(type->element, offsetOfElement(offset, *type, i));
      memory_.store(memory_.partAt(copy, i), element);
    });
    return memory_.load(copy);
  }

 private:
  Value word(spv::Op op, Id left, uint32_t right) {
    return code_.op(op, scalarType(ScalarKind::U32), {left, code_.u32(right)});
  }

  // Either may be 0, for none.
  Id sum(Id left, Id right) {
    if (!left || !right) return left ? left : right;
    return code_.op(spv::OpIAdd, scalarType(ScalarKind::U32), {left, right});
  }

  static Offset offsetOfPart(Offset offset, const Type& type, uint32_t index) {
    offset.constantBytes += type.offsetOf(index);
    return offset;
  }

  Offset offsetOfElement(Offset offset, const Type& type, Id index) {
    if (type.stride % 16 == 0) {
      offset.rows = sum(offset.rows, word(spv::OpIMul, index, type.stride / 16));
    } else {
      offset.bytes = sum(offset.bytes, word(spv::OpIMul, index, type.stride));
    }
    return offset;
  }

  Value loadScalar(const Type* type, Offset offset) {
    const Id bytes = offset.bytes ? sum(offset.bytes, code_.u32(offset.constantBytes)) : 0;
    // Some bits of the offset, less its variable rows.
    const auto field = [&](uint32_t shift, uint32_t mask) {
      if (!bytes) return code_.u32(offset.constantBytes >> shift & mask);
      return word(spv::OpBitwiseAnd, word(spv::OpShiftRightLogical, bytes, shift), mask);
    };

    const Type* u32 = scalarType(ScalarKind::U32);
    const Id pointer = code_.value(
        spv::OpAccessChain, code_.pointerType(spv::StorageClassUniform, code_.typeOf(u32)),
        {buffer_, code_.u32(0), sum(offset.rows, field(4, UINT32_MAX)), field(2, 3)});
    const Value bits = code_.op(spv::OpLoad, u32, {pointer});
    if (type->size == sizeof(uint32_t)) return code_.bitcast(bits, type);
    SKUA_CHECK(type->scalar == ScalarKind::F16);
    const Value halves = code_.bitcast(bits, vectorType(ScalarKind::F16, 2));
    return code_.op(spv::OpVectorExtractDynamic, type, {halves, field(1, 1)});
  }

  Code& code_;
  Memory& memory_;
  Id buffer_;
};

}  // namespace

Value loadFromRows(Code& code, Memory& memory, const Place& place) {
  RowReader reader(code, memory, place.root.pointer);
  return reader.load(place.type, reader.offsetOf(place));
}

}  // namespace skua::wgsl::spirv

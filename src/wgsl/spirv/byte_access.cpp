// Loads and stores for memory whose SPIR-V type is not that of its contents. They find each part of
// a value by its offset in bytes. There are two kinds of such memory:
//
// - A WGSL `buffer`, which a view gives a type (see views.cpp).
// - A uniform buffer that is declared as rows of four words. That is for a device without
//   uniformBufferStandardLayout. Its uniform buffers must follow the std140 rules, which forbid
//   some of WGSL's layouts: matrices with two rows or of f16, and arrays and structures that are
//   not aligned to 16 bytes. It is also for a buffer with f16 in it, on a device that can load only
//   32 bits at a time from uniform buffers, or that gets smaller loads wrong.

#include "wgsl/spirv/memory.h"

namespace skua::wgsl::spirv {

namespace {

constexpr uint32_t kHalfBits = 16;

// The sum of three parts. Keeping whole rows apart leaves the word within a row constant, mostly.
struct Offset {
  uint32_t constantBytes = 0;
  Id rows = 0;
  Id bytes = 0;
};

class ByteAccess {
 public:
  ByteAccess(Code& code, Memory& memory, const Place& place)
      : code_(code), memory_(memory), place_(place) {}

  Offset offsetOf(const Place& place) {
    if (place.isWhole()) return {};
    code_.budget().spend(1);
    if (place.isView() && place.type->align % kRowSize == 0) {
      return {.rows = code_.withU32(spv::OpUDiv, place.variableIndex, kRowSize)};
    }
    if (place.isView()) return {.bytes = place.variableIndex};
    const Offset parent = offsetOf(*place.parent);
    const Type& type = *place.parent->type;
    return place.variableIndex ? offsetOfElement(parent, type, place.variableIndex)
                               : offsetOfPart(parent, type, place.constantIndex);
  }

  SKUA_NOINLINE Value total(Offset offset) {
    const Id rows = offset.rows ? code_.withU32(spv::OpIMul, offset.rows, kRowSize).id : 0;
    return {sum(sum(rows, offset.bytes), code_.u32(offset.constantBytes)), u32_};
  }

  Value load(const Type* type, Offset offset) {
    if (isUnit(*type)) return memory_.load(memory_.unitAt(place_, type, total(offset)));
    if (const Type* words = wordsOf(*type)) return code_.bitcast(load(words, offset), type);
    if (type->is(TypeKind::Scalar)) return loadFromWord(type, offset);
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

  void store(Value value, Offset offset) {
    const Type& type = *value.type;
    if (isUnit(type)) return memory_.store(memory_.unitAt(place_, &type, total(offset)), value);
    if (const Type* words = wordsOf(type)) return store(code_.bitcast(value, words), offset);
    if (type.is(TypeKind::Scalar)) return storeHalf(value, offset);
    if (!type.is(TypeKind::Array)) {
      for (uint32_t i = 0; i < type.partCount(); ++i) {
        store(code_.extract(value, i), offsetOfPart(offset, type, i));
      }
      return;
    }
    const Place* source = memory_.spill(value);
    code_.repeat(type.count, [&](Value i) {
      store(memory_.load(memory_.partAt(source, i)), offsetOfElement(offset, type, i));
    });
  }

 private:
  bool isIn(spv::StorageClass storage) const { return place_.root.storage == storage; }

  // Whether the memory can be addressed as an array of this type: see Memory::unitAt.
  bool isUnit(const Type& type) const {
    if (isIn(spv::StorageClassWorkgroup)) return &type == u32_;
    return isIn(spv::StorageClassStorageBuffer) && type.isScalarOrVector() &&
           type.size == type.align;
  }

  // The u32 or vector of them that has the same bits as a scalar or vector of another kind.
  // There is none for f16 in a uniform buffer, since all of those must pass through halfOfWord().
  const Type* wordsOf(const Type& type) const {
    if (type.scalar == ScalarKind::F16 && isIn(spv::StorageClassUniform)) return nullptr;
    const bool hasWords = type.isScalarOrVector() && type.scalar != ScalarKind::U32 &&
                          type.size % kWordSize == 0 && type.size <= kRowSize;
    return hasWords ? vectorType(ScalarKind::U32, type.size / kWordSize) : nullptr;
  }

  // Either may be 0, for none.
  Id sum(Id left, Id right) {
    if (!left || !right) return left ? left : right;
    return code_.op(spv::OpIAdd, u32_, {left, right});
  }

  static Offset offsetOfPart(Offset offset, const Type& type, uint32_t index) {
    offset.constantBytes += type.offsetOf(index);
    return offset;
  }

  SKUA_NOINLINE Offset offsetOfElement(Offset offset, const Type& type, Id index) {
    if (type.stride % kRowSize == 0) {
      offset.rows = sum(offset.rows, code_.withU32(spv::OpIMul, index, type.stride / kRowSize));
    } else {
      offset.bytes = sum(offset.bytes, code_.withU32(spv::OpIMul, index, type.stride));
    }
    return offset;
  }

  // Some bits of the offset, less its variable rows.
  Value field(Offset offset, uint32_t shift, uint32_t mask) {
    if (!offset.bytes) return code_.u32(offset.constantBytes >> shift & mask);
    const Id bytes = sum(offset.bytes, code_.u32(offset.constantBytes));
    return code_.withU32(spv::OpBitwiseAnd, code_.withU32(spv::OpShiftRightLogical, bytes, shift),
                         mask);
  }

  // A u32 of a uniform buffer, or an f16 of that or of workgroup memory.
  SKUA_NOINLINE Value loadFromWord(const Type* type, Offset offset) {
    const Value word = isIn(spv::StorageClassWorkgroup)
                           ? code_.op(spv::OpAtomicLoad, u32_, atomicOperands(offset))
                           : code_.op(spv::OpLoad, u32_, {pointerIntoRows(offset)});
    if (type == u32_) return word;
    SKUA_CHECK(type->scalar == ScalarKind::F16);
    return halfOfWord(code_, word, field(offset, 1, 1));
  }

  Id pointerIntoRows(Offset offset) {
    Words chain = {place_.root.pointer, code_.u32(0),
                   sum(offset.rows, field(offset, 4, UINT32_MAX)), field(offset, 2, 3)};
    if (place_.root.isBindingArray) chain.insert(chain.begin() + 1, memory_.bindingIndexOf(place_));
    const Id type = code_.pointerType(spv::StorageClassUniform, code_.typeOf(u32_));
    return memory_.markBinding(code_.value(spv::OpAccessChain, type, chain), place_);
  }

  // Another invocation may be using the other half of a word of workgroup memory, so an f16 there
  // is accessed by atomics.
  Words atomicOperands(Offset offset) {
    return {memory_.pointerTo(memory_.unitAt(place_, u32_, total(offset))),
            code_.u32(spv::ScopeWorkgroup), code_.u32(spv::MemorySemanticsMaskNone)};
  }

  void storeHalf(Value half, Offset offset) {
    SKUA_CHECK(isIn(spv::StorageClassWorkgroup) && half.type->scalar == ScalarKind::F16);
    const Value shift = code_.withU32(spv::OpIMul, field(offset, 1, 1), kHalfBits);
    const Value mask = code_.op(spv::OpShiftLeftLogical, u32_, {code_.u32(UINT16_MAX), shift});
    const Value both = code_.bitcast(code_.splat(half, vectorType(ScalarKind::F16, 2)), u32_);
    Words operands = atomicOperands(offset);
    operands.push_back(code_.op(spv::OpNot, u32_, {mask}));
    code_.op(spv::OpAtomicAnd, u32_, operands);
    operands.back() = code_.op(spv::OpBitwiseAnd, u32_, {both, mask});
    code_.op(spv::OpAtomicOr, u32_, operands);
  }

  Code& code_;
  Memory& memory_;
  const Place& place_;
  const Type* u32_ = scalarType(ScalarKind::U32);
};

}  // namespace

Value loadByBytes(Code& code, Memory& memory, const Place& place) {
  ByteAccess access(code, memory, place);
  return access.load(place.type, access.offsetOf(place));
}

void storeByBytes(Code& code, Memory& memory, const Place& place, Value value) {
  ByteAccess access(code, memory, place);
  access.store(value, access.offsetOf(place));
}

Value byteOffsetOf(Code& code, Memory& memory, const Place& place) {
  ByteAccess access(code, memory, place);
  return access.total(access.offsetOf(place));
}

// To take a component of the word as a vec2h would be shorter. But NVIDIA's compiler sees through
// that, and then has the fault that the workaround mask_uniform_halves is meant to avoid.
Value halfOfWord(Code& code, Value word, Value index) {
  const Value shift = code.withU32(spv::OpIMul, index, kHalfBits);
  const Value shifted = code.op(spv::OpShiftRightLogical, word.type, {word, shift});
  const Value alone = code.withU32(spv::OpBitwiseAnd, shifted, UINT16_MAX);
  return code.extract(code.bitcast(alone, vectorType(ScalarKind::F16, 2)), 0);
}

}  // namespace skua::wgsl::spirv

// Zeroes workgroup memory with stores, for a driver that ignores initialisers.
//
// A *leaf* is a part of a variable that has no array in it. The arrays around it repeat it, and the
// invocations share out those repeats, however deeply the arrays are nested. A buffer repeats a
// word.

#include "base/math.h"
#include "wgsl/spirv/context.h"

namespace skua::wgsl::spirv {

namespace {

class ZeroWriter {
 public:
  ZeroWriter(Context& context, Value invocation, uint32_t invocationCount)
      : code_(context.code),
        memory_(context.memory),
        invocation_(invocation),
        invocationCount_(invocationCount) {}

  // `place` is at the first element of each array around it, and occurs `repeats` times.
  void zeroLeavesOf(const Place* place, uint32_t repeats) {
    const Type& type = *place->type;
    if (type.is(TypeKind::Buffer)) {
      zeroLeaf(place, divideRoundingUp(code_.overrides().count(type), kWordSize));
    } else if (type.is(TypeKind::Array)) {
      zeroLeavesOf(memory_.part(place, 0), repeats * code_.overrides().count(type));
    } else if (type.hasArray) {
      for (uint32_t i = 0; i < type.partCount(); ++i) zeroLeavesOf(memory_.part(place, i), repeats);
    } else {
      zeroLeaf(place, repeats);
    }
  }

 private:
  void zeroLeaf(const Place* leaf, uint32_t repeats) {
    const uint32_t rounds = repeats / invocationCount_;
    if (rounds != 0) {
      code_.repeat(rounds, [&](Value round) {
        const Value first = code_.withU32(spv::OpIMul, round, invocationCount_);
        zeroRepeat(leaf, code_.op(spv::OpIAdd, first.type, {first, invocation_}));
      });
    }
    const uint32_t rest = repeats % invocationCount_;
    if (rest == 0) return;
    code_.when(code_.compare(spv::OpULessThan, invocation_, code_.u32(rest)),
               [&] { zeroRepeat(leaf, code_.withU32(spv::OpIAdd, invocation_, repeats - rest)); });
  }

  void zeroRepeat(const Place* leaf, Value number) {
    const Place* place =
        leaf->type->is(TypeKind::Buffer)
            ? memory_.unitAt(*leaf, number.type, code_.withU32(spv::OpIMul, number, kWordSize))
            : repeatOf(leaf, number);
    memory_.store(place, code_.zero(place->type));
  }

  // The digits of `number` are the indices into the arrays, the innermost lowest.
  const Place* repeatOf(const Place* place, Value number) {
    if (!place->parent) return place;
    const Type& outer = *place->parent->type;
    if (!outer.is(TypeKind::Array)) {
      return memory_.part(repeatOf(place->parent, number), place->constantIndex);
    }
    const uint32_t count = code_.overrides().count(outer);
    const Place* array = repeatOf(place->parent, code_.withU32(spv::OpUDiv, number, count));
    return memory_.partAt(array, code_.withU32(spv::OpUMod, number, count));
  }

  Code& code_;
  Memory& memory_;
  Value invocation_;
  uint32_t invocationCount_;
};

}  // namespace

void storeWorkgroupZeros(Context& context, Value invocation, uint32_t invocationCount) {
  ZeroWriter writer(context, invocation, invocationCount);
  for (const Variable* variable : context.shader.entryPoint->variables) {
    if (variable->space == AddressSpace::Workgroup) {
      writer.zeroLeavesOf(context.memory.global(*variable), 1);
    }
  }
  emitBarrier(context.code, spv::MemorySemanticsWorkgroupMemoryMask);
}

}  // namespace skua::wgsl::spirv

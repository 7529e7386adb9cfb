// Emits loads and stores of subgroup matrices.
//
// Vulkan checks no bounds for these, and needs each line (a row or a column) to start at a multiple
// of 16 bytes, or of its size if that is less. WGSL asks for neither. So, unless the ranges of the
// offset and the stride prove it needless:
//
// - A load has its stride and its offset clamped, and a store that does not fit does nothing.
// - A matrix that is not aligned is *relayed*: the subgroup's invocations copy it, element by
//   element, between the array and workgroup memory of their own that is aligned.
//
// Offsets, strides and lengths here count the elements of the array.

#include <bit>

#include "base/math.h"
#include "wgsl/spirv/context.h"
#include "wgsl/spirv/cooperative_matrix.h"

namespace skua::wgsl::spirv {

namespace {

constexpr uint32_t kMostAlignment = 16;

// A u32, with what is known of it.
struct Count {
  Value value;
  Range range;
};

// The greatest power of two that is known to divide the offset of a place in its variable.
uint32_t alignmentOf(const Place& place) {
  uint32_t bits = kMostAlignment;
  for (const Place* step = &place; step->parent; step = step->parent) {
    const Type& outer = *step->parent->type;
    bits |= step->variableIndex ? outer.stride : outer.offsetOf(step->constantIndex);
  }
  return 1U << std::countr_zero(bits);
}

class MatrixAccess {
 public:
  MatrixAccess(Context& context, const Expr& call, std::span<const Argument> arguments,
               const Ranges& ranges)
      : context_(context),
        call_(call),
        code_(context.code),
        memory_(context.memory),
        layout_(call.matrixLayout()),
        shape_(accessedShape(call)),
        array_(arguments[0].place),
        elementSize_(array_->type->stride),
        lines_(shape_.lines(layout_.order)),
        lineLength_(divideRoundingUp(shape_.bytesPerLine(layout_.order), elementSize_)),
        alignment_(
            std::max(std::min(std::bit_ceil(lineLength_), kMostAlignment / elementSize_), 1U)),
        offset_(inElements(arguments[1].value, ranges.of(call.operand(1)))),
        stride_(inElements(arguments.back().value, ranges.of(*call.operands().back()))) {
    if (array_->isInView) {
      widenToBuffer();
    } else {
      startIsAligned_ = alignmentOf(*array_) >= alignment_ * elementSize_;
    }
  }

  Value load(const Type* type) {
    probeBounds(false);
    if (needsBounds()) clamp();
    probeRaces(Probe::Read);
    const auto direct = [&] { return loadAt(type, array_, offset_.value, stride_.value); };
    if (isKnownAligned()) return direct();
    const Place* relay = findRelay();
    return code_.choose(isAligned(), direct, [&] {
      if (!relay) return code_.zero(type);
      fill(relay);
      return loadAt(type, relay, relayOffset(), code_.u32(relayStride()));
    });
  }

  void store(Value matrix) {
    probeBounds(true);
    const bool linesMayOverlap = context_.options.robustness && stride_.range.min < lineLength_;
    if (!needsBounds() && !linesMayOverlap) return storeInBounds(matrix);
    code_.when(fits(), [&] { storeInBounds(matrix); });
  }

 private:
  Count inElements(Value value, Range range) {
    Count count = {code_.asUnsigned(value), range.asUnsigned()};
    const uint32_t perElement = elementSize_ / rowOf(shape_.component).size;
    if (!layout_.countsComponents || perElement == 1) return count;
    return {code_.withU32(spv::OpUDiv, count.value, perElement), count.range.dividedBy(perElement)};
  }

  // A view may be too short for any matrix, but its buffer is not.
  void widenToBuffer() {
    const Value start =
        code_.withU32(spv::OpUDiv, byteOffsetOf(code_, memory_, *array_), elementSize_);
    offset_ = {code_.op(spv::OpIAdd, start.type, {start, offset_.value}),
               Range::of(ScalarKind::U32)};
    array_ = memory_.view(&array_->variable(), array_->type, code_.u32(0));
  }

  // Bounds.

  Value length() {
    if (array_->isInView) {
      return code_.withU32(spv::OpUDiv, memory_.bufferLength(&array_->variable()), elementSize_);
    }
    if (array_->type->isRuntimeArray()) return memory_.arrayLength(array_);
    return code_.u32(code_.overrides().count(*array_->type));
  }

  bool mayPassEnd() const {
    const int64_t end = offset_.range.max + stride_.range.max * (lines_ - 1) + lineLength_;
    return end > code_.overrides().count(*array_->type);
  }
  bool needsBounds() const { return context_.options.robustness && mayPassEnd(); }

  // The checker has made sure that the array has room for a line, so neither of these wraps around.
  Value greatestStride(Value lastStart) {
    return code_.withU32(spv::OpUDiv, lastStart, std::max(lines_ - 1, 1U));
  }
  Value greatestOffset(Value lastStart) {
    const Value span = code_.withU32(spv::OpIMul, stride_.value, lines_ - 1);
    return code_.op(spv::OpISub, span.type, {lastStart, span});
  }

  void clamp() {
    const auto limit = [&](Count& count, Value most) {
      if (count.range.isMultipleOf(alignment_)) {
        most = code_.withU32(spv::OpBitwiseAnd, most, ~(alignment_ - 1));
      }
      count.value = code_.unsignedMin(count.value, most);
    };
    const Value lastStart = code_.withU32(spv::OpISub, length(), lineLength_);
    limit(stride_, greatestStride(lastStart));
    limit(offset_, greatestOffset(lastStart));
  }

  Value fits(bool linesMustBeApart = true) {
    const auto atMost = [&](Value a, Value b) {
      return code_.compare(spv::OpULessThanEqual, a, b);
    };
    const auto both = [&](Value a, Value b) { return code_.compare(spv::OpLogicalAnd, a, b); };
    const Value lastStart = code_.withU32(spv::OpISub, length(), lineLength_);
    const Value offsetFits = atMost(offset_.value, greatestOffset(lastStart));
    if (lines_ == 1) return offsetFits;
    return both(both(atMost(code_.u32(linesMustBeApart ? lineLength_ : 0), stride_.value),
                     atMost(stride_.value, greatestStride(lastStart))),
                offsetFits);
  }

  // Probes.

  void probeBounds(bool isStore) {
    const bool mayNotFit = mayPassEnd() || (isStore && stride_.range.min < lineLength_);
    if (!mayNotFit || !context_.probes.looksFor(Fault::Bounds, call_)) return;
    const Value isInBounds = fits(isStore);
    context_.probes.report({code_.op(spv::OpLogicalNot, isInBounds.type, {isInBounds}),
                            {Probe::Matrix, call_.span, call_.operand(0).span},
                            {offset_.value, stride_.value, length()}});
  }

  // WGSL does not say which invocation accesses which element, so any one may stand for it.
  void probeRaces(Probe::Kind kind) {
    if (!context_.races.watches(call_, array_)) return;
    forEachElement(ownLane(), [&](Value line, Value within) {
      context_.races.probe(kind, call_,
                           elementAt(array_, offset_.value, stride_.value, line, within));
    });
  }

  // Alignment.

  // A driver lays out workgroup memory as it likes, which is as WGSL does while it is dense.
  bool hasKnownLayout() const {
    if (array_->root.storage != spv::StorageClassWorkgroup || array_->isInView) return true;
    for (const Place* step = array_; step->parent; step = step->parent) {
      const Type* outer = step->parent->type;
      if (!step->variableIndex && step->constantIndex == 0) continue;
      if (!outer->is(TypeKind::Struct)) {
        if (!memory_.isDense(outer)) return false;
        continue;
      }
      uint32_t end = 0;
      for (const Member& member : outer->members.first(step->constantIndex)) {
        code_.budget().spend(1);
        if (!memory_.isDense(member.type)) return false;
        end += member.type->size;
      }
      if (end != outer->offsetOf(step->constantIndex)) return false;
    }
    return true;
  }

  bool isKnownAligned() const {
    return hasKnownLayout() && startIsAligned_ && offset_.range.isMultipleOf(alignment_) &&
           stride_.range.isMultipleOf(alignment_);
  }

  Value isAligned() {
    if (!hasKnownLayout()) return code_.zero(scalarType(ScalarKind::Bool));
    Value first = offset_.value;
    if (!startIsAligned_) {
      const Value start = byteOffsetOf(code_, memory_, *array_);
      first = code_.op(spv::OpIAdd, first.type,
                       {first, code_.withU32(spv::OpUDiv, start, elementSize_)});
    }
    const Value bits = code_.op(spv::OpBitwiseOr, first.type, {first, stride_.value});
    return code_.compare(spv::OpIEqual, code_.withU32(spv::OpBitwiseAnd, bits, alignment_ - 1),
                         code_.u32(0));
  }

  void storeInBounds(Value matrix) {
    probeRaces(Probe::Write);
    const auto direct = [&] { return storeAt(matrix, array_, offset_.value, stride_.value); };
    if (isKnownAligned()) {
      direct();
      return;
    }
    const Place* relay = findRelay();
    code_.choose(isAligned(), direct, [&] {
      if (!relay) return Value{};
      // Whole elements are copied back, so what a line leaves of its last one must be there too.
      const bool linesFillElements = shape_.bytesPerLine(layout_.order) % elementSize_ == 0;
      linesFillElements ? synchronize() : fill(relay);
      storeAt(matrix, relay, relayOffset(), code_.u32(relayStride()));
      copy(relay, [&](const Place* element, const Place* relayed) {
        memory_.store(element, memory_.load(relayed));
      });
      return Value{};
    });
  }

  // Relaying.

  uint32_t relayStride() const { return roundUp(lineLength_, alignment_); }

  const Place* findRelay() {
    const uint64_t count = uint64_t{context_.mostSubgroups} * lines_ * relayStride();
    const Place* relay = memory_.spareWorkgroupArray(array_->type, count);
    if (!relay && !hasKnownLayout()) {
      fail(kNowhere,
           "too little workgroup memory is left to relay a subgroup matrix\n"
           "in its variable it may lie after padding, a vec3 or a 'bool', so its alignment is "
           "unknown\n"
           "give its array a variable of its own");
    }
    context_.lacksRelay |= !relay;
    return relay;
  }

  Value relayOffset() {
    const Value subgroup = code_.unsignedMin(memory_.load(context_.subgroupPosition.subgroup),
                                             code_.u32(context_.mostSubgroups - 1));
    return code_.withU32(spv::OpIMul, subgroup, lines_ * relayStride());
  }

  void synchronize() {
    emitSubgroupBarrier(
        context_, spv::MemorySemanticsWorkgroupMemoryMask | spv::MemorySemanticsUniformMemoryMask);
  }

  struct Lane {
    Value subgroupSize;
    Value invocation;
  };

  Lane ownLane() {
    return {memory_.load(context_.subgroupPosition.size),
            memory_.load(context_.subgroupPosition.invocation)};
  }

  // Shares out the matrix's elements, and calls `visit` with the line of each and its place there.
  template <typename Visit>
  void forEachElement(Lane lane, const Visit& visit) {
    const uint32_t count = lines_ * lineLength_;
    const auto round = [&](Value number) {
      const Value index = add(times(number, lane.subgroupSize), lane.invocation);
      code_.when(code_.compare(spv::OpULessThan, index, code_.u32(count)), [&] {
        const Value line = code_.withU32(spv::OpUDiv, index, lineLength_);
        visit(line, code_.withU32(spv::OpUMod, index, lineLength_));
      });
    };
    code_.repeat(divideRoundingUp(count, context_.leastSubgroupSize), round,
                 spv::LoopControlDontUnrollMask);
  }

  Value add(Value a, Value b) { return code_.op(spv::OpIAdd, a.type, {a, b}); }
  Value times(Value a, Value b) { return code_.op(spv::OpIMul, a.type, {a, b}); }

  const Place* elementAt(const Place* array, Value offset, Value stride, Value line, Value within) {
    return memory_.partAt(array, add(add(offset, times(line, stride)), within));
  }

  // Calls `move` with the places of each element in the two arrays.
  template <typename Move>
  void copy(const Place* relay, const Move& move) {
    const Lane lane = ownLane();
    synchronize();
    forEachElement(lane, [&](Value line, Value within) {
      move(elementAt(array_, offset_.value, stride_.value, line, within),
           elementAt(relay, relayOffset(), code_.u32(relayStride()), line, within));
    });
    synchronize();
  }

  void fill(const Place* relay) {
    copy(relay, [&](const Place* element, const Place* relayed) {
      memory_.store(relayed, memory_.load(element));
    });
  }

  // The instructions.

  // Their operands, with `stored` after the pointer if it is not 0.
  Words operandsFor(const Place* array, Value offset, Value stride, Id stored) {
    const Place* first = memory_.partAt(array, offset);
    if (first->isInView) {
      first = memory_.unitAt(*first, first->type, code_.withU32(spv::OpIMul, offset, elementSize_));
      stride = code_.withU32(spv::OpUDiv, code_.withU32(spv::OpIMul, stride, elementSize_),
                             first->type->size);
    }
    Words operands = {memory_.pointerTo(first)};
    if (stored) operands.push_back(stored);
    operands.insert(operands.end(), {code_.u32(cooperative::layoutOf(layout_.order)), stride});
    if (first->root.isCoherent) {
      operands.insert(operands.end(),
                      {coherentAccess(first->root, stored != 0), code_.u32(spv::ScopeQueueFamily)});
    } else if (first->root.isShared) {
      operands.push_back(spv::MemoryAccessNonPrivatePointerMask);
    }
    return operands;
  }

  Value loadAt(const Type* type, const Place* array, Value offset, Value stride) {
    return code_.op(cooperative::kOpLoad, type, operandsFor(array, offset, stride, 0));
  }

  Value storeAt(Value matrix, const Place* array, Value offset, Value stride) {
    code_.add(cooperative::kOpStore, operandsFor(array, offset, stride, matrix));
    return {};
  }

  Context& context_;
  const Expr& call_;
  Code& code_;
  Memory& memory_;
  const MatrixLayout layout_;
  const MatrixShape shape_;
  const Place* array_;
  const uint32_t elementSize_;  // In bytes.
  const uint32_t lines_;
  const uint32_t lineLength_;
  const uint32_t alignment_;  // Of a line.
  Count offset_;
  Count stride_;
  bool startIsAligned_ = true;  // Of the array.
};

}  // namespace

Value accessMatrix(Context& context, const Expr& call, std::span<const Argument> arguments,
                   const Ranges& ranges) {
  // The device checks no such access, and an unbound element has no memory to clamp it to.
  if (arguments[0].place->root.isBindingArray) {
    fail(call.span, "a subgroup matrix cannot be loaded from a binding array, or stored to one");
  }
  MatrixAccess access(context, call, arguments, ranges);
  if (call.type) return access.load(call.type);
  access.store(arguments[2].value);
  return {};
}

}  // namespace skua::wgsl::spirv

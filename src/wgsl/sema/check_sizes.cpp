// The rules that make memory large enough for a view of a buffer, or for a subgroup matrix.
//
// Whatever its offset, a call finds room for at least one value at the start of its memory, which
// is what lets the emitter clamp. Where no type says how large that memory is, the call leaves a
// SizeNeed, which passes from a parameter to each argument, and ends as the least size of a binding
// or as a rule for an override. An offset, a size or a stride that is known has rules of its own.

#include <algorithm>

#include "base/math.h"
#include "wgsl/sema/checker.h"

namespace skua::wgsl {
namespace {

const Type& storeTypeOf(const Expr& view) {
  return view.isReference ? *view.type : *view.type->element;
}

}  // namespace

Checker::Origin Checker::originOf(const Expr& pointer) const {
  const Expr* view = &pointer;
  uint64_t offset = 0;
  while (!storeTypeOf(*view).hasConstantSize() && view->kind != ExprKind::Identifier) {
    if (view->kind == ExprKind::Member) offset += view->operand(0).type->offsetOf(view->member());
    view = &view->operand(0);
  }
  const auto named =
      view->kind == ExprKind::Identifier ? letOrigins_.find(view->variable()) : letOrigins_.end();
  if (named == letOrigins_.end()) return {view, offset};
  return {named->second.view, named->second.offset + offset};
}

void Checker::notePointerLet(const Variable& let) {
  if (!let.type->element->hasConstantSize()) letOrigins_.emplace(&let, originOf(*let.initializer));
}

void Checker::requireBytes(const Expr& pointer, uint64_t bytes, Span span) {
  analysis_.budget.spend(1, span);
  const Origin origin = originOf(pointer);
  bytes += origin.offset;
  const Type& type = storeTypeOf(*origin.view);
  if (!type.hasConstantSize()) return sizeNeeds_.push_back({origin.view->variable(), bytes, span});
  if (bytes <= type.size) return;
  fail(span, "this call needs {} bytes of '{}', which has {}", bytes, type, type.size);
}

// This holds even for a call that is never evaluated, since it rests on types alone.
void Checker::requireBytesForCall(const Expr& call) {
  if (call.kind == ExprKind::Call) {
    for (const SizeNeed& need : call.function()->sizeNeeds) {
      if (need.variable->atModuleScope) break;
      requireBytes(call.operand(need.variable->index), need.bytes, call.span);
    }
  } else if (isInFamily<BuiltinFamily::View>(call.builtin)) {
    requireBytes(call.operand(0), call.type->element->leastSize(), call.span);
  } else if (accessesMatrixMemory(call.builtin)) {
    const uint32_t elementSize = storeTypeOf(call.operand(0)).stride;
    requireBytes(call.operand(0), roundUp(accessedShape(call).bytes(), elementSize), call.span);
  }
}

// The parameters' needs come first.
std::span<const SizeNeed> Checker::takeSizeNeeds() {
  std::stable_sort(sizeNeeds_.begin(), sizeNeeds_.end(), [](const SizeNeed& a, const SizeNeed& b) {
    return std::tuple(a.variable->atModuleScope, a.variable->index, b.bytes) <
           std::tuple(b.variable->atModuleScope, b.variable->index, a.bytes);
  });
  const auto end =
      std::unique(sizeNeeds_.begin(), sizeNeeds_.end(),
                  [](const SizeNeed& a, const SizeNeed& b) { return a.variable == b.variable; });
  return program_.arena.copy(sizeNeeds_.data(), static_cast<size_t>(end - sizeNeeds_.begin()));
}

// WGSL, "Buffer Types".
uint32_t Evaluator::bufferSize(const Expr& bytes, EnumSet<Extension> extensions) const {
  const int64_t size = known(bytes)->components[0].i;
  const int64_t unit = extensions.has(Extension::F16) ? 2 : 4;
  if (size < 1 || size % unit != 0) {
    fail(bytes.span,
         "a buffer's size must be a positive multiple of {}, not {}\nthe multiple is 2 with "
         "'enable f16;', and otherwise 4",
         unit, size);
  }
  return static_cast<uint32_t>(size);
}

std::optional<uint64_t> Evaluator::knownCount(const Expr& argument, const char* what) const {
  if (!known(argument)) return std::nullopt;
  const int64_t count = known(argument)->components[0].i;
  if (count < 0) fail(argument.span, "the {} {} is negative", what, count);
  return static_cast<uint64_t>(count);
}

// The size of the array or buffer that `pointer` points to.
std::optional<uint64_t> Evaluator::knownBytes(const Expr& pointer) const {
  const Type& type = storeTypeOf(pointer);
  const uint32_t count = overrides_ ? overrides_->count(type) : type.count;
  return count ? std::optional(uint64_t{count} * type.stride) : std::nullopt;
}

// WGSL, "Buffer View Built-in Functions".
void Evaluator::checkViewArguments(const Expr& call) const {
  const Type& type = *call.type->element;
  const uint64_t offset = knownCount(call.operand(1), "offset").value_or(0);
  if (offset % type.align != 0) {
    fail(call.operand(1).span, "the offset {} is not a multiple of {}, the alignment of '{}'",
         offset, type.align, type);
  }
  const std::optional<uint64_t> size = call.operandCount == 3
                                           ? knownCount(call.operand(2), "size")
                                           : std::optional<uint64_t>(type.leastSize());
  if (size && *size < type.leastSize()) {
    fail(call.operand(2).span, "the size {} is less than {}, the least that '{}' takes", *size,
         type.leastSize(), type);
  }
  if (size && type.hasRuntimeArray && (*size - type.leastSize()) % type.runtimeArray().stride) {
    fail(call.operand(2).span, "the size {} ends inside an element of '{}', whose stride is {}",
         *size, type.runtimeArray(), type.runtimeArray().stride);
  }
  const std::optional<uint64_t> bytes = knownBytes(call.operand(0));
  if (const uint64_t end = offset + size.value_or(0); bytes && end > *bytes) {
    fail(call.span, "this view ends at byte {}, but the buffer has {}", end, *bytes);
  }
}

// The proposal "Subgroup Matrix", "Load/Store functions".
void Evaluator::checkMatrixArguments(const Expr& call) const {
  const Expr& strideArgument = *call.operands().back();
  const uint64_t offset = knownCount(call.operand(1), "offset").value_or(0);
  const std::optional<uint64_t> stride = knownCount(strideArgument, "stride");
  // Programs with the older spelling were written before these rules.
  if (call.matrixLayout().countsComponents) return;

  const MatrixShape& shape = accessedShape(call);
  const Majorness order = call.matrixLayout().order;
  const uint64_t elementSize = storeTypeOf(call.operand(0)).stride;
  const uint64_t lineSize = shape.bytesPerLine(order);
  const uint64_t leastStride = roundUp(lineSize, elementSize) / elementSize;
  if (stride && *stride < leastStride) {
    fail(strideArgument.span, "the stride is {}, but a {} of this matrix takes {} elements",
         *stride, order == Majorness::Row ? "row" : "column", leastStride);
  }
  const uint64_t lastLine = offset + stride.value_or(leastStride) * (shape.lines(order) - 1);
  const std::optional<uint64_t> bytes = knownBytes(call.operand(0));
  if (const uint64_t end = lastLine * elementSize + lineSize; bytes && end > *bytes) {
    fail(call.span, "this matrix ends at byte {} or later, but the array has {}", end, *bytes);
  }
}

}  // namespace skua::wgsl

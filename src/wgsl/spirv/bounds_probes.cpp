#include "wgsl/spirv/bounds_probes.h"

namespace skua::wgsl::spirv {

std::optional<Suspicion> suspectIndex(Context& context, const Expr& access, const Place* parent,
                                      Value index, Range range) {
  if (!context.probes.looksFor(Fault::Bounds, access)) return {};
  Code& code = context.code;
  const Type& type = *access.operand(0).type;
  // Validation makes sure that a runtime-sized array has at least one element.
  uint32_t leastCount = type.isRuntimeArray() ? 1 : code.overrides().count(type);
  if (type.is(TypeKind::BindingArray)) leastCount = context.memory.bindingCount(*parent);
  if (leastCount == 0 || range.isWithin({0, leastCount - 1})) return {};
  const Value length =
      type.isRuntimeArray() ? context.memory.arrayLength(parent) : code.u32(leastCount);
  return Suspicion{code.compare(spv::OpUGreaterThanEqual, code.asUnsigned(index), length),
                   {Probe::Index, access.span, access.operand(0).span},
                   {index, length}};
}

std::optional<Suspicion> suspectView(Context& context, const Expr& call, const Place* buffer,
                                     Value offset, Value size) {
  if (!context.probes.looksFor(Fault::Bounds, call)) return {};
  Code& code = context.code;
  const Type& type = *call.type->element;
  const Value length = context.memory.bufferLength(buffer);
  const Value start = code.withU32(spv::OpBitwiseAnd, code.asUnsigned(offset), ~(type.align - 1));
  const Value room = code.op(spv::OpISub, length.type, {length, code.unsignedMin(start, length)});
  Value needed = code.u32(type.leastSize());
  if (size.id) needed = code.glsl(GLSLstd450UMax, needed.type, {needed, code.asUnsigned(size)});
  const Probe probe{Probe::View, call.span, call.operand(0).span};
  return Suspicion{
      code.compare(spv::OpUGreaterThan, needed, room), probe, {offset, needed, length}};
}

std::optional<Suspicion> suspectDivisor(Context& context, Span span, Value dividend, Value divisor,
                                        Range divisorRange) {
  if (!divisorRange.contains(0)) return {};
  Code& code = context.code;
  return Suspicion{code.any(code.compare(spv::OpIEqual, divisor, code.zero(divisor.type))),
                   {Probe::Division, span},
                   {dividend, divisor}};
}

}  // namespace skua::wgsl::spirv

#include "wgsl/spirv/nan_probes.h"

#include <algorithm>

#include "wgsl/spirv/operators.h"

namespace skua::wgsl::spirv {

namespace {

constexpr uint32_t kNoSlot = UINT32_MAX;
// The bits of an infinite f32. Without its sign, a finite one has less, and a NaN has more.
constexpr uint32_t kInfinity = 0x7F800000;
// The same, of the high word of an f64.
constexpr uint32_t kDoubleInfinity = 0x7FF00000;
constexpr uint32_t kNegativeZero = 0x80000000;  // The bits of that f32.

// The bits of an f32 with no sign, which is finite, infinite or a NaN just as the f64 is.
Value narrowedMagnitude(Code& code, Value low, Value high) {
  const Value sticky = code.unsignedMin(low, code.u32(1));
  const Value bits = code.op(spv::OpBitwiseOr, low.type,
                             {code.withU32(spv::OpBitwiseAnd, high, INT32_MAX), sticky});
  const Value raised = code.glsl(GLSLstd450UMax, low.type, {bits, code.u32(kDoubleInfinity - 1)});
  return code.withU32(spv::OpISub, raised, kDoubleInfinity - kInfinity);
}

bool hasFloats(const Type* type) { return type && type->isBasic() && isFloat(type->scalar); }

}  // namespace

void NanProbes::declare() {
  if (slot_) return;
  const Value none = code_.u32(kNoSlot);
  slot_ = memory_.privateVariable(none.type, none);
  const bool mayHaveF64 = probes_.list().program->extensions.has(Extension::F64);
  words_.resize(1 +
                3 * recordedWords(*vectorType(mayHaveF64 ? ScalarKind::F64 : ScalarKind::F32, 4)));
  for (const Place*& word : words_) word = memory_.privateVariable(none.type, code_.u32(0));
}

// A u32 of 0 that the driver cannot know, since it comes from an address, which is even.
Value NanProbes::unknownZero() {
  return code_.withU32(spv::OpBitwiseAnd, code_.extract(memory_.probeAddress(), 0), 1);
}

// The same value, with -0 added to it. A driver fuses a product into its sum only if nothing but
// sums uses the product, so any other look at it would change the rounding of the program's own
// result.
Value NanProbes::observe(Value value) {
  const Type* type = value.type;
  if (!hasFloats(type)) return value;
  if (type->is(TypeKind::Matrix)) {
    return code_.generate(type, [&](uint32_t i) { return observe(code_.extract(value, i)); });
  }
  const Value bits = code_.withU32(spv::OpBitwiseOr, unknownZero(), kNegativeZero);
  const Value zero =
      convert(code_, code_.bitcast(bits, scalarType(ScalarKind::F32)), scalarType(type->scalar));
  return code_.op(spv::OpFAdd, type, {value, code_.splat(zero, type)});
}

// The greatest of the components' bits as f32s, less their signs. A driver may assume that no float
// is a NaN, and so drop any test but one of bits.
Value NanProbes::magnitudeOf(Value value) {
  Value greatest;
  const std::vector<Value> words = probes_.wordsOf({&value, 1});
  const bool isDouble = is64Bit(value.type->scalar);
  for (size_t i = 0; i < words.size(); i += isDouble ? 2 : 1) {
    const Value bits = isDouble ? narrowedMagnitude(code_, words[i], words[i + 1])
                                : code_.withU32(spv::OpBitwiseAnd, words[i], INT32_MAX);
    greatest = greatest.id ? code_.glsl(GLSLstd450UMax, bits.type, {greatest, bits}) : bits;
  }
  return greatest;
}

void NanProbes::probe(const Expr& at, Span span, Value result, std::span<const Value> given) {
  if (!probes_.looksFor(Fault::Nan, at) || !hasFloats(result.type)) return;
  declare();
  std::vector<Value> operands;
  for (const Value operand : given) operands.push_back(observe(operand));
  const auto both = [&](Value a, Value b) { return code_.compare(spv::OpLogicalAnd, a, b); };
  const Value infinity = code_.u32(kInfinity);
  const Value magnitude = magnitudeOf(observe(result));
  const Value slot = memory_.load(slot_);
  Value isFirst = both(code_.compare(spv::OpUGreaterThanEqual, magnitude, infinity),
                       code_.compare(spv::OpIEqual, slot, code_.u32(kNoSlot)));
  for (const Value operand : operands) {
    if (!hasFloats(operand.type)) continue;
    isFirst = both(isFirst, code_.compare(spv::OpULessThan, magnitudeOf(operand), infinity));
  }

  std::vector<Value> values = {code_.bitcast(magnitude, scalarType(ScalarKind::F32))};
  const auto isMatrix = [](Value operand) { return operand.type->is(TypeKind::Matrix); };
  if (std::none_of(operands.begin(), operands.end(), isMatrix)) {
    values.insert(values.end(), operands.begin(), operands.end());
  }
  const Probe& probe =
      probes_.add({Probe::Nan, span}, values, static_cast<uint32_t>(words_.size()));
  memory_.store(slot_, code_.select(isFirst, code_.u32(probe.slot), slot));
  const std::vector<Value> words = probes_.wordsOf(values);
  SKUA_CHECK(words.size() <= words_.size());
  for (size_t i = 0; i < words.size(); ++i) {
    memory_.store(words_[i], code_.select(isFirst, words[i], memory_.load(words_[i])));
  }
}

void NanProbes::probeCall(const Expr& call, Value result, std::span<const Argument> arguments) {
  if (!probes_.looksFor(Fault::Nan) || !traitsOf(call.builtin).mayMakeNan) return;
  if (call.builtin == Builtin::Pack2x16float) {
    // A driver would take the unpacking of what has just been packed to change nothing.
    const Value halves = code_.op(spv::OpBitwiseOr, result.type, {result, unknownZero()});
    result = code_.glsl(GLSLstd450UnpackHalf2x16, arguments[0].value.type, {halves});
  }
  std::vector<Value> operands;
  for (const Argument& argument : arguments) operands.push_back(argument.value);
  probe(call, call.span, result, operands);
}

void NanProbes::report() {
  if (!probes_.looksFor(Fault::Nan)) return;
  declare();
  const Value slot = memory_.load(slot_);
  code_.when(code_.compare(spv::OpINotEqual, slot, code_.u32(kNoSlot)), [&] {
    std::vector<Value> words;
    for (const Place* word : words_) words.push_back(memory_.load(word));
    probes_.report(slot, words);
  });
}

}  // namespace skua::wgsl::spirv

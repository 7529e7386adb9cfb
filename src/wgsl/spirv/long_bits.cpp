#include "wgsl/spirv/long_bits.h"

#include <algorithm>

#include "wgsl/spirv/operators.h"

namespace skua::wgsl::spirv {

namespace {

// One call. Its first argument and its result have one type, which is a scalar or a vector.
class LongBits {
 public:
  LongBits(Code& code, std::span<const Argument> arguments)
      : code_(code),
        arguments_(arguments),
        value_(arguments[0].value),
        type_(value_.type),
        halves_(withScalar(type_, ScalarKind::U32)) {}

  Value countOnes() {
    const auto count = [&](Value half) { return code_.op(spv::OpBitCount, halves_, {half}); };
    const auto [low, high] = split(value_);
    const Value inLow = count(low);
    return widen(apply(spv::OpIAdd, inLow, count(high)));
  }

  Value countLeadingZeros() {
    const Value last = highestBit(value_);
    return widen(apply(spv::OpISub, number(kBits - 1), last));
  }

  Value countTrailingZeros() {
    const Value first = lowestBit();
    return widen(code_.unsignedMin(first, number(kBits)));
  }

  // For a negative number, that is the highest bit that is clear.
  Value firstLeadingBit() {
    if (isUnsigned(type_->scalar)) return widen(highestBit(value_));
    const Value signs = apply(spv::OpShiftRightArithmetic, value_, number(kBits - 1));
    return widen(highestBit(apply(spv::OpBitwiseXor, value_, signs)));
  }

  Value firstTrailingBit() { return widen(lowestBit()); }

  Value reverse() {
    const auto reversed = [&](Value half) {
      return convert(code_, code_.op(spv::OpBitReverse, halves_, {half}), type_);
    };
    const auto [low, high] = split(value_);
    const Value top = reversed(low);
    const Value shifted = apply(spv::OpShiftLeftLogical, top, number(kHalf));
    return apply(spv::OpBitwiseOr, shifted, reversed(high));
  }

  // The field goes to the top, and then to the bottom, which extends its sign.
  Value extract() {
    const Field field = this->field();
    const Value above = apply(spv::OpISub, field.spare, field.offset);
    const Value atTop = shift(spv::OpShiftLeftLogical, value_, above);
    const spv::Op down =
        isSigned(type_->scalar) ? spv::OpShiftRightArithmetic : spv::OpShiftRightLogical;
    const Value extracted = shift(down, atTop, field.spare);
    return code_.select(field.isEmpty, code_.zero(type_), extracted);
  }

  Value insert() {
    const Field field = this->field();
    const Value ones = shift(spv::OpShiftRightLogical, code_.number(type_, -1), field.spare);
    const Value mask = shift(spv::OpShiftLeftLogical, ones, field.offset);
    const Value moved = shift(spv::OpShiftLeftLogical, arguments_[1].value, field.offset);
    const Value changes = apply(spv::OpBitwiseAnd, apply(spv::OpBitwiseXor, value_, moved), mask);
    return code_.select(field.isEmpty, value_, apply(spv::OpBitwiseXor, value_, changes));
  }

 private:
  static constexpr uint32_t kHalf = 32;
  static constexpr uint32_t kBits = 64;

  // These are scalars. `spare` is the number of bits that are not in the field.
  struct Field {
    Value offset, spare, isEmpty;
  };

  Value apply(spv::Op op, Value a, Value b) { return code_.op(op, a.type, {a, b}); }
  Value number(uint32_t value) { return code_.number(halves_, value); }

  // A count of 64 comes only from an empty field, whose result is not used.
  Value shift(spv::Op op, Value value, Value count) {
    return apply(op, value, code_.splat(code_.withU32(spv::OpBitwiseAnd, count, kBits - 1), type_));
  }

  // The low half, and the high one.
  std::pair<Value, Value> split(Value value) {
    return {convert(code_, value, halves_),
            convert(code_, apply(spv::OpShiftRightLogical, value, number(kHalf)), halves_)};
  }

  // It keeps the sign, so that "no bit" is all ones in the result too.
  Value widen(Value count) {
    return convert(code_, code_.bitcast(count, withScalar(type_, ScalarKind::I32)), type_);
  }

  // A search of a half gives -1 if no bit is set, which setting the bit for 32 leaves as it is.
  std::pair<Value, Value> search(GLSLstd450 instruction, Value value) {
    const auto [low, high] = split(value);
    const Value inLow = code_.glsl(instruction, halves_, {low});
    const Value inHigh = code_.glsl(instruction, halves_, {high});
    return {inLow, apply(spv::OpBitwiseOr, inHigh, number(kHalf))};
  }

  Value highestBit(Value value) {
    const auto [inLow, inHigh] = search(GLSLstd450FindUMsb, value);
    return code_.glsl(GLSLstd450SMax, halves_, {inLow, inHigh});
  }

  Value lowestBit() {
    const auto [inLow, inHigh] = search(GLSLstd450FindILsb, value_);
    return code_.unsignedMin(inLow, inHigh);
  }

  // The last two arguments, cut so that the field lies within the integer.
  Field field() {
    const Value bits = code_.u32(kBits);
    const Value offset = code_.unsignedMin(arguments_[arguments_.size() - 2].value, bits);
    const Value count =
        code_.unsignedMin(arguments_.back().value, apply(spv::OpISub, bits, offset));
    return {offset, apply(spv::OpISub, bits, count),
            code_.compare(spv::OpIEqual, count, code_.u32(0))};
  }

  Code& code_;
  std::span<const Argument> arguments_;
  Value value_;
  const Type* type_;
  const Type* halves_;  // The same shape, of u32.
};

struct LongBitsFunction {
  Builtin key;
  Value (LongBits::*emit)();
};

constexpr LongBitsFunction kLongBitsFunctions[] = {
    {Builtin::CountOneBits, &LongBits::countOnes},
    {Builtin::CountLeadingZeros, &LongBits::countLeadingZeros},
    {Builtin::CountTrailingZeros, &LongBits::countTrailingZeros},
    {Builtin::FirstLeadingBit, &LongBits::firstLeadingBit},
    {Builtin::FirstTrailingBit, &LongBits::firstTrailingBit},
    {Builtin::ReverseBits, &LongBits::reverse},
    {Builtin::ExtractBits, &LongBits::extract},
    {Builtin::InsertBits, &LongBits::insert},
};

const LongBitsFunction* findLongBits(Builtin builtin) {
  const auto* row = std::find_if(std::begin(kLongBitsFunctions), std::end(kLongBitsFunctions),
                                 [&](const LongBitsFunction& each) { return each.key == builtin; });
  return row == std::end(kLongBitsFunctions) ? nullptr : row;
}

}  // namespace

bool needsLongBits(const Expr& call) {
  return is64Bit(call.type->scalar) && findLongBits(call.builtin);
}

Value callLongBits(Code& code, Builtin builtin, std::span<const Argument> arguments) {
  return (LongBits(code, arguments).*findLongBits(builtin)->emit)();
}

}  // namespace skua::wgsl::spirv

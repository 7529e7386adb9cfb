// Emits the logical, numeric, packing and derivative built-in functions. Each has a row in
// kFunctions, which names the code that emits it and any instruction that this code is to use.

#include <numbers>

#include "wgsl/spirv/context.h"
#include "wgsl/spirv/long_bits.h"
#include "wgsl/spirv/operators.h"

namespace skua::wgsl::spirv {

namespace {

// A namespace keeps the names of the functions apart from those of the other files in this folder.
namespace numeric {

// A call whose arguments have been emitted.
struct Call {
  Code& code;
  const Options& options;
  const Type* type;  // Of the result.
  std::span<const Argument> arguments;
  uint32_t instruction;  // From the function's row, for the scalar kind of the first argument.

  Value operator[](size_t index) const { return arguments[index].value; }
  Words operands() const {
    Words ids;
    for (const Argument& argument : arguments) ids.push_back(argument.value);
    return ids;
  }
  spv::Op op() const { return static_cast<spv::Op>(instruction); }
};

// A function that is one core instruction.
Value core(const Call& c) { return c.code.op(c.op(), c.type, c.operands()); }

// A function that is one instruction of the GLSL extended set.
Value glsl(const Call& c) {
  return c.code.glsl(static_cast<GLSLstd450>(c.instruction), c.type, c.operands());
}

Value reduceBools(const Call& c) { return c[0].type->is(TypeKind::Scalar) ? c[0] : core(c); }

Value abs(const Call& c) {
  if (c.options.changeSignsByBits && isFloat(c.type->scalar)) return clearSign(c.code, c[0]);
  return isUnsigned(c.type->scalar) ? c[0] : glsl(c);
}

// A driver turns these two into its own absolute value if their arguments are scalars.
Value length(const Call& c) {
  return c.options.changeSignsByBits && c[0].type == c.type ? clearSign(c.code, c[0]) : glsl(c);
}

Value distance(const Call& c) {
  if (!c.options.changeSignsByBits || c[0].type != c.type) return glsl(c);
  return clearSign(c.code, c.code.op(spv::OpFSub, c.type, {c[0], c[1]}));
}

// The instructions that convert angles take no f64.
Value convertAngle(const Call& c) {
  if (!is64Bit(c.type->scalar)) return glsl(c);
  const double factor =
      c.instruction == GLSLstd450Degrees ? 180 / std::numbers::pi : std::numbers::pi / 180;
  return c.code.op(spv::OpFMul, c.type, {c[0], c.code.number(c.type, factor)});
}

Value mix(const Call& c) {
  return c.code.glsl(GLSLstd450FMix, c.type, {c[0], c[1], c.code.splat(c[2], c.type)});
}

constexpr ByClass<uint32_t> kMax = {GLSLstd450FMax, GLSLstd450SMax, GLSLstd450UMax};
constexpr ByClass<uint32_t> kMin = {GLSLstd450FMin, GLSLstd450SMin, GLSLstd450UMin};

// SPIR-V's own clamp is undefined if `low` is above `high`.
Value clamp(Code& code, Value value, Value low, Value high) {
  const Type* type = value.type;
  const Value raised = code.glsl(static_cast<GLSLstd450>(kMax[type->scalar]), type, {value, low});
  return code.glsl(static_cast<GLSLstd450>(kMin[type->scalar]), type, {raised, high});
}

Value clamp(Code& code, Value value, double low, double high) {
  return clamp(code, value, code.number(value.type, low), code.number(value.type, high));
}

Value saturate(const Call& c) {
  if (c.options.saturateByMinMax) return clamp(c.code, c[0], 0, 1);
  return c.code.glsl(GLSLstd450FClamp, c.type,
                     {c[0], c.code.number(c.type, 0), c.code.number(c.type, 1)});
}

// SPIR-V's own is undefined unless the first edge is below the second.
Value smoothstep(Code& code, Value edge0, Value edge1, Value x) {
  const Type* type = x.type;
  const Value fraction =
      code.op(spv::OpFDiv, type,
              {code.op(spv::OpFSub, type, {x, edge0}), code.op(spv::OpFSub, type, {edge1, edge0})});
  const Value t = clamp(code, fraction, 0, 1);
  const Value twice = code.op(spv::OpFMul, type, {code.number(type, 2), t});
  return code.op(spv::OpFMul, type,
                 {code.op(spv::OpFMul, type, {t, t}),
                  code.op(spv::OpFSub, type, {code.number(type, 3), twice})});
}

Value dot(const Call& c) {
  if (isFloat(c.type->scalar)) return core(c);
  const Value products = c.code.op(spv::OpIMul, c[0].type, {c[0], c[1]});
  Value sum = c.code.extract(products, 0);
  for (uint32_t i = 1; i < products.type->rows; ++i) {
    sum = c.code.op(spv::OpIAdd, sum.type, {sum, c.code.extract(products, i)});
  }
  return sum;
}

Value packedDot(const Call& c) {
  c.code.require(spv::CapabilityDotProductInput4x8BitPacked);
  return c.code.op(c.op(), c.type, {c[0], c[1], spv::PackedVectorFormatPackedVectorFormat4x8Bit});
}

// Both searches for a bit give -1 if none is set.
Value countLeadingZeros(const Call& c) {
  return c.code.op(spv::OpISub, c.type,
                   {c.code.number(c.type, bitWidth(c.type->scalar) - 1),
                    c.code.glsl(GLSLstd450FindUMsb, c.type, {c[0]})});
}

Value countTrailingZeros(const Call& c) {
  return c.code.glsl(GLSLstd450UMin, c.type,
                     {c.code.glsl(GLSLstd450FindILsb, c.type, {c[0]}),
                      c.code.number(c.type, bitWidth(c.type->scalar))});
}

constexpr ByClass<uint32_t> kExtract = {spv::OpNop, spv::OpBitFieldSExtract,
                                        spv::OpBitFieldUExtract};

// The last two arguments, an offset and a count, are cut so that the field lies within the integer.
Value bitField(const Call& c) {
  Code& code = c.code;
  const Value bits = code.u32(bitWidth(c.type->scalar));
  Words operands = c.operands();
  Id& offset = operands[operands.size() - 2];
  Id& count = operands.back();
  offset = code.glsl(GLSLstd450UMin, bits.type, {offset, bits});
  count = code.glsl(GLSLstd450UMin, bits.type,
                    {count, code.op(spv::OpISub, bits.type, {bits, offset})});
  return code.op(c.op(), c.type, operands);
}

Value packBytes(Code& code, Value vector) {
  vector = code.asUnsigned(vector);
  Value word = code.extract(vector, 0);
  for (uint32_t i = 1; i < 4; ++i) {
    word = code.op(spv::OpBitFieldInsert, word.type,
                   {word, code.extract(vector, i), code.u32(8 * i), code.u32(8)});
  }
  return word;
}

// `type` is a vector of four i32 or u32.
Value unpackBytes(Code& code, Value word, const Type* type) {
  word = code.bitcast(word, type->element);
  return code.generate(type, [&](uint32_t i) {
    return code.op(static_cast<spv::Op>(kExtract[type->scalar]), word.type,
                   {word, code.u32(8 * i), code.u32(8)});
  });
}

// The byte that stands for 1.0, among signed or unsigned ones.
constexpr double fullByte(ScalarKind kind) {
  return kind == ScalarKind::I32 ? INT8_MAX : UINT8_MAX;
}

// WGSL, "Data Packing Built-in Functions".
template <ScalarKind kKind>
Value packNormalised(const Call& c) {
  if (!c.options.packBytesByArithmetic) return glsl(c);
  Code& code = c.code;
  const Type* type = c[0].type;
  const Value clamped = clamp(code, c[0], isSigned(kKind) ? -1 : 0, 1);
  const Value scaled = code.op(spv::OpFMul, type, {clamped, code.number(type, fullByte(kKind))});
  const Value rounded = code.glsl(GLSLstd450Floor, type,
                                  {code.op(spv::OpFAdd, type, {scaled, code.number(type, 0.5)})});
  return packBytes(code, code.op(spv::OpConvertFToS, withScalar(type, ScalarKind::I32), {rounded}));
}

// WGSL, "Data Unpacking Built-in Functions".
template <ScalarKind kKind>
Value unpackNormalised(const Call& c) {
  if (!c.options.packBytesByArithmetic) return glsl(c);
  Code& code = c.code;
  const Value bytes = convert(code, unpackBytes(code, c[0], withScalar(c.type, kKind)), c.type);
  const Value scaled = code.op(spv::OpFDiv, c.type, {bytes, code.number(c.type, fullByte(kKind))});
  if (!isSigned(kKind)) return scaled;
  return code.glsl(GLSLstd450FMax, c.type, {scaled, code.number(c.type, -1)});
}

Value quantizeToF16(Code& code, Value value) {
  if (value.type->is(TypeKind::Scalar)) return code.op(spv::OpQuantizeToF16, value.type, {value});
  return code.generate(value.type,
                       [&](uint32_t i) { return quantizeToF16(code, code.extract(value, i)); });
}

struct Row {
  Builtin key;
  Value (*emit)(const Call&);
  ByClass<uint32_t> instructions = {};  // Of the core or of the GLSL set, as `emit` expects.
  Capability capability = {};
};

constexpr Row kFunctions[] = {
    {Builtin::Abs, abs, {GLSLstd450FAbs, GLSLstd450SAbs}},
    {Builtin::Acos, glsl, {GLSLstd450Acos}},
    {Builtin::Acosh, glsl, {GLSLstd450Acosh}},
    {Builtin::Asin, glsl, {GLSLstd450Asin}},
    {Builtin::Asinh, glsl, {GLSLstd450Asinh}},
    {Builtin::Atan, glsl, {GLSLstd450Atan}},
    {Builtin::Atanh, glsl, {GLSLstd450Atanh}},
    {Builtin::Atan2, glsl, {GLSLstd450Atan2}},
    {Builtin::Ceil, glsl, {GLSLstd450Ceil}},
    {Builtin::Cos, glsl, {GLSLstd450Cos}},
    {Builtin::Cosh, glsl, {GLSLstd450Cosh}},
    {Builtin::Cross, glsl, {GLSLstd450Cross}},
    {Builtin::Degrees, convertAngle, {GLSLstd450Degrees}},
    {Builtin::Determinant, glsl, {GLSLstd450Determinant}},
    {Builtin::Distance, distance, {GLSLstd450Distance}},
    {Builtin::Exp, glsl, {GLSLstd450Exp}},
    {Builtin::Exp2, glsl, {GLSLstd450Exp2}},
    {Builtin::FaceForward, glsl, {GLSLstd450FaceForward}},
    {Builtin::FirstLeadingBit, glsl, {GLSLstd450Bad, GLSLstd450FindSMsb, GLSLstd450FindUMsb}},
    {Builtin::FirstTrailingBit, glsl, {GLSLstd450FindILsb}},
    {Builtin::Floor, glsl, {GLSLstd450Floor}},
    {Builtin::Fma, glsl, {GLSLstd450Fma}},
    {Builtin::Fract, glsl, {GLSLstd450Fract}},
    {Builtin::Frexp, glsl, {GLSLstd450FrexpStruct}},
    {Builtin::InverseSqrt, glsl, {GLSLstd450InverseSqrt}},
    {Builtin::Ldexp, glsl, {GLSLstd450Ldexp}},
    {Builtin::Length, length, {GLSLstd450Length}},
    {Builtin::Log, glsl, {GLSLstd450Log}},
    {Builtin::Log2, glsl, {GLSLstd450Log2}},
    {Builtin::Max, glsl, kMax},
    {Builtin::Min, glsl, kMin},
    {Builtin::Mix, mix},
    {Builtin::Modf, glsl, {GLSLstd450ModfStruct}},
    {Builtin::Normalize, glsl, {GLSLstd450Normalize}},
    {Builtin::Pow, glsl, {GLSLstd450Pow}},
    {Builtin::Radians, convertAngle, {GLSLstd450Radians}},
    {Builtin::Reflect, glsl, {GLSLstd450Reflect}},
    {Builtin::Refract, glsl, {GLSLstd450Refract}},
    {Builtin::Round, glsl, {GLSLstd450RoundEven}},
    {Builtin::Sign, glsl, {GLSLstd450FSign, GLSLstd450SSign}},
    {Builtin::Sin, glsl, {GLSLstd450Sin}},
    {Builtin::Sinh, glsl, {GLSLstd450Sinh}},
    {Builtin::Sqrt, glsl, {GLSLstd450Sqrt}},
    {Builtin::Step, glsl, {GLSLstd450Step}},
    {Builtin::Tan, glsl, {GLSLstd450Tan}},
    {Builtin::Tanh, glsl, {GLSLstd450Tanh}},
    {Builtin::Trunc, glsl, {GLSLstd450Trunc}},
    {Builtin::Pack4x8snorm, packNormalised<ScalarKind::I32>, {GLSLstd450PackSnorm4x8}},
    {Builtin::Pack4x8unorm, packNormalised<ScalarKind::U32>, {GLSLstd450PackUnorm4x8}},
    {Builtin::Pack2x16snorm, glsl, {GLSLstd450PackSnorm2x16}},
    {Builtin::Pack2x16unorm, glsl, {GLSLstd450PackUnorm2x16}},
    {Builtin::Pack2x16float, glsl, {GLSLstd450PackHalf2x16}},
    {Builtin::Unpack4x8snorm, unpackNormalised<ScalarKind::I32>, {GLSLstd450UnpackSnorm4x8}},
    {Builtin::Unpack4x8unorm, unpackNormalised<ScalarKind::U32>, {GLSLstd450UnpackUnorm4x8}},
    {Builtin::Unpack2x16snorm, glsl, {GLSLstd450UnpackSnorm2x16}},
    {Builtin::Unpack2x16unorm, glsl, {GLSLstd450UnpackUnorm2x16}},
    {Builtin::Unpack2x16float, glsl, {GLSLstd450UnpackHalf2x16}},

    {Builtin::All, reduceBools, {spv::OpAll}},
    {Builtin::Any, reduceBools, {spv::OpAny}},
    {Builtin::CountOneBits, core, {spv::OpBitCount}},
    {Builtin::Dot, dot, {spv::OpDot}},
    {Builtin::ReverseBits, core, {spv::OpBitReverse}},
    {Builtin::Transpose, core, {spv::OpTranspose}},
    {Builtin::Dpdx, core, {spv::OpDPdx}},
    {Builtin::DpdxCoarse, core, {spv::OpDPdxCoarse}, spv::CapabilityDerivativeControl},
    {Builtin::DpdxFine, core, {spv::OpDPdxFine}, spv::CapabilityDerivativeControl},
    {Builtin::Dpdy, core, {spv::OpDPdy}},
    {Builtin::DpdyCoarse, core, {spv::OpDPdyCoarse}, spv::CapabilityDerivativeControl},
    {Builtin::DpdyFine, core, {spv::OpDPdyFine}, spv::CapabilityDerivativeControl},
    {Builtin::Fwidth, core, {spv::OpFwidth}},
    {Builtin::FwidthCoarse, core, {spv::OpFwidthCoarse}, spv::CapabilityDerivativeControl},
    {Builtin::FwidthFine, core, {spv::OpFwidthFine}, spv::CapabilityDerivativeControl},

    {Builtin::Select, [](const Call& c) { return c.code.select(c[2], c[1], c[0]); }},
    {Builtin::Bitcast, [](const Call& c) { return c.code.bitcast(c[0], c.type); }},
    {Builtin::Clamp, [](const Call& c) { return clamp(c.code, c[0], c[1], c[2]); }},
    {Builtin::Saturate, saturate},
    {Builtin::Smoothstep, [](const Call& c) { return smoothstep(c.code, c[0], c[1], c[2]); }},
    {Builtin::QuantizeToF16, [](const Call& c) { return quantizeToF16(c.code, c[0]); }},
    {Builtin::CountLeadingZeros, countLeadingZeros},
    {Builtin::CountTrailingZeros, countTrailingZeros},
    {Builtin::ExtractBits, bitField, kExtract},
    {Builtin::InsertBits, bitField, {spv::OpBitFieldInsert}},
    {Builtin::Dot4I8Packed, packedDot, {spv::OpSDot}, spv::CapabilityDotProduct},
    {Builtin::Dot4U8Packed, packedDot, {spv::OpUDot}, spv::CapabilityDotProduct},
    {Builtin::Pack4xI8, [](const Call& c) { return packBytes(c.code, c[0]); }},
    {Builtin::Pack4xU8, [](const Call& c) { return packBytes(c.code, c[0]); }},
    {Builtin::Pack4xI8Clamp,
     [](const Call& c) { return packBytes(c.code, clamp(c.code, c[0], INT8_MIN, INT8_MAX)); }},
    {Builtin::Pack4xU8Clamp,
     [](const Call& c) { return packBytes(c.code, clamp(c.code, c[0], 0, UINT8_MAX)); }},
    {Builtin::Unpack4xI8, [](const Call& c) { return unpackBytes(c.code, c[0], c.type); }},
    {Builtin::Unpack4xU8, [](const Call& c) { return unpackBytes(c.code, c[0], c.type); }},
};

using Functions = PartialTable<kFunctions, isInFamily<BuiltinFamily::Numeric>>;

}  // namespace numeric
}  // namespace

Value callNumericBuiltin(Context& context, const Expr& call, std::span<const Argument> arguments) {
  if (needsLongBits(call)) return callLongBits(context.code, call.builtin, arguments);
  const numeric::Row& row = numeric::Functions::find(call.builtin);
  context.code.require(row.capability);
  const Type* first = arguments.empty() ? call.type : arguments[0].value.type;
  const Value result = row.emit(
      {context.code, context.options, call.type, arguments, row.instructions[first->scalar]});
  context.nans.probeCall(call, result, arguments);
  return result;
}

}  // namespace skua::wgsl::spirv

// The logical, numeric, packing and derivative built-in functions.

#include "wgsl/spirv/context.h"

namespace skua::wgsl::spirv {

namespace {

// Functions that are one instruction of the GLSL extended set.
struct Extended {
  Builtin builtin;
  GLSLstd450 forFloat;
  GLSLstd450 forI32 = forFloat;
  GLSLstd450 forU32 = forI32;
};

constexpr Extended kExtended[] = {
    {Builtin::Abs, GLSLstd450FAbs, GLSLstd450SAbs},
    {Builtin::Acos, GLSLstd450Acos},
    {Builtin::Acosh, GLSLstd450Acosh},
    {Builtin::Asin, GLSLstd450Asin},
    {Builtin::Asinh, GLSLstd450Asinh},
    {Builtin::Atan, GLSLstd450Atan},
    {Builtin::Atanh, GLSLstd450Atanh},
    {Builtin::Atan2, GLSLstd450Atan2},
    {Builtin::Ceil, GLSLstd450Ceil},
    {Builtin::Cos, GLSLstd450Cos},
    {Builtin::Cosh, GLSLstd450Cosh},
    {Builtin::Cross, GLSLstd450Cross},
    {Builtin::Degrees, GLSLstd450Degrees},
    {Builtin::Determinant, GLSLstd450Determinant},
    {Builtin::Distance, GLSLstd450Distance},
    {Builtin::Exp, GLSLstd450Exp},
    {Builtin::Exp2, GLSLstd450Exp2},
    {Builtin::FaceForward, GLSLstd450FaceForward},
    {Builtin::FirstLeadingBit, GLSLstd450Bad, GLSLstd450FindSMsb, GLSLstd450FindUMsb},
    {Builtin::FirstTrailingBit, GLSLstd450FindILsb},
    {Builtin::Floor, GLSLstd450Floor},
    {Builtin::Fma, GLSLstd450Fma},
    {Builtin::Fract, GLSLstd450Fract},
    {Builtin::Frexp, GLSLstd450FrexpStruct},
    {Builtin::InverseSqrt, GLSLstd450InverseSqrt},
    {Builtin::Ldexp, GLSLstd450Ldexp},
    {Builtin::Length, GLSLstd450Length},
    {Builtin::Log, GLSLstd450Log},
    {Builtin::Log2, GLSLstd450Log2},
    {Builtin::Max, GLSLstd450FMax, GLSLstd450SMax, GLSLstd450UMax},
    {Builtin::Min, GLSLstd450FMin, GLSLstd450SMin, GLSLstd450UMin},
    {Builtin::Mix, GLSLstd450FMix},
    {Builtin::Modf, GLSLstd450ModfStruct},
    {Builtin::Normalize, GLSLstd450Normalize},
    {Builtin::Pow, GLSLstd450Pow},
    {Builtin::Radians, GLSLstd450Radians},
    {Builtin::Reflect, GLSLstd450Reflect},
    {Builtin::Refract, GLSLstd450Refract},
    {Builtin::Round, GLSLstd450RoundEven},
    {Builtin::Sign, GLSLstd450FSign, GLSLstd450SSign},
    {Builtin::Sin, GLSLstd450Sin},
    {Builtin::Sinh, GLSLstd450Sinh},
    {Builtin::Sqrt, GLSLstd450Sqrt},
    {Builtin::Step, GLSLstd450Step},
    {Builtin::Tan, GLSLstd450Tan},
    {Builtin::Tanh, GLSLstd450Tanh},
    {Builtin::Trunc, GLSLstd450Trunc},
    {Builtin::Pack4x8snorm, GLSLstd450PackSnorm4x8},
    {Builtin::Pack4x8unorm, GLSLstd450PackUnorm4x8},
    {Builtin::Pack2x16snorm, GLSLstd450PackSnorm2x16},
    {Builtin::Pack2x16unorm, GLSLstd450PackUnorm2x16},
    {Builtin::Pack2x16float, GLSLstd450PackHalf2x16},
    {Builtin::Unpack4x8snorm, GLSLstd450UnpackSnorm4x8},
    {Builtin::Unpack4x8unorm, GLSLstd450UnpackUnorm4x8},
    {Builtin::Unpack2x16snorm, GLSLstd450UnpackSnorm2x16},
    {Builtin::Unpack2x16unorm, GLSLstd450UnpackUnorm2x16},
    {Builtin::Unpack2x16float, GLSLstd450UnpackHalf2x16},
};

// Functions that are one core instruction.
struct Core {
  Builtin builtin;
  spv::Op op;
  spv::Capability capability = spv::CapabilityShader;
};

constexpr Core kCore[] = {
    {Builtin::All, spv::OpAll},
    {Builtin::Any, spv::OpAny},
    {Builtin::CountOneBits, spv::OpBitCount},
    {Builtin::Dot, spv::OpDot},
    {Builtin::ReverseBits, spv::OpBitReverse},
    {Builtin::Transpose, spv::OpTranspose},
    {Builtin::Dpdx, spv::OpDPdx},
    {Builtin::DpdxCoarse, spv::OpDPdxCoarse, spv::CapabilityDerivativeControl},
    {Builtin::DpdxFine, spv::OpDPdxFine, spv::CapabilityDerivativeControl},
    {Builtin::Dpdy, spv::OpDPdy},
    {Builtin::DpdyCoarse, spv::OpDPdyCoarse, spv::CapabilityDerivativeControl},
    {Builtin::DpdyFine, spv::OpDPdyFine, spv::CapabilityDerivativeControl},
    {Builtin::Fwidth, spv::OpFwidth},
    {Builtin::FwidthCoarse, spv::OpFwidthCoarse, spv::CapabilityDerivativeControl},
    {Builtin::FwidthFine, spv::OpFwidthFine, spv::CapabilityDerivativeControl},
};

// `kind` is that of the first operand.
Value instruction(Code& code, Builtin builtin, const Type* type, ScalarKind kind,
                  Operands operands) {
  for (const Extended& row : kExtended) {
    if (row.builtin != builtin) continue;
    return code.glsl(byKind(kind, row.forFloat, row.forI32, row.forU32), type, operands);
  }
  const Core* row = kCore;
  while (row->builtin != builtin) ++row;
  code.require(row->capability);
  return code.op(row->op, type, operands);
}

// SPIR-V's own clamp is undefined if `low` is above `high`.
Value clamp(Code& code, Value value, Value low, Value high) {
  const Type* type = value.type;
  const Value raised = instruction(code, Builtin::Max, type, type->scalar, {value, low});
  return instruction(code, Builtin::Min, type, type->scalar, {raised, high});
}

Value clamp(Code& code, Value value, double low, double high) {
  return clamp(code, value, code.number(value.type, low), code.number(value.type, high));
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

Value integerDot(Code& code, Value left, Value right) {
  const Value products = code.op(spv::OpIMul, left.type, {left, right});
  Value sum = code.extract(products, 0);
  for (uint32_t i = 1; i < left.type->rows; ++i) {
    sum = code.op(spv::OpIAdd, sum.type, {sum, code.extract(products, i)});
  }
  return sum;
}

Value packedDot(Code& code, const Type* type, Value left, Value right) {
  code.require(spv::CapabilityDotProduct);
  code.require(spv::CapabilityDotProductInput4x8BitPacked);
  return code.op(type->scalar == ScalarKind::I32 ? spv::OpSDot : spv::OpUDot, type,
                 {left, right, spv::PackedVectorFormatPackedVectorFormat4x8Bit});
}

spv::Op bitFieldExtract(const Type* type) {
  return type->scalar == ScalarKind::I32 ? spv::OpBitFieldSExtract : spv::OpBitFieldUExtract;
}

// The last two operands, an offset and a count, are cut so that the field lies within the word.
Value bitField(Code& code, spv::Op op, const Type* type, Words operands) {
  const Value bits = code.u32(32);
  Id& offset = operands[operands.size() - 2];
  Id& count = operands.back();
  offset = code.glsl(GLSLstd450UMin, bits.type, {offset, bits});
  count = code.glsl(GLSLstd450UMin, bits.type,
                    {count, code.op(spv::OpISub, bits.type, {bits, offset})});
  return code.op(op, type, operands);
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

Value unpackBytes(Code& code, const Type* type, Value word) {
  word = code.bitcast(word, type->element);
  return code.generate(type, [&](uint32_t i) {
    return code.op(bitFieldExtract(type), word.type, {word, code.u32(8 * i), code.u32(8)});
  });
}

Value quantizeToF16(Code& code, Value value) {
  if (value.type->is(TypeKind::Scalar)) return code.op(spv::OpQuantizeToF16, value.type, {value});
  return code.generate(value.type,
                       [&](uint32_t i) { return quantizeToF16(code, code.extract(value, i)); });
}

}  // namespace

Value callNumericBuiltin(Code& code, const Expr& call, std::span<const Argument> arguments) {
  const Type* type = call.type;
  const auto argument = [&](size_t i) { return arguments[i].value; };
  const Value e = argument(0);
  Words operands;
  for (const Argument& each : arguments) operands.push_back(each.value);

  // A case that breaks is one instruction after all.
  switch (call.builtin) {
    case Builtin::All:
    case Builtin::Any:
      if (e.type->is(TypeKind::Scalar)) return e;
      break;
    case Builtin::Abs:
      if (type->scalar == ScalarKind::U32) return e;
      break;
    case Builtin::Dot:
      if (isInteger(type->scalar)) return integerDot(code, e, argument(1));
      break;
    case Builtin::Mix: operands[2] = code.splat(argument(2), type); break;
    case Builtin::Select: return code.select(argument(2), argument(1), e);
    case Builtin::Bitcast: return code.bitcast(e, type);
    case Builtin::Clamp: return clamp(code, e, argument(1), argument(2));
    case Builtin::Saturate: return clamp(code, e, 0, 1);
    case Builtin::Smoothstep: return smoothstep(code, e, argument(1), argument(2));
    case Builtin::QuantizeToF16: return quantizeToF16(code, e);
    // Both searches give -1 if no bit is set.
    case Builtin::CountLeadingZeros:
      return code.op(spv::OpISub, type,
                     {code.number(type, 31), code.glsl(GLSLstd450FindUMsb, type, {e})});
    case Builtin::CountTrailingZeros:
      return code.glsl(GLSLstd450UMin, type,
                       {code.glsl(GLSLstd450FindILsb, type, {e}), code.number(type, 32)});
    case Builtin::ExtractBits: return bitField(code, bitFieldExtract(type), type, operands);
    case Builtin::InsertBits: return bitField(code, spv::OpBitFieldInsert, type, operands);
    case Builtin::Dot4I8Packed:
    case Builtin::Dot4U8Packed: return packedDot(code, type, e, argument(1));
    case Builtin::Pack4xI8:
    case Builtin::Pack4xU8: return packBytes(code, e);
    case Builtin::Pack4xI8Clamp: return packBytes(code, clamp(code, e, INT8_MIN, INT8_MAX));
    case Builtin::Pack4xU8Clamp: return packBytes(code, clamp(code, e, 0, UINT8_MAX));
    case Builtin::Unpack4xI8:
    case Builtin::Unpack4xU8: return unpackBytes(code, type, e);
    default: break;
  }
  return instruction(code, call.builtin, type, e.type->scalar, operands);
}

}  // namespace skua::wgsl::spirv

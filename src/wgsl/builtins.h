// The built-in functions. Value constructors are not among them: see ExprKind::Construct.

#pragma once

#include <cstdint>

#include "wgsl/language.h"

namespace skua::wgsl {

enum class Builtin : uint8_t {
  // clang-format off
  // Logical, array and bit reinterpretation
  All, Any, Select, ArrayLength, Bitcast,
  // Numeric
  Abs, Acos, Acosh, Asin, Asinh, Atan, Atanh, Atan2, Ceil, Clamp, Cos, Cosh, CountLeadingZeros,
  CountOneBits, CountTrailingZeros, Cross, Degrees, Determinant, Distance, Dot, Dot4U8Packed,
  Dot4I8Packed, Exp, Exp2, ExtractBits, FaceForward, FirstLeadingBit, FirstTrailingBit, Floor, Fma,
  Fract, Frexp, InsertBits, InverseSqrt, Ldexp, Length, Log, Log2, Max, Min, Mix, Modf, Normalize,
  Pow, QuantizeToF16, Radians, Reflect, Refract, ReverseBits, Round, Saturate, Sign, Sin, Sinh,
  Smoothstep, Sqrt, Step, Tan, Tanh, Transpose, Trunc,
  // Packing
  Pack4x8snorm, Pack4x8unorm, Pack4xI8, Pack4xU8, Pack4xI8Clamp, Pack4xU8Clamp, Pack2x16snorm,
  Pack2x16unorm, Pack2x16float, Unpack4x8snorm, Unpack4x8unorm, Unpack4xI8, Unpack4xU8,
  Unpack2x16snorm, Unpack2x16unorm, Unpack2x16float,
  // Derivatives
  Dpdx, DpdxCoarse, DpdxFine, Dpdy, DpdyCoarse, DpdyFine, Fwidth, FwidthCoarse, FwidthFine,
  // Textures
  TextureDimensions, TextureGather, TextureGatherCompare, TextureLoad, TextureNumLayers,
  TextureNumLevels, TextureNumSamples, TextureSample, TextureSampleBias, TextureSampleCompare,
  TextureSampleCompareLevel, TextureSampleGrad, TextureSampleLevel, TextureSampleBaseClampToEdge,
  TextureStore,
  // Atomics
  AtomicLoad, AtomicStore, AtomicAdd, AtomicSub, AtomicMax, AtomicMin, AtomicAnd, AtomicOr,
  AtomicXor, AtomicExchange, AtomicCompareExchangeWeak,
  // Synchronisation
  StorageBarrier, TextureBarrier, WorkgroupBarrier, WorkgroupUniformLoad,
  // Subgroups and quads
  SubgroupAdd, SubgroupExclusiveAdd, SubgroupInclusiveAdd, SubgroupAll, SubgroupAnd, SubgroupAny,
  SubgroupBallot, SubgroupBroadcast, SubgroupBroadcastFirst, SubgroupElect, SubgroupMax,
  SubgroupMin, SubgroupMul, SubgroupExclusiveMul, SubgroupInclusiveMul, SubgroupOr, SubgroupShuffle,
  SubgroupShuffleDown, SubgroupShuffleUp, SubgroupShuffleXor, SubgroupXor, QuadBroadcast,
  QuadSwapDiagonal, QuadSwapX, QuadSwapY,
  // clang-format on
};

inline constexpr uint32_t kBuiltinCount = static_cast<uint32_t>(Builtin::QuadSwapY) + 1;

// The most invocations that WGSL lets a subgroup have.
inline constexpr int64_t kMaxSubgroupSize = 128;

constexpr bool isDerivativeBuiltin(Builtin builtin) {
  return builtin >= Builtin::Dpdx && builtin <= Builtin::FwidthFine;
}
constexpr bool isTextureBuiltin(Builtin builtin) {
  return builtin >= Builtin::TextureDimensions && builtin <= Builtin::TextureStore;
}
constexpr bool needsDerivatives(Builtin builtin) {
  return isDerivativeBuiltin(builtin) || builtin == Builtin::TextureSample ||
         builtin == Builtin::TextureSampleBias || builtin == Builtin::TextureSampleCompare;
}
constexpr bool isAtomicBuiltin(Builtin builtin) {
  return builtin >= Builtin::AtomicLoad && builtin <= Builtin::AtomicCompareExchangeWeak;
}
constexpr bool isSynchronizationBuiltin(Builtin builtin) {
  return builtin >= Builtin::StorageBarrier && builtin <= Builtin::WorkgroupUniformLoad;
}
// Includes the quad functions.
constexpr bool isSubgroupBuiltin(Builtin builtin) { return builtin >= Builtin::SubgroupAdd; }

Spellings spellings(Builtin);

// What an argument of a texture function is for. Arguments come in this order.
enum class TextureArgument : uint8_t {
  Component,
  Texture,
  Sampler,
  Coords,
  ArrayIndex,
  Level,
  SampleIndex,
  Bias,
  DepthRef,
  Ddx,
  Ddy,
  Offset,
  Value,
};

}  // namespace skua::wgsl

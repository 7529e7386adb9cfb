// The table of built-in functions (WGSL, "Built-in Functions"). Each function has one row, from
// which the checker takes all its rules. wgsl/builtin_row.h explains the columns.
// Value constructors are not among these functions (see ExprKind::Construct), but for those of
// subgroup matrices, which have the rules of one.

#pragma once

#include <cstdint>

#include "wgsl/builtin_row.h"

namespace skua::wgsl {

enum class Builtin : uint8_t {
  // clang-format off
  // Logical, array and bit reinterpretation
  All, Any, Select, ArrayLength, Bitcast,
  // Buffer views
  BufferView, BufferArrayView, BufferLength,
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
  TextureStore, TextureAtomicAdd, TextureAtomicAnd, TextureAtomicMax, TextureAtomicMin,
  TextureAtomicOr, TextureAtomicXor,
  // Atomics
  AtomicLoad, AtomicStore, AtomicAdd, AtomicSub, AtomicMax, AtomicMin, AtomicAnd, AtomicOr,
  AtomicXor, AtomicExchange, AtomicCompareExchangeWeak, AtomicStoreMin, AtomicStoreMax,
  // Synchronisation
  StorageBarrier, SubgroupBarrier, TextureBarrier, WorkgroupBarrier, WorkgroupUniformLoad,
  // Subgroups and quads
  SubgroupAdd, SubgroupExclusiveAdd, SubgroupInclusiveAdd, SubgroupAll, SubgroupAnd, SubgroupAny,
  SubgroupBallot, SubgroupBroadcast, SubgroupBroadcastFirst, SubgroupElect, SubgroupMax,
  SubgroupMin, SubgroupMul, SubgroupExclusiveMul, SubgroupInclusiveMul, SubgroupOr, SubgroupShuffle,
  SubgroupShuffleDown, SubgroupShuffleUp, SubgroupShuffleXor, SubgroupXor, QuadBroadcast,
  QuadSwapDiagonal, QuadSwapX, QuadSwapY,
  // Subgroup matrices. The first fills one with its argument; with none, it gives the zero value of
  // any type that has such matrices in it.
  SubgroupMatrixFill, SubgroupMatrixLoad, SubgroupMatrixStore, SubgroupMatrixMultiply,
  SubgroupMatrixMultiplyAccumulate, SubgroupMatrixScalarAdd, SubgroupMatrixScalarSubtract,
  SubgroupMatrixScalarMultiply,
  // Debugging
  Print,
  // clang-format on
};

// The short names that the rows are written with.
namespace builtin_shorthand {

using Kinds = EnumSet<ScalarKind>;
inline constexpr Kinds kBool = {ScalarKind::Bool};
inline constexpr Kinds kF32 = {ScalarKind::F32};
inline constexpr Kinds kFloats = {ScalarKind::AbstractFloat, ScalarKind::F32, ScalarKind::F16,
                                  ScalarKind::F64};
inline constexpr Kinds kIntegers = {ScalarKind::I32, ScalarKind::U32, ScalarKind::I64,
                                    ScalarKind::U64};
inline constexpr Kinds kSigned =
    kFloats | Kinds{ScalarKind::AbstractInt, ScalarKind::I32, ScalarKind::I64};
inline constexpr Kinds kNumbers = kSigned | kIntegers;
inline constexpr Kinds kConcrete =
    kIntegers | Kinds{ScalarKind::F32, ScalarKind::F16, ScalarKind::F64};
inline constexpr Kinds kAtomicNumbers = kIntegers | kF32;
inline constexpr Kinds kAnyKind = Kinds::all();

// clang-format off
inline constexpr BuiltinTraits kPure = {.family = BuiltinFamily::Numeric, .isConst = true};
inline constexpr BuiltinTraits kMath = {
    .family = BuiltinFamily::Numeric, .isConst = true, .mayMakeNan = true};
inline constexpr BuiltinTraits kTranscendental = {
    .family = BuiltinFamily::Numeric, .isConst = true, .mayMakeNan = true,
    .isTranscendental = true};
inline constexpr BuiltinTraits kBoundedTranscendental = {
    .family = BuiltinFamily::Numeric, .isConst = true, .isTranscendental = true};
inline constexpr BuiltinTraits kLength = {.family = BuiltinFamily::Length};
inline constexpr BuiltinTraits kView = {.family = BuiltinFamily::View};
inline constexpr BuiltinTraits kDerivative = {
    .family = BuiltinFamily::Numeric, .stages = kOnlyFragment,
    .uniformIn = UniformityScope::WorkgroupOrDraw, .rule = Rule::DerivativeUniformity,
    .resultVaries = ResultVaries::Always};

inline constexpr BuiltinTraits kTexture = {.family = BuiltinFamily::Texture};
inline constexpr BuiltinTraits kTexelLoad = {
    .family = BuiltinFamily::Texture, .resultVaries = ResultVaries::IfTextureIsWritable};
inline constexpr BuiltinTraits kTexelStore = {.family = BuiltinFamily::Texture, .mustUse = false};
inline constexpr BuiltinTraits kTexelAtomic = {
    .family = BuiltinFamily::Texture, .mustUse = false, .extension = Extension::TextureAtomic};
// Samples at a mip level that it finds from the derivatives of its coordinates.
inline constexpr BuiltinTraits kImplicitLevel = {
    .family = BuiltinFamily::Texture,
    .stages = {{Stage::Fragment},
               "it needs derivatives, which only fragment shaders have; textureSampleLevel, "
               "textureSampleCompareLevel and textureLoad need none"},
    .uniformIn = UniformityScope::WorkgroupOrDraw, .rule = Rule::DerivativeUniformity,
    .resultVaries = ResultVaries::Always};

inline constexpr BuiltinTraits kAtomicLoad = {
    .family = BuiltinFamily::Atomic, .mustUse = false, .stages = kNotVertex,
    .resultVaries = ResultVaries::Always, .readsPointer = true};
inline constexpr BuiltinTraits kAtomicStore = {
    .family = BuiltinFamily::Atomic, .mustUse = false, .stages = kNotVertex,
    .resultVaries = ResultVaries::Always, .writesPointer = true};
inline constexpr BuiltinTraits kAtomicUpdate = {
    .family = BuiltinFamily::Atomic, .mustUse = false, .stages = kNotVertex,
    .resultVaries = ResultVaries::Always, .readsPointer = true, .writesPointer = true};
inline constexpr BuiltinTraits kWideAtomicUpdate = {
    .family = BuiltinFamily::Atomic, .mustUse = false, .stages = kNotVertex,
    .readsPointer = true, .writesPointer = true, .extension = Extension::AtomicVec2uMinMax};

inline constexpr BuiltinTraits kBarrier = {
    .family = BuiltinFamily::Synchronization, .mustUse = false, .stages = kOnlyCompute,
    .uniformIn = UniformityScope::WorkgroupOrDraw, .isBarrier = true};
inline constexpr BuiltinTraits kSubgroupBarrier = {
    .family = BuiltinFamily::Synchronization, .mustUse = false, .stages = kOnlyCompute,
    .uniformIn = UniformityScope::Subgroup, .rule = Rule::SubgroupUniformity, .isBarrier = true,
    .extension = Extension::SubgroupBarrier};
inline constexpr BuiltinTraits kUniformLoad = {
    .family = BuiltinFamily::Synchronization, .stages = kOnlyCompute,
    .uniformIn = UniformityScope::WorkgroupOrDraw, .isBarrier = true, .readsPointer = true};

inline constexpr BuiltinTraits kSubgroup = {
    .family = BuiltinFamily::Subgroup, .stages = kNotVertex,
    .uniformIn = UniformityScope::Subgroup, .rule = Rule::SubgroupUniformity,
    .resultVaries = ResultVaries::Always, .extension = Extension::Subgroups};
// Gives every invocation of a subgroup the same result.
inline constexpr BuiltinTraits kSameInSubgroup = {
    .family = BuiltinFamily::Subgroup, .stages = kNotVertex,
    .uniformIn = UniformityScope::Subgroup, .rule = Rule::SubgroupUniformity,
    .resultVaries = ResultVaries::BetweenSubgroups, .extension = Extension::Subgroups};

constexpr BuiltinTraits matrixTraits(bool reads, bool writes) {
  return {.family = BuiltinFamily::SubgroupMatrix, .mustUse = !writes,
          .stages = {{Stage::Compute}, "only compute shaders have subgroup matrices"},
          .uniformIn = UniformityScope::Subgroup, .rule = Rule::SubgroupMatrixUniformity,
          .needsUniformArguments = true, .readsPointer = reads, .writesPointer = writes,
          .extension = Extension::SubgroupMatrix};
}
inline constexpr BuiltinTraits kMatrix = matrixTraits(false, false);
inline constexpr BuiltinTraits kMatrixLoad = matrixTraits(true, false);
inline constexpr BuiltinTraits kMatrixStore = matrixTraits(false, true);

inline constexpr BuiltinTraits kPrint = {
    .family = BuiltinFamily::Print, .mustUse = false, .extension = Extension::Print};

inline constexpr ArgumentRule kUniformPointer = {.index = 0, .mustBeUniform = true};
inline constexpr ArgumentRule kInvocation = {
    .index = 1, .name = "invocation", .highest = kMaxSubgroupSize - 1};
inline constexpr ArgumentRule kConstInvocation = {
    .index = 1, .name = "invocation", .highest = kMaxSubgroupSize - 1, .mustBeConst = true};
inline constexpr ArgumentRule kQuadInvocation = {
    .index = 1, .name = "invocation", .highest = 3, .mustBeConst = true};
inline constexpr ArgumentRule kDelta = {
    .index = 1, .name = "delta", .highest = kMaxSubgroupSize - 1, .mustBeUniform = true};
inline constexpr ArgumentRule kMask = {
    .index = 1, .name = "mask", .highest = kMaxSubgroupSize - 1, .mustBeUniform = true};
// clang-format on

}  // namespace builtin_shorthand

// A row is {spelling, traits, overloads}, and an overload is {kinds of S, result, parameters}.
constexpr BuiltinRow declareRow(Builtin value) {
  using enum Builtin;
  using enum Form;
  using namespace builtin_shorthand;
  switch (value) {
    case All: return {"all", kPure, {{kBool, Flag, {T}}}};
    case Any: return {"any", kPure, {{kBool, Flag, {T}}}};
    case Select:
      return {"select", kPure, {{kAnyKind, T, {T, T, Flag}}, {kAnyKind, V, {V, V, Bools}}}};
    case ArrayLength: return {"arrayLength", kLength};
    case Bitcast: return {.spelling = "bitcast", .traits = kPure, .templateExample = "u32"};
    case BufferView: return {.spelling = "bufferView", .traits = kView, .templateExample = "vec4f"};
    case BufferArrayView:
      return {.spelling = "bufferArrayView", .traits = kView, .templateExample = "array<f32>"};
    case BufferLength: return {"bufferLength", kLength};
    case Abs: return {"abs", kPure, {{kNumbers, T, {T}}}};
    case Acos: return {"acos", kTranscendental, {{kFloats, T, {T}}}};
    case Acosh: return {"acosh", kTranscendental, {{kFloats, T, {T}}}};
    case Asin: return {"asin", kTranscendental, {{kFloats, T, {T}}}};
    case Asinh: return {"asinh", kTranscendental, {{kFloats, T, {T}}}};
    case Atan: return {"atan", kBoundedTranscendental, {{kFloats, T, {T}}}};
    case Atanh: return {"atanh", kTranscendental, {{kFloats, T, {T}}}};
    case Atan2: return {"atan2", kTranscendental, {{kFloats, T, {T, T}}}};
    case Ceil: return {"ceil", kPure, {{kFloats, T, {T}}}};
    case Clamp: return {"clamp", kPure, {{kNumbers, T, {T, T, T}}}};
    case Cos: return {"cos", kBoundedTranscendental, {{kFloats, T, {T}}}};
    case Cosh: return {"cosh", kTranscendental, {{kFloats, T, {T}}}};
    case CountLeadingZeros: return {"countLeadingZeros", kPure, {{kIntegers, T, {T}}}};
    case CountOneBits: return {"countOneBits", kPure, {{kIntegers, T, {T}}}};
    case CountTrailingZeros: return {"countTrailingZeros", kPure, {{kIntegers, T, {T}}}};
    case Cross: return {"cross", kMath, {{kFloats, Vec3, {Vec3, Vec3}}}};
    case Degrees: return {"degrees", kMath, {{kFloats, T, {T}}}};
    case Determinant: return {"determinant", kMath, {{kFloats, S, {Square}}}};
    case Distance: return {"distance", kMath, {{kFloats, S, {T, T}}}};
    case Dot: return {"dot", kMath, {{kNumbers, S, {V, V}}}};
    case Dot4U8Packed: return {"dot4U8Packed", kPure, {{{}, Uint, {Uint, Uint}}}};
    case Dot4I8Packed: return {"dot4I8Packed", kPure, {{{}, Int, {Uint, Uint}}}};
    case Exp: return {"exp", kTranscendental, {{kFloats, T, {T}}}};
    case Exp2: return {"exp2", kTranscendental, {{kFloats, T, {T}}}};
    case ExtractBits: return {"extractBits", kPure, {{kIntegers, T, {T, Uint, Uint}}}};
    case FaceForward: return {"faceForward", kPure, {{kFloats, V, {V, V, V}}}};
    case FirstLeadingBit: return {"firstLeadingBit", kPure, {{kIntegers, T, {T}}}};
    case FirstTrailingBit: return {"firstTrailingBit", kPure, {{kIntegers, T, {T}}}};
    case Floor: return {"floor", kPure, {{kFloats, T, {T}}}};
    case Fma: return {"fma", kMath, {{kFloats, T, {T, T, T}}}};
    case Fract: return {"fract", kPure, {{kFloats, T, {T}}}};
    case Frexp: return {"frexp", kPure, {{kFloats, Parts, {T}}}};
    case InsertBits: return {"insertBits", kPure, {{kIntegers, T, {T, T, Uint, Uint}}}};
    case InverseSqrt: return {"inverseSqrt", kMath, {{kFloats, T, {T}}}};
    case Ldexp: return {"ldexp", kMath, {{kFloats, T, {T, Exponents}}}};
    case Length: return {"length", kMath, {{kFloats, S, {T}}}};
    case Log: return {"log", kTranscendental, {{kFloats, T, {T}}}};
    case Log2: return {"log2", kTranscendental, {{kFloats, T, {T}}}};
    case Max: return {"max", kPure, {{kNumbers, T, {T, T}}}};
    case Min: return {"min", kPure, {{kNumbers, T, {T, T}}}};
    case Mix: return {"mix", kMath, {{kFloats, T, {T, T, T}}, {kFloats, V, {V, V, S}}}};
    case Modf: return {"modf", kPure, {{kFloats, Parts, {T}}}};
    case Normalize: return {"normalize", kMath, {{kFloats, V, {V}}}};
    case Pow: return {"pow", kTranscendental, {{kFloats, T, {T, T}}}};
    case QuantizeToF16: return {"quantizeToF16", kMath, {{kF32, T, {T}}}};
    case Radians: return {"radians", kPure, {{kFloats, T, {T}}}};
    case Reflect: return {"reflect", kMath, {{kFloats, V, {V, V}}}};
    case Refract: return {"refract", kMath, {{kFloats, V, {V, V, S}}}};
    case ReverseBits: return {"reverseBits", kPure, {{kIntegers, T, {T}}}};
    case Round: return {"round", kPure, {{kFloats, T, {T}}}};
    case Saturate: return {"saturate", kPure, {{kFloats, T, {T}}}};
    case Sign: return {"sign", kPure, {{kSigned, T, {T}}}};
    case Sin: return {"sin", kBoundedTranscendental, {{kFloats, T, {T}}}};
    case Sinh: return {"sinh", kTranscendental, {{kFloats, T, {T}}}};
    case Smoothstep: return {"smoothstep", kMath, {{kFloats, T, {T, T, T}}}};
    case Sqrt: return {"sqrt", kMath, {{kFloats, T, {T}}}};
    case Step: return {"step", kPure, {{kFloats, T, {T, T}}}};
    case Tan: return {"tan", kTranscendental, {{kFloats, T, {T}}}};
    case Tanh: return {"tanh", kTranscendental, {{kFloats, T, {T}}}};
    case Transpose: return {"transpose", kPure, {{kFloats, Transposed, {M}}}};
    case Trunc: return {"trunc", kPure, {{kFloats, T, {T}}}};
    case Pack4x8snorm: return {"pack4x8snorm", kPure, {{{}, Uint, {Vec4F}}}};
    case Pack4x8unorm: return {"pack4x8unorm", kPure, {{{}, Uint, {Vec4F}}}};
    case Pack4xI8: return {"pack4xI8", kPure, {{{}, Uint, {Vec4I}}}};
    case Pack4xU8: return {"pack4xU8", kPure, {{{}, Uint, {Vec4U}}}};
    case Pack4xI8Clamp: return {"pack4xI8Clamp", kPure, {{{}, Uint, {Vec4I}}}};
    case Pack4xU8Clamp: return {"pack4xU8Clamp", kPure, {{{}, Uint, {Vec4U}}}};
    case Pack2x16snorm: return {"pack2x16snorm", kPure, {{{}, Uint, {Vec2F}}}};
    case Pack2x16unorm: return {"pack2x16unorm", kPure, {{{}, Uint, {Vec2F}}}};
    case Pack2x16float: return {"pack2x16float", kMath, {{{}, Uint, {Vec2F}}}};
    case Unpack4x8snorm: return {"unpack4x8snorm", kPure, {{{}, Vec4F, {Uint}}}};
    case Unpack4x8unorm: return {"unpack4x8unorm", kPure, {{{}, Vec4F, {Uint}}}};
    case Unpack4xI8: return {"unpack4xI8", kPure, {{{}, Vec4I, {Uint}}}};
    case Unpack4xU8: return {"unpack4xU8", kPure, {{{}, Vec4U, {Uint}}}};
    case Unpack2x16snorm: return {"unpack2x16snorm", kPure, {{{}, Vec2F, {Uint}}}};
    case Unpack2x16unorm: return {"unpack2x16unorm", kPure, {{{}, Vec2F, {Uint}}}};
    case Unpack2x16float: return {"unpack2x16float", kPure, {{{}, Vec2F, {Uint}}}};
    case Dpdx: return {"dpdx", kDerivative, {{kF32, T, {T}}}};
    case DpdxCoarse: return {"dpdxCoarse", kDerivative, {{kF32, T, {T}}}};
    case DpdxFine: return {"dpdxFine", kDerivative, {{kF32, T, {T}}}};
    case Dpdy: return {"dpdy", kDerivative, {{kF32, T, {T}}}};
    case DpdyCoarse: return {"dpdyCoarse", kDerivative, {{kF32, T, {T}}}};
    case DpdyFine: return {"dpdyFine", kDerivative, {{kF32, T, {T}}}};
    case Fwidth: return {"fwidth", kDerivative, {{kF32, T, {T}}}};
    case FwidthCoarse: return {"fwidthCoarse", kDerivative, {{kF32, T, {T}}}};
    case FwidthFine: return {"fwidthFine", kDerivative, {{kF32, T, {T}}}};
    case TextureDimensions: return {"textureDimensions", kTexture};
    case TextureGather: return {"textureGather", kTexture};
    case TextureGatherCompare: return {"textureGatherCompare", kTexture};
    case TextureLoad: return {"textureLoad", kTexelLoad};
    case TextureNumLayers: return {"textureNumLayers", kTexture};
    case TextureNumLevels: return {"textureNumLevels", kTexture};
    case TextureNumSamples: return {"textureNumSamples", kTexture};
    case TextureSample: return {"textureSample", kImplicitLevel};
    case TextureSampleBias: return {"textureSampleBias", kImplicitLevel};
    case TextureSampleCompare: return {"textureSampleCompare", kImplicitLevel};
    case TextureSampleCompareLevel: return {"textureSampleCompareLevel", kTexture};
    case TextureSampleGrad: return {"textureSampleGrad", kTexture};
    case TextureSampleLevel: return {"textureSampleLevel", kTexture};
    case TextureSampleBaseClampToEdge: return {"textureSampleBaseClampToEdge", kTexture};
    case TextureStore: return {"textureStore", kTexelStore};
    case TextureAtomicAdd: return {"textureAtomicAdd", kTexelAtomic};
    case TextureAtomicAnd: return {"textureAtomicAnd", kTexelAtomic};
    case TextureAtomicMax: return {"textureAtomicMax", kTexelAtomic};
    case TextureAtomicMin: return {"textureAtomicMin", kTexelAtomic};
    case TextureAtomicOr: return {"textureAtomicOr", kTexelAtomic};
    case TextureAtomicXor: return {"textureAtomicXor", kTexelAtomic};
    case AtomicLoad: return {"atomicLoad", kAtomicLoad, {{kAtomicNumbers, S, {AtomicPointer}}}};
    case AtomicStore:
      return {"atomicStore", kAtomicStore, {{kAtomicNumbers, Void, {AtomicPointer, S}}}};
    case AtomicAdd: return {"atomicAdd", kAtomicUpdate, {{kAtomicNumbers, S, {AtomicPointer, S}}}};
    case AtomicSub: return {"atomicSub", kAtomicUpdate, {{kAtomicNumbers, S, {AtomicPointer, S}}}};
    case AtomicMax: return {"atomicMax", kAtomicUpdate, {{kIntegers, S, {AtomicPointer, S}}}};
    case AtomicMin: return {"atomicMin", kAtomicUpdate, {{kIntegers, S, {AtomicPointer, S}}}};
    case AtomicAnd: return {"atomicAnd", kAtomicUpdate, {{kIntegers, S, {AtomicPointer, S}}}};
    case AtomicOr: return {"atomicOr", kAtomicUpdate, {{kIntegers, S, {AtomicPointer, S}}}};
    case AtomicXor: return {"atomicXor", kAtomicUpdate, {{kIntegers, S, {AtomicPointer, S}}}};
    case AtomicExchange:
      return {"atomicExchange", kAtomicUpdate, {{kAtomicNumbers, S, {AtomicPointer, S}}}};
    case AtomicCompareExchangeWeak:
      return {
          "atomicCompareExchangeWeak", kAtomicUpdate, {{kIntegers, Parts, {AtomicPointer, S, S}}}};
    case AtomicStoreMin:
      return {"atomicStoreMin", kWideAtomicUpdate, {{{}, Void, {WideAtomicPointer, Vec2U}}}};
    case AtomicStoreMax:
      return {"atomicStoreMax", kWideAtomicUpdate, {{{}, Void, {WideAtomicPointer, Vec2U}}}};
    case StorageBarrier: return {"storageBarrier", kBarrier, {{{}, Void, {}}}};
    case SubgroupBarrier: return {"subgroupBarrier", kSubgroupBarrier, {{{}, Void, {}}}};
    case TextureBarrier: return {"textureBarrier", kBarrier, {{{}, Void, {}}}};
    case WorkgroupBarrier: return {"workgroupBarrier", kBarrier, {{{}, Void, {}}}};
    case WorkgroupUniformLoad: return {"workgroupUniformLoad", kUniformLoad, {}, kUniformPointer};
    case SubgroupAdd: return {"subgroupAdd", kSameInSubgroup, {{kConcrete, T, {T}}}};
    case SubgroupExclusiveAdd: return {"subgroupExclusiveAdd", kSubgroup, {{kConcrete, T, {T}}}};
    case SubgroupInclusiveAdd: return {"subgroupInclusiveAdd", kSubgroup, {{kConcrete, T, {T}}}};
    case SubgroupAll: return {"subgroupAll", kSameInSubgroup, {{{}, Flag, {Flag}}}};
    case SubgroupAnd: return {"subgroupAnd", kSameInSubgroup, {{kIntegers, T, {T}}}};
    case SubgroupAny: return {"subgroupAny", kSameInSubgroup, {{{}, Flag, {Flag}}}};
    case SubgroupBallot: return {"subgroupBallot", kSameInSubgroup, {{{}, Vec4U, {Flag}}}};
    case SubgroupBroadcast:
      return {
          "subgroupBroadcast", kSameInSubgroup, {{kConcrete, T, {T, Integer}}}, kConstInvocation};
    case SubgroupBroadcastFirst:
      return {"subgroupBroadcastFirst", kSameInSubgroup, {{kConcrete, T, {T}}}};
    case SubgroupElect: return {"subgroupElect", kSubgroup, {{{}, Flag, {}}}};
    case SubgroupMax: return {"subgroupMax", kSameInSubgroup, {{kConcrete, T, {T}}}};
    case SubgroupMin: return {"subgroupMin", kSameInSubgroup, {{kConcrete, T, {T}}}};
    case SubgroupMul: return {"subgroupMul", kSameInSubgroup, {{kConcrete, T, {T}}}};
    case SubgroupExclusiveMul: return {"subgroupExclusiveMul", kSubgroup, {{kConcrete, T, {T}}}};
    case SubgroupInclusiveMul: return {"subgroupInclusiveMul", kSubgroup, {{kConcrete, T, {T}}}};
    case SubgroupOr: return {"subgroupOr", kSameInSubgroup, {{kIntegers, T, {T}}}};
    case SubgroupShuffle:
      return {"subgroupShuffle", kSubgroup, {{kConcrete, T, {T, Integer}}}, kInvocation};
    case SubgroupShuffleDown:
      return {"subgroupShuffleDown", kSubgroup, {{kConcrete, T, {T, Uint}}}, kDelta};
    case SubgroupShuffleUp:
      return {"subgroupShuffleUp", kSubgroup, {{kConcrete, T, {T, Uint}}}, kDelta};
    case SubgroupShuffleXor:
      return {"subgroupShuffleXor", kSubgroup, {{kConcrete, T, {T, Uint}}}, kMask};
    case SubgroupXor: return {"subgroupXor", kSameInSubgroup, {{kIntegers, T, {T}}}};
    case QuadBroadcast:
      return {"quadBroadcast", kSubgroup, {{kConcrete, T, {T, Integer}}}, kQuadInvocation};
    case QuadSwapDiagonal: return {"quadSwapDiagonal", kSubgroup, {{kConcrete, T, {T}}}};
    case QuadSwapX: return {"quadSwapX", kSubgroup, {{kConcrete, T, {T}}}};
    case QuadSwapY: return {"quadSwapY", kSubgroup, {{kConcrete, T, {T}}}};
    case SubgroupMatrixFill:
      return {.spelling = "subgroup_matrix(...)", .traits = kMatrix, .isPredeclared = false};
    case SubgroupMatrixLoad: return {"subgroupMatrixLoad", kMatrixLoad};
    case SubgroupMatrixStore: return {"subgroupMatrixStore", kMatrixStore};
    case SubgroupMatrixMultiply: return {"subgroupMatrixMultiply", kMatrix};
    case SubgroupMatrixMultiplyAccumulate: return {"subgroupMatrixMultiplyAccumulate", kMatrix};
    case SubgroupMatrixScalarAdd: return {"subgroupMatrixScalarAdd", kMatrix};
    case SubgroupMatrixScalarSubtract: return {"subgroupMatrixScalarSubtract", kMatrix};
    case SubgroupMatrixScalarMultiply: return {"subgroupMatrixScalarMultiply", kMatrix};
    case Print: return {"print", kPrint};
  }
  return {};
}

constexpr const BuiltinTraits& traitsOf(Builtin builtin) { return rowOf(builtin).traits; }

template <BuiltinFamily Family>
constexpr bool isInFamily(Builtin builtin) {
  return traitsOf(builtin).family == Family;
}

constexpr bool accessesMatrixMemory(Builtin builtin) {
  return builtin == Builtin::SubgroupMatrixLoad || builtin == Builtin::SubgroupMatrixStore;
}

}  // namespace skua::wgsl

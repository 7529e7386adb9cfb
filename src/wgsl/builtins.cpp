#include "wgsl/builtins.h"

#include "wgsl/words.h"

namespace skua::wgsl {

Spellings spellings(Builtin) {
  static constexpr auto kWords = words<kBuiltinCount>(
      "all any select arrayLength bitcast abs acos acosh asin asinh atan atanh atan2 ceil clamp "
      "cos cosh countLeadingZeros countOneBits countTrailingZeros cross degrees determinant "
      "distance dot dot4U8Packed dot4I8Packed exp exp2 extractBits faceForward firstLeadingBit "
      "firstTrailingBit floor fma fract frexp insertBits inverseSqrt ldexp length log log2 max "
      "min mix modf normalize pow quantizeToF16 radians reflect refract reverseBits round "
      "saturate sign sin sinh smoothstep sqrt step tan tanh transpose trunc pack4x8snorm "
      "pack4x8unorm pack4xI8 pack4xU8 pack4xI8Clamp pack4xU8Clamp pack2x16snorm pack2x16unorm "
      "pack2x16float unpack4x8snorm unpack4x8unorm unpack4xI8 unpack4xU8 unpack2x16snorm "
      "unpack2x16unorm unpack2x16float dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine fwidth "
      "fwidthCoarse fwidthFine textureDimensions textureGather textureGatherCompare textureLoad "
      "textureNumLayers textureNumLevels textureNumSamples textureSample textureSampleBias "
      "textureSampleCompare textureSampleCompareLevel textureSampleGrad textureSampleLevel "
      "textureSampleBaseClampToEdge textureStore atomicLoad atomicStore atomicAdd atomicSub "
      "atomicMax atomicMin atomicAnd atomicOr atomicXor atomicExchange "
      "atomicCompareExchangeWeak storageBarrier textureBarrier workgroupBarrier "
      "workgroupUniformLoad subgroupAdd subgroupExclusiveAdd subgroupInclusiveAdd subgroupAll "
      "subgroupAnd subgroupAny subgroupBallot subgroupBroadcast subgroupBroadcastFirst "
      "subgroupElect subgroupMax subgroupMin subgroupMul subgroupExclusiveMul "
      "subgroupInclusiveMul subgroupOr subgroupShuffle subgroupShuffleDown subgroupShuffleUp "
      "subgroupShuffleXor subgroupXor quadBroadcast quadSwapDiagonal quadSwapX quadSwapY");
  return kWords;
}

}  // namespace skua::wgsl

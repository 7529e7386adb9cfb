// The numbers of the SPIR-V extension SPV_KHR_cooperative_matrix, which older headers lack.

#pragma once

#include "wgsl/spirv/builder.h"
#include "wgsl/subgroup_matrix.h"

namespace skua::wgsl::spirv::cooperative {

inline constexpr Capability kCapability = {static_cast<spv::Capability>(6022),
                                           "SPV_KHR_cooperative_matrix"};

inline constexpr auto kOpType = static_cast<spv::Op>(4456);
inline constexpr auto kOpLoad = static_cast<spv::Op>(4457);
inline constexpr auto kOpStore = static_cast<spv::Op>(4458);
inline constexpr auto kOpMulAdd = static_cast<spv::Op>(4459);

// The operands of kOpMulAdd that say which matrices have signed components.
inline constexpr uint32_t kFactorsAreSigned = 1 | 2;
inline constexpr uint32_t kSumsAreSigned = 4 | 8;

constexpr uint32_t useOf(MatrixRole role) {
  switch (role) {
    case MatrixRole::Left: return 0;
    case MatrixRole::Right: return 1;
    case MatrixRole::Result: return 2;
  }
  failUnreachable();
}

constexpr uint32_t layoutOf(Majorness order) { return order == Majorness::Row ? 0 : 1; }

}  // namespace skua::wgsl::spirv::cooperative

// The fuzzers find nothing in what they never produce, or never check. These tests are of that.

#include <gtest/gtest.h>

#include <bit>
#include <list>
#include <regex>

#include "base/format.h"
#include "programs.h"
#include "validator.h"
#include "wgsl/spirv/cooperative_matrix.h"
#include "wgsl/spirv/spirv.h"
#include "wgsl/wgsl.h"

namespace skua::fuzz {
namespace {

// Regular expressions. In the generator's names, p_ is a parameter, v_ is declared in a function,
// n_ is an override and S_ is a structure.
constexpr const char* kConstructs[] = {
    // Subgroup matrices.
    R"(var v_\d+: subgroup_matrix)",
    R"(v_\d+: array<subgroup_matrix)",
    R"(m\d: subgroup_matrix)",
    R"(p_\d+: subgroup_matrix)",
    R"(ptr<function, subgroup_matrix)",
    R"(-> subgroup_matrix)",
    R"(subgroupMatrixMultiply<subgroup)",
    R"(subgroupMatrixMultiply<\w\d+>)",
    R"(subgroupMatrixMultiplyAccumulate\()",
    R"(subgroupMatrixMultiplyAccumulate<)",
    R"(subgroupMatrixScalarAdd)",
    R"(subgroupMatrixScalarSubtract)",
    R"(subgroupMatrixScalarMultiply)",
    R"(\(/\*(fixed|runtime)\*/p_\d+,)",
    R"(\(/\*(fixed|runtime)\*/v_\d+,)",
    R"(\(/\*fixed view\*/bufferView<array<vec)",
    // Buffers.
    R"(var<storage> \w+: buffer;)",
    R"(var<storage, read_write> \w+: buffer<\d)",
    R"(var<uniform> \w+: buffer<\d)",
    R"(var<workgroup> \w+: buffer<\d)",
    R"(var<workgroup> \w+: buffer<n_)",
    R"(bufferLength\()",
    R"(bufferView<mat)",
    R"(bufferView<S_)",
    R"(bufferView<\w+>\(p_)",
    R"(bufferArrayView<array)",
    R"(bufferArrayView<S_)",
    R"(let v_\d+ = bufferView)",
    R"(\n\(\*bufferView)",
    R"(arrayLength\(buffer)",
    R"(workgroupUniformLoad\(buffer)",
    R"(/\*view argument\*/)",
    R"(/\*shrunk\*/)",
    R"(/\*unsized\*/)",
    // Binding arrays.
    R"(var \w+: binding_array<texture)",
    R"(var \w+: binding_array<sampler)",
    R"(var<uniform> \w+: binding_array<)",
    R"(var<storage, read_write> \w+: binding_array<)",
    // Assignments through swizzles.
    R"(\n\w+\.[xyzwrgba]{2,4} = )",
    R"(\n\w+\.[xyzwrgba]{2,4} [-+*/]= )",
    R"(\n\w+(\.[xyzwrgba]{2,4}){2} \S*= )",
    R"(\n\w+\.[xyzwrgba]{2,4}\[)",
    // 64-bit numbers, and more atomics.
    R"(var<uniform> \w+: \w+<f64>)",
    R"(var<immediate> \w+: [iuf]64)",
    R"(override \w+: u64)",
    R"(mat\dx\d<f64>\()",
    R"(bufferView<vec\d<[iuf]64>>)",
    R"(\[[iu]64\()",
    R"(var i_\d+ = \d+lu)",
    R"(bitcast<f64>)",
    R"(atomic<f32>)",
    R"(atomic<i64>)",
    R"(atomic<u64>)",
    R"(textureAtomicAdd)",
    R"(textureAtomicMin)",
    // The rest.
    R"(frag_depth, less)",
    R"(frag_depth, greater)",
    R"(atomicStoreMin)",
    R"(atomicStoreMax)",
};

// Those, and the ones that come in every combination.
std::vector<std::string> constructs() {
  std::vector<std::string> all(std::begin(kConstructs), std::end(kConstructs));
  for (const char* role : {"left", "right", "result"}) {
    for (const char* component : {"f32", "f16", "u32", "i32", "u8", "i8"}) {
      all.push_back(format(R"(subgroup_matrix_{}<{}, \d+, \d+>\()", role, component));
    }
  }
  for (const char* call : {R"(Load<[^>]+>, \w+>)", R"(Load<[^>]+>, >)", R"(Store<\w+>)", "Store"}) {
    for (const char* array : {"fixed", "runtime", "override", "fixed view", "runtime view"}) {
      all.push_back(format(R"({}\(/\*{}\*/)", call, array));
    }
  }
  return all;
}

TEST(Generator, EachConstructIsInSomeProgramThatIsEmitted) {
  std::list<std::pair<std::string, std::regex>> missing;
  for (const std::string& pattern : constructs()) missing.emplace_back(pattern, pattern);
  for (uint32_t seed = 1; seed <= 5000 && !missing.empty(); ++seed) {
    const CheckedProgram program = checkProgram(std::bit_cast<std::array<uint8_t, 4>>(seed));
    if (!program.wasEmitted) continue;
    missing.remove_if(
        [&](const auto& each) { return std::regex_search(program.source, each.second); });
  }
  for (const auto& each : missing) ADD_FAILURE() << "no program has " << each.first;
}

std::vector<uint32_t> emitProduct() {
  const auto module = wgsl::compile(R"(enable subgroup_matrix;
    @group(0) @binding(0) var<storage, read_write> a: array<f32>;
    @compute @workgroup_size(32) fn main() {
      let left = subgroupMatrixLoad<subgroup_matrix_left<f32, 4, 8>, row_major>(&a, 0, 4);
      let right = subgroupMatrixLoad<subgroup_matrix_right<f32, 16, 4>, col_major>(&a, 0, 4);
      subgroupMatrixStore<row_major>(&a, 0, subgroupMatrixMultiply<f32>(left, right), 16);
    })");
  return wgsl::spirv::emit(wgsl::specialize(*module, module->entryPoints.at(0))).words;
}

// What the validator says once two words of the first instruction `op` have changed places.
std::string invalidityWithSwap(spv::Op op, size_t first, size_t second) {
  std::vector<uint32_t> words = emitProduct();
  size_t at = 5;
  while ((words.at(at) & spv::OpCodeMask) != op) at += words[at] >> spv::WordCountShift;
  std::swap(words[at + first], words[at + second]);
  return findInvalidity(words, true);
}

TEST(Validator, ItChecksEachInstructionOfSubgroupMatrices) {
  using namespace wgsl::spirv::cooperative;
  const auto npos = std::string::npos;
  EXPECT_EQ(findInvalidity(emitProduct(), true), "");
  EXPECT_NE(invalidityWithSwap(kOpType, 2, 4).find("Component Type"), npos);
  EXPECT_NE(invalidityWithSwap(kOpLoad, 3, 5).find("not a logical pointer"), npos);
  EXPECT_NE(invalidityWithSwap(kOpStore, 2, 4).find("not a cooperative matrix"), npos);
  EXPECT_NE(invalidityWithSwap(kOpMulAdd, 3, 4).find("mismatch"), npos);
}

}  // namespace
}  // namespace skua::fuzz

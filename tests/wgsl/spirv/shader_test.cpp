#include "shader_test.h"

#include <bit>

#include "emitted.h"

namespace skua::test {

namespace {

constexpr char kPrelude[] = R"(
  @group(0) @binding(0) var<storage> zeros: array<u32>;
  @group(0) @binding(1) var<storage, read_write> results: array<vec2u>;
  var<private> hiddenZero: u32;
  var<private> resultCount: u32;

  fn put(kind: u32, bits: u32) {
    results[resultCount] = vec2(kind, bits);
    resultCount++;
  }
  fn putI(x: i32) { put(1, u32(x)); }
  fn putU(x: u32) { put(2, x); }
  fn putF(x: f32) { put(3, bitcast<u32>(x)); }
  fn putB(x: bool) { putU(u32(x)); }

  fn u(x: u32) -> u32 { return x + hiddenZero; }
  fn i(x: i32) -> i32 { return i32(u(u32(x))); }
  fn f(x: f32) -> f32 { return bitcast<f32>(u(bitcast<u32>(x))); }
  fn b(x: bool) -> bool { return u(u32(x)) != 0; }

  @compute @workgroup_size(1) fn main() {
    hiddenZero = zeros[0];
)";

enum Kind : uint32_t { kEnd, kI32, kU32, kF32 };

struct Result {
  Kind kind;
  uint32_t bits;
};

constexpr size_t kMaxResults = 512;

}  // namespace

std::vector<double> ShaderTest::run(const std::string& declarations, const std::string& body,
                                    const std::vector<Binding>& bindings) const {
  const std::string source = declarations + kPrelude + body + "}";
  emitValid(source);
  emitValid(source, {.uniformBufferStandardLayout = true});

  const Buffer zeros = createBuffer(kZeroCount * sizeof(uint32_t));
  const Buffer results = createBuffer(kMaxResults * sizeof(Result));
  std::vector<Binding> all = {zeros, results};
  all.insert(all.end(), bindings.begin(), bindings.end());
  runCompute(source, all);

  std::vector<double> values;
  for (const Result& result : read<Result>(results)) {
    if (result.kind == kI32) values.push_back(static_cast<int32_t>(result.bits));
    if (result.kind == kU32) values.push_back(result.bits);
    if (result.kind == kF32) values.push_back(std::bit_cast<float>(result.bits));
  }
  return values;
}

}  // namespace skua::test

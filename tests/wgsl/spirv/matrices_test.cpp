// Runs subgroup matrices of every shape that the adapter has. A current validation layer checks
// their SPIR-V.

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/format.h"
#include "support/gpu.h"
#include "support/shader_spy.h"
#include "wgsl/constants.h"
#include "wgsl/spirv/cooperative_matrix.h"

namespace skua::test {
namespace {

using wgsl::Majorness;
using wgsl::MatrixComponent;
using wgsl::MatrixConfig;
using wgsl::MatrixRole;
using wgsl::MatrixShape;

// Components as they lie in memory.
Bytes encoded(MatrixComponent component, const std::vector<int>& numbers) {
  const wgsl::MatrixComponentRow& row = rowOf(component);
  Bytes bytes(numbers.size() * row.size);
  for (size_t i = 0; i < numbers.size(); ++i) {
    const uint32_t bits =
        encode(row.scalar, isFloat(row.scalar) ? wgsl::Scalar{.f = 1.0 * numbers[i]}
                                               : wgsl::Scalar{.i = numbers[i]});
    std::memcpy(&bytes[i * row.size], &bits, row.size);
  }
  return bytes;
}

class Matrices : public AllFeaturesTest {
 protected:
  void SetUp() override {
    if (!wgpuDeviceHasFeature(device, WGPUFeatureName_SkuaSubgroupMatrix)) {
      GTEST_SKIP() << "the adapter has no subgroup matrices";
    }
    WGPUSkuaSubgroupMatrixConfigs list = WGPU_SKUA_SUBGROUP_MATRIX_CONFIGS_INIT;
    WGPUAdapterInfo info = {.nextInChain = &list.chain};
    wgpuAdapterGetInfo(adapter, &info);
    width = info.subgroupMaxSize;
    const auto componentOf = [](WGPUSkuaSubgroupMatrixComponentType type) {
      return wgsl::kAll<MatrixComponent>.at(type - WGPUSkuaSubgroupMatrixComponentType_F32);
    };
    for (const auto& each : std::span(list.configs, list.configCount)) {
      configs.push_back({componentOf(each.componentType), componentOf(each.resultComponentType),
                         each.sizeM, each.sizeN, each.sizeK});
    }
    wgpuAdapterInfoFreeMembers(info);
    ASSERT_FALSE(configs.empty());
  }

  // `body` runs in `subgroups` subgroups or more. Each has its number in `group`.
  std::string shader(const std::string& declarations, const std::string& body,
                     uint32_t subgroups = 1) const {
    return format(R"(enable f16, subgroup_matrix; {}
      @compute @workgroup_size({})
      fn main(@builtin(subgroup_id) group: u32, @builtin(local_invocation_index) index: u32) {{ {} }})",
                  declarations, width * subgroups, body);
  }

  // One shape for each size of component.
  std::vector<MatrixShape> someShapes() const {
    std::vector<MatrixShape> shapes;
    for (const MatrixConfig& config : configs) {
      for (const MatrixRole role : {MatrixRole::Left, MatrixRole::Result}) {
        const MatrixShape shape = config.shapeOf(role);
        const auto isAlike = [&](const MatrixShape& other) {
          return rowOf(other.component).size == rowOf(shape.component).size;
        };
        if (std::none_of(shapes.begin(), shapes.end(), isAlike)) shapes.push_back(shape);
      }
    }
    return shapes;
  }

  std::vector<MatrixConfig> configs;
  uint32_t width = 0;
};

TEST_F(Matrices, EveryProductIsRightInBothSpellings) {
  for (const MatrixConfig& c : configs) {
    const wgsl::ScalarKind kind = rowOf(c.component).scalar;
    const auto numbers = [&](uint32_t count, uint32_t step) {
      std::vector<int> values(count);
      for (uint32_t i = 0; i < count; ++i) {
        values[i] = static_cast<int>(i * step % 7) - (isUnsigned(kind) ? 0 : 3);
      }
      return values;
    };
    const std::vector<int> left = numbers(c.m * c.k, 3);   // By rows.
    const std::vector<int> right = numbers(c.k * c.n, 5);  // By columns.
    std::vector<int> expected(size_t{2} * c.m * c.n);      // By rows, and then by columns.
    for (uint32_t row = 0; row < c.m; ++row) {
      for (uint32_t column = 0; column < c.n; ++column) {
        const int sum = std::inner_product(&left[size_t{row} * c.k], &left[size_t{row} * c.k] + c.k,
                                           &right[size_t{column} * c.k], 0);
        expected[row * c.n + column] = sum;
        expected[(c.n + column) * c.m + row] = (sum + 4 + 3) * 2 - 1;
      }
    }
    const std::string source =
        shader(format(R"(alias L = {}; alias R = {}; alias Sum = {};
          const M = {}; const N = {}; const K = {}; const per_element = {}; alias Factors = array<{}>;
          @group(0) @binding(0) var<storage> a: Factors;
          @group(0) @binding(1) var<storage> b: Factors;
          @group(0) @binding(2) var<storage, read_write> out: array<{}>;)",
                      c.shapeOf(MatrixRole::Left), c.shapeOf(MatrixRole::Right),
                      c.shapeOf(MatrixRole::Result), c.m, c.n, c.k, isByte(c.component) ? 4 : 1,
                      kind, rowOf(c.resultComponent).scalar),
               R"(if group != 0 { return; }
          let product = subgroupMatrixMultiply<Sum>(
              subgroupMatrixLoad<L, row_major>(&a, 0, K / per_element),
              subgroupMatrixLoad<R, col_major>(&b, 0, K / per_element));
          subgroupMatrixStore<row_major>(&out, 0, product, N);
          var sum = subgroupMatrixMultiplyAccumulate(
              subgroupMatrixLoad<L>(&a, 0, false, K), subgroupMatrixLoad<R>(&b, 0, true, K), Sum(4));
          sum = subgroupMatrixScalarMultiply(subgroupMatrixScalarAdd(sum, 3), 2);
          subgroupMatrixStore(&out, M * N, subgroupMatrixScalarSubtract(sum, 1), true, M);)");
    const Bytes bytes = encoded(c.resultComponent, expected);
    const Buffer out = createBuffer(bytes.size());
    runCompute(source, {bufferWith(encoded(c.component, left)),
                        bufferWith(encoded(c.component, right)), out});
    EXPECT_EQ(readBytes(out), bytes) << source;
  }
}

TEST_F(Matrices, AScalarIsClampedToAByte) {
  for (const MatrixConfig& config : configs) {
    if (!isByte(config.component)) continue;
    const MatrixShape shape = config.shapeOf(MatrixRole::Left);
    const bool hasSign = config.component == MatrixComponent::I8;
    const Buffer out = createBuffer(shape.bytes());
    runCompute(shader("@group(0) @binding(0) var<storage, read_write> out: array<u32>;",
                      format("let m = subgroupMatrixScalarSubtract({}(1000), 100);"
                             "subgroupMatrixStore<row_major>(&out, 0, m, {});",
                             shape, shape.columns / 4)),
               {out});
    EXPECT_EQ(readBytes(out), Bytes(shape.bytes(), hasSign ? 27 : 155));
  }
}

TEST_F(Matrices, TheyPassThroughArraysStructuresAndFunctions) {
  const MatrixShape shape = configs[0].shapeOf(MatrixRole::Result);
  // The nest of branches makes control flow flat on a driver that needs that.
  for (const uint32_t depth : {0, 60}) {
    std::string nest;
    for (uint32_t i = 0; i < depth; ++i) nest += format("if group == {} {{ return; }}", i + 1);
    const Buffer out = createBuffer(shape.bytes());
    runCompute(shader(format(R"(alias M = {};
        @group(0) @binding(0) var<storage, read_write> out: array<{}>;
        struct S {{ count: u32, each: array<M, 6> }}
        fn doubled(m: M) -> M {{ return subgroupMatrixScalarMultiply(m, 2); }}
        fn change(s: ptr<function, S>, i: u32) {{ s.each[i + 1] = doubled(s.each[i]); }}
        fn last(s: S) -> M {{ return s.each[s.count]; }})",
                             shape, rowOf(shape.component).scalar),
                      format(R"(var s: S;
        let three = subgroupMatrixScalarAdd(s.each[5], 3);
        {}
        s.each[0] = three;
        for (; s.count < 4 + group; s.count++) {{ change(&s, s.count); }}
        if group == 0 {{ subgroupMatrixStore<row_major>(&out, 0, last(s), {}); }})",
                             nest, shape.columns)),
               {out});
    EXPECT_EQ(readBytes(out),
              encoded(shape.component, std::vector<int>(size_t{shape.rows} * shape.columns, 48)));
  }
}

// An array in which matrices move about.
struct Memory {
  const char* name;
  const char* declaration;  // Of `count` elements of the type E.
  const char* pointer;
  uint32_t start = 0;  // The elements before the array in the binding, if it is in one.
};

constexpr Memory kMemories[] = {
    {"Storage", "@group(0) @binding(2) var<storage, read_write> data: array<E>;", "&data"},
    {"Member",
     "struct S { first: E, rest: array<E, count> }"
     "@group(0) @binding(2) var<storage, read_write> data: S;",
     "&data.rest", 1},
    {"StorageView", "@group(0) @binding(2) var<storage, read_write> data: buffer;",
     "bufferView<array<E>>(&data, element_size)", 1},
    {"Workgroup", "var<workgroup> data: array<E, count>;", "&data"},
    {"WorkgroupMember", "struct S { flag: bool, rest: array<E, count> } var<workgroup> data: S;",
     "&data.rest"},
    {"WorkgroupView", "var<workgroup> data: buffer<(count + 2) * element_size>;",
     "bufferView<array<E, count>>(&data, 2 * element_size)"},
};

// One subgroup's load and store.
struct Move {
  uint32_t from, fromStride, to, toStride;
};

class MovedMatrices : public Matrices, public testing::WithParamInterface<Memory> {
 protected:
  static constexpr uint32_t kBytes = 16384;

  // No two words are equal, and each half is an ordinary f16.
  static Bytes pattern() {
    Bytes bytes(kBytes);
    for (size_t i = 0; i < kBytes; ++i)
      bytes[i] = static_cast<uint8_t>(i % 2 ? 0x20 + i / 512 : i / 2);
    return bytes;
  }

  // Fills the array with the pattern. Each of two subgroups then loads a matrix by rows, and after
  // a barrier stores it by columns. Returns the array's bytes.
  Bytes afterMoves(const MatrixShape& shape, const std::string& element, uint32_t elementSize,
                   const std::vector<Move>& moves) const {
    const Memory& memory = GetParam();
    const uint32_t count = kBytes / elementSize;
    const std::string source =
        shader(format(R"(alias E = {}; const element_size = {}; const count = {}u; const width = {};
          @group(0) @binding(0) var<storage, read_write> copy: array<E>;
          @group(0) @binding(1) var<storage> moves: array<vec4u>; alias M = {};)",
                      element, elementSize, count, 2 * width, shape) +
                   memory.declaration,
               format("let p = {}", memory.pointer) + R"(;
          for (var i = index; i < count; i += width) { p[i] = copy[i]; }
          workgroupBarrier(); storageBarrier();
          let own = moves[group];
          let m = subgroupMatrixLoad<M, row_major>(p, own.x, own.y);
          workgroupBarrier(); storageBarrier();
          if group < 2 { subgroupMatrixStore<col_major>(p, own.z, m, own.w); }
          workgroupBarrier(); storageBarrier();
          for (var i = index; i < count; i += width) { copy[i] = p[i]; })",
               2);
    // The binding lies between bytes that must not change.
    constexpr uint32_t kMargin = 1024;
    const uint32_t bound = (kBytes + memory.start * elementSize + 3) / 4 * 4;
    const Buffer data = bufferWith(Bytes(bound + 2 * kMargin, 0xee));
    const Buffer copy = bufferWith(pattern());
    const Buffer list = bufferWith(moves);
    std::vector<Binding> bindings = {copy, list};
    if (source.find("@binding(2)") != std::string::npos)
      bindings.emplace_back(data, kMargin, bound);
    runCompute(source, bindings);
    const Bytes around = readBytes(data);
    EXPECT_EQ(Bytes(around.begin(), around.begin() + kMargin), Bytes(kMargin, 0xee));
    EXPECT_EQ(Bytes(around.end() - kMargin, around.end()), Bytes(kMargin, 0xee));
    return readBytes(copy);
  }

  static Bytes expected(const MatrixShape& shape, uint32_t elementSize,
                        const std::vector<Move>& moves) {
    const Bytes before = pattern();
    Bytes after = before;
    const size_t size = rowOf(shape.component).size;
    for (const Move& move : moves) {
      for (size_t row = 0; row < shape.rows; ++row) {
        for (size_t column = 0; column < shape.columns; ++column) {
          std::memcpy(&after.at((move.to + column * move.toStride) * elementSize + row * size),
                      &before.at((move.from + row * move.fromStride) * elementSize + column * size),
                      size);
        }
      }
    }
    return after;
  }
};

INSTANTIATE_TEST_SUITE_P(In, MovedMatrices, testing::ValuesIn(kMemories),
                         [](const auto& test) { return test.param.name; });

TEST_P(MovedMatrices, AnyOffsetAndStrideWorksWithAnyElements) {
  const std::pair<std::string, uint32_t> elements[] = {{"f16", 2}, {"u32", 4}, {"vec4f", 16}};
  for (const MatrixShape& shape : someShapes()) {
    for (const auto& [element, size] : elements) {
      if (size < rowOf(shape.component).size) continue;
      // The first subgroup's lines are aligned if the array is. The second's last ends the array.
      const uint32_t stride = 64 / size;
      const uint32_t column = (shape.bytesPerLine(Majorness::Column) + size - 1) / size;
      const uint32_t last = kBytes / size - (stride + 1) * (shape.columns - 1) - column;
      const std::vector<Move> moves = {{16 / size, stride, 4096 / size, 2 * stride},
                                       {3, stride + 3, last, stride + 1}};
      EXPECT_EQ(afterMoves(shape, element, size, moves), expected(shape, size, moves))
          << toText(shape) << " in " << element;
    }
  }
}

TEST_P(MovedMatrices, AStoreThatDoesNotFitDoesNothing) {
  const MatrixShape shape = configs[0].shapeOf(MatrixRole::Result);
  const uint32_t line = shape.bytesPerLine(Majorness::Column) / 4;
  const uint32_t tooFar = kBytes / 4 - line * shape.columns + 4;
  for (const std::vector<Move>& moves :
       {std::vector<Move>{{~0U - 7, 16, tooFar, line}, {0, 1U << 30, 0, 1U << 31}},
        std::vector<Move>{{1U << 30, 0, 1U << 20, line}, {5, ~0U, 0, line - 1}}}) {
    EXPECT_EQ(afterMoves(shape, "u32", 4, moves), pattern());
  }
}

TEST_F(Matrices, ALoadPastTheEndStaysInItsBinding) {
  const MatrixShape shape = configs[0].shapeOf(MatrixRole::Result);
  const size_t words = shape.bytes() / 4;
  Words around(4 * words, 0x3c003c00);
  std::fill_n(around.begin(), words, 0x40004000);
  const Buffer out = createBuffer(shape.bytes());
  runCompute(shader(R"(@group(0) @binding(0) var<storage> data: array<u32>;
                       @group(0) @binding(1) var<storage, read_write> out: array<u32>;)",
                    format(R"(let m = subgroupMatrixLoad<{0}, row_major>(&data, 8 + group, 2 * {1});
                              subgroupMatrixStore<row_major>(&out, 0, m, {1});)",
                           shape, shape.bytesPerLine(Majorness::Row) / 4)),
             {Binding(bufferWith(around), 0, shape.bytes()), out});
  EXPECT_EQ(read(out), Words(words, 0x40004000));
}

TEST_F(Matrices, AnOuterIndexStaysInItsBindingToo) {
  const MatrixShape shape = configs[0].shapeOf(MatrixRole::Result);
  const Buffer data = createBuffer(uint64_t{3} * shape.bytes());
  const ShaderSpy spy;
  runCompute(shader(format("@group(0) @binding(0) var<storage, read_write> data: "
                           "array<array<u32, {}>>;",
                           shape.bytes() / 4),
                    format("subgroupMatrixStore<row_major>(&data[2], 0, {}(1), {});", shape,
                           shape.bytesPerLine(Majorness::Row) / 4)),
             {Binding(data, 0, shape.bytes())});
  // Some drivers check this access too, but none has to.
  EXPECT_EQ(spy.count(GLSLstd450UMin), 1U);
  const Bytes bytes = readBytes(data);
  EXPECT_EQ(Bytes(bytes.begin() + shape.bytes(), bytes.end()), Bytes(size_t{2} * shape.bytes()));
}

TEST_F(Matrices, WithNoRoomToRelayOnlyAnUnknownLayoutIsAnError) {
  WGPULimits limits = WGPU_LIMITS_INIT;
  wgpuDeviceGetLimits(device, &limits);
  const MatrixShape shape = configs[0].shapeOf(MatrixRole::Result);
  const auto source = [&](const std::string& members) {
    return shader(format(R"(alias Tile = array<u32, {}>; struct S {{ {} }} var<workgroup> s: S;
                    @group(0) @binding(0) var<storage, read_write> out: array<u32>;)",
                         limits.maxComputeWorkgroupStorageSize / 4 - 4, members),
                  format(R"(subgroupMatrixStore<row_major>(&s.tile, subgroupMax(0u), {}(1), 32);
                    workgroupBarrier();
                    out[0] = s.tile[32];)",
                         shape));
  };
  const Buffer out = createBuffer(4);
  runCompute(source("tile: Tile, done: bool"), {out});
  EXPECT_EQ(readBytes(out),
            encoded(shape.component, std::vector<int>(4 / rowOf(shape.component).size, 1)));
  EXPECT_ERROR(WGPUErrorFilter_Internal, "a variable of its own",
               computePipeline(source("done: bool, tile: Tile")));
  EXPECT_ERROR(WGPUErrorFilter_Internal, "a variable of its own",
               computePipeline(source("v: vec3u, n: u32, tile: Tile")));
}

TEST_F(Matrices, AnAlignedAccessInBoundsIsOneInstruction) {
  const MatrixShape shape = configs[0].shapeOf(MatrixRole::Left);
  const ShaderSpy spy;
  computePipeline(shader(format("alias M = {}; const line = {}u; const lines = {}u;"
                                "var<workgroup> tile: array<u32, 2 * line * lines>;",
                                shape, shape.bytesPerLine(Majorness::Row) / 4, shape.rows),
                         R"(for (var k = 0u; k < 2 * line; k += line) {
                              let m = subgroupMatrixLoad<M, row_major>(&tile, k, 2 * line);
                              subgroupMatrixStore<row_major>(&tile, (group & 1) * line, m, 2 * line);
                            })"));
  EXPECT_EQ(spy.count(wgsl::spirv::cooperative::kOpLoad), 1U);
  EXPECT_EQ(spy.count(wgsl::spirv::cooperative::kOpStore), 1U);
  EXPECT_EQ(spy.count(spv::OpExtInst), 0U);
}

TEST_F(Matrices, APipelineOrADispatchThatBreaksTheirRulesIsAnError) {
  EXPECT_INVALID("the device has no 'subgroup_matrix_left<f32, 3, 5>'",
                 computePipeline(shader("", "var m: subgroup_matrix_left<f32, 3, 5>;")));
  const MatrixShape shape = configs[0].shapeOf(MatrixRole::Left);
  EXPECT_INVALID("subgroupMaxSize",
                 computePipeline(format("enable f16, subgroup_matrix;"
                                        "@compute @workgroup_size(1, 64) fn main() {{ _ = {}(); }}",
                                        shape)));
  const ComputePipeline pipeline = computePipeline(
      shader("@group(0) @binding(0) var<storage> data: array<u32>;",
             format("_ = subgroupMatrixLoad<{}, row_major>(&data, 0, 64);", shape)));
  EXPECT_INVALID(std::to_string(shape.bytes()),
                 bindGroup(pipeline, {createBuffer(shape.bytes() - 4)}));
}

}  // namespace
}  // namespace skua::test

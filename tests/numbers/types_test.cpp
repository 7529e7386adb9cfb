// f64, i64 and u64 on the GPU, against the same computations on the CPU.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/format.h"
#include "needs.h"
#include "support/odd_drivers.h"
#include "wgsl/spirv/spirv.h"
#include "wgsl/wgsl.h"

namespace skua::test {
namespace {

using Longs = std::vector<uint64_t>;
using Doubles = std::vector<double>;

constexpr uint64_t kTop = uint64_t{1} << 63;
constexpr uint64_t kAllOnes = UINT64_MAX;

// An expression of `a` and `b`, which have the type T, and what it should give. A T may be a
// vector.
template <typename Number>
struct Operation {
  const char* wgsl;
  Number (*expected)(Number a, Number b);
};

#define OPERATION(wgsl, ...)                                                    \
  {                                                                             \
    wgsl, []([[maybe_unused]] auto a, [[maybe_unused]] auto b) -> decltype(a) { \
      return __VA_ARGS__;                                                       \
    }                                                                           \
  }

class Types : public AllFeaturesTest {
 protected:
  void SetUp() override { NEEDS_64_BITS(device); }

  // Runs `body` once. It has `given`, with the input, and put(), which adds to the result.
  template <typename Number>
  std::vector<Number> run(const char* type, const std::string& declarations,
                          const std::string& body, const std::vector<Number>& input,
                          size_t resultCount,
                          const std::vector<WGPUConstantEntry>& constants = {}) const {
    const ComputePipeline pipeline = computePipeline(format(R"({1}
      @group(0) @binding(0) var<storage> given: array<{0}>;
      @group(0) @binding(1) var<storage, read_write> results: array<{0}>;
      var<private> count: u32;
      fn put(x: {0}) {{ results[count] = x; count++; }}
      @compute @workgroup_size(1) fn main() {{ _ = &given; {2} }})",
                                                            type, declarations, body),
                                                     nullptr, constants);
    const Buffer results = createBuffer(resultCount * sizeof(Number));
    const CommandEncoder encoder = createEncoder();
    dispatch(encoder, pipeline, bindGroup(pipeline, {bufferWith(input), results}));
    submit(encoder);
    return read<Number>(results);
  }

  // Tries each operation on every pair of the values, as scalars and as vectors. The buffers hold
  // the type `stored`.
  template <typename Number, typename Compare>
  void tryOperations(const char* stored, const char* type,
                     const std::vector<Operation<Number>>& operations,
                     const std::vector<Number>& values, Compare isRight) const {
    const size_t count = values.size();
    for (const bool isVector : {false, true}) {
      std::string body;
      for (size_t i = 0; i < operations.size(); ++i) {
        body += format("results[at + {}] = {}(({}){});\n", i, stored, operations[i].wgsl,
                       isVector ? ".y" : "");
      }
      const auto shaped = [&](const char* scalar) {
        return isVector ? format("vec3<{}>", scalar) : scalar;
      };
      const Buffer results = createBuffer(count * count * operations.size() * sizeof(Number));
      runCompute(format(R"(
        alias T = {1}; alias U = {2}; alias I = {3}; alias F = {4};
        @group(0) @binding(0) var<storage> given: array<{0}>;
        @group(0) @binding(1) var<storage, read_write> results: array<{0}>;
        @compute @workgroup_size({5}) fn main(@builtin(workgroup_id) x: vec3u, @builtin(local_invocation_index) y: u32) {{
          let a = T({8}(given[x.x]));
          let b = T({8}(given[y]));
          let at = (x.x * {5} + y) * {6};
          {7}
        }})",
                        stored, shaped(type), shaped("u32"), shaped("i32"), shaped("f32"), count,
                        operations.size(), body, type),
                 {bufferWith(values), results}, {static_cast<uint32_t>(count), 1, 1});
      const std::vector<Number> found = read<Number>(results);
      for (size_t at = 0; at < found.size(); ++at) {
        const Operation<Number>& operation = operations[at % operations.size()];
        const Number a = values[at / operations.size() / count];
        const Number b = values[at / operations.size() % count];
        const Number expected = operation.expected(a, b);
        if (isRight(found[at], expected)) continue;
        ADD_FAILURE() << format("{} is {}, not {}, for the {} {} and {}", operation.wgsl, found[at],
                                expected, shaped(type), a, b);
        if (++failures_ > 20) return;
      }
    }
  }

 private:
  mutable int failures_ = 0;
};

const Longs kIntegers = {0,
                         1,
                         2,
                         31,
                         32,
                         33,
                         63,
                         64,
                         0x80000000,
                         0xFFFFFFFF,
                         0x100000000,
                         0x0123456789ABCDEF,
                         kTop - 1,
                         kTop,
                         0xFEDCBA9800000007,
                         kAllOnes - 6,
                         kAllOnes};

int64_t sign(uint64_t bits) { return static_cast<int64_t>(bits); }
uint64_t bit(uint64_t bits, uint64_t index) { return bits >> index & 1; }
uint64_t highestBit(uint64_t bits) { return static_cast<uint64_t>(63 - std::countl_zero(bits)); }

// The number whose bit i is `source(i)`.
template <typename Source>
uint64_t fromBits(Source source) {
  uint64_t bits = 0;
  for (uint64_t i = 0; i < 64; ++i) bits |= source(i) << i;
  return bits;
}

// The offset and the count of a bit field, in WGSL and here. Either may be past 64.
#define FIELD "u32(given[y] % 67), u32(given[x.x] % 71)"
struct Field {
  Field(uint64_t a, uint64_t b)
      : offset(std::min<uint64_t>(b % 67, 64)), count(std::min(a % 71, 64 - offset)) {}
  uint64_t offset, count;
};

uint64_t extracted(uint64_t a, uint64_t b, bool isSigned) {
  const Field field(a, b);
  if (field.count == 0) return 0;
  return fromBits([&](uint64_t i) {
    return i < field.count || isSigned ? bit(a, field.offset + std::min(i, field.count - 1)) : 0;
  });
}

uint64_t inserted(uint64_t a, uint64_t b) {
  const Field field(a, b);
  return fromBits([&](uint64_t i) {
    return i - field.offset < field.count ? bit(~b, i - field.offset) : bit(a, i);
  });
}

std::vector<Operation<uint64_t>> withCommonOperations(std::vector<Operation<uint64_t>> own) {
  own.insert(own.end(),
             {
                 OPERATION("a + b", a + b),
                 OPERATION("a - b", a - b),
                 OPERATION("a * b", a * b),
                 OPERATION("(a & b) ^ (~a | b)", (a & b) ^ (~a | b)),
                 OPERATION("a << U(b)", a << b % 64),
                 OPERATION("T(U(a))", a & UINT32_MAX),
                 OPERATION("T(I(a))", static_cast<uint64_t>(static_cast<int32_t>(a))),
                 OPERATION("T(a == b)", a == b),
                 OPERATION("countOneBits(a)", std::popcount(a)),
                 OPERATION("countLeadingZeros(a)", std::countl_zero(a)),
                 OPERATION("countTrailingZeros(a)", std::countr_zero(a)),
                 OPERATION("firstTrailingBit(a)", a == 0 ? kAllOnes : std::countr_zero(a)),
                 OPERATION("reverseBits(a)", fromBits([&](uint64_t i) { return bit(a, 63 - i); })),
                 OPERATION("insertBits(a, ~b, " FIELD ")", inserted(a, b)),
             });
  return own;
}

TEST_F(Types, U64Operations) {
  tryOperations("u64", "u64",
                withCommonOperations({
                    OPERATION("a / b", b == 0 ? a : a / b),
                    OPERATION("a % b", b == 0 ? 0 : a % b),
                    OPERATION("a >> U(b)", a >> b % 64),
                    OPERATION("T(a < b)", a < b),
                    OPERATION("min(abs(a), b)", std::min(a, b)),
                    OPERATION("clamp(a, T(32), b)", std::min(std::max<uint64_t>(a, 32), b)),
                    OPERATION("firstLeadingBit(a)", highestBit(a)),
                    OPERATION("extractBits(a, " FIELD ")", extracted(a, b, false)),
                }),
                kIntegers, std::equal_to<>());
}

bool dividesAsByOne(uint64_t a, uint64_t b) { return b == 0 || (a == kTop && b == kAllOnes); }

TEST_F(Types, I64Operations) {
  tryOperations("u64", "i64",
                withCommonOperations({
                    OPERATION("a / b", dividesAsByOne(a, b) ? sign(a) : sign(a) / sign(b)),
                    OPERATION("a % b", dividesAsByOne(a, b) ? 0 : sign(a) % sign(b)),
                    OPERATION("a >> U(b)", sign(a) >> b % 64),
                    OPERATION("T(a < b)", sign(a) < sign(b)),
                    OPERATION("-a", 0 - a),
                    OPERATION("abs(a)", sign(a) < 0 ? 0 - a : a),
                    OPERATION("sign(a)", sign(a) < 0 ? -1 : a != 0),
                    OPERATION("max(a, b)", std::max(sign(a), sign(b))),
                    OPERATION("firstLeadingBit(a)", highestBit(sign(a) < 0 ? ~a : a)),
                    OPERATION("extractBits(a, " FIELD ")", extracted(a, b, true)),
                }),
                kIntegers, std::equal_to<>());
}

double smoothstep(double t) { return t * t * (3 - 2 * t); }
double fractionOf(double x) {
  int exponent = 0;
  return std::frexp(x, &exponent);
}

// An f32 could not come within a millionth of this tolerance.
TEST_F(Types, F64Operations) {
  tryOperations<double>(
      "f64", "f64",
      {
          OPERATION("a + b", a + b),
          OPERATION("a - b", a - b),
          OPERATION("a * b", a * b),
          OPERATION("a / b", a / b),
          OPERATION("a % 0.75", std::fmod(a, 0.75)),
          OPERATION("-a * abs(b)", -a * std::abs(b)),
          OPERATION("T(a < b)", a < b),
          OPERATION("sqrt(abs(a))", std::sqrt(std::abs(a))),
          OPERATION("inverseSqrt(abs(a))", 1 / std::sqrt(std::abs(a))),
          OPERATION("fma(a, b, a)", a * b + a),
          OPERATION("floor(a) + ceil(b) * 1024", std::floor(a) + std::ceil(b) * 1024),
          OPERATION("round(a) + trunc(b) * 1024", std::nearbyint(a) + std::trunc(b) * 1024),
          OPERATION("fract(a)", a - std::floor(a)),
          OPERATION("modf(a).fract + modf(b).whole", a - std::trunc(a) + std::trunc(b)),
          OPERATION("frexp(a).fract", fractionOf(a)),
          OPERATION("T(frexp(a * 0x1p600).exp)", std::ilogb(a) + 601),
          OPERATION("ldexp(a, I(b * 50))", std::ldexp(a, static_cast<int>(b * 50))),
          OPERATION("min(a, b) + max(a, b) * 4", std::min(a, b) + std::max(a, b) * 4),
          OPERATION("saturate(a) * sign(b)", std::clamp(a, 0.0, 1.0) * (b < 0 ? -1 : 1)),
          OPERATION("step(a, b)", a <= b),
          OPERATION("mix(a, b, T(0.3))", a * 0.7 + b * 0.3),
          OPERATION("smoothstep(T(-9), T(11), a)", smoothstep((a + 9) / 20)),
          OPERATION("degrees(a)", a * 180 / std::numbers::pi),
          OPERATION("radians(a)", a * std::numbers::pi / 180),
          OPERATION("T(F(floor(a * 1024)))", std::floor(a * 1024)),
      },
      {0.1, -0.7, 1 + 0x1p-40, 2.5, -3.5, std::numbers::pi, -7.000000001},
      [](double found, double expected) {
        return std::abs(found - expected) <= 1e-13 * std::max(std::abs(expected), 1.0);
      });
}

TEST_F(Types, VectorsAndMatricesOfF64) {
  const double e = 0x1p-30;
  const Doubles found = run<double>("f64", "", R"(
    let v = vec3(given[0], given[1], given[2]);
    let up = vec3(0, given[3], 0);
    let m = mat3x3(v, up, vec3(0, 0, 2));
    put(dot(v, up)); put(length(v.xy)); put(distance(v, up)); put(normalize(v.xy).y);
    put(cross(v, up).z); put(reflect(v, up).y); put(faceForward(v, up, up).z);
    put(refract(-up, up, given[3] / 2).y); put(determinant(m)); put((m * v).y); put((v * m).z);
    put((transpose(m) * m + m * 2)[0].z); put(f64(mat3x3f(m)[0].y));)",
                                    {3, 4, 1 + e, 1}, 13);
  const Doubles expected = {
      4,         5, std::sqrt(18 + (1 + e) * (1 + e)), 0.8, 3, -4, -1 - e, -1, 6, 16, 2 + 2 * e,
      4 + 4 * e, 4};
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_NEAR(found[i], expected[i], 1e-13) << i;
}

TEST_F(Types, FloatsSaturateOnTheirWayToIntegers) {
  const auto bits = [](double value) { return std::bit_cast<uint64_t>(value); };
  const Longs found = run<uint64_t>("u64", "", R"(
    for (var i = 0; i < 4; i++) {
      let x = bitcast<f64>(given[i]);
      put(u64(x)); put(u64(i64(x))); put(u64(u32(x))); put(u64(i32(x)));
      put(u64(f32(x))); put(u64(i64(f32(x))));
    })",
                                    {bits(1e30), bits(-1e30), bits(0x1p63), bits(-2.75)}, 24);
  const uint64_t minI32 = kAllOnes << 31;
  EXPECT_EQ(found, (Longs{kAllOnes << 11,
                          kTop - 1024,
                          UINT32_MAX,
                          INT32_MAX,
                          kAllOnes << 40,
                          kTop - (kTop >> 24),
                          0,
                          kTop,
                          0,
                          minI32,
                          0,
                          kTop,
                          kTop,
                          kTop - 1024,
                          UINT32_MAX,
                          INT32_MAX,
                          kTop,
                          kTop - (kTop >> 24),
                          0,
                          kAllOnes - 1,
                          0,
                          kAllOnes - 1,
                          0,
                          kAllOnes - 1}));
}

TEST_F(Types, EachWordOfAU64FromAnF32IsRight) {
  const Longs found =
      run<uint64_t>("u64", "", R"(
    for (var i = 0; i < 3; i++) {
      let whole = u64(bitcast<f32>(u32(given[i])));
      put(u64(u32(whole))); put(whole >> 32);
    }
    let both = vec2<u64>(bitcast<vec2f>(vec2(u32(given[0]), u32(given[2]))));
    put(u64(u32(both.x))); put(both.y);)",
                    {std::bit_cast<uint32_t>(0x1.000002p40F), std::bit_cast<uint32_t>(0x1p63F),
                     std::bit_cast<uint32_t>(0x1.8p63F)},
                    8);
  EXPECT_EQ(found,
            (Longs{1 << 17, 1 << 8, 0, 0x80000000, 0, 0xC0000000, 1 << 17, kTop + kTop / 2}));
}

TEST_F(Types, IntegersBecomeFloatsAndBitsAreKept) {
  const Doubles found = run<double>("f64", "", R"(
    let n = bitcast<u64>(given[0]);
    put(f64(n)); put(f64(i64(n))); put(f64(f32((n >> 48) << 48))); put(f64(bitcast<vec2u>(n).y));
    put(bitcast<vec2<f64>>(bitcast<vec4u>(vec2(given[0], given[1])).zwxy).x);
    put(f64(dot(vec2(n >> 52), vec2(1lu << 40, 1))));)",
                                    {-2, 0.1}, 6);
  EXPECT_EQ(found, (Doubles{0x3p62, -0x1p62, 0x3p62, 0xC0000000, 0.1, 0xC00 * (0x1p40 + 1)}));
}

TEST_F(Types, AnIndexOf64BitsIsClampedAndNotCutShort) {
  const Longs found =
      run<uint64_t>("u64", "var<private> table = array<u64, 4>(10, 11, 12, 13);", R"(
    let far = given[0];
    let huge = given[1];
    put(table[far]); put(table[i64(huge)]); put(table[far % 4]); put(vec3<u64>(20, 21, 22)[far]);
    // None of these ranges is as small as it would be if a u64 were signed, or never wrapped.
    put(table[max(huge, 1) >> 60]); put(table[huge / (1lu << 60)]); put(table[(huge % (huge + 1)) & huge]);
    put(table[min(i64(huge), 3)]); put(table[(huge & 0x4000000000000001lu) * 4 + 2]);
    put(far / (huge + 2)); put(far / (max(huge, 1) + 2));)",
                    {0x100000001, kAllOnes - 1}, 11);
  EXPECT_EQ(found, (Longs{13, 13, 11, 22, 13, 13, 13, 13, 12, 0x100000001, 0x100000001}));
}

TEST_F(Types, LoopsCountIn64Bits) {
  const Longs found =
      run<uint64_t>("u64", "var<private> table = array<u64, 4>(10, 11, 12, 13);", R"(
    for (var i = given[0] - 2; i < given[0]; i++) { put(i); put(table[i]); }
    for (var i = 0xFFFFFFFFlu; i <= 0x100000000; i++) { put(i); }
    for (var i = i64(given[0]) + 2; i > i64(given[0]); i--) { put(given[0] / u64(i)); })",
                    {kAllOnes}, 8);
  EXPECT_EQ(found, (Longs{kAllOnes - 2, 13, kAllOnes - 1, 13, UINT32_MAX, 0x100000000, kAllOnes,
                          kAllOnes}));
}

TEST_F(Types, Overrides) {
  const auto runWith = [&](double count) {
    return run<uint64_t>(
        "u64", "override x: f64; override n: u64; override k = -3li;",
        "put(bitcast<u64>(x)); put(n + 1); put(u64(k * (1li << 40))); put(u64(exp2(x * 400)));",
        {0}, 4, {{.key = view("x"), .value = 0.1}, {.key = view("n"), .value = count}});
  };
  EXPECT_EQ(runWith(0x1.8p63), (Longs{std::bit_cast<uint64_t>(0.1), kTop + kTop / 2 + 1,
                                      0 - (uint64_t{3} << 40), uint64_t{1} << 40}));
  for (const double value : {0x1p64, -1.0}) {
    EXPECT_INVALID(
        "is 'u64', which cannot hold",
        computePipeline("override n: u64; @compute @workgroup_size(1) fn main() { _ = n; }",
                        nullptr, {{.key = view("n"), .value = value}}));
  }
}

// Counted in 8 bytes, its members start at 0, 1, 2, 4, 7, 8 and 16, and it ends at 20.
constexpr char kRecord[] = R"(
  struct Record { word: u32, x: f64, pair: vec2<i64>, v: vec3<f64>, n: u64, m: mat2x3<f64>, list: array<f64, 3> }
  fn copy(r: Record) -> Record { return Record(r.word, r.x, r.pair, r.v, r.n, r.m, r.list); })";

Doubles counting(size_t count) {
  Doubles values(count);
  std::iota(values.begin(), values.end(), 0.1);
  return values;
}

TEST_F(Types, ARecordPassesThroughEveryAddressSpace) {
  const std::pair<const char*, const char*> sources[] = {
      {"<uniform> source: Record", "source"},
      {"<storage> source: Record", "source"},
      {"<uniform> source: buffer<160>", "(*bufferView<Record>(&source, 0))"},
      {"<storage> source: buffer", "(*bufferView<Record>(&source, 0))"}};
  const Doubles given = counting(20);
  for (const auto& [declaration, source] : sources) {
    const Buffer target = bufferWith(Doubles(44, -1));
    runCompute(format(R"({0}
      @group(0) @binding(0) var{1};
      @group(0) @binding(1) var<storage, read_write> bytes: buffer;
      var<private> own: Record;
      var<workgroup> typed: Record;
      var<workgroup> untyped: buffer<160>;
      @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) zero: u32) {{
        let rest = bufferView<array<f64>>(&bytes, 160);
        rest[0] = typed.m[1].z + {2}.m[zero + 1][zero + 2];
        rest[1] = {2}.list[zero + 2];
        own = {2};
        typed = copy(own);
        *bufferView<Record>(&untyped, 0) = typed;
        *bufferView<Record>(&bytes, 0) = *bufferView<Record>(&untyped, 0);
      }})",
                      kRecord, declaration, source),
               {bufferWith(given, kStorage | WGPUBufferUsage_Uniform), target});
    Doubles expected = given;
    expected[11] = expected[15] = expected[19] = -1;  // Padding.
    expected.insert(expected.end(), {given[14], given[18]});
    Doubles found = read<double>(target);
    found.resize(expected.size());
    found[0] = expected[0];  // Half of it is padding.
    EXPECT_EQ(found, expected) << declaration;
  }
}

// Immediate data that has an f16 is taken out of words on a driver with no 16-bit access to it.
TEST_F(Types, ImmediateData) {
  const auto runOn = [](const Gpu& gpu, const char* enable, const char* small, uint32_t size) {
    const ComputePipeline pipeline = gpu.computePipeline(format(R"({}
      struct Data {{ small: {}, n: i64, m: mat2x2<f64>, x: f64 }}
      var<immediate> data: Data;
      @group(0) @binding(0) var<storage, read_write> out: vec4<f64>;
      @compute @workgroup_size(1) fn main() {{ out = vec4(bitcast<f64>(data.n), data.m[1], data.x); }})",
                                                                enable, small));
    const Buffer out = gpu.createBuffer(32);
    const CommandEncoder encoder = gpu.createEncoder();
    const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, gpu.bindGroup(pipeline, {out}), 0, nullptr);
    wgpuComputePassEncoderSetImmediates(pass, 0, counting(7).data(), size);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    gpu.submit(encoder);
    return gpu.read<double>(out);
  };
  const Doubles given = counting(7);
  const Doubles expected = {given[1], given[4], given[5], given[6]};
  EXPECT_EQ(runOn(*this, "", "u32", 56), expected);
  EXPECT_INVALID("mmediate", runOn(*this, "", "u32", 52));

  if (!wgpuDeviceHasFeature(device, WGPUFeatureName_ShaderF16)) GTEST_SKIP() << "there is no f16";
  const WordsOnlyDriver hiding;
  const Instance own = createInstance();
  EXPECT_EQ(runOn(Gpu({.allFeatures = true, .instance = own}), "enable f16;", "f16", 56), expected);
}

TEST_F(Types, SubgroupsCarryAll64Bits) {
  if (!wgpuDeviceHasFeature(device, WGPUFeatureName_Subgroups))
    GTEST_SKIP() << "there are no subgroups";
  const Buffer out = createBuffer(48);
  runCompute(R"(enable subgroups;
    struct Out { sum: u64, least: i64, last: u64, half: f64, other: f64, mask: u64 }
    @group(0) @binding(0) var<storage, read_write> out: Out;
    @compute @workgroup_size(4) fn main(@builtin(subgroup_invocation_id) id: u32) {
      let n = (u64(id) << 40) + 0xFFFFFFFF;
      let x = f64(id) + 0x1p-40;
      let all = Out(subgroupAdd(n), subgroupMin(-i64(n)), subgroupBroadcast(n, 3), subgroupAdd(x) / 2,
                    subgroupShuffleXor(x, 1), subgroupOr(n));
      if id == 0 { out = all; }
    })",
             {out});
  const uint64_t last = (uint64_t{3} << 40) + UINT32_MAX;
  EXPECT_EQ(read<uint64_t>(out), (Longs{(uint64_t{6} << 40) + 4 * uint64_t{UINT32_MAX}, 0 - last,
                                        last, std::bit_cast<uint64_t>(3 + 0x1p-39),
                                        std::bit_cast<uint64_t>(1 + 0x1p-40), last}));
}

TEST_F(Types, SpirvInputMayHaveThemWithTheFeatures) {
  if (!wgpuHasInstanceFeature(WGPUInstanceFeatureName_ShaderSourceSPIRV))
    GTEST_SKIP() << "this build has no SPIR-V input";
  const auto module = wgsl::compile(R"(
    enable skua_f64, skua_int64;
    @group(0) @binding(0) var<storage, read_write> x: vec3<f64>;
    @compute @workgroup_size(1) fn main() { x.z = f64(i64(x.x) * i64(x.y)); })");
  const Words words = wgsl::spirv::emit(wgsl::specialize(*module, module->entryPoints[0])).words;
  WGPUShaderSourceSPIRV source = {
      {nullptr, WGPUSType_ShaderSourceSPIRV}, static_cast<uint32_t>(words.size()), words.data()};
  const WGPUShaderModuleDescriptor desc = {&source.chain};
  const Instance own = createInstance(
      {WGPUInstanceFeatureName_TimedWaitAny, WGPUInstanceFeatureName_ShaderSourceSPIRV});

  const Gpu gpu({.allFeatures = true, .instance = own});
  const ShaderModule shader = wgpuDeviceCreateShaderModule(gpu.device, &desc);
  const WGPUComputePipelineDescriptor pipelineDesc = {
      .compute = {.module = shader, .entryPoint = view("main")}};
  const ComputePipeline pipeline = wgpuDeviceCreateComputePipeline(gpu.device, &pipelineDesc);
  const Buffer x = gpu.bufferWith<double>({1e7, 1e7 + 1, 0});
  const CommandEncoder encoder = gpu.createEncoder();
  dispatch(encoder, pipeline, gpu.bindGroup(pipeline, {x}));
  gpu.submit(encoder);
  EXPECT_EQ(gpu.read<double>(x)[2], 1e14 + 1e7);

  const Gpu plain({.instance = own});
  wgpuDevicePushErrorScope(plain.device, WGPUErrorFilter_Validation);
  const ShaderModule refused = wgpuDeviceCreateShaderModule(plain.device, &desc);
  EXPECT_TRUE(hasError(plain.popError(), "SkuaShaderF64"));
}

TEST_F(Types, ALengthInSpirvInputIsNotCutToItsLowWord) {
  if (!wgpuHasInstanceFeature(WGPUInstanceFeatureName_ShaderSourceSPIRV))
    GTEST_SKIP() << "this build has no SPIR-V input";
  const Instance own = createInstance(
      {WGPUInstanceFeatureName_TimedWaitAny, WGPUInstanceFeatureName_ShaderSourceSPIRV});
  const Gpu gpu({.allFeatures = true, .instance = own});
  const auto create = [&](uint32_t highWord) -> ShaderModule {
    // clang-format off
    const Words words = {
        0x07230203, 0x10000, 0, 8, 0,
        0x20011, 1, 0x20011, 11,     // The capabilities Shader and Int64
        0x3000E, 0, 1,               // OpMemoryModel
        0x4000F, 5, 1, 'm',          // OpEntryPoint
        0x60010, 1, 17, 1, 1, 1,     // Its workgroup size
        0x20013, 2, 0x30021, 3, 2,   // Its type
        0x40015, 4, 64, 0,           // %4 = u64
        0x5002B, 4, 5, 1, highWord,  // %5 = a constant
        0x4001C, 6, 4, 5,            // %6 = array<%4, %5>
        0x50036, 2, 1, 0, 3, 0x200F8, 7, 0x100FD, 0x10038};  // The empty function
    // clang-format on
    WGPUShaderSourceSPIRV source = {
        {nullptr, WGPUSType_ShaderSourceSPIRV}, static_cast<uint32_t>(words.size()), words.data()};
    const WGPUShaderModuleDescriptor desc = {&source.chain};
    return wgpuDeviceCreateShaderModule(gpu.device, &desc);
  };
  create(0);
  wgpuDevicePushErrorScope(gpu.device, WGPUErrorFilter_Validation);
  create(1);
  EXPECT_TRUE(hasError(gpu.popError(), "does not fit in 32 bits"));
}

using WithoutFeatures = GpuTest;

TEST_F(WithoutFeatures, TheTypesAreRefused) {
  EXPECT_INVALID("SkuaShaderF64", createShader("var<private> x: vec2<f64>;"));
  EXPECT_INVALID("'skua-shader-f64'", createShader("const x = 1lf;"));
  EXPECT_INVALID("'skua-shader-f64'", createShader("enable skua_f64;"));
  EXPECT_INVALID("SkuaShaderInt64", createShader("var<private> x: i64;"));
  EXPECT_INVALID("'skua-shader-int64'", createShader("const x = u64(1);"));
  EXPECT_INVALID("'skua-shader-int64'", createShader("const x = 1li;"));
  EXPECT_INVALID("'skua-shader-int64'", createShader("const x = 1lu;"));
  createShader("alias u64 = vec2u; struct f64 { high: f32, low: f32 } var<private> x: u64;");
}

}  // namespace
}  // namespace skua::test

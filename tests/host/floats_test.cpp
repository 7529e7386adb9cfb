// Applications that change the rounding mode, flush subnormal numbers, or trap exceptions.

#include <cfenv>
#include <limits>

#include "api/observe.h"
#include "reliability/workload.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace skua::test {
namespace {

constexpr double kNan = std::numeric_limits<double>::signaling_NaN();
constexpr float kFloatNan = std::numeric_limits<float>::signaling_NaN();

// These two are glibc's. The bits of MXCSR that mask exceptions lie above those of their flags.
#ifdef _WIN32
int fegetexcept() { return static_cast<int>(~_mm_getcsr() >> 7 & FE_ALL_EXCEPT); }
void feenableexcept(int traps) { _mm_setcsr(_mm_getcsr() & ~(traps << 7)); }
#endif

std::vector<unsigned> environment() {
  std::vector<unsigned> parts(
      {unsigned(fegetround()), unsigned(fegetexcept()), unsigned(fetestexcept(FE_ALL_EXCEPT))});
#ifdef __x86_64__
  parts.push_back(_mm_getcsr());
#elif defined(__aarch64__)
  fenv_t whole;
  fegetenv(&whole);
  parts.push_back(whole.__fpcr);
#endif
  return parts;
}

// While it exists, this thread rounds as told, flushes subnormals and traps `traps`. Nothing may
// change that, or raise a flag.
class OddFloats {
 public:
  explicit OddFloats(int rounding = FE_UPWARD, int traps = FE_ALL_EXCEPT) {
    feclearexcept(FE_ALL_EXCEPT);
    fegetenv(&before_);
    fesetround(rounding);
    feenableexcept(traps);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040);  // Flush to zero, and denormals are zero.
#elif defined(__aarch64__)
    fenv_t flushing;
    fegetenv(&flushing);
    flushing.__fpcr |= 1U << 24;
    fesetenv(&flushing);
#endif
    expected = environment();
  }

  ~OddFloats() {
    const std::vector<unsigned> found = environment();
    fesetenv(&before_);
    EXPECT_EQ(found, expected);
  }

  std::vector<unsigned> expected;

 private:
  fenv_t before_;
};

constexpr std::string_view kInexact = R"(
  override given: f32;
  override derived = given / 3;
  @group(0) @binding(0) var<storage, read_write> out: array<u32>;
  @compute @workgroup_size(1) fn main() {
    out[0] = bitcast<u32>(0.1f);
    out[1] = bitcast<u32>(0.7f);
    out[2] = bitcast<u32>(1f / 3f);
    out[3] = bitcast<u32>(f32(16777217));
    out[4] = bitcast<u32>(f32(1e-40 * 1e30));
    out[5] = bitcast<u32>(given);
    out[6] = bitcast<u32>(derived);
    out[7] = bitcast<u32>(sqrt(2f));
    out[8] = pack2x16float(vec2(0.1, 0.7));
    out[9] = bitcast<u32>(0x1p-140f * 0x1p100f);
    var folded = 0.1f;
    out[10] = bitcast<u32>(folded * 7);
  })";

// On a new device, which has compiled nothing yet.
Words inexactResults(bool isAsync) {
  const Instance instance = createInstance();
  const Gpu gpu({.instance = instance});
  const ShaderModule shader = gpu.createShader(kInexact);
  const WGPUConstantEntry constant{.key = view("given"), .value = 0.7};
  const WGPUComputePipelineDescriptor desc{
      .compute = {nullptr, shader, view("main"), 1, &constant}};
  Outcome made;
  if (isAsync) {
    gpu.wait(wgpuDeviceCreateComputePipelineAsync(gpu.device, &desc, made(kWaitAnyOnly)));
  } else {
    made.computePipeline = wgpuDeviceCreateComputePipeline(gpu.device, &desc);
  }
  const Buffer out = gpu.createBuffer(44);
  const CommandEncoder encoder = gpu.createEncoder();
  Gpu::dispatch(encoder, made.computePipeline, gpu.bindGroup(made.computePipeline, {out}));
  gpu.submit(encoder);
  return gpu.read(out);
}

TEST(Floats, AShaderCompilesToTheSameInEveryEnvironment) {
  const Words usual = inexactResults(false);
  EXPECT_EQ(usual[0], 0x3DCCCCCDU);
  EXPECT_EQ(usual[5], 0x3F333333U);
  for (const int rounding : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    for (const int traps : {0, FE_ALL_EXCEPT}) {
      const OddFloats odd(rounding, traps);
      EXPECT_EQ(inexactResults(traps != 0), usual) << "rounding mode " << rounding;
    }
  }
}

TEST(Floats, NoCallOfTheWorkloadTraps) {
  Witness witness;
  const OddFloats odd;
  const Connection connection(witness);
  EXPECT_TRUE(runWorkload(witness, connection));
  EXPECT_EQ(witness.complaints(), 0) << witness.firstComplaint();
}

using FloatsOnDevice = GpuTest;

TEST_F(FloatsOnDevice, BadNumbersAreErrorsAndInexactOnesAreRounded) {
  const Texture target = createTexture({1, 1, 1}, WGPUTextureFormat_R32Float);
  const auto runPass = [&](WGPUColor clear, const std::function<void(WGPURenderPassEncoder)>& use) {
    const CommandEncoder encoder = createEncoder();
    const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(target), clear)});
    use(pass);
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
  };
  const auto blend = [](WGPUColor color) {
    return [=](auto pass) { wgpuRenderPassEncoderSetBlendConstant(pass, &color); };
  };
  WGPUSamplerDescriptor sampler = WGPU_SAMPLER_DESCRIPTOR_INIT;
  sampler.lodMinClamp = kFloatNan;

  const OddFloats odd;
  EXPECT_INVALID("nan", runPass({kNan}, blend({})));
  EXPECT_INVALID("nan", runPass({}, blend({kNan})));
  EXPECT_INVALID("nan", runPass({}, [](auto pass) {
                   wgpuRenderPassEncoderSetViewport(pass, 0, 0, kFloatNan, 1, 0, 1);
                 }));
  EXPECT_INVALID("lodMinClamp", Sampler(wgpuDeviceCreateSampler(device, &sampler)));
  EXPECT_INVALID("WGSL", createShader("const big = 1e38f * 1e38f;"));
  EXPECT_INVALID("WGSL", createShader("const none = sqrt(-1.0);"));
  runPass({0.7}, blend({0.1, 1e300, 1e-300}));
  EXPECT_EQ(as<uint32_t>(readTexture(target)), Words{0x3F333333});
}

TEST_F(FloatsOnDevice, CallbacksOnTheCallersThreadHaveItsEnvironment) {
  std::vector<unsigned> inCallback;
  std::vector<unsigned> inLog;
  OddFloats odd;
  wgpuSkuaSetLogCallback([](WGPUSkuaLogLevel, WGPUStringView, void* seen,
                            void*) { *static_cast<std::vector<unsigned>*>(seen) = environment(); },
                         &inLog, nullptr);
  wgpuDeviceGetLimits(device, nullptr);
  wgpuSkuaSetLogCallback(nullptr, nullptr, nullptr);
  EXPECT_EQ(inLog, odd.expected);

  Outcome done([&] {
    createShader("const third = 1.0 / 3;");
    inCallback = environment();
  });
  wait(wgpuQueueOnSubmittedWorkDone(queue, done(kWaitAnyOnly)));
  EXPECT_EQ(inCallback, odd.expected);

  // What a callback changes is the application's own doing, and stays.
  Outcome changing([&] {
    fesetround(FE_DOWNWARD);
    odd.expected = environment();
  });
  wait(wgpuQueueOnSubmittedWorkDone(queue, changing(kWaitAnyOnly)));
}

TEST_F(FloatsOnDevice, WhatTheLogCallbackChangesDoesNotLast) {
  int failure = -1;
  wgpuSkuaSetLogCallback([](WGPUSkuaLogLevel, WGPUStringView, void* result,
                            void*) { *static_cast<int*>(result) = fesetround(FE_DOWNWARD); },
                         &failure, nullptr);
  wgpuDeviceGetLimits(device, nullptr);
  wgpuSkuaSetLogCallback(nullptr, nullptr, nullptr);
  EXPECT_EQ(failure, 0);
  EXPECT_EQ(fegetround(), FE_TONEAREST);
}

TEST_F(FloatsOnDevice, WhatACallbackChangesOnOneOfSkuasThreadsDoesNotLast) {
  const ShaderModule shader = createShader(kInexact);
  const WGPUConstantEntry constant{.key = view("given"), .value = 0.7};
  const WGPUComputePipelineDescriptor desc{
      .compute = {nullptr, shader, view("main"), 1, &constant}};
  std::vector<unsigned> modes;
  for (int i = 0; i < 3; ++i) {
    Outcome made([&] {
      modes.push_back(fegetround());
      fesetround(FE_DOWNWARD);
    });
    wgpuDeviceCreateComputePipelineAsync(device, &desc, made(kSpontaneous));
    EXPECT_TRUE(made.arrives());
    fesetround(FE_TONEAREST);  // In case the callback ran on this thread.
  }
  EXPECT_EQ(modes, std::vector<unsigned>(3, FE_TONEAREST));
}

}  // namespace
}  // namespace skua::test

// Atomics of f32, of 64 bits, and in textures.

#include "base/format.h"
#include "needs.h"

namespace skua::test {
namespace {

using Longs = std::vector<uint64_t>;
using Atomics = AllFeaturesTest;

// Every sum here is exact, in whatever order it is made.
TEST_F(Atomics, F32InStorageAndWorkgroupMemory) {
  NEEDS_FEATURE(device, ShaderFloat32Atomic);
  const Buffer sums = bufferWith<float>({0.5, 0, 0, 7, 0, 0});
  runCompute(R"(
    @group(0) @binding(0) var<storage, read_write> sums: array<atomic<f32>, 6>;
    var<workgroup> partial: atomic<f32>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      let old = atomicAdd(&sums[0], 0.25);
      atomicSub(&sums[1], old);
      atomicAdd(&partial, f32(id.x));
      atomicSub(&partial, 0.5);
      let whole = workgroupUniformLoad(&partial);
      if id.x % 64 == 0 { atomicAdd(&sums[2], whole); }
      if id.x == 0 {
        atomicStore(&sums[4], atomicExchange(&sums[3], -1.5));
        atomicStore(&partial, 3);
        atomicStore(&sums[5], atomicExchange(&partial, 4) + atomicLoad(&partial) * atomicLoad(&sums[4]));
      }
    })",
             {sums}, {4, 1, 1});
  constexpr float kSumOfIds = 255 * 128;
  EXPECT_EQ(read<float>(sums),
            (std::vector<float>{64.5, -128 - kSumOfIds / 4, kSumOfIds - 128, -1.5, 7, 31}));
}

// A device of the test's own, with one feature.
class OneFeature : public GpuTest {
 protected:
  bool request(WGPUFeatureName feature) {
    adapter = requestAdapter(instance);
    if (!wgpuAdapterHasFeature(adapter, feature)) return false;
    device = requestDevice(adapter, {.requiredFeatureCount = 1, .requiredFeatures = &feature});
    queue = wgpuDeviceGetQueue(device);
    return true;
  }
};

TEST_F(OneFeature, MinAndMaxOf64BitsInStorageAreAllThatTheLesserFeatureGives) {
  if (!request(WGPUFeatureName_SkuaShaderInt64AtomicMinMax)) GTEST_SKIP() << "the adapter lacks it";
  const Buffer ends = bufferWith<uint64_t>({UINT64_MAX, 0, 0, 0});
  runCompute(R"(
    struct Ends { least: atomic<u64>, most: atomic<u64>, signed: array<atomic<i64>, 2> }
    @group(0) @binding(0) var<storage, read_write> ends: Ends;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      let n = (u64(id.x) << 56) | u64(1000 - id.x);
      atomicMin(&ends.least, n);
      atomicMax(&ends.most, n);
      atomicMin(&ends.signed[0], i64(n));
      atomicMax(&ends.signed[1], i64(n));
    })",
             {ends}, {4, 1, 1});
  const auto of = [](uint64_t id) { return id << 56 | (1000 - id); };
  EXPECT_EQ(read<uint64_t>(ends), (Longs{of(0), of(255), of(128), of(127)}));

  for (const char* call : {"atomicAdd(&stored, 1)", "atomicLoad(&stored)", "atomicMax(&near, 1)",
                           "workgroupUniformLoad(&near)"}) {
    EXPECT_INVALID("SkuaShaderInt64AtomicAllOps", createShader(format(R"(
      @group(0) @binding(0) var<storage, read_write> stored: atomic<u64>;
      var<workgroup> near: atomic<i64>;
      fn f() {{ _ = {}; }})",
                                                                      call)));
  }
}

TEST_F(OneFeature, Int64AloneHasNoAtomics) {
  if (!request(WGPUFeatureName_SkuaShaderInt64)) GTEST_SKIP() << "the adapter lacks it";
  EXPECT_INVALID("SkuaShaderInt64AtomicMinMax", createShader("alias A = atomic<u64>;"));
  EXPECT_INVALID("SkuaShaderF64", createShader("alias A = f64;"));
}

TEST_F(Atomics, EveryOperationOn64Bits) {
  NEEDS_FEATURE(device, ShaderInt64AtomicAllOps);
  for (const char* type : {"u64", "i64"}) {
    for (const char* place : {"stored", "near"}) {
      const Buffer cells = createBuffer(80);
      runCompute(format(R"(
        @group(0) @binding(0) var<storage, read_write> stored: array<atomic<{0}>, 10>;
        var<workgroup> near: array<atomic<{0}>, 10>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) id: u32) {{
          let a = &{1};
          if id == 0 {{ atomicStore(&a[2], ~{0}(0)); atomicStore(&a[6], 1 << 50); }}
          storageBarrier();
          workgroupBarrier();
          atomicAdd(&a[0], 0xFFFFFFFF);
          atomicSub(&a[1], 0x100000001);
          atomicAnd(&a[2], ~({0}(1) << (id | 1)));
          atomicOr(&a[3], {0}(1) << (id | 32));
          atomicXor(&a[4], {0}(3) << id);
          atomicMax(&a[5], {0}(id) << 40);
          atomicAdd(&a[7], atomicExchange(&a[6], 1 << 33));
          loop {{
            let tried = atomicCompareExchangeWeak(&a[8], 0, 1 << 45);
            atomicAdd(&a[9], {0}(tried.exchanged) + tried.old_value);
            if tried.exchanged || tried.old_value != 0 {{ break; }}
          }}
          storageBarrier();
          workgroupBarrier();
          if id < 10 {{ atomicStore(&stored[id], atomicLoad(&a[id])); }}
        }})",
                        type, place),
                 {cells});
      const auto power = [](int exponent) { return uint64_t{1} << exponent; };
      EXPECT_EQ(read<uint64_t>(cells),
                (Longs{64 * uint64_t{UINT32_MAX}, 0 - 64 * (power(32) + 1), 0x5555555555555555,
                       0 - power(32), 1, 63 * power(40), power(33), power(50) + 63 * power(33),
                       power(45), 63 * power(45) + 1}))
          << type << ' ' << place;
    }
  }
}

class Textures : public AllFeaturesTest {
 protected:
  Texture createCounts(WGPUExtent3D size, WGPUTextureFormat format = WGPUTextureFormat_R32Uint,
                       WGPUTextureDimension dimension = WGPUTextureDimension_2D) const {
    const WGPUTextureDescriptor desc = {.usage = kCopyable | WGPUTextureUsage_StorageBinding,
                                        .dimension = dimension,
                                        .size = size,
                                        .format = format,
                                        .mipLevelCount = 1,
                                        .sampleCount = 1};
    return wgpuDeviceCreateTexture(device, &desc);
  }
};

TEST_F(Textures, EveryOperationOnBothFormats) {
  for (const bool isSigned : {false, true}) {
    const Texture texture =
        createCounts({7, 1, 1}, isSigned ? WGPUTextureFormat_R32Sint : WGPUTextureFormat_R32Uint);
    writeTexture(texture, Words{5, 5, 5, UINT32_MAX, 1, 1, 9}.data());
    runCompute(format(R"(
      alias Counts = texture_storage_2d<{0}, atomic>;
      @group(0) @binding(0) var counts: Counts;
      fn add(t: Counts, n: {1}) {{ textureAtomicAdd(t, vec2(0, 0), n); }}
      @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
        let n = {1}(id.x) - 100;
        add(counts, n);
        textureAtomicMin(counts, vec2(1u, 0), n);
        textureAtomicMax(counts, vec2(2i, 0), n);
        textureAtomicAnd(counts, vec2(3, 0), ~{1}(id.x));
        textureAtomicOr(counts, vec2(4, 0), {1}(id.x) << 8);
        textureAtomicXor(counts, vec2(5, 0), {1}(id.x + 1));
        if id.x == 0 {{ textureStore(counts, vec2(6, 0), textureLoad(counts, vec2(6, 0)) * 2); }}
      }})",
                      isSigned ? "r32sint" : "r32uint", isSigned ? "i32" : "u32"),
               {viewOf(texture)}, {4, 1, 1});
    EXPECT_EQ(as<int32_t>(readTexture(texture)),
              (std::vector<int32_t>{5 + 255 * 128 - 25600, isSigned ? -100 : 0, isSigned ? 155 : -1,
                                    -256, 0xFF01, 257, 18}));
  }
}

// The textures start with no contents, and most of the calls are out of bounds.
TEST_F(Textures, EachDimensionCountsOnlyWithinItsBounds) {
  const Texture row = createCounts({2, 1, 1}, WGPUTextureFormat_R32Uint, WGPUTextureDimension_1D);
  const Texture layers = createCounts({2, 2, 2});
  const Texture volume =
      createCounts({2, 2, 2}, WGPUTextureFormat_R32Uint, WGPUTextureDimension_3D);
  runCompute(R"(
    @group(0) @binding(0) var row: texture_storage_1d<r32uint, atomic>;
    @group(0) @binding(1) var layers: texture_storage_2d_array<r32uint, atomic>;
    @group(0) @binding(2) var volume: texture_storage_3d<r32uint, atomic>;
    @compute @workgroup_size(4, 4, 4) fn main(@builtin(local_invocation_id) id: vec3u) {
      let at = vec3i(id) - 1;
      let n = u32(1 + at.x + 2 * at.y + 4 * at.z);
      textureAtomicAdd(row, at.x, id.x);
      textureAtomicAdd(layers, at.xy, at.z, n);
      textureAtomicAdd(volume, at, n);
      textureAtomicAdd(volume, at + 0x10000, 100);
    })",
             {viewOf(row), viewOf(layers), viewOf(volume)}, {3, 1, 1});
  EXPECT_EQ(as<uint32_t>(readTexture(row)), (Words{48, 96}));
  EXPECT_EQ(as<uint32_t>(readTexture(layers)), (Words{3, 6, 9, 12, 15, 18, 21, 24}));
  EXPECT_EQ(as<uint32_t>(readTexture(volume)), (Words{3, 6, 9, 12, 15, 18, 21, 24}));
}

TEST_F(Textures, FragmentsCountThemselvesThroughAReadWriteEntry) {
  const auto pipelineWith = [&](WGPUStorageTextureAccess access) {
    const WGPUBindGroupLayoutEntry entry = {
        .visibility = WGPUShaderStage_Fragment,
        .storageTexture = {.access = access, .format = WGPUTextureFormat_R32Uint}};
    const WGPUBindGroupLayoutDescriptor groupDesc = {.entryCount = 1, .entries = &entry};
    const BindGroupLayout group = wgpuDeviceCreateBindGroupLayout(device, &groupDesc);
    WGPUBindGroupLayout handle = group;
    const WGPUPipelineLayoutDescriptor layoutDesc = {.bindGroupLayoutCount = 1,
                                                     .bindGroupLayouts = &handle};
    const PipelineLayout layout = wgpuDeviceCreatePipelineLayout(device, &layoutDesc);
    return renderPipeline(R"(
      @group(0) @binding(0) var counts: texture_storage_2d<r32uint, atomic>;
      @vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1);
      }
      @fragment fn count(@builtin(position) at: vec4f) -> @location(0) vec4f {
        textureAtomicAdd(counts, vec2(u32(at.x) / 2, 0), 1);
        return vec4f();
      })",
                          {.layout = layout});
  };
  EXPECT_INVALID("needs ReadWrite access", pipelineWith(WGPUStorageTextureAccess_WriteOnly));

  const RenderPipeline pipeline = pipelineWith(WGPUStorageTextureAccess_ReadWrite);
  const Texture counts = createCounts({2, 1, 1});
  const CommandEncoder encoder = createEncoder();
  const RenderPassEncoder pass =
      beginRenderPass(encoder, {cleared(viewOf(createTexture({3, 5, 1})))});
  wgpuRenderPassEncoderSetPipeline(pass, pipeline);
  wgpuRenderPassEncoderSetBindGroup(pass, 0, bindGroup(pipeline, {viewOf(counts)}), 0, nullptr);
  wgpuRenderPassEncoderDraw(pass, 3, 7, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  submit(encoder);
  EXPECT_EQ(as<uint32_t>(readTexture(counts)), (Words{70, 35}));
}

using AtomicsWithoutFeatures = GpuTest;

TEST_F(AtomicsWithoutFeatures, AreRefused) {
  EXPECT_INVALID("SkuaShaderFloat32Atomic", createShader("var<workgroup> a: atomic<f32>;"));
  EXPECT_INVALID("SkuaShaderInt64", createShader("var<workgroup> a: atomic<u64>;"));
  EXPECT_INVALID("SkuaTextureAtomic",
                 createShader("alias T = texture_storage_2d<r32uint, atomic>;"));
  EXPECT_INVALID("SkuaTextureAtomic", createShader(R"(
    @group(0) @binding(0) var t: texture_storage_2d<r32uint, read_write>;
    fn f() { textureAtomicAdd(t, vec2(0), 1); })"));
}

}  // namespace
}  // namespace skua::test

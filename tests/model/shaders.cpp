// The tables of ports, kernels and styles.

#include "model/shaders.h"

namespace skua::test::model {
namespace {

constexpr WGPUShaderStage kLateStages = WGPUShaderStage_Fragment | WGPUShaderStage_Compute;
constexpr auto kLayers = WGPUTextureViewDimension_2DArray;
constexpr auto kSlices = WGPUTextureViewDimension_3D;

// ---- Buffers ----

WGPUBindGroupLayoutEntry bufferEntry(WGPUBufferBindingType type, bool hasDynamicOffset) {
  return {.visibility = kLateStages, .buffer = {nullptr, type, hasDynamicOffset}};
}

const std::string kLoadWords = R"(
  fn $Count() -> u32 { return arrayLength(&$); }
  fn $Load(i: u32) -> u32 { return $[i]; })";

const Port kReadWords{bufferEntry(WGPUBufferBindingType_ReadOnlyStorage, true),
                      "var<storage> $: array<u32>;" + kLoadWords};

const Port kWords{bufferEntry(WGPUBufferBindingType_Storage, true),
                  "var<storage, read_write> $: array<u32>;" + kLoadWords +
                      "fn $Store(i: u32, value: u32) { $[i] = value; }"};

const Port kUnusedWords{.layout = bufferEntry(WGPUBufferBindingType_Storage, true),
                        .wgsl = R"(var<storage, read_write> $: array<u32>;
                                   fn $Count() -> u32 { return 1; }
                                   fn $Load(i: u32) -> u32 { return 0; })",
                        .loads = false};

// It stores what toCount() gives.
const Port kCounts{.layout = bufferEntry(WGPUBufferBindingType_Storage, false),
                   .wgsl = "var<storage, read_write> $: array<u32>;" + kLoadWords + R"(
                     fn $Store(i: u32, bits: u32) {
                       $[i] = select(1 + bits % 5, 0, (i % 8 == 7) != ((bits >> 8) % 12 == 0));
                     })",
                   .storesCounts = true};

const Port kSums{bufferEntry(WGPUBufferBindingType_Storage, false), R"(
  var<storage, read_write> $: array<atomic<u32>>;
  fn $Count() -> u32 { return arrayLength(&$); }
  fn $Store(i: u32, value: u32) { atomicAdd(&$[i], value); })"};

// ---- Textures ----

// $At(i) gives the x, y, layer and mip level of a cell.
std::string texelNumbering(WGPUTextureViewDimension dimension, std::string_view levelCount) {
  const char* size = dimension == kSlices
                         ? "max(textureDimensions($) >> vec3u(level), vec3u(1))"
                         : "vec3u(max(textureDimensions($) >> vec2u(level), vec2u(1)), "
                           "textureNumLayers($))";
  return format("fn $Size(level: u32) -> vec3u {{ return {}; }}", size) +
         format("fn $Levels() -> u32 {{ return {}; }}", levelCount) + R"(
    fn $CountAt(level: u32) -> u32 { let size = $Size(level); return size.x * size.y * size.z; }
    fn $Count() -> u32 {
      var count = 0u;
      for (var level = 0u; level < $Levels(); level++) { count += $CountAt(level); }
      return count;
    }
    fn $At(index: u32) -> vec4u {
      var i = index;
      var level = 0u;
      for (; i >= $CountAt(level); level++) { i -= $CountAt(level); }
      let size = $Size(level);
      return vec4u(i % size.x, i / size.x % size.y, i / size.x / size.y, level);
    })";
}

const char* coordinates(WGPUTextureViewDimension dimension) {
  return dimension == kSlices ? "at.xyz" : "at.xy, at.z";
}

// `cell` is the expression that makes a u32 of `texel`.
Port sampled(WGPUTextureSampleType sampleType, WGPUTextureViewDimension dimension,
             std::string_view type, std::string_view cell) {
  return {{.visibility = kLateStages, .texture = {nullptr, sampleType, dimension}},
          format(R"(var $: {};
                    fn $Load(i: u32) -> u32 {{
                      let at = $At(i);
                      let texel = textureLoad($, {}, at.w);
                      return {};
                    }})",
                 type, coordinates(dimension), cell) +
              texelNumbering(dimension, "textureNumLevels($)")};
}

// `texel` is the expression that makes a texel of `value`.
Port storage(WGPUStorageTextureAccess access, WGPUTextureFormat texelFormat,
             WGPUTextureViewDimension dimension, std::string_view type, std::string_view texel) {
  const bool loads = access != WGPUStorageTextureAccess_WriteOnly;
  std::string wgsl = format("var $: {};", type) + texelNumbering(dimension, "1");
  wgsl += format("fn $Load(i: u32) -> u32 {{ let at = $At(i); return {}; }}",
                 loads ? format("textureLoad($, {}).x", coordinates(dimension)) : "0");
  if (access != WGPUStorageTextureAccess_ReadOnly) {
    wgsl += format("fn $Store(i: u32, value: u32) {{ let at = $At(i); textureStore($, {}, {}); }}",
                   coordinates(dimension), texel);
  }
  return {{.visibility = kLateStages, .storageTexture = {nullptr, access, texelFormat, dimension}},
          wgsl,
          loads};
}

constexpr auto kUint = WGPUTextureFormat_R32Uint;
constexpr auto kUnorm = WGPUTextureFormat_RGBA8Unorm;

const Port kUintLayers =
    sampled(WGPUTextureSampleType_Uint, kLayers, "texture_2d_array<u32>", "texel.x");
const Port kUintSlices = sampled(WGPUTextureSampleType_Uint, kSlices, "texture_3d<u32>", "texel.x");
const Port kUnormLayers =
    sampled(WGPUTextureSampleType_Float, kLayers, "texture_2d_array<f32>", "pack4x8unorm(texel)");
const Port kDepthLayers = sampled(WGPUTextureSampleType_Depth, kLayers, "texture_depth_2d_array",
                                  "bitcast<u32>(round(texel * 256) * 0.00390625)");

const Port kReadStorageLayers = storage(WGPUStorageTextureAccess_ReadOnly, kUint, kLayers,
                                        "texture_storage_2d_array<r32uint, read>", "");
const Port kStorageLayers =
    storage(WGPUStorageTextureAccess_ReadWrite, kUint, kLayers,
            "texture_storage_2d_array<r32uint, read_write>", "vec4u(value)");
const Port kStorageSlices = storage(WGPUStorageTextureAccess_ReadWrite, kUint, kSlices,
                                    "texture_storage_3d<r32uint, read_write>", "vec4u(value)");
const Port kWriteUnormLayers =
    storage(WGPUStorageTextureAccess_WriteOnly, kUnorm, kLayers,
            "texture_storage_2d_array<rgba8unorm, write>", "unpack4x8unorm(value)");

// ---- Pipelines ----

const Kernel kKernels[] = {
    {"read-only words into words", &kReadWords, &kWords},
    {"read-only words and an immediate into words", &kReadWords, &kWords, 1, 2, true},
    // These three have one layout, and differ in which of its bindings they really read and write.
    {"words of group 1 into group 2", &kWords, &kWords},
    {"words of group 2 into group 1", &kWords, &kWords, 2, 1, true},
    {"nothing into words", &kUnusedWords, &kWords},
    {"read-only words into counts", &kReadWords, &kCounts},
    {"uint layers into words", &kUintLayers, &kWords},
    {"uint slices into words", &kUintSlices, &kWords},
    {"unorm layers into words", &kUnormLayers, &kWords},
    {"depth layers into words", &kDepthLayers, &kWords},
    {"uint layers into storage layers", &kUintLayers, &kStorageLayers},
    {"storage layers into storage slices", &kReadStorageLayers, &kStorageSlices},
    {"read-only words into unorm layers", &kReadWords, &kWriteUnormLayers},
};

constexpr auto kDepthStencil = WGPUTextureFormat_Depth24PlusStencil8;

const Targets kTargets[] = {
    {.colors = {kUint},
     .styles = {{"uint from vertices"},
                {"uint from uint layers", &kUintLayers},
                {"uint and sums from words", &kReadWords, &kSums}}},
    {.colors = {kUint, kUint, kUnorm}, .styles = {{"three colours from words", &kReadWords}}},
    {.colors = {kUnorm},
     .sampleCount = 4,
     .styles = {{"samples from vertices"}, {"samples from unorm layers", &kUnormLayers}}},
    {.depthStencil = WGPUTextureFormat_Depth32Float, .styles = {{"depth from vertices"}}},
    {.colors = {kUint},
     .depthStencil = kDepthStencil,
     .styles = {{"depth and stencil from vertices"}}},
    {.colors = {kUint},
     .depthStencil = kDepthStencil,
     .depthReadOnly = true,
     .styles = {{"stencil from depth layers", &kDepthLayers}}},
    {.colors = {kUint},
     .depthStencil = kDepthStencil,
     .stencilReadOnly = true,
     .styles = {{"depth from uint layers", &kUintLayers}}},
};

}  // namespace

const Port kSaltPort{{.visibility = WGPUShaderStage_Vertex | WGPUShaderStage_Compute,
                      .buffer = {nullptr, WGPUBufferBindingType_Uniform, true}},
                     R"(var<uniform> $: vec4u;
                        fn $Load() -> u32 { return blend($.x, $.w); })"};

std::span<const Kernel> kernels() { return kKernels; }

std::span<const Targets> allTargets() { return kTargets; }

}  // namespace skua::test::model

// WGPUSkuaShaderMathOptions. Each expression is one that lavapipe simplifies without it.

#include <bit>
#include <cmath>

#include "device/device.h"
#include "support/gpu.h"
#include "support/shader_spy.h"

namespace skua::test {
namespace {

uint32_t bits(float value) { return std::bit_cast<uint32_t>(value); }

// Replaces the vector `v` by the value of `expression`, which may use `T` as its type of float.
Words evaluate(const Gpu& gpu, const std::string& type, const std::string& expression,
               const Words& input, bool isStrict = true) {
  const std::string wgsl = (type == "f16" ? "enable f16;" : "") + ("alias T = " + type) + R"(;
    @group(0) @binding(0) var<storage, read_write> data: vec2f;
    @compute @workgroup_size(1) fn main() {
      let v = vec2<T>(data);
      data = vec2f()" + expression +
                           "); }";
  WGPUSkuaShaderMathOptions math = {{nullptr, WGPUSType_SkuaShaderMathOptions}, isStrict};
  WGPUShaderSourceWGSL source = {{&math.chain, WGPUSType_ShaderSourceWGSL}, view(wgsl)};
  const WGPUShaderModuleDescriptor moduleDesc = {&source.chain};
  const ShaderModule module = wgpuDeviceCreateShaderModule(gpu.device, &moduleDesc);
  const WGPUComputePipelineDescriptor desc = {.compute = {nullptr, module, WGPU_STRING_VIEW_INIT}};
  const ComputePipeline pipeline = wgpuDeviceCreateComputePipeline(gpu.device, &desc);

  const Buffer data = gpu.bufferWith(input);
  const CommandEncoder encoder = gpu.createEncoder();
  Gpu::dispatch(encoder, pipeline, gpu.bindGroup(pipeline, {data}));
  gpu.submit(encoder);
  return gpu.read(data);
}

using StrictMath = GpuTest;

TEST_F(StrictMath, ASumIsNotReorderedThoughALaxPipelineHasTheSameSource) {
  const std::string sum = "(v.x + v.y) - v.y, 0";
  const Words input = {bits(1), bits(1e30F)};
  const ShaderSpy spy;
  const auto exactOperations = [&] {
    return spy.count(spv::OpDecorate,
                     [](auto operands) { return operands[1] == spv::DecorationNoContraction; });
  };
  // A driver may give either result for the lax one, so its SPIR-V has to show the difference.
  evaluate(*this, "f32", sum, input, false);
  EXPECT_EQ(exactOperations(), 0U);
  EXPECT_EQ(evaluate(*this, "f32", sum, input)[0], bits(0));
  EXPECT_EQ(exactOperations(), 2U);
}

TEST(SpecialFloatsOfStrictMath, AreAskedForInEachTypeThatTheShaderHasAndTheDriverCanKeep) {
  const Gpu gpu({.allFeatures = true});
  const auto& can = fromApi(WGPUDevice{gpu.device})->vulkan().physical.driverProperties.v12;
  const ShaderSpy spy;
  const auto keptWidths = [&](const char* type, bool isStrict) {
    ShaderSpy::clear();
    evaluate(gpu, type, "v + v", {0, 0}, isStrict);
    const auto count = [&](uint32_t width) {
      return spy.count(spv::OpExecutionMode, [&](auto operands) {
        return operands[1] == spv::ExecutionModeSignedZeroInfNanPreserve && operands[2] == width;
      });
    };
    return std::pair(count(16), count(32));
  };
  using Counts = std::pair<size_t, size_t>;
  EXPECT_EQ(keptWidths("f32", false), Counts(0, 0));
  EXPECT_EQ(keptWidths("f32", true), Counts(0, can.shaderSignedZeroInfNanPreserveFloat32));
  if (wgpuDeviceHasFeature(gpu.device, WGPUFeatureName_ShaderF16)) {
    EXPECT_EQ(keptWidths("f16", true), Counts(can.shaderSignedZeroInfNanPreserveFloat16,
                                              can.shaderSignedZeroInfNanPreserveFloat32));
  }
}

TEST_F(StrictMath, AProductIsRoundedBeforeItIsAddedTo) {
  const float near = 1 + std::ldexp(1.0F, -12);  // Its square loses the bit 2^-24.
  const Words input = {bits(near), bits(1 + std::ldexp(1.0F, -11))};
  EXPECT_EQ(evaluate(*this, "f32", "v * v.xx - v.yy", input)[0], bits(0));
}

class SpecialFloats : public testing::TestWithParam<const char*> {};

TEST_P(SpecialFloats, AreKeptWhereTheDriverCan) {
  const bool isHalf = GetParam() == std::string_view("f16");
  const Gpu gpu({.allFeatures = true});
  const vk::PhysicalDevice& physical = fromApi(WGPUDevice{gpu.device})->vulkan().physical;
  const auto& can = physical.driverProperties.v12;
  if (can.driverID == VK_DRIVER_ID_MESA_LLVMPIPE &&
      VK_API_VERSION_MAJOR(physical.properties.driverVersion) < 26) {
    GTEST_SKIP() << "this lavapipe says that it keeps them, and does not";
  }
  if (isHalf ? !can.shaderSignedZeroInfNanPreserveFloat16 ||
                   !wgpuDeviceHasFeature(gpu.device, WGPUFeatureName_ShaderF16)
             : !can.shaderSignedZeroInfNanPreserveFloat32) {
    GTEST_SKIP() << "the driver cannot keep them";
  }
  // WGSL lets a conversion of infinity give any value, so the shader makes its own.
  const Words result =
      evaluate(gpu, GetParam(), "vec2((1 / (v.x - v.y)) * 0, v.y + 0)", {bits(0), bits(-0.0F)});
  EXPECT_TRUE(std::isnan(std::bit_cast<float>(result[0])));
  EXPECT_EQ(result[1], bits(0));
}

INSTANTIATE_TEST_SUITE_P(StrictMath, SpecialFloats, testing::Values("f32", "f16"));

}  // namespace
}  // namespace skua::test

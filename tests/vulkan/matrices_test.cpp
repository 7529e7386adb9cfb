// Which of a driver's cooperative matrix products an adapter lists. The driver is made up.

#include <gtest/gtest.h>

#include <array>

#include "base/enums.h"
#include "base/format.h"
#include "vulkan/describe.h"

namespace skua::vk {
namespace {

// Vulkan's numbers for component types and scopes.
constexpr uint32_t kF16 = 0, kF32 = 1, kF64 = 2, kS8 = 3, kS32 = 5, kU8 = 7, kU32 = 9;
constexpr uint32_t kBFloat16 = 1000141000;
constexpr uint32_t kWorkgroup = 2, kSubgroup = 3;

struct Product {
  std::array<uint32_t, 4> types;  // A, B, C and the result.
  bool saturates = false;
  uint32_t scope = kSubgroup;
};

std::vector<Product> products;

VkResult listProducts(VkPhysicalDevice, uint32_t* count, VkCooperativeMatrixPropertiesKHR* out) {
  *count = static_cast<uint32_t>(products.size());
  for (uint32_t i = 0; out && i < *count; ++i) {
    EXPECT_EQ(static_cast<uint32_t>(out[i].sType), 1000506001U);
    const auto type = [&](size_t n) {
      return static_cast<VkComponentTypeKHR>(products[i].types[n]);
    };
    out[i] = {out[i].sType,
              nullptr,
              16,
              8,
              32,
              type(0),
              type(1),
              type(2),
              type(3),
              products[i].saturates,
              static_cast<VkScopeKHR>(products[i].scope)};
  }
  return VK_SUCCESS;
}

class MatrixProducts : public testing::Test {
 protected:
  using Names = std::vector<std::string>;

  MatrixProducts() {
    fn.GetPhysicalDeviceCooperativeMatrixPropertiesKHR.function = listProducts;
    has.cooperativeMatrix = has.shaderInt8 = true;
    has.shaderFloat16 = has.storageBuffer16BitAccess = true;
    products = {{{kF16, kF16, kF32, kF32}},
                {{kS8, kS8, kS32, kS32}},
                {{kF32, kF32, kF32, kF32}},
                {{kU8, kU8, kU32, kU32}},
                {{kF32, kF32, kF16, kF16}}};
  }

  Names listed() const {
    Names names;
    auto configs = findSubgroupMatrixConfigs(fn, device);
    for (const WGPUSkuaSubgroupMatrixConfig& config : *configs) {
      EXPECT_EQ((std::array{config.sizeM, config.sizeN, config.sizeK}), (std::array{16U, 8U, 32U}));
      names.push_back(format("{} {}", config.componentType, config.resultComponentType));
    }
    return names;
  }

  InstanceFunctions fn;
  PhysicalDevice device;
  Capabilities& has = device.capabilities;
};

TEST_F(MatrixProducts, AreListedInTheDriversOrder) {
  EXPECT_EQ(listed(), (Names{"F16 F32", "I8 I32", "F32 F32", "U8 U32", "F32 F16"}));
}

TEST_F(MatrixProducts, ThoseThatWgslCannotNameAreLeftOut) {
  products = {{{kS8, kU8, kS32, kS32}},
              {{kF16, kF16, kF16, kF32}},
              {{kF64, kF64, kF32, kF32}},
              {{kF32, kF32, kF64, kF64}},
              {{kBFloat16, kBFloat16, kF32, kF32}},
              {.types = {kS8, kS8, kS32, kS32}, .saturates = true},
              {.types = {kF16, kF16, kF32, kF32}, .scope = kWorkgroup},
              {{kF16, kF16, kF16, kF16}}};
  EXPECT_EQ(listed(), Names{"F16 F16"});
}

TEST_F(MatrixProducts, ThoseWhoseTypesShadersCannotDeclareAreLeftOut) {
  has.shaderInt8 = false;
  EXPECT_EQ(listed(), (Names{"F16 F32", "F32 F32", "F32 F16"}));
  has.shaderFloat16 = false;
  EXPECT_EQ(listed(), Names{"F32 F32"});
  has.cooperativeMatrix = false;
  EXPECT_EQ(listed(), Names{});
}

}  // namespace
}  // namespace skua::vk

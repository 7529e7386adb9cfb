// The ways of writing C++20 that programs for Dawn's webgpu_cpp.h use, beside those that programs
// for Skua's have always had.

#include <webgpu/webgpu_cpp_print.h>

#include <sstream>
#include <unordered_set>

#include "program.h"

namespace engine {

enum class Layers : uint8_t { None = 0, Sky = 1, Ground = 2 };
WGPU_IMPORT_BITMASK_OPERATORS

}  // namespace engine

template <>
struct wgpu::IsWGPUBitmask<engine::Layers> {
  static constexpr bool enable = true;
};

namespace program {
namespace {

using Usage = wgpu::TextureUsage;
constexpr Usage kBoth = Usage::CopySrc | Usage::CopyDst;

// NOLINTBEGIN(misc-redundant-expression): the types of the operands are what is tested.
static_assert(((kBoth & Usage::CopySrc) | (kBoth & Usage::CopyDst)) == kBoth);
static_assert(((kBoth & Usage::CopySrc) ^ (kBoth & kBoth)) == Usage::CopyDst);
static_assert(!((kBoth & Usage::CopySrc) & (kBoth & Usage::CopyDst)));
static_assert((kBoth & ~(kBoth & Usage::CopySrc)) == Usage::CopyDst);
static_assert(!(Usage::None | Usage::None) && !!(kBoth ^ Usage::CopySrc) && !!~kBoth);
static_assert(wgpu::HasZeroOrOneBits(kBoth & Usage::CopySrc) && !wgpu::HasZeroOrOneBits(kBoth));
// These are plain flags, so that a list of them has one type.
static_assert(std::is_same_v<decltype(kBoth | kBoth), Usage>);
static_assert(std::is_same_v<decltype((kBoth & kBoth) | kBoth), Usage>);
static_assert(std::is_same_v<decltype(kBoth ^ (kBoth & kBoth)), Usage>);
static_assert(std::is_same_v<decltype(~kBoth), Usage>);

template <typename A, typename B>
concept Combines = requires(A a, B b) {
  a | b;
};
static_assert(!Combines<Usage, wgpu::BufferUsage> && !Combines<wgpu::LoadOp, wgpu::LoadOp>);

static_assert((kBoth & Usage::CopySrc).value == WGPUTextureUsage_CopySrc);
static_assert(Usage(wgpu::BoolConvertible<Usage>(3)) == kBoth);
static_assert(wgpu::LowerBitmask<Usage>::enable && !wgpu::LowerBitmask<wgpu::LoadOp>::enable);
static_assert(wgpu::LowerBitmask<decltype(kBoth & kBoth)>::Lower(kBoth & kBoth) == kBoth);
// NOLINTEND(misc-redundant-expression)

static_assert(std::is_nothrow_convertible_v<wgpu::Extent3D, const WGPUExtent3D&>);
static_assert(wgpu::ShaderSourceWGSL::kFirstMemberAlignment == alignof(wgpu::ChainedStruct));

TEST(Handles, ASubclassThatBorrowsTheAssignmentsTakesNull) {
  struct Own : wgpu::Instance {
    using wgpu::Instance::operator=;
  };
  const wgpu::Instance instance = wgpu::CreateInstance();
  Own own;
  own = instance;
  EXPECT_TRUE(own);
  own = nullptr;
  EXPECT_FALSE(own);

  wgpu::Instance plain;
  plain = instance.Get();
  EXPECT_TRUE(plain);
  plain = {};
  EXPECT_FALSE(plain);
}

TEST(Flags, AProgramsOwnEnumCanHaveTheOperators) {
  using engine::Layers;
  Layers layers = Layers::Sky | Layers::Ground;
  layers &= ~Layers::Sky;
  EXPECT_EQ(layers, Layers::Ground);
  layers ^= Layers::Sky | Layers::Ground;
  EXPECT_TRUE((layers & Layers::Sky) && !(layers & Layers::Ground));
}

TEST(Flags, AMaskedValueCanBeAssignedAnyOther) {
  auto usage = kBoth & Usage::CopySrc;
  usage = kBoth | Usage::TextureBinding;
  EXPECT_TRUE(usage & Usage::TextureBinding);
}

TEST(Structs, ADeviceDescriptorTakesEveryFormOfInitialiser) {
  const wgpu::DeviceDescriptor twiceBraced{{.label = "main", .requiredFeatureCount = 2}};
  const wgpu::DeviceDescriptor designated{.label = "main", .requiredFeatureCount = 2};
  const wgpu::DeviceDescriptor positional{nullptr, "main", 2};
  const wgpu::DeviceDescriptor copied({.label = "main", .requiredFeatureCount = 2});
  const wgpu::DeviceDescriptor named = wgpu::DeviceDescriptor::Init{nullptr, "main", 2};
  for (const WGPUDeviceDescriptor& asC : {twiceBraced, designated, positional, copied, named}) {
    EXPECT_EQ(text(asC.label), "main");
    EXPECT_EQ(asC.requiredFeatureCount, 2U);
    EXPECT_EQ(asC.defaultQueue.label.length, WGPU_STRLEN);
    EXPECT_EQ(asC.deviceLostCallbackInfo.callback, nullptr);
  }
  struct Derived : wgpu::DeviceDescriptor {
    using DeviceDescriptor::DeviceDescriptor;
  };
  const Derived plain;
  EXPECT_TRUE(plain.label.IsUndefined() && !plain.nextInChain && !plain.requiredLimits);
}

TEST(Values, ConvertCompareAndHash) {
  struct View {
    View(const char* data, size_t size) : text(data, size) {}
    std::string text;
  };
  EXPECT_EQ(static_cast<View>(wgpu::StringView("abc")).text, "abc");
  EXPECT_EQ(std::string(wgpu::StringView("abc", 2)), "ab");

  wgpu::OptionalBool optional = true;
  optional = std::nullopt;
  EXPECT_EQ((std::unordered_set<wgpu::OptionalBool>{optional, true, {}}.size()), 2U);
  EXPECT_EQ((std::unordered_set<wgpu::Bool>{true, WGPUBool{7}, false}.size()), 2U);

  const wgpu::TextureComponentSwizzle swizzle{.r = wgpu::ComponentSwizzle::One};
  EXPECT_TRUE(swizzle == swizzle && swizzle != wgpu::TextureComponentSwizzle{});

  auto status = wgpu::GetInstanceLimits(nullptr);
  EXPECT_EQ(static_cast<uint32_t>(status), WGPUStatus_Error);
  status = wgpu::Status::Success;
  EXPECT_EQ(static_cast<WGPUStatus>(status), WGPUStatus_Success);
}

void countCall(wgpu::QueueWorkDoneStatus, wgpu::StringView, int* calls) noexcept { ++*calls; }

static_assert(std::is_same_v<wgpu::DeviceLostCallback<void>,
                             void(const wgpu::Device&, wgpu::DeviceLostReason, wgpu::StringView)>);

TEST_F(Program, CallbacksHaveNamedTypes) {
  ASSERT_EQ(connect(), "");
  int calls = 0;
  wgpu::QueueWorkDoneCallback<int*>* const pointer = countCall;
  wgpu::QueueWorkDoneCallback<int*, std::true_type>* const cannotThrow = countCall;
  const wgpu::QueueWorkDoneCallback<> function = [&](auto, auto) { calls += 10; };
  constexpr auto kLater = wgpu::CallbackMode::AllowProcessEvents;
  device.GetQueue().OnSubmittedWorkDone(kLater, pointer, &calls);
  device.GetQueue().OnSubmittedWorkDone(kLater, cannotThrow, &calls);
  device.GetQueue().OnSubmittedWorkDone(kLater, function);
  instance.ProcessEvents();
  EXPECT_EQ(calls, 12);
}

TEST(Printing, GivesNamesOrElseNumbersAndLeavesTheStreamAsItWas) {
  std::ostringstream out;
  out << wgpu::TextureDimension::e2D << ' ' << static_cast<wgpu::LoadOp>(0x77) << ' ' << Usage::None
      << ' ' << (kBoth & Usage::CopySrc) << ' ' << (kBoth | static_cast<Usage>(0x800)) << ' '
      << wgpu::StringView("text", 3) << ' ' << wgpu::GetInstanceLimits(nullptr) << ' ' << 255;
  EXPECT_EQ(out.str(),
            "TextureDimension::e2D LoadOp::0x77 TextureUsage::None TextureUsage::CopySrc "
            "TextureUsage::(CopySrc|CopyDst|0x800) tex Status::Error 255");
}

}  // namespace
}  // namespace program

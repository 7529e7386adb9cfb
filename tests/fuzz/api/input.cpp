#include "input.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <string>

#include "support/handles.h"

namespace skua::fuzz {

namespace {

constexpr uint32_t kExtensionBlock = 0x534B0000;

}  // namespace

uint8_t Input::byte() {
  if (atEnd()) return 0;
  const uint8_t first = bytes_.front();
  bytes_ = bytes_.subspan(1);
  return first;
}

void Input::beginCall() {
  nextArgument_ = linkCount_ = 0;
  unusualCount_ = oneOf({0, 0, 0, 1, 1, 2, 3, 4});
  for (uint32_t i = 0; i < unusualCount_; ++i) {
    // Most calls have few arguments, so low numbers are likelier.
    const uint8_t choice = byte();
    unusual_[i] = choice < 128 ? choice % 8 : choice < 192 ? choice % 16 : choice % 64;
  }
}

bool Input::isUnusual() {
  return std::count(unusual_.begin(), unusual_.begin() + unusualCount_, nextArgument_++) != 0;
}

uint64_t Input::u64(uint64_t usual) {
  if (!isUnusual()) return usual;
  switch (below(8)) {
    case 0:
    case 1: return below(10);
    case 2: return uint64_t{4} * byte();
    case 3: return uint64_t{256} * byte();
    case 4: return usual + static_cast<int8_t>(byte());
    case 5: return uint64_t{1} << below(64);
    case 6: {
      const uint64_t power = uint64_t{1} << oneOf({16, 31, 32, 63});
      return power + static_cast<int8_t>(byte());
    }
    default: return UINT64_MAX - oneOf<uint64_t>({0, 1, 3, 7, 255, 511, 4095});
  }
}

double Input::f64(double usual, bool mayExceedFloat) {
  if (!isUnusual()) return usual;
  if (flip()) return static_cast<int8_t>(byte()) / 8.0;
  return oneOf<double>({0, -0.0, 1, NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, FLT_TRUE_MIN, 8192,
                        16383, -16384, 4294967296.0, mayExceedFloat ? DBL_MAX : 0.5});
}

WGPUFlags Input::flags(WGPUFlags usual) {
  if (!isUnusual()) return usual;
  switch (below(4)) {
    case 0: return byte();
    case 1: return usual ^ WGPUFlags { 1 } << below(64);
    default: return usual ^ WGPUFlags { 1 } << below(10);
  }
}

uint32_t Input::enumerator(uint32_t usual, uint32_t last) {
  if (!isUnusual()) return usual;
  const uint8_t choice = byte();
  if (choice < 240) return choice % (last + 1);
  return oneOf({last + 1, kExtensionBlock + 1, kExtensionBlock + 2, 0x50001U, 0x7FFFFFFFU,
                0x80000000U, 0xFFFFFFFFU});
}

WGPUStringView Input::label() {
  static const std::string longLabel = "x" + [] {
    std::string text;
    while (text.size() < 3000) text += "\u00e9";
    return text;
  }();
  if (!isUnusual()) return WGPU_STRING_VIEW_INIT;
  return oneOf<WGPUStringView>({{"label", WGPU_STRLEN},
                                {"{} %s %n \"\n", WGPU_STRLEN},
                                {"\xff\xc3", 2},
                                {"a\0b", 3},
                                {"", 0},
                                {nullptr, 0},
                                {nullptr, 7},
                                test::view(longLabel)});
}

WGPUChainedStruct* Input::chain(WGPUChainedStruct* usual) {
  if (!isUnusual()) return usual;
  WGPUChainedStruct* head = flip() ? usual : nullptr;
  WGPUChainedStruct* tail = nullptr;
  for (uint32_t left = below(3); left > 0 && linkCount_ < links_.size(); --left) {
    const uint32_t block = oneOf({0U, kExtensionBlock});
    Link& link = links_[linkCount_++];
    link = {{head, static_cast<WGPUSType>(block + below(block == 0 ? 18 : 9))}};
    // Multiview, and conservative rasterisation.
    if (block != 0 && below(4) == 0) {
      link.header.sType =
          oneOf({WGPUSType_SkuaMultiviewState, WGPUSType_SkuaConservativeRasterizationState});
    }
    // The members of these are pointers, and a wild one is the program's own fault.
    const bool holdsPointer = link.header.sType == WGPUSType_ShaderSourceWGSL ||
                              link.header.sType == WGPUSType_ShaderSourceSPIRV ||
                              link.header.sType == WGPUSType_SkuaPipelineCacheOptions;
    for (size_t i = 0; i < 4 && !holdsPointer; ++i) link.members[i] = i == 1 ? below(7) : below(33);
    head = &link.header;
    tail = tail ? tail : head;
  }
  if (tail && byte() >= 224) tail->next = head;
  return head;
}

}  // namespace skua::fuzz

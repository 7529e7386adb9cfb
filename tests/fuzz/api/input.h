// The fuzzer's bytes, read as choices.
//
// Arguments that are drawn at random are nearly always refused by the first rule. So every call
// has arguments that usually work, and the input names the few that are to be something else.

#pragma once

#include <skua/skua.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>

namespace skua::fuzz {

class Input {
 public:
  explicit Input(std::span<const uint8_t> bytes = {}) : bytes_(bytes) {}

  bool atEnd() const { return bytes_.empty(); }

  // Reads which arguments of the next call are unusual.
  void beginCall();

  // ---- Free choices. Past the end they are all 0. ----

  uint8_t byte();
  uint32_t below(size_t count) { return byte() % count; }
  bool flip() { return byte() & 1; }

  template <typename T>
  T oneOf(std::initializer_list<T> values) {
    return values.begin()[below(values.size())];
  }

  // ---- Arguments. Each is `usual`, unless the input has named it. ----

  bool isUnusual();
  bool flag(bool usual) { return usual != isUnusual(); }
  // Small, or near a power of two, or near the largest.
  uint64_t u64(uint64_t usual);
  uint32_t u32(uint32_t usual) { return static_cast<uint32_t>(u64(usual)); }
  float f32(float usual) { return static_cast<float>(f64(usual, false)); }
  double f64(double usual, bool mayExceedFloat = true);
  WGPUFlags flags(WGPUFlags usual);

  // Mostly a value up to `last`, but also extensions' values and none at all.
  template <typename Enum>
  Enum value(Enum usual, Enum last) {
    return static_cast<Enum>(enumerator(usual, last));
  }
  WGPUTextureFormat format(WGPUTextureFormat usual) {
    return value(usual, WGPUTextureFormat_ASTC12x12UnormSrgb);
  }

  // The count of an array that has `most` items. Only a null array may claim more.
  size_t count(size_t usual, size_t most) { return isUnusual() ? below(most + 1) : usual; }

  template <typename T>
  T* pointer(T* usual) {
    return isUnusual() ? nullptr : usual;
  }

  // Null, or text that may be long, empty or no UTF-8.
  WGPUStringView label();

  // Null, or structs of any type, perhaps repeated or in a circle. They last until the next call.
  WGPUChainedStruct* chain(WGPUChainedStruct* usual = nullptr);

 private:
  struct Link {
    WGPUChainedStruct header;
    std::array<uint32_t, 8> members;
  };

  uint32_t enumerator(uint32_t usual, uint32_t last);

  std::span<const uint8_t> bytes_;
  std::array<uint8_t, 4> unusual_{};
  uint32_t unusualCount_ = 0;
  uint32_t nextArgument_ = 0;
  std::array<Link, 8> links_{};
  uint32_t linkCount_ = 0;
};

}  // namespace skua::fuzz

// The arguments of any call as an array of words, so that one piece of code can serve all calls.
// Each argument starts at a word, and the result follows the last.

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "base/compiler.h"

namespace skua::capture {

using Word = uint64_t;

// The bytes that these arguments take.
template <typename... Args>
inline constexpr size_t kRoom = (0 + ... +
                                 ((sizeof(Args) + sizeof(Word) - 1) & ~(sizeof(Word) - 1)));

template <typename T>
SKUA_INLINE T load(const void* base, size_t offset = 0) {
  T value;
  std::memcpy(&value, static_cast<const char*>(base) + offset, sizeof(T));
  return value;
}

template <typename T>
SKUA_INLINE void store(void* base, size_t offset, const T& value) {
  std::memcpy(static_cast<char*>(base) + offset, &value, sizeof(T));
}

template <typename... Args>
class Words {
 public:
  SKUA_INLINE explicit Words(const Args&... args) {
    [[maybe_unused]] size_t offset = 0;
    ((store(words_, offset, args), offset += kRoom<Args>), ...);
  }

  Word* data() { return words_; }

  // Calls `function` with the arguments in `words`, and stores its result there.
  template <typename Function>
  SKUA_INLINE static void apply(Function function, Word* words) {
    applyAt(function, words, std::index_sequence_for<Args...>());
  }

 private:
  template <size_t kIndex, size_t... kAll>
  static constexpr size_t kOffset = (0 + ... + (kAll < kIndex ? kRoom<Args> : 0));

  template <typename Function, size_t... kIndex>
  SKUA_INLINE static void applyAt(Function function, [[maybe_unused]] Word* words,
                                  std::index_sequence<kIndex...>) {
    if constexpr (std::is_void_v<std::invoke_result_t<Function, Args...>>) {
      function(load<Args>(words, kOffset<kIndex, kIndex...>)...);
    } else {
      store(words, kRoom<Args...>, function(load<Args>(words, kOffset<kIndex, kIndex...>)...));
    }
  }

  Word words_[kRoom<Args...> / sizeof(Word) + 1];
};

}  // namespace skua::capture
